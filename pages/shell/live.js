// The browser's half of live_socket.py: one socket for the tab, whichever page it shows.
const REFUSED = 4403, UNKNOWN_TAB = 4404;
const WITH_A_VALUE = "select, input[type=text]"; // These act when they change, and not on a click.
const FIRST_RETRY_MS = 200, LAST_RETRY_MS = 3000, PATIENCE_MS = 3000, SETTLING_MS = 30;

export default function ({ data, setTriggerValue }) {
  const link = (window.liveLink ??= start());
  link.wake = () => setTriggerValue("wake", Date.now());
  const before = link.data;
  link.data = data;
  if (data.tab !== before?.tab || data.pass !== before.pass || link.isRefused) link.connect();
}

function start() {
  const link = {};
  let socket, isReady, retry, worry, retryMs = FIRST_RETRY_MS;
  // An action waits here until the server says that it is done. A message outlasts a reload too.
  let waiting = [];
  try { waiting = JSON.parse(sessionStorage.waitingMessages ?? "[]"); } catch {}

  const keepWaiting = (actions) => {
    waiting = actions;
    document.documentElement.classList.toggle("acting", actions.length > 0);
    try { sessionStorage.waitingMessages = JSON.stringify(actions.filter((each) => each.do === "say")); } catch {}
  };
  const cookiePass = () => document.cookie.match(`(?:^|; )${link.data.cookie}=([^;]*)`)?.[1];

  link.act = (name, value = "") => {
    const action = { id: crypto.getRandomValues(new Uint32Array(2)).join("x"), do: name, value: String(value).toWellFormed() };
    keepWaiting([...waiting, action]);
    if (isReady) socket.send(JSON.stringify(action));
  };

  link.connect = () => {
    clearTimeout(retry);
    if (socket) Object.assign(socket, { onmessage: null, onclose: null }).close();
    isReady = link.isRefused = false;
    worry ??= setTimeout(() => document.documentElement.classList.add("offline"), PATIENCE_MS);
    const base = location.pathname.replace(new RegExp(`/(${link.data.page})?/?$`), "");
    socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}${base}/live`);
    socket.onopen = ({ target }) => target.send(JSON.stringify({ tab: link.data.tab, pass: cookiePass() ? "" : link.data.pass }));
    socket.onmessage = (event) => receive(JSON.parse(event.data));
    socket.onclose = ({ code }) => {
      isReady = false;
      // Another tab has made this browser a different user.
      if (code === REFUSED && cookiePass() && cookiePass() !== link.data.pass) return location.reload();
      // A script run gives this tab a new id, or says why it is refused.
      if (code === REFUSED || code === UNKNOWN_TAB) link.wake();
      if ((link.isRefused = code === REFUSED)) return stopWorrying();
      retry = setTimeout(link.connect, retryMs);
      retryMs = Math.min(2 * retryMs, LAST_RETRY_MS);
    };
  };

  function stopWorrying() {
    worry = clearTimeout(worry);
    document.documentElement.classList.remove("offline");
  }

  function receive({ ready, done, run, regions, wake }) {
    if (ready) {
      [isReady, retryMs] = [true, FIRST_RETRY_MS];
      stopWorrying();
      for (const action of waiting) socket.send(JSON.stringify(action));
    }
    for (const [name, html] of Object.entries(regions ?? {})) {
      window.pushedRegions.set(name, { run, html });
      document.querySelector(`[data-region="${name}"]`)?.repaint();
    }
    if (done) keepWaiting(waiting.filter((action) => !done.includes(action.id)));
    if (wake) wakeAtRest(wake);
  }

  // A widget's callback makes news too. A run that cut in on it would bring the widgets' old values back.
  function wakeAtRest(outdatedRun) {
    const check = () => {
      if (app.dataset.testScriptState === "running") return void setTimeout(check, SETTLING_MS);
      const runs = [...document.querySelectorAll("[data-region]")].map((region) => region.run);
      if (!runs.some((run) => BigInt(run) > BigInt(outdatedRun))) link.wake();
    };
    setTimeout(check, SETTLING_MS);
  }

  window.pushedRegions = new Map();
  document.addEventListener("click", ({ target }) => {
    const control = target.closest?.("[data-region] [data-do]");
    if (control && !control.matches(WITH_A_VALUE)) link.act(control.dataset.do, control.dataset.value);
  });
  document.addEventListener("change", ({ target }) => {
    if (target.matches(WITH_A_VALUE) && target.matches("[data-region] [data-do]")) link.act(target.dataset.do, target.value);
  });
  // While Streamlit's own socket is down, it cannot be woken. It may come back to a new server.
  const app = document.querySelector('[data-testid="stApp"]');
  new MutationObserver(() => app.dataset.testConnectionState === "CONNECTED" && link.wake())
    .observe(app, { attributeFilter: ["data-test-connection-state"] });
  return link;
}
