// Several categories: a key ticks or clears one box, and Enter moves on.
import { enterMovesOn, onKey } from "../scales.js";

/** "None of these" and "cannot judge" each stand alone. */
function clearOthers({ target }) {
  if (!target.matches(".several :checked")) return;
  const others = target.matches("[data-stays]") ? "input:not([data-stays])" : "input";
  for (const box of target.closest(".several").querySelectorAll(others)) box.checked = box === target;
}

function requireOne() {
  for (const group of document.querySelectorAll("main .several")) {
    group.querySelector("input").setCustomValidity(group.querySelector(":checked") ? "" : group.dataset.missing);
  }
}

// These run while events are captured, so before the listeners that save and send the form.
addEventListener("input", clearOthers, true);
addEventListener("input", requireOne, true);
onKey(".several", enterMovesOn);
document.addEventListener("screenshown", requireOne);
requireOne();
