// A file that is already in the page, so that saving it asks no server. See room/results.py.
window.downloadHere ??= ({ target }) => {
  if (!target.matches?.(".download-here")) return;
  const href = `data:application/octet-stream;base64,${target.dataset.bytes}`;
  Object.assign(document.createElement("a"), { href, download: target.dataset.name }).click();
};
window.addEventListener("click", window.downloadHere);
