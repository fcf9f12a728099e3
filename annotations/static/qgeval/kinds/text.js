// Free text: typing goes to the box of the current criterion, and Enter moves on.
import { enterMovesOn, moveOn, onKey } from "../scales.js";

function requireText() {
  for (const written of document.querySelectorAll("main .written[data-missing]")) {
    const box = written.querySelector("textarea");
    const isAnswered = box.value.trim() || written.querySelector(":checked");
    box.setCustomValidity(isAnswered ? "" : written.dataset.missing);
  }
}

/** Text and "cannot judge" exclude each other. */
function follow({ target }) {
  const written = target.closest(".written");
  const abstain = written?.querySelector("[type=checkbox]");
  if (!abstain) return;
  if (target !== abstain) abstain.checked = false;
  else if (abstain.checked) written.querySelector("textarea").value = "";
  requireText();
}

function press(event, scale) {
  const box = scale.querySelector("textarea");
  const abstain = scale.querySelector("[type=checkbox]");
  if (event.key === "Enter") return !event.shiftKey && enterMovesOn(event, scale);
  if (!box.value && abstain && ["?", "؟"].includes(event.key)) {
    if (!abstain.checked) abstain.click();
    moveOn(scale);
    return true;
  }
  if (!box.value && event.key === "Backspace" && event.target === box && !event.repeat) {
    moveOn(scale, -1);
    return true;
  }
  const isCharacter = event.key.trim().length === 1 || event.key === "Dead";
  if (isCharacter && event.target !== box) {
    box.focus();
    // The key is text, so the keys of scales must not take it.
    event.stopPropagation();
  }
  return false;
}

// This runs while events are captured, so before the listeners that save and send the form.
addEventListener("input", follow, true);
onKey(".written", press);
document.addEventListener("screenshown", requireText);
requireText();
