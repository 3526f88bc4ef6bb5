import { button, confirm, form } from "../actions.js";
import { get, post, remove } from "../api.js";
import { readingFields, shopFields, watch } from "../importing.js";
import { badge, card, choice, field, fields, h, live, moment, more, notice, number, submit, table } from "../parts.js";
import { outcome } from "../seen.js";
import { KINDS, LABELS } from "../wording.js";

const PERIODS = [["15m", "15 minutes"], ["1h", "Hour"], ["6h", "6 hours"], ["1d", "Day"], ["", "Never: import it once"]];

// Returns the form that adds a feed. `after` is called when one has been imported.
export function feedForm(after, place = h("div", { role: "status" })) {
  async function add({ url, every, columns, ...rest }, node) {
    const options = { ...rest, column: columns.split(",").filter((each) => each.trim()) };
    const start = async () => (every ? (await post("feeds", { url: url.trim(), every }, options)).imported : post("imports/url", { url: url.trim() }, options));
    if (await watch(place, "the feed", start)) node.reset(), await after();
  }
  return form(add,
    fields(field("Address", { name: "url", required: "", placeholder: "https://shop.example/feed.xml" }), choice(LABELS.every, { name: "every" }, PERIODS, "6h"), submit("Add")),
    more("Options for the feed", fields(shopFields()),
      fields(choice(LABELS.kind, { name: "kind" }, [["", "Automatic"], ...Object.entries(KINDS)]), field(LABELS.column, { name: "columns", placeholder: "Such as text=Name, price=Cost" })),
      fields(readingFields())),
    place);
}

export default {
  title: "Feeds",
  icon: "M5 19h.01M5 12a7 7 0 0 1 7 7M5 5a14 14 0 0 1 14 14",
  lead: "A feed is the address of a file, such as your Google Merchant feed. It is imported again whenever it changes.",
  needsNoCollection: true,
  async draw() {
    const place = h("div", { role: "status" });
    async function run({ id }, force) {
      await watch(place, `feed ${id}`, async () => (await post(`feeds/${id}/run`, undefined, { force })).imported);
      await list.refresh();
    }
    async function drop({ id }) {
      await remove(`feeds/${id}`);
      await list.refresh();
      return outcome(`Removed feed ${id}.`, (await get("snapshots")).cautions, "");
    }
    const actions = (feed) => [
      button("Fetch now", () => run(feed), { about: feed.url }),
      feed.error?.includes("--force") && button("Accept", () => confirm(`Accept feed ${feed.id} as it is now?`, "Accept", () => void run(feed, true),
        h("p", {}, `It replaces the ${number(feed.size)} products or rows that ${feed.url} had before.`)), { about: feed.url }),
      button("Remove", () => confirm(`Remove feed ${feed.id}?`, "Remove", () => drop(feed),
        h("p", {}, `This deletes the ${number(feed.size)} products or rows from ${feed.url}.`)), { style: "danger", about: feed.url }),
    ];
    const list = live(async () => {
      const feeds = await get("feeds");
      return [
        feeds.filter((feed) => feed.error).map((feed) => notice(`Feed ${feed.id} is failing, and its last good contents are served. ${feed.error}`)),
        table(feeds, "No feeds.",
          ["Address", (feed) => [`${feed.id}: ${feed.url} `, feed.error && badge("failing", "warn")]], ["Size", (feed) => number(feed.size), "wide"],
          ["Every", (feed) => feed.every, "wide"], ["Changed", (feed) => (feed.changed ? moment(feed.changed) : "Never"), "wide"], ["", actions, "actions"]),
      ];
    });
    return [card("New feed", feedForm(list.refresh, place)), card("In use", await list.refresh())];
  },
};
