// The keyboard on a rating form: one key chooses a point and moves on to the next scale.

const form = () => document.querySelector("main form:not([inert])");
const scales = () => [...(form()?.querySelectorAll(".scale:not([hidden])") ?? [])];
// A kind of criterion may have a field to type in, whose keys its own script handles.
const typed = (scale) => scale.querySelector("[data-typed]");
const chosen = (scale) => scale.querySelector("input:checked") ?? (typed(scale)?.value ? typed(scale) : null);

/** Show only the scales that earlier ratings lead on to. */
function applyConditions() {
  for (const scale of form().querySelectorAll(".scale[data-requires]")) {
    const gate = form().elements[`_${scale.dataset.requires}`];
    const passed = !gate.hidden && Number(chosen(gate)?.value) >= Number(scale.dataset.pass);
    scale.hidden = scale.disabled = !passed;
    scale.querySelector("[type=radio]")?.toggleAttribute("required", passed);
  }
}

/** Mark the scale that the next key will answer; none once all are passed. */
function mark(current) {
  for (const scale of scales()) scale.classList.toggle("current", scale === current);
}

function moveTo(scale) {
  // The scale itself, since a ring around its first point would look like a suggestion.
  const target = scale ? (typed(scale) ?? scale) : form().querySelector("button");
  target.focus({ preventScroll: true });
  target.scrollIntoView({ block: "nearest" });
  mark(scale);
}

export const moveOn = (scale, by = 1) => moveTo(scales()[Math.max(scales().indexOf(scale) + by, 0)]);

// Western, Arabic-Indic and Persian.
const DIGITS = "0123456789٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹";

export function digitOf(event) {
  if (event.key.length === 1 && DIGITS.includes(event.key)) return String(DIGITS.indexOf(event.key) % 10);
  // By position, since Arabic and French keyboards put other characters on the digit row.
  return /^Digit(\d)$/.exec(event.code)?.[1];
}

const point = (scale, value) => scale.querySelector(`:is([type=radio], [type=checkbox])[value="${value}"]`);

/** Categories after the ninth have letters. A keyboard of another script goes by position. */
function lettered(scale, event) {
  const letter = /^[a-z]$/i.test(event.key) ? event.key.toUpperCase() : /^Key(.)$/.exec(event.code)?.[1];
  return letter && scale.querySelector(`[data-key="${letter}"]`);
}

/** One key is one rating. Timing cannot tell a 10 from a 1 and then a 0 on the next scale. */
function inputFor(scale, event) {
  if (event.key === "?" || event.key === "؟") return point(scale, "x");
  if (event.key === "+") return [...scale.querySelectorAll("[type=radio]:not([value=x])")].at(-1);
  const digit = digitOf(event);
  if (digit === undefined) return lettered(scale, event);
  return point(scale, digit) ?? (digit === "0" ? point(scale, 10) : null);
}

/** No scale follows the last, so there a second digit can only complete a 10 or an 11. */
function completedNumber(event) {
  const last = scales().at(-1);
  return last && chosen(last)?.value === "1" ? point(last, `1${digitOf(event)}`) : null;
}

document.addEventListener("keydown", (event) => {
  if (!form() || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("textarea")) return;
  // A key held down must not rate the questions that follow.
  if (event.repeat && !event.key.startsWith("Arrow") && event.key !== "Tab") return event.preventDefault();
  const current = scales().find((scale) => scale.classList.contains("current"));
  const input = current ? inputFor(current, event) : completedNumber(event);
  if (input) {
    // A box that is one of several is toggled, and the keys stay with its criterion.
    const stays = input.matches("[data-stays]");
    input.checked = !(stays && input.checked);
    for (const kind of ["input", "change"]) input.dispatchEvent(new Event(kind, { bubbles: true }));
    if (!stays) moveOn(input.closest(".scale"));
  } else if (event.key === "Backspace") {
    moveTo(scales()[Math.max((current ? scales().indexOf(current) : scales().length) - 1, 0)]);
  } else if (event.key === "Enter" && !event.target.matches("a, button, summary")) {
    form().querySelector("button").click();
  } else {
    return;
  }
  event.preventDefault();
});

/** Give a kind the keys of the current criterion if that holds `selector`. `press` says if it used one up. */
export function onKey(selector, press) {
  const listener = (event) => {
    const scale = scales().find((one) => one.classList.contains("current"));
    const isElsewhere = event.target.matches("textarea") && !scale?.contains(event.target);
    const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
    if (!scale?.querySelector(selector) || isElsewhere || hasModifier || event.isComposing) return;
    if (event.repeat && !event.target.matches("textarea")) return;
    if (!press(event, scale)) return;
    event.preventDefault();
    // Or the next criterion's kind, which listens here too, would take the same key.
    event.stopImmediatePropagation();
  };
  addEventListener("keydown", listener, true);
}

/** For a criterion that takes several keys: Enter goes to the next, or from the last sends the form. */
export function enterMovesOn(event, scale) {
  if (event.key !== "Enter" || event.target.matches("a, button, summary")) return false;
  const invalid = scale.querySelector(":invalid");
  if (event.repeat) return true;
  if (invalid) invalid.reportValidity();
  else if (scale === scales().at(-1)) form().querySelector("button").click();
  else moveOn(scale);
  return true;
}

document.addEventListener("input", applyConditions);
document.addEventListener("focusin", (event) => {
  if (event.target.closest(".scale")) mark(event.target.closest(".scale"));
});
document.addEventListener("click", (event) => {
  // Arrow keys also click, with no detail; they stay within their scale.
  const scale = event.detail && event.target.matches(".scale input:not([data-stays])") && event.target.closest(".scale");
  if (!scale) return;
  applyConditions();
  mark(scales()[scales().indexOf(scale) + 1]);
});

document.addEventListener(
  "invalid",
  (event) => {
    // The browser takes a scale that lies under the passage to be in view.
    const scale = event.target.closest(".scale");
    if (scale && scale === form().querySelector(".scale:invalid")) scale.scrollIntoView({ block: "start" });
  },
  { capture: true },
);

/** A screen with nothing to answer is there to be read, so a second Enter or click must not skip it. */
function pause() {
  const button = form().querySelector("button");
  button.disabled = true;
  setTimeout(() => (button.disabled = false), 1000);
}

function showAnswer(passage) {
  const answer = passage.querySelector("mark");
  if (!answer) return;
  const top = answer.offsetTop - passage.scrollTop;
  const room = passage.clientHeight - answer.offsetHeight;
  // Near the foot it would lie under the shade that says that more follows.
  if (top < 0 || top > room - 20) passage.scrollTop = answer.offsetTop - Math.max(room / 3, 2);
}

/** Keep the question in view while the scales scroll, unless it would leave them no room. */
function pinQuestion(asked) {
  const bottom = () => parseFloat(getComputedStyle(asked).top) + asked.offsetHeight;
  asked.classList.add("pinned");
  asked.classList.toggle("pinned", bottom() <= innerHeight * 0.58);
}

export function begin() {
  applyConditions();
  mark(scales().find((scale) => !chosen(scale)) ?? scales()[0]);
  form().querySelector("h1").focus({ preventScroll: true });
  if (!scales().length) pause();
  document.dispatchEvent(new Event("screenshown"));
  form().querySelectorAll(".passage").forEach(showAnswer);
  form().querySelectorAll(".asked").forEach(pinQuestion);
}

begin();
