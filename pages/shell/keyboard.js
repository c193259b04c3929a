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
