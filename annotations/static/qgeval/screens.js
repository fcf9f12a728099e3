// Shows the next question at once, from a screen fetched ahead, while ratings are sent in order.
// Unsent ratings and half-made choices wait in localStorage, so a reload or an outage loses nothing.
import { begin } from "./scales.js";

const main = document.querySelector("main");
const status = document.querySelector("#saving");
const home = main.dataset.home;
const form = () => main.querySelector("form");
const number = () => Number(form().dataset.number);
const address = (step) => `${home}${step}/`;

const ahead = new Map();
let shownAt = performance.now();
let sending = false;
// Where to go once everything is sent.
let destination = null;

function stored() {
  try {
    return JSON.parse(localStorage.getItem(home)) ?? {};
  } catch {
    return {};
  }
}
const { outbox = [], drafts = {} } = stored();

function save() {
  try {
    if (outbox.length || Object.keys(drafts).length) localStorage.setItem(home, JSON.stringify({ outbox, drafts }));
    else localStorage.removeItem(home);
  } catch {
    // Storage is blocked along with cookies; the outbox then lives as long as the page.
  }
}

const entries = () => new URLSearchParams(new FormData(form())).toString();

function restoreDraft() {
  if (!(number() in drafts)) return;
  const draft = new URLSearchParams(drafts[number()]);
  for (const field of form().querySelectorAll("input, textarea")) {
    if (field.matches("textarea, [data-typed]")) field.value = draft.get(field.name) ?? "";
    else field.checked = draft.get(field.name) === field.value;
  }
}

function keep(screens) {
  for (const screen of screens.querySelectorAll("form")) ahead.set(Number(screen.dataset.number), screen);
}

/** Replace a submitted screen with the next one, if that has arrived. */
function advance() {
  const next = form().inert && !destination && ahead.get(number() + 1);
  if (!next) return;
  const before = form().querySelector(".passage");
  const [text, scrolled] = [before?.textContent, before?.scrollTop];
  form().replaceWith(next);
  const passage = next.querySelector(".passage");
  if (passage && passage.textContent === text) passage.scrollTop = scrolled;
  history.pushState(null, "", address(number()));
  scrollTo(0, 0);
  shownAt = performance.now();
  restoreDraft();
  begin();
}

async function post({ step, body }) {
  const have = Math.max(number(), ...ahead.keys());
  const response = await fetch(address(step), {
    method: "POST",
    body,
    headers: { "Content-Type": "application/x-www-form-urlencoded", "X-Have-Screen": have },
    signal: AbortSignal.timeout(20000),
  });
  if (response.status === 400 || response.status === 409) {
    // The server is somewhere else. What follows stays as drafts, to be confirmed again.
    outbox.length = 0;
    destination = address(step);
    return;
  }
  if (!response.ok) throw new Error(response.status);
  const screens = document.createElement("template");
  screens.innerHTML = await response.text();
  keep(screens.content);
  outbox.shift();
  if (body.startsWith(`${drafts[step]}&`)) delete drafts[step];
}

async function send() {
  if (sending) return;
  sending = true;
  const slow = setTimeout(() => (status.textContent ||= status.dataset.saving), 1000);
  while (outbox.length) {
    try {
      await post(outbox[0]);
      save();
      advance();
    } catch {
      status.textContent = status.dataset.offline;
      await new Promise((retry) => setTimeout(retry, 1500));
    }
  }
  clearTimeout(slow);
  status.textContent = "";
  sending = false;
  if (destination || form().inert) location.assign(destination ?? home);
}

function leaveFor(target) {
  destination = target;
  form().inert = true;
  send();
}

main.addEventListener("input", () => {
  drafts[number()] = entries();
  save();
});

function queue() {
  const seconds = ((performance.now() - shownAt) / 1000).toFixed(2);
  outbox.push({ step: number(), body: `${entries()}&_seconds=${seconds}` });
  save();
}

// A correction is stored at once, since the rater may leave it by going further back.
main.addEventListener("change", () => {
  if (!("answered" in form().dataset) || form().querySelector(":invalid")) return;
  queue();
  send();
});

main.addEventListener("submit", (event) => {
  event.preventDefault();
  queue();
  form().inert = true;
  advance();
  send();
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link || !outbox.length) return;
  event.preventDefault();
  leaveFor(link.href);
});
addEventListener("popstate", () => leaveFor(location.href));
addEventListener("pageshow", (event) => event.persisted && location.reload());

keep(document.querySelector("#ahead").content);
restoreDraft();
begin();
if (outbox.length) leaveFor(home);
