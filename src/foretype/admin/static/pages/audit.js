import { get } from "../api.js";
import { listing } from "../listing.js";
import { card, h, moment } from "../parts.js";

export default {
  title: "Audit log",
  icon: "M6 3h12v18H6ZM9 8h6M9 12h6M9 16h3",
  lead: "Who changed what, in every collection.",
  needsNoCollection: true,
  async draw() {
    const list = listing({
      find: "Find changes", empty: "Nothing has been changed.",
      after: (q, last, limit) => get("audit", { q, before: last?.id, limit }),
      columns: [["What", (each) => [h("b", {}, each.action), ` ${each.detail.slice(0, 300)}`]], ["Collection", (each) => (each.collection === "*" ? "All" : each.collection)],
        ["Who and when", (each) => [each.who, h("div.quiet", {}, moment(each.time))], "roomy"]],
    });
    return card(null, await list.reload());
  },
};
