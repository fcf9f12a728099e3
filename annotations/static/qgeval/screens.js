// Shows the next question at once, from a screen fetched ahead, while ratings are sent in order.
import { begin } from "./scales.js";
import { address, changeUnsent, home, unfinishedCorrection, unsent, versionIn } from "./unsent.js";

const main = document.querySelector("main");
const status = document.querySelector("#saving");
const note = document.querySelector("#note");
const form = () => main.querySelector("form");
const number = () => Number(form().dataset.number);
const entries = () => new URLSearchParams(new FormData(form())).toString();
// Tells what this page has put in the outbox from what another tab has.
const thisPage = performance.timeOrigin;

const ahead = new Map();
let shownAt = performance.now();
let sending = false;
// Where to go once everything is sent.
let destination = null;
// The page that says why the server refused something. It goes before the destination.
let refusal = null;

function restoreDraft() {
  const draft = unsent().drafts[number()];
  if (draft === undefined) return;
  if (versionIn(draft) !== versionIn(entries())) {
    // The question was rated elsewhere since, and the draft would hide what is stored.
    changeUnsent(({ drafts }) => delete drafts[number()]);
    return;
  }
  const values = new URLSearchParams(draft);
  // A kind whose form grows can now add the fields that the draft has.
  document.dispatchEvent(new CustomEvent("draftfound", { detail: values }));
  for (const field of form().querySelectorAll("input[name]:not([type=hidden]), select, textarea")) {
    if (field.matches("[type=radio], [type=checkbox]")) field.checked = values.getAll(field.name).includes(field.value);
    else field.value = values.get(field.name) ?? "";
  }
  if (versionIn(draft)) note.textContent = note.dataset.unfinished;
}

function keep(screens) {
  for (const screen of screens.querySelectorAll("form")) ahead.set(Number(screen.dataset.number), screen);
}

/** In a team, a screen's number does not tell how many are done, since some may be skipped. */
function showProgress(answered) {
  for (const screen of [form(), ...ahead.values()]) {
    const count = screen.querySelector("[data-answered]");
    if (count) count.textContent = screen.querySelector("progress").value = answered;
  }
}

/** Replace a submitted screen with the next one, if that has arrived. */
function advance() {
  // In a team, tasks that are done or reassigned leave gaps.
  const following = Math.min(...[...ahead.keys()].filter((step) => step > number()));
  const next = form().inert && !destination && !refusal && ahead.get(following);
  if (!next) return;
  const before = form().querySelector(".passage");
  const [text, scrolled] = [before?.textContent, before?.scrollTop];
  form().replaceWith(next);
  const passage = next.querySelector(".passage");
  if (passage && passage.textContent === text) passage.scrollTop = scrolled;
  history.pushState(null, "", address(number()));
  note.textContent = "";
  scrollTo(0, 0);
  shownAt = performance.now();
  restoreDraft();
  begin();
}

function withVersion(body, version) {
  const values = new URLSearchParams(body);
  values.set("_version", version);
  return values.toString();
}

/** What this page goes on to enter for the same question replaces what it has just stored. */
function carryVersion(sent, version) {
  if (!version) return;
  changeUnsent(({ outbox, drafts }) => {
    for (const later of outbox) {
      if (later.step === sent.step && later.page === sent.page) later.body = withVersion(later.body, version);
    }
    if (sent.step in drafts && versionIn(sent.body)) drafts[sent.step] = withVersion(drafts[sent.step], version);
  });
  if (sent.page === thisPage && sent.step === number()) form().elements._version.value = version;
}

async function post(sent) {
  const have = Math.max(number(), ...ahead.keys());
  const response = await fetch(address(sent.step), {
    method: "POST",
    body: sent.body,
    headers: { "Content-Type": "application/x-www-form-urlencoded", "X-Have-Screen": have },
    signal: AbortSignal.timeout(20000),
  });
  const refused = response.status === 400 || response.status === 409;
  if (!response.ok && !refused) throw new Error(response.status);
  const screens = document.createElement("template");
  screens.innerHTML = await response.text();
  changeUnsent(({ outbox, drafts }) => {
    // Another tab may have sent it too.
    if (outbox[0]?.step === sent.step && outbox[0].body === sent.body) outbox.shift();
    // A first answer stays, to be confirmed when the rater reaches its question again.
    if (refused && !versionIn(sent.body)) drafts[sent.step] ??= sent.body;
  });
  if (refused) {
    refusal ??= response.headers.get("Location") ?? address(sent.step);
    return;
  }
  keep(screens.content);
  showProgress(response.headers.get("X-Answered"));
  carryVersion(sent, response.headers.get("X-Version"));
}

async function send() {
  if (sending) return;
  sending = true;
  const slow = setTimeout(() => (status.textContent ||= status.dataset.saving), 1000);
  while (unsent().outbox.length) {
    try {
      await post(unsent().outbox[0]);
      advance();
    } catch {
      status.textContent = status.dataset.offline;
      await new Promise((retry) => setTimeout(retry, 1500));
    }
  }
  clearTimeout(slow);
  status.textContent = "";
  sending = false;
  if (refusal || form().inert) location.assign(refusal ?? destination ?? home);
}

function leaveFor(target) {
  destination = target;
  form().inert = true;
  send();
}

function queue(extra = "") {
  const seconds = ((performance.now() - shownAt) / 1000).toFixed(2);
  changeUnsent(({ outbox, drafts }) => {
    outbox.push({ step: number(), page: thisPage, body: `${entries()}&_seconds=${seconds}${extra}` });
    delete drafts[number()];
  });
}

main.addEventListener("input", () => {
  changeUnsent(({ drafts }) => (drafts[number()] = entries()));
});

// A correction is stored at once, since the rater may leave it by going further back.
main.addEventListener("change", () => {
  if (!versionIn(entries()) || form().querySelector(":invalid")) return;
  note.textContent = "";
  queue();
  send();
});

main.addEventListener("submit", (event) => {
  event.preventDefault();
  queue(event.submitter?.name ? `&${event.submitter.name}=on` : "");
  form().inert = true;
  advance();
  send();
});

document.addEventListener("click", (event) => {
  // The second half of a double click lands on the next screen, and could answer, skip or leave it.
  const isEcho = event.detail > 1 && performance.now() - shownAt < 500;
  if (isEcho) return event.preventDefault();
  const link = event.target.closest("a");
  if (!link || !unsent().outbox.length) return;
  event.preventDefault();
  leaveFor(link.href);
});
addEventListener("popstate", () => leaveFor(location.href));
addEventListener("pageshow", (event) => event.persisted && location.reload());

keep(document.querySelector("#ahead").content);
restoreDraft();
begin();
const unfinished = unfinishedCorrection(Number(main.dataset.floor));
if (unsent().outbox.length) leaveFor(home);
else if (unfinished && unfinished !== number()) location.replace(address(unfinished));
