// The last page ends the study, so it first leads back to anything that has not been sent.
import { address, unfinishedCorrection, unsent } from "./unsent.js";

const form = document.querySelector("form[data-home]");

function goBackIfUnsent(event) {
  // Any page of questions sends the outbox, and then returns here.
  const step = unsent().outbox.length ? form.dataset.last : unfinishedCorrection(Number(form.dataset.floor));
  if (!step) return;
  event.preventDefault();
  location.replace(address(step));
}

addEventListener("pageshow", goBackIfUnsent);
form.addEventListener("submit", goBackIfUnsent);
