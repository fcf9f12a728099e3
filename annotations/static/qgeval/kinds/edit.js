// Rewriting a question: a rewrite and the two check boxes exclude each other.
import { enterMovesOn, onKey } from "../scales.js";

const plain = (text) => text.trim().replace(/\s+/g, " ");

function check() {
  for (const edit of document.querySelectorAll("main .edit")) {
    const box = edit.querySelector("textarea");
    const isRewritten = plain(box.value) && plain(box.value) !== plain(edit.dataset.question);
    box.setCustomValidity(isRewritten || edit.querySelector(":checked") ? "" : edit.dataset.missing);
  }
}

function follow({ target }) {
  const edit = target.closest(".edit");
  if (!edit) return;
  for (const other of edit.querySelectorAll("input")) other.checked &&= other === target;
  if (target.checked) edit.querySelector("textarea").value = edit.dataset.question;
}

// This runs while the event is captured, so before the listeners that save and send the form.
addEventListener("input", follow, true);
onKey(".edit", enterMovesOn);
document.addEventListener("input", check);
document.addEventListener("screenshown", check);
check();
