// The browser's half of draft_box.py. People's words enter the page only as text nodes and values.
const PAUSE_MS = 400, MAX_COLOURED = 200_000, ROWS_A_PAGE = 100;
const TOKENS = {
  json: /(?<key>"(?:[^"\\\n]|\\.)*"(?=\s*:))|(?<string>"(?:[^"\\\n]|\\.)*"?)|(?<number>-?\b\d[\d.]*)|(?<keyword>\b(?:true|false|null)\b)/g,
  python: /(?<comment>#.*)|(?<string>"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?)|(?<number>\b\d[\d.]*)|(?<keyword>\b(?:def|return|if|elif|else|for|while|in|not|and|or|is|lambda|import|from|break|continue|True|False|None)\b)/g,
};

function make(name, properties = {}, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
}

function coloured(line, language) {
  const parts = [];
  let at = 0;
  for (const match of line.matchAll(TOKENS[language])) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name]);
    parts.push(line.slice(at, match.index), make("span", { className: `token-${kind}` }, match[0]));
    at = match.index + match[0].length;
  }
  return [...parts, line.slice(at)];
}

// Ctrl+Enter presses the nearest main button, which is Run or Save.
function submit(root) {
  const main = '[data-testid="stBaseButton-primary"], .button.primary';
  root.own.flush();
  setTimeout(() => root.closest(`:has(${main})`)?.querySelector(main).click());
}

function unindent(box, before) {
  const start = box.selectionStart - before.length, spaces = box.value.slice(start).match(/^ {0,4}/)[0].length;
  if (!spaces) return;
  box.setSelectionRange(start, start + spaces);
  document.execCommand("delete");
  box.selectionStart = box.selectionEnd = start + Math.max(0, before.length - spaces);
}

// Where the caret belongs once the text has changed: on its line, before the same words.
function samePlace(old, now, at) {
  const before = old.slice(0, at).split("\n"), rest = old.slice(at).split("\n")[0];
  const lines = now.split("\n").slice(0, before.length), line = lines.pop();
  const column = line.endsWith(rest) ? line.length - rest.length : Math.min(before.at(-1).length, line.length);
  return [...lines, ""].join("\n").length + column;
}

function textView(root, { label, language }, onInput) {
  const box = make("textarea", { ariaLabel: label, spellcheck: false });
  const under = make("div", { className: "under", ariaHidden: "true" });
  let marks = {}, mayLeave = false;
  const follow = () => (under.style.transform = `translate(${-box.scrollLeft}px, ${-box.scrollTop}px)`);
  const paint = () => {
    const isCode = language !== "text" && box.value.length < MAX_COLOURED;
    root.classList.toggle("is-code", isCode);
    const lines = isCode ? box.value.split("\n") : [];
    const rows = document.createDocumentFragment();
    lines.forEach((line, i) =>
      rows.append(make("div", { className: marks[i + 1] ?? "" }, ...coloured(line, language))));
    under.replaceChildren(rows);
    follow();
  };
  box.onscroll = follow;
  box.oninput = () => (paint(), onInput());
  box.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return submit(root);
    // Tab indents Python. After Escape it moves on, so the keyboard is never trapped.
    const indents = language === "python" && event.key === "Tab" && !mayLeave;
    if (event.key !== "Shift") mayLeave = event.key === "Escape";
    const before = box.value.slice(0, box.selectionStart).split("\n").pop();
    const inMargin = language === "python" && event.key === "Backspace" && /^( {4})+$/.test(before);
    if ((indents && event.shiftKey) || (inMargin && box.selectionStart === box.selectionEnd)) {
      event.preventDefault();
      return unindent(box, before);
    }
    if (!indents && !(language !== "text" && event.key === "Enter")) return;
    event.preventDefault();
    const deeper = language === "python" && before.trimEnd().endsWith(":") ? "    " : "";
    // Unlike setting the value, this keeps the browser's undo.
    document.execCommand("insertText", false, indents ? "    " : `\n${before.match(/^ */)[0]}${deeper}`);
  };
  root.classList.add(language);
  root.replaceChildren(under, box);
  return {
    read: () => box.value,
    write(text) {
      const { selectionStart, selectionEnd, scrollTop } = box;
      const wasAllSelected = box.value && selectionEnd - selectionStart === box.value.length;
      const [start, end] = [selectionStart, selectionEnd].map((at) => samePlace(box.value, text, at));
      box.value = text;
      box.setSelectionRange(wasAllSelected ? 0 : start, wasAllSelected ? text.length : end);
      box.scrollTop = scrollTop;
      paint();
    },
    mark(lines) {
      if (JSON.stringify(lines) !== JSON.stringify(marks)) (marks = lines), paint();
    },
  };
}

function tableView(root, { label, columns }, onInput) {
  let rows = [], shown = ROWS_A_PAGE;
  const button = (words, ariaLabel, act) => make("button", { ariaLabel, onclick: () => (act(), paint(), onInput(0)) }, words);
  const cell = (row, i, name) => {
    const input = make("input", { value: row[name] ?? "", ariaLabel: `${name} of row ${i + 1}` });
    input.title = input.value + (name === "value" && row.was ? `\nIt was: ${row.was}` : "");
    input.oninput = () => ((row[name] = input.value), onInput());
    return make("td", {}, input);
  };
  function paint() {
    const focused = root.contains(document.activeElement) && document.activeElement;
    const body = rows.slice(0, shown).map((row, i) =>
      make("tr", {}, ...columns.map((name) => cell(row, i, name)),
        make("td", {}, button("✕", `Delete row ${i + 1}`, () => rows.splice(i, 1)))));
    const top = make("tr", {}, ...[...columns, ""].map((name) => make("th", { scope: "col" }, name)));
    const blank = () => Object.fromEntries([...columns, "id"].map((name) => [name, ""]));
    const last = rows.length > shown
      ? button("Show more rows", null, () => (shown *= 4))
      : button("Add a row", null, () => (shown = Math.max(shown, rows.push(blank()))));
    root.replaceChildren(make("table", { ariaLabel: label }, top, ...body), last);
    const again = focused && [...root.querySelectorAll("input")].find((input) => input.ariaLabel === focused.ariaLabel);
    if (again) again.focus(), again.setSelectionRange(...[focused.selectionStart, focused.selectionEnd].map((at) => samePlace(focused.value, again.value, at)));
  }
  root.classList.add("is-table");
  return { read: () => structuredClone(rows), write: (content) => ((rows = structuredClone(content)), paint()), mark() {} };
}

function mount(parent, data) {
  const root = parent.appendChild(make("div", { className: "draft-box" }));
  const own = (root.own = { timer: 0, version: 0 });
  own.flush = () => {
    if (!own.timer) return;
    clearTimeout(own.timer);
    own.timer = 0;
    own.send({ serial: own.serial, content: own.view.read(), version: ++own.version, erases: own.erases });
  };
  const onInput = (wait = PAUSE_MS) => {
    clearTimeout(own.timer);
    own.timer = setTimeout(own.flush, wait);
  };
  root.addEventListener("focusout", own.flush);
  own.view = (data.columns.length ? tableView : textView)(root, data, onInput);
  return root;
}

// Draw the box in `parentElement`, or bring it up to date. `send` tells the server what was typed.
function draftBox(parentElement, data, send) {
  const { own } = parentElement.querySelector(".draft-box") ?? mount(parentElement, data);
  own.send = send;
  const isUntouched = JSON.stringify(own.view.read()) === own.clean;
  if (own.server && own.server !== data.server && !isUntouched) {
    // The server has restarted, so only this box has what was typed. Tell it again.
    Object.assign(own, { owner: data.owner, resets: data.resets, serial: data.serial, erases: data.erases, clean: null, timer: setTimeout(own.flush) });
  }
  own.server = data.server;
  // After an erase, the server's text is taken only once it has everything that was typed.
  const isErased = data.erases !== own.erases && !own.timer && (isUntouched || data.version === own.version);
  if (data.owner !== own.owner || data.resets !== own.resets || isErased || (data.serial !== own.serial && isUntouched)) {
    own.view.write(data.content);
    Object.assign(own, { owner: data.owner, resets: data.resets, serial: data.serial, erases: data.erases, version: data.version });
    own.clean = data.changed ? null : JSON.stringify(own.view.read());
  }
  own.view.mark(data.marks);
  return own.flush;
}
