// The components from which the console's pages are built. Text is only ever added to the page as a text node, so a
// phrase can never be interpreted as HTML.

import { inConsoleWords } from "./wording.js";

// Creates an element: h("p.notice", { role: "alert" }, "Saved") gives <p class="notice" role="alert">Saved</p>.
// An attribute whose value is a function, such as onclick, becomes an event listener.
export function h(tag, attributes, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name);
  if (classes.length) node.className = classes.join(" ");
  for (const [key, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") node.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(key, value);
  }
  node.append(...children.flat(4).filter((child) => child != null && child !== false));
  return node;
}

export const number = (value) => value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 2 : 0 });
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const moment = (time) =>
  new Date(typeof time === "number" ? time * 1000 : time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });

export const card = (title, ...children) => h("section.card", {}, title && h("h2", {}, title), children);
export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, {}, text);
export const fields = (...children) => h("div.fields", {}, children);
export const field = (label, attributes) => h("label", {}, h("span", {}, label), h("input", { dir: "auto", autocomplete: "off", ...attributes }));
export const check = (label, name, checked) => h("label.check", {}, h("input", { type: "checkbox", name, checked }), label);
export const quoted = (text) => `“${text}”`;
export const notice = (message) => h("p.notice", {}, inConsoleWords(message));
export const hint = (...children) => h("p.quiet", {}, children);
export const more = (title, ...children) => h("details", {}, h("summary", {}, title), children);
export const values = (node) => Object.fromEntries(new FormData(node));
export const lines = (text) => text.split("\n").map((each) => each.trim()).filter(Boolean);
export const area = (label, attributes, text = "") =>
  h("label", {}, h("span", {}, label), h("textarea", { dir: "auto", rows: 3, spellcheck: "false", ...attributes }, text));
export const submit = (label) => h("button.primary", {}, label);

export const choice = (label, attributes, options, chosen) =>
  h("label", {}, h("span", {}, label),
    h("select", attributes, options.map(([value, text = value]) => h("option", { value, selected: value === chosen }, text))));

// Lists the first few of some things by name, as a dialog does before it deletes them.
export const some = (names) =>
  h("ul", {}, names.slice(0, 10).map((name) => h("li", {}, h("bdi", {}, name))), names.length > 10 && h("li", {}, `and ${number(names.length - 10)} more`));

export function phrase({ text, highlights = [] }) {
  const letters = [...text];
  let at = 0;
  const marked = highlights.map(([start, end]) => [letters.slice(at, start).join(""), h("mark", {}, letters.slice(start, (at = end)).join(""))]);
  return h("bdi", {}, marked, letters.slice(at).join(""));
}

// Draws a table, or the text `empty` if there are no rows. Each column is [heading, function that returns a row's cell,
// optional CSS class].
export function table(rows, empty, ...columns) {
  if (!rows.length) return h("p.empty", {}, empty);
  const classed = (tag, style) => (style ? `${tag}.${style}` : tag);
  return h("table", {},
    h("thead", {}, h("tr", {}, columns.map(([title, , style]) => h(classed("th", style), {}, title || h("span.unseen", {}, "Actions"))))),
    h("tbody", {}, rows.map((row) => h("tr", {}, columns.map(([, cell, style]) => h(classed("td", style), {}, cell(row)))))));
}

// Returns an element whose refresh() method redraws it by calling `draw`. If refreshes overlap, only the one that
// started last is shown.
export function live(draw) {
  const node = h("div");
  let latest;
  node.refresh = async (...given) => {
    const mine = (latest = {});
    const content = await draw(...given).catch((error) => notice(error.message));
    if (latest === mine) node.replaceChildren(...[content].flat(2).filter(Boolean));
    return node;
  };
  return node;
}
