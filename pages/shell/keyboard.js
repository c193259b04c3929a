// Two things that Streamlit's popovers need for a keyboard.
window.popoverKeys ??= (event) => {
  // Escape closes one without telling us what was typed in it. Leaving the field first saves that.
  if (event.key === "Escape" && event.target.matches("textarea, input:not([role=combobox])")) event.target.blur();

  // An open one is at the end of the page, so Tab would walk through everything else before reaching it.
  const isOpen = event.target.matches('[data-testid="stPopoverButton"][aria-expanded="true"]');
  const body = [...document.querySelectorAll('[data-testid="stPopoverBody"]')].pop();
  if (event.key === "Tab" && !event.shiftKey && isOpen && body) {
    body.tabIndex = -1;
    body.focus(); // The key press then moves on to its first control.
  }
};
window.addEventListener("keydown", window.popoverKeys, true);

// In Presenter, the arrow keys and a clicker's Page keys step through a script or a lesson.
window.presenterKeys ??= (event) => {
  const isPageKey = event.key.startsWith("Page");
  const forward = ["ArrowRight", "PageDown"].includes(event.key);
  if (!document.querySelector(".presenting") || !(forward || ["ArrowLeft", "PageUp"].includes(event.key))) return;
  const isTyping = event.target.matches("textarea, input:not([type=checkbox], [type=radio])") && event.target.value;
  if (event.repeat || event.altKey || event.ctrlKey || event.metaKey || (isTyping && !isPageKey)) return;
  const steps = ['[class*="st-key-cell_"]:not(:has(.reveal)) [class*="st-key-run_"]', '[class*="st-key-forward_"]'];
  const wanted = forward ? [...steps.map((each) => `${each} button`), "button.suggestion"] : ["button.take-back"];
  const [run, ...others] = wanted.map((each) => [...document.querySelectorAll(each)]);
  const button = run[0] ?? others.flat().find((each) => !each.disabled);
  if (!button) return;
  event.preventDefault();
  event.stopPropagation();
  button.scrollIntoView({ block: "nearest" }); // If it is waiting for a prediction, this shows it.
  button.click();
};
window.addEventListener("keydown", window.presenterKeys, true);

window.shownMoments ??= new Set();
window.bringIntoView ??= (selector, moment) => {
  if (window.shownMoments.has(moment)) return;
  window.shownMoments.add(moment);
  setTimeout(() => document.querySelector(selector)?.scrollIntoView({ block: "nearest" }), 200);
};
