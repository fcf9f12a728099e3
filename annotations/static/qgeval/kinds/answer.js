// Answers that are typed. Those that are marked have their own script, and options need none.

const boxes = () => document.querySelectorAll("main .typed-answer [type=text]");
const noAnswer = (box) => box.parentNode.querySelector("[type=checkbox]");

function requireAnswers() {
  for (const box of boxes()) box.setCustomValidity(box.value.trim() || noAnswer(box).checked ? "" : box.dataset.missing);
}

// These run while events are captured, so before the keys that choose a point on a scale.
addEventListener(
  "keydown",
  (event) => {
    if (event.target.matches(".typed-answer [type=text]") && event.key !== "Enter") event.stopPropagation();
  },
  true,
);
addEventListener(
  "input",
  ({ target }) => {
    const box = target.closest(".typed-answer")?.querySelector("[type=text]");
    if (box === target) noAnswer(box).checked = false;
    else if (box) box.value = "";
  },
  true,
);
document.addEventListener("input", requireAnswers);
document.addEventListener("screenshown", () => {
  requireAnswers();
  document.querySelector("main .current .typed-answer [type=text]")?.focus({ preventScroll: true });
});
requireAnswers();
