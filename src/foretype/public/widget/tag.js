// This file is only in `/widget.js`. It reads the options from the `data-` attributes of its own script tag, and keeps a
// widget on every input that the `data-input` selector matches, as such inputs come and go.
const { input = "input[type=search],input[name=q]", results, ...given } = script.dataset;
for (const name of ["limit", "products", "scoped", "debounce", "maxWait", "timeout", "report", "recent"]) {
  if (/^(\d+|true|false)$/.test(given[name])) given[name] = JSON.parse(given[name]);
}
const widgets = new Map();
// A results page that is reloaded, or returned to, is not a new search.
let owesReport = results && given.report !== false && !/reload|back/.test(performance.getEntriesByType("navigation")[0]?.type), pending;

const attach = () => {
  pending = 0;
  for (const [box, widget] of widgets) if (!box.isConnected) widget.destroy(), widgets.delete(box);
  for (const box of document.querySelectorAll(input)) {
    if (!widgets.has(box)) widgets.set(box, foretype(box, given));
    if (owesReport && document.readyState !== "loading") {
      if (box.value) widgets.get(box).report(box.value, +results);
      owesReport = false;
    }
  }
};
window.foretype = foretype;
addEventListener("focus", attach, true);
// The selector is run at most ten times a second, however busy the page is.
new MutationObserver(() => (pending ||= setTimeout(attach, 100))).observe(document, { childList: true, subtree: true });
document.readyState === "loading" ? addEventListener("DOMContentLoaded", attach) : attach();
