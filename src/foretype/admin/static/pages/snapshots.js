import { ask, button, confirm, form } from "../actions.js";
import { get, post } from "../api.js";
import { badge, card, check, count, field, fields, h, live, moment, more, notice, number, submit, table } from "../parts.js";
import { outcome } from "../seen.js";
import { LABELS } from "../wording.js";

const some = (verb, total, texts) =>
  h("p", {}, h("b", {}, `${verb} ${count(total, "phrase")}`), total > 0 && `: ${texts.join(" · ")}${total > texts.length ? " …" : ""}`);

export default {
  title: "Snapshots",
  icon: "M12 21a9 9 0 1 0 0-18 9 9 0 0 0 0 18ZM12 7v5l3 2",
  lead: "Each build is kept for a while, so you can go back to it. Blocks hold in all of them.",
  async draw() {
    async function change(path, parameters, done = "") {
      const { served, cautions } = await post(path, null, parameters);
      await Promise.all([list.refresh(), changes.refresh(), imports.refresh()]);
      return outcome(`${done}Snapshot ${served} is served.`, cautions, "");
    }
    async function undo() {
      const [last] = await get("imports");
      if (!last?.can_be_undone) throw new Error("There is no import that can still be undone.");
      return confirm("Undo the last import?", "Undo", () => change("rollback", { import_id: last.id }, `Undid the import of ${last.files}. `),
        h("p", {}, `This deletes the ${last.kinds.join(" and ")} that came from `, h("b", {}, last.files), `${last.feed ? `, by feed ${last.feed},` : ""} on ${moment(last.time)}. What they replaced comes back. Products and phrases that you have edited since then stay.`));
    }
    const serve = (version) =>
      ask(`Serve snapshot ${version}?`, "Serve", () => change("rollback", { version }), h("p", {}, "Nothing is deleted, but imports and searches will not be shown until you build again."));
    const changes = live(async (version) => {
      if (!version) return;
      const found = await get(`snapshots/${version}/changes`);
      return h("div.answer", {},
        h("p", {}, `Snapshot ${version} against ${found.against}${found.whole ? "" : ", among the most popular phrases"}:`),
        some("Added", found.added, found.best_added), some("Removed", found.removed, found.best_removed));
    });
    changes.setAttribute("role", "status");
    const list = live(async () => {
      const { served, held, snapshots, cautions } = await get("snapshots");
      const actions = (each) => [
        each !== snapshots.at(-1) && button("Changes", async () => void (await changes.refresh(each.version)), { about: `in ${each.version}` }),
        each.version !== served && button("Serve", () => serve(each.version), { about: `${each.version}` }),
      ];
      return [cautions.map(notice), table(snapshots, "Nothing has been built.",
        ["Version", (each) => [`${each.version} `, each.version === served && badge(held ? "held" : "served", held ? "warn" : "good"), h("div.quiet", {}, moment(each.created))]],
        ["Cause", (each) => each.cause, "wide"], ["Phrases", (each) => number(each.phrases), "number"], ["", actions, "actions"])];
    });
    const imports = live(async () =>
      table((await get("imports")).slice(0, 10), "Nothing has been imported.",
        ["File", (each) => (each.feed ? `Feed ${each.feed}` : each.files)], ["Holds", (each) => each.kinds.join(", ")], ["Imported", (each) => moment(each.time)]));
    const building = form(({ shards, from_store }) => change("build", { shards, from_store: Boolean(from_store) }),
      h("div.buttons", {}, submit("Build now")),
      more("Options for the build", fields(field(LABELS.shards, { name: "shards", type: "number", min: 0, max: 1000, placeholder: "As before" }), check(LABELS["from-store"], "from_store"))));
    return [
      card(null, await list.refresh(), changes, building),
      card("Latest imports", await imports.refresh(), h("div.buttons", {}, button("Undo the last import", undo))),
    ];
  },
};
