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
    const focused = root.contains(document.activeElement) && nameOf(document.activeElement);
    root.dispatchEvent(new Event("repainting", { bubbles: true }));
    root.innerHTML = root.html = html;
    const controls = focused ? [...root.querySelectorAll("[tabindex], button, input")] : [];
    controls.find((each) => nameOf(each) === focused)?.focus({ preventScroll: true });
    root.dispatchEvent(new Event("repainted", { bubbles: true }));
  };
  root.repaint();
}

const nameOf = (control) => control.ariaLabel ?? control.dataset.key ?? `${control.dataset.do} ${control.textContent}`;
