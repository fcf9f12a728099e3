// Small aids for the researcher's pages. All of them work without it.

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) return event.preventDefault();
  // With this field, the server would ask the question again.
  event.target.elements._confirm?.remove();
  if (event.submitter?.dataset.busy) event.submitter.textContent = event.submitter.dataset.busy;
});

// A browser that is refused in mid-upload shows a broken connection, not the reason.
document.addEventListener("change", ({ target }) => {
  const most = target.dataset.mostBytes;
  if (!most) return;
  const size = [...target.files].reduce((sum, file) => sum + file.size, 0);
  target.setCustomValidity(size > most ? `An upload may hold ${most / 1e9} GB in all.` : "");
});

document.addEventListener("click", async (event) => {
  const source = document.getElementById(event.target.dataset.copy);
  if (!source) return;
  getSelection().selectAllChildren(source);
  await navigator.clipboard?.writeText(source.textContent);
  event.target.textContent = navigator.clipboard ? "Copied" : "Selected";
});

async function fetchPage(address) {
  const response = await fetch(address);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// Show the fields of the kind of criterion that was chosen, keeping what has been typed.
document.addEventListener("change", async ({ target }) => {
  if (!target.matches("[data-chooses-kind]")) return;
  const kind = target.value;
  const page = await fetchPage(`?kind=${kind}`);
  if (target.value !== kind || !page.querySelector("[data-chooses-kind]")) return;
  const fresh = [...page.querySelectorAll("[data-of-kind]")];
  for (const shown of target.form.querySelectorAll("[data-of-kind]")) {
    const same = fresh.find((control) => control.name === shown.name);
    if (same) same.value = shown.value;
    shown.closest(".field").remove();
  }
  target.closest(".field").after(...fresh.map((control) => control.closest(".field")));
});

/** Re-fetch the live part of the page for as long as something in it asks for that. */
function refreshLater() {
  const seconds = document.querySelector("#live [data-refresh]")?.dataset.refresh;
  if (seconds) setTimeout(refresh, seconds * 1000);
}

async function refresh() {
  try {
    if (document.hidden) return;
    const page = await fetchPage(location.href);
    const fresh = page.querySelector("#live");
    const shown = document.querySelector("#live");
    // A button that is replaced while it is held down loses the click.
    if (fresh && !shown.matches(":active")) replaceKeepingFocus(shown, fresh);
    // A report is replaced only when it changes, so that the reader keeps their place in it.
    const [result, latest] = [document, page].map((one) => one.querySelector("#result"));
    if (result && latest && !result.isEqualNode(latest)) result.replaceWith(latest);
  } catch {
    // The server is away; the next turn tries again.
  } finally {
    refreshLater();
  }
}

function replaceKeepingFocus(shown, fresh) {
  const target = (control) => control.href ?? control.form?.action;
  const focused = shown.contains(document.activeElement) && target(document.activeElement);
  shown.replaceWith(fresh);
  const controls = [...fresh.querySelectorAll("a, button")];
  controls.find((control) => target(control) === focused)?.focus({ preventScroll: true });
}

refreshLater();
