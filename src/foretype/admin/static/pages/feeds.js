import { get, post, remove } from "../api.js";
import { ask, badge, button, card, choice, field, fields, form, h, live, moment, number, submit, table } from "../parts.js";
import { summary } from "./upload.js";

const PERIODS = [["15m", "15 minutes"], ["1h", "Hour"], ["6h", "6 hours"], ["1d", "Day"]];

export default {
  title: "Feeds",
  lead: "A feed is the address of a file, such as your Google Merchant feed. It is imported again whenever it changes.",
  async draw() {
    const outcome = h("div", { role: "status" });
    const show = async (request) => {
      try {
        const { imported } = await request;
        outcome.replaceChildren(imported ? summary(imported) : h("div.answer", {}, h("p", {}, "The feed has not changed.")));
      } catch (error) {
        outcome.replaceChildren(h("p.notice", {}, error.message));
      }
      await list.refresh();
    };
    const drop = ({ id, url, size }) =>
      ask(`Remove feed ${id}?`, "Remove", async () => (await remove(`feeds/${id}`), await list.refresh(), `Removed feed ${id}.`),
        h("p", {}, `The ${number(size)} products or rows from ${url} will no longer be suggested.`));
    const actions = (feed) => [
      button("Fetch now", () => show(post(`feeds/${feed.id}/run`)), { about: feed.url }),
      feed.error?.includes("--force") && button("Accept", () => show(post(`feeds/${feed.id}/run`, undefined, { force: true })), { about: feed.url }),
      button("Remove", () => drop(feed), { style: "danger", about: feed.url }),
    ];
    const list = live(async () => {
      const feeds = await get("feeds");
      return [
        ...feeds.filter((feed) => feed.error).map((feed) => h("p.notice", {}, `Feed ${feed.id} is failing, and its last good contents are served. ${feed.error}`)),
        table(feeds, "No feeds.",
          ["Address", (feed) => [`${feed.id}: ${feed.url} `, feed.error && badge("failing")]], ["Size", (feed) => number(feed.size), "wide"],
          ["Every", (feed) => feed.every, "wide"], ["Changed", (feed) => (feed.changed ? moment(feed.changed) : "Never"), "wide"], ["", actions, "actions"]),
      ];
    });
    const add = ({ url, every, site, language }) => show(post("feeds", { url: url.trim(), every }, { site, language }));
    return [
      card("New feed",
        form(add,
          fields(field("Address", { name: "url", required: "" }), choice("Fetch it every", { name: "every" }, PERIODS, "6h")),
          fields(field("Your shop's home page, if the feed has no links", { name: "site" }), field("Language, such as vi, ja or zh", { name: "language" }), submit("Add"))),
        outcome),
      card("In use", await list.refresh()),
    ];
  },
};
