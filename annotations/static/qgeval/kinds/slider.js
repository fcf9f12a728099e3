// Sliders: the range follows the box that holds the rating, and keys type into that box.
import { digitOf, moveOn } from "../scales.js";

const ARROW_STEPS = { ArrowUp: 1, ArrowDown: -1, PageUp: 10, PageDown: -10 };
const MIDDLE = 50;

function partsOf(slider) {
  return {
    range: slider.querySelector("[type=range]"),
    box: slider.querySelector("[data-typed]"),
    abstain: slider.querySelector("[type=checkbox]"),
  };
}

function show(slider) {
  const { range, box, abstain } = partsOf(slider);
  box.required = !abstain.checked;
  range.hidden = false;
  range.classList.toggle("unset", !box.value || !box.validity.valid);
  if (box.value) range.value = box.value;
}

function showAll() {
  document.querySelectorAll("main .slider").forEach(show);
}

function enter(box, value) {
  box.value = value;
  for (const kind of ["input", "change"]) box.dispatchEvent(new Event(kind, { bubbles: true }));
}

function follow(event) {
  const slider = event.target.closest(".slider");
  if (!slider) return;
  const { range, box, abstain } = partsOf(slider);
  if (event.target === range) box.value = range.value;
  box.value = box.value.replace(/[٠-٩]/g, (digit) => "٠١٢٣٤٥٦٧٨٩".indexOf(digit));
  if (event.target !== abstain) abstain.checked = false;
  else if (abstain.checked) box.value = "";
  show(slider);
}

/** Whether the key was used up. The others work as they do on any scale. */
function press(event, scale) {
  const { box } = partsOf(scale);
  const isTyping = event.target === box;
  const digit = digitOf(event);
  if (digit !== undefined) {
    const isSelected = !isTyping || box.selectionStart !== box.selectionEnd;
    const typed = isSelected ? digit : box.value + digit;
    box.focus();
    if (typed.length <= box.maxLength) enter(box, typed);
  } else if (event.key === "+") {
    enter(box, 100);
    moveOn(scale);
  } else if (isTyping && event.key in ARROW_STEPS) {
    const moved = box.value && box.validity.valid ? Number(box.value) + ARROW_STEPS[event.key] : MIDDLE;
    enter(box, Math.min(Math.max(moved, 0), 100));
  } else if (isTyping && event.key === "Backspace" && box.value) {
    enter(box, box.selectionStart === box.selectionEnd ? box.value.slice(0, -1) : "");
  } else if (isTyping && event.key === "Enter" && scale.matches(":has(~ .scale:not([hidden]))")) {
    if (box.reportValidity()) moveOn(scale);
  } else {
    return false;
  }
  return true;
}

// These run while events are captured, so before the listeners that save and send the form.
addEventListener("input", follow, true);
addEventListener(
  "keydown",
  (event) => {
    const scale = event.target.closest(".scale") ?? document.querySelector("main form:not([inert]) .scale.current");
    const isHeld = event.repeat && !(event.key in ARROW_STEPS);
    const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
    if (!scale?.querySelector(".slider") || isHeld || hasModifier || event.target.matches("textarea")) return;
    if (!press(event, scale)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  },
  true,
);
// A click on the very spot where the hidden thumb rests moves nothing, and still is a rating.
document.addEventListener("click", ({ target }) => {
  if (target.matches(".slider .unset")) enter(partsOf(target.closest(".slider")).box, target.value);
});
// Typing then replaces an earlier rating.
document.addEventListener("focusin", ({ target }) => target.matches(".slider [data-typed]") && target.select());
document.addEventListener("screenshown", showAll);
showAll();
