// What a rater has entered and the server has not yet confirmed: an outbox of whole screens, in
// order, and a draft for each screen that is half done. It waits in localStorage, which all the
// rater's tabs share, so every change reads it afresh.

export const home = document.querySelector("[data-home]").dataset.home;
export const address = (step) => `${home}${step}/`;

// Takes over where storage is full, or blocked along with cookies. It lives as long as the page.
let inMemory = null;

export function unsent() {
  const nothing = { outbox: [], drafts: {} };
  try {
    return inMemory ?? JSON.parse(localStorage.getItem(home)) ?? nothing;
  } catch {
    return nothing;
  }
}

export function changeUnsent(change) {
  const state = unsent();
  change(state);
  try {
    if (state.outbox.length || Object.keys(state.drafts).length) localStorage.setItem(home, JSON.stringify(state));
    else localStorage.removeItem(home);
  } catch {
    inMemory = state;
  }
}

/** The version of the stored ratings that a form's entries replace; empty for a first answer. */
export const versionIn = (entries) => new URLSearchParams(entries).get("_version") ?? "";

/** The step of a correction that was begun and not sent, unless it is before `floor` and so locked. */
export function unfinishedCorrection(floor) {
  const { drafts } = unsent();
  return Object.keys(drafts).map(Number).find((step) => step >= floor && versionIn(drafts[step]));
}
