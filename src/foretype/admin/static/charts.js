// The charts of the Overview page.

import { count, h } from "./parts.js";

// Draws a bar chart from `points`, each of which is [label, value]. Screen readers get the same figures as a sentence.
export function bars(title, points, unit) {
  const highest = Math.max(...points.map(([, value]) => value));
  if (!(highest > 0)) return h("p.empty", {}, "Nothing yet.");
  const said = points.map(([label, value]) => `${label}: ${count(value, unit)}`);
  const few = points.length <= 10, isShort = points.every(([label]) => label.length < 8);
  const columns = points.map(([, value], at) => {
    const labelled = few ? value > 0 : at === points.findIndex(([, each]) => each === highest);
    const bar = h("div", { title: said[at] }, labelled && h("span", {}, value.toLocaleString("en", { notation: "compact" })));
    bar.style.height = `${(100 * value) / highest}%`;
    return bar;
  });
  const labels = few && isShort ? points : [...new Set([points[0], !few && points[points.length >> 1], points.at(-1)])].filter(Boolean);
  return [
    h("div.chart", { role: "img", "aria-label": `${title}. ${said.join("; ")}` }, columns),
    h(few && isShort ? "div.axis.each" : "div.axis", { "aria-hidden": true }, labels.map(([label]) => h("span", {}, label))),
  ];
}
