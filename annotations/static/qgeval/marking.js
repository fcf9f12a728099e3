// Marking words by pointer or keyboard. It fills in the rows that a rater could also type into.
import { digitOf, enterMovesOn } from "./scales.js";
import { rangeOf, selectedWords, toPoints, toUnits, wordAt, wordsOf } from "./words.js";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const markings = () => all("main form:not([inert]) .scale:not([hidden]) .marking");
const current = () => markings().find((marking) => marking.closest(".current"));
const textOf = (marking) => marking.closest("form").querySelector(`[data-text=${marking.dataset.target}]`);
const box = (row) => row.querySelector("[type=text]");
const offsets = (row) => row.querySelector("[readonly]");
const filled = (marking) => all(".mark", marking).filter((row) => box(row).value.trim());

// The word that the arrow keys are on, and the mark that waits for its last word.
let cursor = null;
let open = null;

function clear(row) {
  for (const field of all(":is(input, select):not([type=button])", row)) field.value = "";
  open = null;
}

function addRow(marking) {
  const rows = all(".mark", marking);
  if (rows.length >= marking.dataset.most) return;
  const row = rows.at(-1).cloneNode(true);
  for (const field of all("[name]", row)) {
    field.name = field.name.replace(/-\d+/, `-${rows.length + 1}`);
    field.value = "";
  }
  rows.at(-1).after(row);
  return row;
}

function problemOf(row, marking) {
  const words = box(row).value.trim();
  if (words && !offsets(row).value) {
    return marking.dataset[textOf(marking)?.textContent.includes(words) ? "ambiguous" : "notFound"];
  }
  return filled(marking).length || marking.querySelector("input:checked") ? "" : marking.dataset.missing;
}

function show() {
  const ranges = [];
  for (const marking of markings()) {
    const text = textOf(marking);
    const marks = filled(marking);
    if (marks.includes(all(".mark", marking).at(-1))) addRow(marking);
    const rows = all(".mark", marking);
    marking.classList.add("live");
    text?.classList.add("markable");
    for (const row of rows) {
      const isBlank = !marks.includes(row);
      row.classList.toggle("blank", isBlank);
      row.hidden = isBlank && row !== rows.find((one) => !marks.includes(one)) && !row.matches(":focus-within");
      for (const select of all("select", row)) select.required = !isBlank;
      box(row).setCustomValidity(row.hidden ? "" : problemOf(row, marking));
      if (!offsets(row).value) continue;
      const span = offsets(row).value.split("-").map((points) => toUnits(text.textContent, Number(points)));
      ranges.push(rangeOf(text, span));
    }
  }
  CSS.highlights?.set("marked", new Highlight(...ranges));
  CSS.highlights?.set("cursor", cursor ? new Highlight(cursor.range) : new Highlight());
}

function announce(marking) {
  for (const kind of ["input", "change"]) marking.dispatchEvent(new Event(kind, { bubbles: true }));
}

function place(row, text, start, end) {
  offsets(row).value = `${toPoints(text, start)}-${toPoints(text, end)}`;
}

/** Mark from one word to another, in the open mark's row or else in a new one. */
function mark(marking, first, last) {
  const text = textOf(marking).textContent;
  const words = wordsOf(textOf(marking));
  const [start, end] = [words[Math.min(first, last)][0], words[Math.max(first, last)][1]];
  const rows = all(".mark", marking);
  const row = open?.row ?? rows.find((one) => !box(one).value.trim()) ?? rows.at(-1);
  box(row).value = text.slice(start, end).replace(/\s+/g, " ");
  place(row, text, start, end);
  announce(marking);
  return row;
}

/** The first pick marks a word, and the second stretches that mark to its last word. */
function pick(marking, word) {
  if (open?.marking !== marking) open = null;
  const row = mark(marking, open?.word ?? word, word);
  open = open ? null : { marking, row, word };
}

function moveCursor(marking, by) {
  const text = textOf(marking);
  const words = wordsOf(text);
  if (open?.marking !== marking) open = null;
  const word = cursor?.marking === marking ? Math.min(Math.max(cursor.word + by, 0), words.length - 1) : 0;
  cursor = { marking, word, range: rangeOf(text, words[word]) };
  marking.querySelector(".spoken").textContent = cursor.range;
  const passage = text.closest(".passage");
  const below = passage && cursor.range.getBoundingClientRect().top - passage.getBoundingClientRect().top;
  passage?.scrollBy(0, below - passage.clientHeight / 2);
  if (open) mark(marking, open.word, word);
  show();
}

/** Whether the key was used up. The others work as they do on any scale. */
function press(event, marking) {
  const text = textOf(marking);
  const scale = marking.closest(".scale");
  const isFree = text && !event.target.matches("input, select, button, summary, a");
  const forward = text?.dir === "rtl" ? -1 : 1;
  const step = { ArrowRight: forward, ArrowLeft: -forward, ArrowDown: 10, ArrowUp: -10 }[event.key];
  const untagged = marking.querySelector("select:focus") ?? marking.querySelector("select:invalid");
  const digit = Number(digitOf(event));
  if (step && isFree) {
    moveCursor(marking, step);
  } else if (event.key === " " && isFree) {
    moveCursor(marking, 0);
    pick(marking, cursor.word);
  } else if (digit && untagged?.options[digit]) {
    untagged.value = digit;
    open = null;
    scale.focus({ preventScroll: true });
    announce(marking);
  } else if (["Delete", "Backspace"].includes(event.key) && filled(marking).length) {
    clear(filled(marking).at(-1));
    announce(marking);
  } else {
    return enterMovesOn(event, scale);
  }
  return true;
}

function onKey(event) {
  const marking = current();
  if (!marking || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("textarea")) return;
  if (event.target.matches(".mark [type=text]") && event.key !== "Enter") return event.stopPropagation();
  if (event.key === "Enter" && event.target.matches(".mark [type=button]")) return event.stopPropagation();
  if ((event.repeat && !event.key.startsWith("Arrow")) || !press(event, marking)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

function onInput({ target }) {
  const marking = target.closest(".marking");
  if (!marking) return;
  if (target !== marking) open = null;
  if (target.matches("[type=text]")) {
    const [text, words] = [textOf(marking)?.textContent ?? "", target.value.trim()];
    const start = words ? text.indexOf(words) : -1;
    offsets(target.parentNode).value = "";
    if (start >= 0 && start === text.lastIndexOf(words)) place(target.parentNode, text, start, start + words.length);
  }
  if (target.checked) filled(marking).forEach(clear);
  for (const other of all("[type=checkbox]", marking)) other.checked &&= other === target;
}

function onClick(event) {
  const row = event.target.closest(".mark");
  if (row) event.stopPropagation();
  if (!row || event.target.type !== "button") return;
  clear(row);
  row.closest(".scale").focus({ preventScroll: true });
  announce(row.closest(".marking"));
}

/** A drag may end outside the text, so it is the press that says which text is meant. */
function onPress({ target, button }) {
  const text = target.closest(".markable");
  const marking = [current(), ...markings()].find((one) => one && textOf(one) === text);
  if (!text || !marking || button) return;
  const onRelease = (event) => {
    const selected = event.detail > 1 ? [] : selectedWords(text);
    const word = wordAt(text, event);
    getSelection().removeAllRanges();
    cursor = null;
    if (selected.length) {
      open = null;
      mark(marking, selected[0], selected.at(-1));
    } else if (word >= 0) pick(marking, word);
    marking.closest(".scale").focus({ preventScroll: true });
  };
  addEventListener("mouseup", onRelease, { once: true });
}

// These run while events are captured, so before the listeners that save and send the form.
addEventListener("keydown", onKey, true);
addEventListener("input", onInput, true);
addEventListener("click", onClick, true);
addEventListener("mousedown", onPress);
document.addEventListener("input", show);
document.addEventListener("draftfound", ({ detail: values }) => {
  for (const marking of all("main .marking")) {
    while (values.has(`${marking.dataset.name}-${all(".mark", marking).length + 1}`) && addRow(marking));
  }
});
document.addEventListener("screenshown", () => {
  cursor = open = null;
  show();
});
show();
