// The browser's half of picture.py. The markup comes from there, with people's words escaped.
// Each box has a key. Comparing where the keys were with where they are gives the movement.
const MOTION = { duration: 600, easing: "ease-in-out" };

const boxes = (root) => new Map([...root.querySelectorAll("[data-key]")].map((box) => [box.dataset.key, box]));

function update(root, markup) {
  const before = boxes(root), places = new Map([...before].map(([key, box]) => [key, box.getBoundingClientRect()]));
  const focused = root.contains(document.activeElement) && document.activeElement;
  root.innerHTML = markup;
  const after = boxes(root), rows = root.querySelector(".rows");
  for (const [key, box] of after) box.classList.toggle("open", !!before.get(key)?.classList.contains("open"));
  // On a phone the page scrolls, and not the picture.
  const isNewTurn = before.size && [...after.keys()].some((key) => key.startsWith("turn ") && !before.has(key));
  if (isNewTurn && !focused && innerWidth <= 700) rows.querySelector(".sent.question").scrollIntoView();
  if (focused) sameControl(root, focused)?.focus({ preventScroll: true });
  if (!before.size || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  for (const [key, box] of after) arrive(box, places.get(key));
  for (const [key, box] of before) if (!after.has(key)) leave(root, box, places.get(key), after.get(box.dataset.into));
}

function sameControl(root, old) {
  const name = (each) => each.ariaLabel ?? each.dataset.key ?? each.dataset.do;
  return [...root.querySelectorAll("[tabindex], button, input")].find((each) => name(each) === name(old));
}

function arrive(box, was) {
  const rise = was ? was.top - box.getBoundingClientRect().top : 24;
  if (rise) box.animate([{ translate: `0 ${rise}px`, opacity: was ? 1 : 0 }, { translate: "0 0", opacity: 1 }], MOTION);
}

// A turn that leaves a request fades away, or shrinks into the summary if there is one.
function leave(root, box, was, summary) {
  const origin = root.getBoundingClientRect();
  const at = ({ left, top, width, height }) =>
    ({ left: `${left - origin.left}px`, top: `${top - origin.top}px`, width: `${width}px`, height: `${height}px` });
  box.removeAttribute("data-key");
  box.classList.add("leaving");
  box.inert = true;
  root.append(box);
  const end = summary ? { ...at(summary.getBoundingClientRect()), scale: 0.4 } : { ...at(was), translate: "0 -40px" };
  box.animate([{ ...at(was), opacity: 1 }, { ...end, opacity: 0 }], { ...MOTION, duration: 900 }).onfinish = () => box.remove();
}

function mount(parent) {
  const root = parent.appendChild(Object.assign(document.createElement("div"), { className: "lab picture" }));
  const own = (root.own = {});
  const act = (name, number) => own.send("action", { name, number: Number(number) });
  const resize = (size) => size !== own.size && size >= 0 && act("window", (own.size = size));
  const isHandle = (event) => event.target.matches(".handle");

  root.onclick = ({ target }) => {
    if (target.dataset.do) return act(target.dataset.do, target.dataset.n);
    if (!getSelection().toString()) target.closest(".cell[tabindex]")?.classList.toggle("open");
  };
  root.onkeydown = (event) => {
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (isHandle(event) && step) resize(own.size + step);
    else if (event.target.matches(".cell") && ["Enter", " "].includes(event.key)) event.target.classList.toggle("open");
    else return;
    event.preventDefault();
  };
  // The rows move while the edge is dragged, so the drag is measured against where they were.
  root.onpointerdown = (event) => {
    if (!isHandle(event)) return;
    const middle = (box) => box.getBoundingClientRect().top + box.offsetHeight / 2;
    const rows = [...root.querySelectorAll("[data-keeps]")].map((box) => [middle(box), Number(box.dataset.keeps)]);
    const sizeAt = (y) => rows.find(([at]) => at > y)?.[1] ?? 0;
    let last = sizeAt(event.clientY);
    root.setPointerCapture(event.pointerId);
    root.onpointermove = ({ clientY }) => sizeAt(clientY) !== last && resize((last = sizeAt(clientY)));
    root.onlostpointercapture = () => (root.onpointermove = null);
  };
  return root;
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".picture") ?? mount(parentElement);
  root.own.send = setTriggerValue;
  if (data === root.own.markup) return;
  update(root, (root.own.markup = data));
  root.own.size = Number(root.querySelector(".handle").ariaValueNow);
}
