// A long list, with a filter, pages, and actions on the rows that are ticked.

import { button } from "./actions.js";
import { field, h, live, number, table } from "./parts.js";

const PAGE_SIZE = 50;

// The rows come from one of two functions. `all(filter)` returns every row; with `textOf`, it is called only on a reload,
// and its rows are filtered here by that text. `after(filter, row, count)` returns some rows that follow a row.
// `nameOf` tells one row from another. `bulk` has [label, function of the ticked rows, optional style] for each action.
export function listing({ find, all, textOf, after, nameOf, columns, empty, bulk = [], tools }) {
  const filter = field(find, { type: "search", maxlength: 256, oninput: () => restart() }), ticked = new Map();
  // `starts` has the last row of each page before this one.
  let fetched, rows = [], total, starts = [], hasNext;

  async function load() {
    const wanted = filter.control.value.trim();
    if (after) return after(wanted, starts.at(-1), PAGE_SIZE + 1);
    const every = await (fetched ??= all(wanted));
    total = textOf ? every.filter((row) => textOf(row).toLowerCase().includes(wanted.toLowerCase())) : every;
    starts.length = Math.min(starts.length, Math.max(0, Math.ceil(total.length / PAGE_SIZE) - 1));
    return total.slice(starts.length * PAGE_SIZE);
  }

  const tick = (some, isOn) => {
    for (const row of some) isOn ? ticked.set(nameOf(row), row) : ticked.delete(nameOf(row));
    showTicks();
  };
  const box = (label, some) =>
    h("label.tick", {}, Object.assign(h("input", { type: "checkbox", "aria-label": label, onchange: (event) => tick(some, event.target.checked) }), { some }));
  const said = h("span", { role: "status" });
  const everything = button("Select all", () => tick(total, true), { style: "plain" });
  const actions = bulk.map(([label, work, style]) => button(`${label} selected`, () => work([...ticked.values()]), { style }));

  function showTicks() {
    for (const each of body.querySelectorAll(".tick input")) each.checked = each.some.every((row) => ticked.has(nameOf(row)));
    said.textContent = `${number(ticked.size)} selected`;
    everything.textContent = `Select all ${number(total?.length ?? 0)}`;
    everything.hidden = !(total?.length > ticked.size);
    bar.hidden = !ticked.size;
  }

  const body = live(async () => {
    const found = await load();
    [rows, hasNext] = [found.slice(0, PAGE_SIZE), found.length > PAGE_SIZE];
    const ticks = bulk.length ? [[box("Select this page", rows), (row) => box(`Select ${nameOf(row)}`, [row]), "ticks"]] : [];
    return table(rows, filter.control.value.trim() ? "Nothing matches." : empty, ...ticks, ...columns);
  });
  const range = h("span.quiet"), turn = (label, move) => button(label, async () => (move(), await draw(), node.scrollIntoView({ block: "nearest" })), { repeats: true });
  const previous = turn("Previous", () => starts.pop()), next = turn("Next", () => starts.push(rows.at(-1)));
  const pager = h("div.pager", {}, range, previous, next), bar = h("div.bulk", {}, said, everything, actions);

  async function draw() {
    await body.refresh();
    const first = starts.length * PAGE_SIZE;
    range.textContent = `${number(first + 1)}–${number(first + rows.length)}${total ? ` of ${number(total.length)}` : ""}`;
    [previous.disabled, next.disabled, pager.hidden] = [!first, !hasNext, !first && !hasNext];
    filter.hidden = !rows.length && !filter.control.value;
    showTicks();
    return node;
  }

  function restart() {
    if (!textOf) fetched = undefined;
    starts = [];
    ticked.clear();
    return draw();
  }

  const node = h("div.listing", { tabindex: -1 }, h("div.fields", {}, filter, tools), body, pager, bar);
  node.reload = () => ((fetched = undefined), ticked.clear(), draw());
  return node;
}
