// A message goes to the server on the live socket, so that it needs no script run.
// What is half typed stays in this tab, over a change of page and over a reload.
window.messageBox ??= (() => {
  const BOX = '[class*="st-key-message_"] [data-testid="stChatInputTextArea"]';
  const MAX_CHARACTERS = 150000; // Streamlit carries a longer one, which is then refused.
  let box;

  function keep(text) {
    try { sessionStorage.halfTyped = text; } catch {}
  }

  function fill(text) {
    Object.getOwnPropertyDescriptor(HTMLTextAreaElement.prototype, "value").set.call(box, text);
    box.dispatchEvent(new Event("input", { bubbles: true })); // So that React hears of it.
  }

  function send(event) {
    const text = box.value;
    keep("");
    if (!window.liveLink || !text.trim() || text.length > MAX_CHARACTERS) return;
    event.preventDefault();
    event.stopPropagation();
    window.liveLink.act("say", text);
    fill("");
    box.focus();
  }

  function findBox() {
    if (box?.isConnected || !(box = document.querySelector(BOX))) return;
    try { if (!box.value && sessionStorage.halfTyped) fill(sessionStorage.halfTyped); } catch {}
  }

  new MutationObserver(findBox).observe(document.body, { childList: true, subtree: true });
  findBox();
  window.addEventListener("input", ({ target }) => target === box && keep(box.value), true);
  window.addEventListener("keydown", (event) => {
    const isPlain = !(event.shiftKey || event.ctrlKey || event.metaKey || event.isComposing || event.keyCode === 229);
    if (event.target === box && event.key === "Enter" && isPlain) send(event);
  }, true);
  window.addEventListener("click", (event) => {
    if (event.target.closest?.('[class*="st-key-message_"] [data-testid="stChatInputSubmitButton"]')) send(event);
    // "Edit it" puts a message back, above whatever has been typed since.
    const unsent = event.target.closest?.("[data-put-back]")?.dataset.putBack;
    if (unsent && box) fill([unsent, box.value].filter(Boolean).join("\n")), box.focus();
  }, true);
  return true;
})();
