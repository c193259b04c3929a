// One region of page.py. Its HTML comes with a script run, and afterwards from live.js.
// The server has escaped people's words in it.
export default function ({ parentElement, data }) {
  const root = parentElement.querySelector("[data-region]") ?? parentElement.appendChild(document.createElement("div"));
  root.className = `lab ${data.kind}`;
  root.dataset.region = data.name;

  // A push belongs to one run, and may arrive before that run is on the screen.
  root.repaint = () => {
    const pushed = window.pushedRegions?.get(data.name);
    const html = pushed?.run === data.run ? pushed.html : root.run === data.run ? root.html : data.html;
    root.run = data.run;
    if (html === root.html) return;
    root.dispatchEvent(new Event("repainting", { bubbles: true }));
    morph(root, Object.assign(document.createElement("template"), { innerHTML: (root.html = html) }).content);
    for (const place of root.querySelectorAll("[data-draft]")) {
      const isNew = !place.firstChild;
      draftBox(place, JSON.parse(place.dataset.draft), (typed) => window.liveLink.act("typed", JSON.stringify(typed)));
      if (isNew && document.activeElement === document.body) place.querySelector("textarea").focus();
    }
    root.dispatchEvent(new Event("repainted", { bubbles: true }));
  };
  root.repaint();
}
