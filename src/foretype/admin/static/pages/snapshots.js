import { get, post } from "../api.js";
import { ask, badge, button, card, count, fields, h, live, moment, number, table } from "../parts.js";

const some = (verb, total, texts) =>
  h("p", {}, h("b", {}, `${verb} ${count(total, "phrase")}`), total > 0 && `: ${texts.join(" · ")}${total > texts.length ? " …" : ""}`);

export default {
  title: "Snapshots",
  lead: "Each build is kept for a while, so you can go back to it. Blocks hold in all of them.",
  async draw() {
    const change = (label, path, parameters, question, about) =>
      button(label, () => {
        const work = async () => {
          const { served } = await post(path, null, parameters);
          await Promise.all([list.refresh(), changes.refresh()]);
          return `Snapshot ${served} is served.`;
        };
        return question ? ask(`${label}?`, label, work, h("p", {}, question)) : work();
      }, { about });
    const changes = live(async (version) => {
      if (!version) return;
      const found = await get(`snapshots/${version}/changes`);
      return h("div.answer", {},
        h("p", {}, `Snapshot ${version} against ${found.against}${found.whole ? "" : ", among the most popular phrases"}:`),
        some("Added", found.added, found.best_added), some("Removed", found.removed, found.best_removed));
    });
    changes.setAttribute("role", "status");
    const list = live(async () => {
      const { served, held, snapshots } = await get("snapshots");
      const actions = (each) => [
        each !== snapshots.at(-1) && button("Changes", () => changes.refresh(each.version), { about: `in ${each.version}` }),
        each.version !== served && change("Serve", "rollback", { version: each.version }, "Imports and searches will not be shown until you build again.", `${each.version}`),
      ];
      return table(snapshots, "Nothing has been built.",
        ["Version", (each) => [`${each.version} `, each.version === served && badge(held ? "held" : "served", held ? "warn" : "good")]],
        ["Built", (each) => moment(each.created), "wide"],
        ["Cause", (each) => each.cause, "wide"],
        ["Phrases", (each) => number(each.phrases), "number"],
        ["", actions, "actions"]);
    });
    return [
      fields(change("Build now", "build"), change("Undo the last import", "rollback", {}, "What it brought is deleted, and what it replaced comes back.")),
      card(null, await list.refresh(), changes),
    ];
  },
};
