import { ask, button, confirm } from "../actions.js";
import { download, get, post, remove, session } from "../api.js";
import { listing } from "../listing.js";
import { card, count, field, fields, h, hint, number, phrase, quoted, some } from "../parts.js";
import { blockExactly } from "../rule-forms.js";
import { asTyped, outcome } from "../seen.js";
import { inConsoleWords } from "../wording.js";
import { blockButton, sourceBadges } from "./try-it.js";

const MOST = 1000;

const explain = (text) => get("explain", { q: asTyped(text), phrase: text });
const links = (given = {}) => fields(field("Link", { name: "url", value: given.url }), field("Image", { name: "image", value: given.image }));

// Throws an error while a rollback holds an earlier snapshot. The page then shows that snapshot's old values, so an
// edit would start from the wrong values.
async function refuseIfHeld() {
  if ((await get("snapshots")).held) throw new Error("An earlier snapshot is being served. Under Snapshots, choose Build now before you change phrases.");
}

async function edit(each, refresh) {
  await refuseIfHeld();
  const { parts, identity } = await explain(each.text);
  const boost = (await get("rules")).find((rule) => rule.action === "boost" && rule.text.toLowerCase() === each.text.toLowerCase());
  const before = { weight: String(parts["imported weight"] ?? ""), url: each.data?.url ?? "", image: each.data?.image ?? "", factor: String(boost?.factor ?? 1) };
  async function save(given) {
    if ((await explain(given.text)).identity !== identity) {
      throw new Error("That is another phrase, not another spelling of this one. Add it, and remove this one.");
    }
    if (before.weight && !given.weight) throw new Error("Give a weight. To go back to the imported one, choose Reset under Your edits.");
    // Send only the fields that were changed. A field that is sent overrides every later import, so sending an
    // unchanged field would stop imports from updating it.
    const changed = ["weight", "url", "image"].filter((name) => given[name] !== before[name]);
    const values = Object.fromEntries(changed.map((name) => [name, name === "weight" ? +given.weight : given[name]]));
    const saved = changed.length ? [await post("edits", { text: given.text, ...values })] : [];
    if (given.text !== each.text) saved.push(...(await post("rules", { action: "spell", text: given.text })));
    if (boost && +given.factor === 1) saved.push(...(await post("rules/remove", { ids: [boost.id] })));
    else if (given.factor !== before.factor) saved.push(...(await post("rules", { action: "boost", text: given.text, factor: +given.factor })));
    await refresh();
    return outcome("Saved.", saved.flatMap((one) => one.cautions), given.text, { wanted: given.text });
  }
  return ask(["Edit ", h("bdi", {}, each.text)], "Save", save,
    fields(
      field("Shown as", { name: "text", value: each.text, required: "" }),
      field("Multiply its score by", { name: "factor", type: "number", min: 0, step: "any", value: before.factor, required: "" })),
    hint("A weight, link or image that you set here stands over every import, and keeps the phrase even when its file, searches or products are gone."),
    fields(field("Weight", { name: "weight", type: "number", min: 0, step: "any", value: before.weight })), links(before));
}

async function add(refresh) {
  await refuseIfHeld();
  async function save({ text, weight, url, image }) {
    const { reason, message, parts } = await explain(text);
    if (reason === "blocked") throw new Error(inConsoleWords(message));
    if ("imported weight" in parts) throw new Error("That phrase is here already. Find it, and choose Edit.");
    const { cautions } = await post("edits", { text, weight: +weight, url: url || null, image: image || null });
    await refresh();
    return outcome(`Added ${quoted(text)}.`, cautions, text, { wanted: text });
  }
  return ask("Add a phrase", "Add", save,
    fields(field("Phrase", { name: "text", required: "" }), field("Weight", { name: "weight", type: "number", min: 0, step: "any", value: 1 })), links());
}

export function erase(texts, after) {
  async function work() {
    const { found, rules_kept, similar } = await post("remove", { phrases: texts });
    await after?.();
    const cautions = [...rules_kept.map((rule) => `Kept ${rule}. It applies to other phrases or collections too.`),
      ...(similar.length ? [`These have the same letters, and are still stored: ${similar.map(quoted).join(", ")}.`] : [])];
    return outcome(found.length ? `Removed ${count(found.length, "phrase")}.` : "Nothing of that was stored, and it will stay out.", cautions, texts[0]);
  }
  return confirm(`Remove ${count(texts.length, "phrase")}?`, "Remove", work, some(texts),
    h("p", {}, "This deletes their imported rows, their searches, their pins and all earlier snapshots, and can't be undone. They stay out of later imports and searches until you add them again."));
}

function reset(texts, after) {
  async function work() {
    const cautions = [];
    for (const phrase of texts) cautions.push(...(await (await remove("edits", { phrase })).json()).cautions);
    await after();
    return outcome(`Deleted ${count(texts.length, "edit")}.`, cautions, texts[0]);
  }
  return confirm("Delete the edits of these phrases?", "Reset", work, some(texts),
    h("p", {}, "Their weights and links go back to what was imported. A phrase that you added yourself is no longer suggested."));
}

export default {
  title: "Phrases",
  icon: "M4 6h16M4 12h11M4 18h7",
  lead: `Everything that can be suggested. The best ${number(MOST)} that match are listed.`,
  async draw() {
    const refresh = () => Promise.all([list.reload(), edits.reload()]), texts = (rows) => rows.map((each) => each.text), nameOf = (each) => each.text;
    const list = listing({
      find: "Find phrases", nameOf, empty: "There are no phrases. Add one, or upload a file.",
      all: async (q) => (await get("suggest", { q, limit: MOST })).suggestions.filter((each) => each.match !== "composed" && (each.source !== "pin" || each.score)),
      tools: [button("Add a phrase", () => add(refresh), { style: "primary" }), button("Export CSV", () => download("export", { format: "csv" }, `${session.collection}.csv`))],
      bulk: [["Block", (rows) => blockExactly(texts(rows), refresh)], ["Remove", (rows) => erase(texts(rows), refresh), "danger"]],
      columns: [["Phrase", phrase], ["Source", sourceBadges, "wide"], ["Score", (each) => number(each.score), "number.wide"],
        ["", (each) => [button("Edit", () => edit(each, refresh), { about: each.text }), blockButton(each.text, refresh),
          button("Remove", () => erase([each.text], refresh), { style: "danger", about: each.text })], "actions"]],
    });
    const edits = listing({
      find: "Find edits", nameOf, textOf: nameOf, all: () => get("edits"), empty: "You have not added or edited a phrase.",
      bulk: [["Reset", (rows) => reset(texts(rows), refresh), "danger"]],
      columns: [["Phrase", phrase], ["Weight", (each) => (each.weight == null ? "" : number(each.weight))], ["Link", (each) => each.url, "wide"],
        ["", ({ text }) => button("Reset", () => reset([text], refresh), { style: "danger", about: text }), "actions"]],
    });
    await refresh();
    return [card(null, list), card("Your edits", edits)];
  },
};
