// Streamlit enables the message box as soon as it reconnects, but a restarted server drops a
// message until it has drawn the page once. So a message waits in its box until then.
window.holdUntilDrawn ??= (() => {
  const PATIENCE = 20000; // In milliseconds, in case the page is not drawn again.
  const app = document.querySelector('[data-testid="stApp"]');
  const drawing = () => document.querySelector("[data-drawn]")?.dataset.drawn;
  let outdated, waiting;

  new MutationObserver(() => {
    if (app.dataset.testConnectionState !== "CONNECTED") outdated = drawing();
  }).observe(app, { attributeFilter: ["data-test-connection-state"] });

  return (event) => {
    const send = '[data-testid="stChatInputSubmitButton"]';
    const box = event.target.closest?.('[data-testid="stChatInput"]');
    const isEnter = event.key === "Enter" && !event.shiftKey && !event.isComposing;
    const isClick = event.type === "click" && event.target.closest?.(send);
    if (!box || !(isEnter || isClick) || !outdated || outdated !== drawing()) return;
    event.preventDefault();
    event.stopPropagation();
    const deadline = Date.now() + PATIENCE;
    waiting ??= setInterval(() => {
      if (outdated === drawing() && deadline > Date.now()) return;
      clearInterval(waiting);
      outdated = waiting = undefined;
      box.querySelector(send)?.click();
    }, 100);
  };
})();
window.addEventListener("keydown", window.holdUntilDrawn, true);
window.addEventListener("click", window.holdUntilDrawn, true);
