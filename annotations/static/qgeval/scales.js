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
    scale.querySelector("input").required = passed;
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

// By position too, since Arabic and French keyboards put other characters on the digit row.
export const digitOf = (event) => (/^\d$/.test(event.key) ? event.key : /^Digit(\d)$/.exec(event.code)?.[1]);
const point = (scale, value) => scale.querySelector(`input[value="${value}"]`);

function inputFor(scale, event) {
  if (event.key === "?" || event.key === "؟") return point(scale, "x");
  if (event.key === "+") return [...scale.querySelectorAll("input:not([value=x])")].at(-1);
  return point(scale, digitOf(event));
}

let lastKey = null;

/** On a long scale, a 1 and a second digit straight after it are one number. */
function completedNumber(event) {
  const soon = lastKey?.input.isConnected && event.timeStamp - lastKey.time < 700;
  return soon && lastKey.input.value === "1" ? point(lastKey.input.closest(".scale"), `1${digitOf(event)}`) : null;
}

document.addEventListener("keydown", (event) => {
  if (!form() || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("textarea")) return;
  // A key held down must not rate the questions that follow.
  if (event.repeat && !event.key.startsWith("Arrow") && event.key !== "Tab") return event.preventDefault();
  const current = scales().find((scale) => scale.classList.contains("current"));
  const input = completedNumber(event) ?? (current && inputFor(current, event));
  if (input) {
    input.checked = true;
    lastKey = { input, time: event.timeStamp };
    for (const kind of ["input", "change"]) input.dispatchEvent(new Event(kind, { bubbles: true }));
    moveOn(input.closest(".scale"));
  } else if (event.key === "Backspace") {
    moveTo(scales()[Math.max((current ? scales().indexOf(current) : scales().length) - 1, 0)]);
  } else if (event.key === "Enter" && !event.target.matches("a, button, summary")) {
    form().requestSubmit();
  } else {
    return;
  }
  event.preventDefault();
});

document.addEventListener("input", applyConditions);
document.addEventListener("focusin", (event) => {
  if (event.target.closest(".scale")) mark(event.target.closest(".scale"));
});
document.addEventListener("click", (event) => {
  // Arrow keys also click, with no detail; they stay within their scale.
  const scale = event.detail && event.target.matches(".scale input") && event.target.closest(".scale");
  if (!scale) return;
  applyConditions();
  mark(scales()[scales().indexOf(scale) + 1]);
});

export function begin() {
  document.dispatchEvent(new Event("screenshown"));
  applyConditions();
  mark(scales().find((scale) => !chosen(scale)) ?? scales()[0]);
  form().querySelector("h1").focus({ preventScroll: true });
  const passage = form().querySelector(".passage");
  const answer = passage?.querySelector("mark");
  if (!answer) return;
  const top = answer.offsetTop - passage.scrollTop;
  if (top < 0 || top > passage.clientHeight - 30) passage.scrollTop = answer.offsetTop - passage.clientHeight / 3;
}

begin();
