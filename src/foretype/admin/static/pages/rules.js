import { ask, button, confirm, form } from "../actions.js";
import { download, get, post, session, upload } from "../api.js";
import { listing } from "../listing.js";
import { badge, card, check, count, field, fields, h, hint, live, notice, number, phrase, some, submit, table, values } from "../parts.js";
import { RULES, changed, described, details, rulesOf, save } from "../rule-forms.js";
import { LABELS } from "../wording.js";

async function previewOf(given) {
  const { total, removed, causes, products } = await post("rules/preview", await rulesOf("block", given), { limit: 10, every_collection: Boolean(given.everywhere) });
  const rows = removed.map(([text, score], at) => ({ text, score, ...causes[at] }));
  return h("div.answer", {}, h("p", {}, `It would remove ${count(total, "phrase")}${products ? ` and ${count(products, "product")}` : ""}${given.everywhere ? " from all the collections" : ""}.`),
    total > 0 && table(rows, "", ["Most popular", phrase], ["Matched by", ({ term }) => phrase({ text: term })],
      ...(given.everywhere ? [["Collection", (each) => each.collection]] : []), ["Score", (each) => number(each.score), "number.wide"]));
}

const loadWords = (into) =>
  ask("Load a list of words", "Load", async ({ file, encoding }) => void (into.value = (await upload("rules/terms", file, { encoding })).join("\n")),
    hint("A text file with one term on each line. The terms are put in the form, and nothing is saved yet."),
    fields(field("File", { type: "file", name: "file", required: "" }), field(LABELS.encoding, { name: "encoding", placeholder: "utf-8" })));

function ruleForm(action, after) {
  const preview = live(async (given) => given && previewOf(given));
  preview.setAttribute("role", "status");
  async function work(given) {
    const message = await save(await rulesOf(action, given), given.everywhere);
    node.reset();
    await Promise.all([after(), preview.refresh()]);
    return message;
  }
  const node = form(work, hint(RULES[action].about), RULES[action].fields(),
    h("div.buttons", {}, submit("Save rule"),
      action === "block" && button("Preview", async () => void (node.reportValidity() && (await preview.refresh(values(node))))),
      ["block", "allow"].includes(action) && button("Load a list of words", () => loadWords(node.elements.text))),
    preview);
  return node;
}

async function applyFile(after) {
  const send = ({ file, everywhere }, preview) => upload("rules/apply", file, { preview, every_collection: Boolean(everywhere) });
  const looked = await ask("Apply a file of rules", "Preview", async (given) => ({ given, ...(await send(given, true)) }),
    hint("The collection gets exactly the rules in a file that was exported, here or from another installation."),
    fields(field("File", { type: "file", name: "file", required: "" })), check("Also remove rules that are for every collection", "everywhere"));
  if (!looked) return;
  if (!looked.added.length && !looked.removed.length) return "The rules are as the file has them.";
  async function work() {
    const { added, removed } = await send(looked.given, false), all = [...added, ...removed];
    await after();
    return all.length ? changed(`Added or changed ${count(added.length, "rule")}, and removed ${number(removed.length)}.`, all, all) : "Nothing was changed.";
  }
  const part = (title, rules) => rules.length > 0 && [h("p", {}, title), some(rules.map(described))];
  return confirm("Apply these changes?", "Apply", work, part("It removes:", looked.removed), part("It adds or changes:", looked.added), part("It skips these, which have ended:", looked.ended),
    looked.kept.length > 0 && notice(`The file lacks ${count(looked.kept.length, "rule")} for every collection. Those stay.`));
}

export default {
  title: "Rules",
  icon: "M12 3l7 3v6c0 4-3 7.5-7 9-4-1.5-7-5-7-9V6Z",
  lead: "Decide what is never shown, what comes first, and what means the same.",
  async draw() {
    const drop = (rules) =>
      confirm(`Remove ${count(rules.length, "rule")}?`, "Remove", async () => {
        const gone = await post("rules/remove", { ids: rules.map((rule) => rule.id) });
        await list.reload();
        return changed(`Removed ${count(gone.length, "rule")}.`, rules, gone);
      }, some(rules.map(described)));
    const list = listing({
      find: "Find rules", all: async () => (await get("rules")).reverse(), nameOf: described, textOf: described, empty: "No rules.",
      tools: [button("Export", () => download("rules/export", {}, `${session.collection}-rules.toml`)), button("Apply a file", () => applyFile(list.reload))],
      bulk: [["Remove", drop, "danger"]],
      columns: [["Text", phrase], ["Rule", (rule) => badge(RULES[rule.action].name, rule.action === "block" ? "warn" : "good")], ["Details", details],
        ["", (rule) => button("Remove", () => drop([rule]), { style: "danger", about: rule.text }), "actions"]],
    });
    const place = h("div", {}, ruleForm("block", list.reload));
    const kinds = h("div.tabs", { role: "radiogroup", "aria-label": "Kind of rule", onchange: (event) => place.replaceChildren(ruleForm(event.target.value, list.reload)) },
      Object.entries(RULES).map(([value, { name }]) => h("label", {}, h("input", { type: "radio", name: "kind", value, checked: value === "block" }), name)));
    return [card("New rule", kinds, place), card("In force", await list.reload())];
  },
};
