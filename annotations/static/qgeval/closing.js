// The last page ends the study, so it first leads back to anything that has not been sent.
import { address, changeUnsent, unfinishedCorrection, unsent } from "./unsent.js";

const form = document.querySelector("form[data-home]");

function goBackIfUnsent(event) {
  // Any page of questions sends the outbox, and then returns here.
  const step = unsent().outbox.length ? form.dataset.last : unfinishedCorrection(Number(form.dataset.floor));
  if (!step) return;
  event.preventDefault();
  location.replace(address(step));
}

/** The rater may go back, or be led back, before they send it. */
function keepFeedback(box) {
  box.value ||= unsent().drafts.feedback ?? "";
  box.addEventListener("input", () => changeUnsent(({ drafts }) => (drafts.feedback = box.value)));
  form.addEventListener("submit", (event) => {
    if (!event.defaultPrevented) changeUnsent(({ drafts }) => delete drafts.feedback);
  });
}

addEventListener("pageshow", goBackIfUnsent);
form.addEventListener("submit", goBackIfUnsent);
form.querySelectorAll("textarea").forEach(keepFeedback);
