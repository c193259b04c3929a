// Make what is on the page look like new HTML, and change only what differs.
// So the focus, a scroll position, an open menu and what is half typed all stay.
const BROWSERS_OWN = ["open", "data-open"]; // These attributes say what the user has unfolded.

// Two nodes are the same thing if they have the same name. One control never becomes another.
function nameOf(node) {
  const { key, do: action } = node.dataset ?? {};
  const label = node.nodeName === "BUTTON" && !node.title ? node.textContent : "";
  return `${node.nodeName} ${key ?? action ?? ""} ${label}`;
}

function morph(parent, wanted) {
  const unused = new Map();
  for (const node of [...parent.childNodes].reverse()) {
    const name = nameOf(node);
    (unused.get(name) ?? unused.set(name, []).get(name)).push(node);
  }
  const pairs = [...wanted.childNodes].map((node) => [unused.get(nameOf(node))?.pop(), node]);
  for (const node of [...unused.values()].flat()) node.remove();

  let next = parent.firstChild;
  for (const [old, node] of pairs) {
    if (old && old === next) next = next.nextSibling;
    else parent.insertBefore(old ?? node, next);
    if (old && !old.isEqualNode(node)) update(old, node);
  }
}

function update(old, node) {
  if (!old.attributes) return void (old.data = node.data);
  const isTyping = old === document.activeElement && old.type === "text" && old.value !== old.defaultValue;
  const { value, checked } = node;
  for (const name of old.getAttributeNames()) if (!node.hasAttribute(name) && !BROWSERS_OWN.includes(name)) old.removeAttribute(name);
  for (const { name, value } of node.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  if (!old.hasAttribute("data-draft")) morph(old, node); // A draft box draws its own inside.
  if (old.type === "checkbox") old.checked = checked;
  else if (old.matches("input, select") && !isTyping) old.value = value;
}
