// The browser's half of the picture: what folds, what is dragged, and what moves.
window.picture ??= (() => {
  const MOTION = { duration: 600, easing: "ease-in-out" };
  const LIMIT_STEP = 10, PHONE_PIXELS = 700, SPARE_PIXELS = 4;
  let before = new Map(), places, size;

  const act = (name, value) => window.liveLink.act(name, value);
  const isActing = () => document.documentElement.classList.contains("acting");

  function on(name, selector, handle) {
    document.addEventListener(name, (event) => {
      const element = event.target.closest?.(selector);
      if (element?.closest(".picture")) handle(event, element);
    });
  }

  // Folding. A row opens in every column at once.

  function toggle(cell) {
    const row = cell.dataset.row, isOpen = cell.hasAttribute("data-open");
    const cells = row ? cell.closest(".picture").querySelectorAll(`[data-folds][data-row="${row}"]`) : [cell];
    for (const each of cells) each.toggleAttribute("data-open", !isOpen);
    cell.scrollIntoView({ block: "nearest" });
  }

  on("click", "[data-folds]", (event, cell) => {
    if (!event.target.closest("[data-do]") && !getSelection().toString()) toggle(cell);
  });

  on("keydown", "[data-folds]", (event, cell) => {
    if (event.target !== cell || !["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    toggle(cell);
  });

  // If the rows do not fit, they fold further, so that the followed phrase stays in view.
  const resizes = new ResizeObserver((changed) => changed.forEach(({ target }) => fit(target)));

  function fit(root) {
    const rows = root.querySelector(".rows");
    if (!rows || rows.querySelector("[data-open]")) return;
    root.removeAttribute("data-tight");
    root.toggleAttribute("data-tight", rows.scrollHeight > rows.clientHeight + SPARE_PIXELS);
  }

  // A word of a reply.

  on("click", "[data-call] .word", (_, word) => {
    if (!getSelection().toString()) act("why", `${word.closest("[data-call]").dataset.call} ${word.dataset.place}`);
  });

  // The window's edge.

  const resize = (wanted) => wanted !== size && wanted >= 0 && act("window", (size = wanted));

  on("keydown", ".handle[role=slider]", (event, handle) => {
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    if (!isActing()) size = Number(handle.ariaValueNow);
    resize(size + step);
  });

  // The rows move while the edge is dragged, so the drag is measured against where they were.
  on("pointerdown", ".handle[role=slider]", (event, handle) => {
    const root = handle.closest(".picture");
    const rows = [...root.querySelectorAll("[data-keeps]")]
      .map((row) => [row.getBoundingClientRect(), ...row.dataset.keeps.split(" ").map(Number)]);

    function sizeAt(y) {
      const [box, above, below] = rows.find(([box]) => box.bottom > y) ?? [];
      if (!box) return 0;
      return Math.round(above - (above - below) * Math.max(0, (y - box.top) / box.height));
    }

    let last = sizeAt(event.clientY);
    size = Number(handle.ariaValueNow);
    root.setPointerCapture(event.pointerId);
    root.onpointermove = ({ clientY }) => sizeAt(clientY) !== last && resize((last = sizeAt(clientY)));
    root.onlostpointercapture = () => (root.onpointermove = null);
  });

  // The limit. It is sent when it is let go, since the bar may then get another scale.

  function showLimit(mark, tokens) {
    const scale = Number(mark.dataset.scale), wanted = Math.max(Number(mark.ariaValueMin), tokens);
    mark.ariaValueNow = Math.min(wanted, scale);
    mark.parentElement.style.setProperty("--limit", `${(100 * mark.ariaValueNow) / scale}%`);
    mark.firstChild.textContent = wanted < scale ? `limit: ${wanted.toLocaleString("en")}` : "the model's limit";
  }

  function sendLimit(mark) {
    const isAtTheEnd = Number(mark.ariaValueNow) >= Number(mark.dataset.scale);
    act("limit", `${mark.dataset.lane} ${isAtTheEnd ? 0 : mark.ariaValueNow}`);
  }

  on("pointerdown", ".limit[role=slider]", (event, mark) => {
    const { left, width } = mark.parentElement.getBoundingClientRect();
    const grip = event.clientX - mark.getBoundingClientRect().right;
    let hasMoved = false;
    mark.setPointerCapture(event.pointerId);
    mark.onpointermove = ({ clientX }) => {
      const tokens = ((clientX - grip - left) / width) * mark.dataset.scale;
      hasMoved ||= Math.abs(clientX - event.clientX) > 2;
      if (hasMoved) showLimit(mark, Math.round(tokens / LIMIT_STEP) * LIMIT_STEP);
    };
    mark.onlostpointercapture = () => ((mark.onpointermove = null), hasMoved && sendLimit(mark));
  });

  on("keydown", ".limit[role=slider]", (event, mark) => {
    const direction = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    const scale = Number(mark.dataset.scale), now = Math.min(Number(mark.ariaValueNow), scale);
    showLimit(mark, now + Math.round((direction * scale) / 20));
    sendLimit(mark);
  });

  // Movement. Each cell has a key, so we can compare where it was before a repaint with where it is after.

  const cells = (root) => new Map([...root.querySelectorAll(".cell[data-key], .window-edge")].map((x) => [x.dataset.key, x]));

  on("repainting", ".picture", (_, root) => {
    before = cells(root);
    places = new Map([...before].map(([key, cell]) => [key, cell.getBoundingClientRect()]));
  });

  on("repainted", ".picture", (_, root) => {
    const after = cells(root);
    if (root.matches(".body")) fit(root), resizes.observe(root);
    keepRepliesInView(root);
    showTheEnds(root);
    if (!before.size || !after.size || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    for (const [key, cell] of after) arrive(cell, places.get(key));
    for (const [key, cell] of before) if (!after.has(key)) leave(root, cell, places.get(key), after.get(cell.dataset.into));
  });

  function arrive(cell, was) {
    const rise = was ? was.top - cell.getBoundingClientRect().top : 24;
    if (rise) cell.animate([{ translate: `0 ${rise}px`, opacity: was ? 1 : 0 }, { translate: "0 0", opacity: 1 }], MOTION);
  }

  // A turn that leaves a request fades away, or shrinks into the summary if there is one.
  function leave(root, cell, was, summary) {
    const origin = root.getBoundingClientRect();
    const at = ({ left, top, width, height }) =>
      ({ left: `${left - origin.left}px`, top: `${top - origin.top}px`, width: `${width}px`, height: `${height}px` });
    cell.removeAttribute("data-key");
    cell.classList.add("leaving");
    cell.inert = true;
    root.append(cell);
    const end = summary ? { ...at(summary.getBoundingClientRect()), scale: 0.4 } : { ...at(was), translate: "0 -40px" };
    cell.animate([{ ...at(was), opacity: 1 }, { ...end, opacity: 0 }], { ...MOTION, duration: 900 }).onfinish = () => cell.remove();
  }

  // A long reply opens at the followed phrase. Exact text opens there too, or else at its question.
  function showTheEnds(root) {
    for (const box of root.querySelectorAll(".outcome > .scrolls, .exact > .box")) {
      const target = box.querySelector(".reply mark, .block mark") ?? box.querySelector(".block.question");
      const moment = `${box.dataset.key} ${target?.textContent}`;
      if (!target || box.moment === moment) continue;
      box.moment = moment;
      box.scrollTop += Math.max(0, target.getBoundingClientRect().bottom - box.getBoundingClientRect().bottom + SPARE_PIXELS);
    }
  }

  // On a small screen the page scrolls, and a reply that begins or ends must be seen.
  function keepRepliesInView(root) {
    const replies = root.querySelector(".replies");
    if (!replies) return;
    const calls = [...replies.querySelectorAll("[data-call], .working")].map((x) => x.dataset.call).join();
    const isNews = root.calls !== undefined && calls !== root.calls && calls;
    root.calls = calls;
    if (isNews && (innerWidth <= PHONE_PIXELS || innerHeight <= 620)) {
      requestAnimationFrame(() => replies.querySelector(".foot").scrollIntoView({ block: "end" }));
    }
  }

  return true;
})();
