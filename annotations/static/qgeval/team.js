// An annotator's two further keys. They go by position, so they work on an Arabic keyboard too.
const CONTROLS = { KeyS: "_skip", KeyF: "_broken" };

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.defaultPrevented) return;
  if (event.target.matches("textarea, select, input:not([type=radio], [type=checkbox])")) return;
  const control = document.querySelector("main form:not([inert])")?.elements[CONTROLS[event.code]];
  if (!control) return;
  // Or else the letter would be typed into the next screen.
  event.preventDefault();
  control.click();
});
