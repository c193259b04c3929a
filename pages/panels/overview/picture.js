// The browser's half of picture.py. Each box has a key. Comparing where the keys were before a
// repaint with where they are after it gives the movement.
window.picture ??= (() => {
  const MOTION = { duration: 600, easing: "ease-in-out" };
  let before = new Map(), places, size;

  const boxes = (root) => new Map([...root.querySelectorAll("[data-key]")].map((box) => [box.dataset.key, box]));
  const isHandle = (event) => event.target.matches(".handle");
  const resize = (wanted) => wanted !== size && wanted >= 0 && window.liveLink.act("window", (size = wanted));

  function on(name, handle) {
    document.addEventListener(name, (event) => {
      const root = event.target.closest?.(".picture");
      if (root) handle(event, root);
    });
  }

  on("repainting", (_, root) => {
    before = boxes(root);
    places = new Map([...before].map(([key, box]) => [key, box.getBoundingClientRect()]));
  });

  on("repainted", (_, root) => {
    const after = boxes(root);
    if (!document.documentElement.classList.contains("acting")) size = undefined;
    for (const [key, box] of after) box.classList.toggle("open", !!before.get(key)?.classList.contains("open"));
    // On a phone the page scrolls, and not the picture.
    const isNewTurn = before.size && [...after.keys()].some((key) => key.startsWith("turn ") && !before.has(key));
    const hasFocus = root.contains(document.activeElement);
    if (isNewTurn && !hasFocus && innerWidth <= 700) root.querySelector(".sent.question").scrollIntoView();
    if (!before.size || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    for (const [key, box] of after) arrive(box, places.get(key));
    for (const [key, box] of before) if (!after.has(key)) leave(root, box, places.get(key), after.get(box.dataset.into));
  });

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

  on("click", ({ target }) => {
    // It goes by Streamlit's button, which also takes the code word that was just typed.
    if (target.matches(".next-line")) document.querySelector(".st-key-forward_line button").click();
    else if (!target.dataset.do && !getSelection().toString()) target.closest(".cell[tabindex]")?.classList.toggle("open");
  });

  on("keydown", (event) => {
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (isHandle(event) && step) {
      if (!document.documentElement.classList.contains("acting")) size = Number(event.target.ariaValueNow);
      resize((size ?? Number(event.target.ariaValueNow)) + step);
    } else if (event.target.matches(".cell") && ["Enter", " "].includes(event.key)) event.target.classList.toggle("open");
    else return;
    event.preventDefault();
  });

  // The rows move while the edge is dragged, so the drag is measured against where they were.
  on("pointerdown", (event, root) => {
    if (!isHandle(event)) return;
    const middle = (box) => box.getBoundingClientRect().top + box.offsetHeight / 2;
    const rows = [...root.querySelectorAll("[data-keeps]")].map((box) => [middle(box), Number(box.dataset.keeps)]);
    const sizeAt = (y) => rows.find(([at]) => at > y)?.[1] ?? 0;
    let last = sizeAt(event.clientY);
    size = Number(event.target.ariaValueNow);
    root.setPointerCapture(event.pointerId);
    root.onpointermove = ({ clientY }) => sizeAt(clientY) !== last && resize((last = sizeAt(clientY)));
    root.onlostpointercapture = () => (root.onpointermove = null);
  });
  return true;
})();
