import { button, confirm, form } from "../actions.js";
import { download, get, session, upload } from "../api.js";
import { readingFields } from "../importing.js";
import { card, count, field, fields, h, hint, live, more, notice, some, submit, table } from "../parts.js";
import { LABELS } from "../wording.js";
import { redraw } from "./collections.js";

const MEASURES = [["mrr", "Mean reciprocal rank"], ["success", "Lists that had the search"], ["empty", "Empty lists"]];

async function restore({ file }) {
  const names = (await get("collections")).map((each) => each.name);
  const work = async () => redraw(`Restored ${count((await upload("restore", file, { replace: true })).length, "collection")}.`);
  return confirm(`Restore ${file.name}?`, "Restore", work,
    names.length > 0 && [h("p", {}, "This deletes all that is stored of these collections, and puts the backup in their place:"), some(names)],
    h("p", {}, "Blocks, erasures and revoked keys stay in force, even if they are newer than the backup."));
}

async function evaluate({ file, columns, ...options }) {
  const { results } = await upload("eval", file, { ...options, column: columns.split(",").filter((each) => each.trim()) });
  const figure = (who) => ([name]) => (name === "mrr" ? results[who].overall[name].toFixed(3) : `${(100 * results[who].overall[name]).toFixed(1)}%`);
  return table(MEASURES, "", ["Measure", ([, label]) => label], ["Foretype", figure("foretype"), "number"], ["Plain counting", figure("counting"), "number"]);
}

export default {
  title: "Maintenance",
  icon: "M4 7h9M17 7h3M15 5v4M4 17h3M11 17h9M9 15v4",
  lead: "Back up, check and measure.",
  needsNoCollection: true,
  draw(site) {
    const findings = live(async () => h("div.answer", {}, (await get("verify")).map((each) => (each.sound ? h("p", {}, each.message) : notice(each.message)))));
    const quality = live(evaluate);
    for (const each of [findings, quality]) each.setAttribute("role", "status");
    return [
      card("Backup", hint("A backup has every collection, and the secret that hashes user ids. Keep it private."),
        h("div.buttons", {}, button("Download a backup", () => download("backup", {}, "foretype-backup.zip", "POST"))),
        form(restore, fields(field("Backup to restore", { type: "file", name: "file", required: "" }), submit("Restore")))),
      site.collections.length > 0 && card("Check", hint(`Look for damage in the store and in the snapshots of ${session.collection}.`),
        button("Check now", async () => void (await findings.refresh())), findings),
      card("Measure the suggestions", hint("Foretype learns from the earlier days of a search log, and is tested on the later ones. Nothing is stored."),
        form(async (given) => void (await quality.refresh(given)),
          fields(field("Search log", { type: "file", name: "file", required: "" }), field(LABELS.from, { type: "date", name: "test_from" }), submit("Measure")),
          more("More options", fields(field(LABELS.language, { name: "language" }), field(LABELS.column, { name: "columns", placeholder: "Such as text=Keyword, time=Day" })), fields(readingFields()))),
        quality),
    ];
  },
};
