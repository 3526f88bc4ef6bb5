// For each kind of rule, the fields that ask for it and the rules that they make. Several pages add rules.

import { ask } from "./actions.js";
import { post, upload } from "./api.js";
import { area, check, choice, count, field, fields, lines, moment, quoted } from "./parts.js";
import { outcome } from "./seen.js";

const MODES = [["word", "Whole words"], ["exact", "The exact phrase"], ["contains", "Inside words too"], ["regex", "A regex"]];

const time = (local) => (local ? new Date(local).toISOString() : null);
const text = (label, value) => field(label, { name: "text", value, required: "" });
const period = () => [field("From", { name: "start", type: "datetime-local" }), field("Until", { name: "end", type: "datetime-local" })];
const everywhere = () => check("Every collection", "everywhere");
const terms = (value) => fields(area("Terms, one on each line", { name: "text", required: "" }, value));
// The server reads the lines, so that pasted comments are left out as those of a file are.
const termsOf = (given) => (given.text.includes("\n") ? upload("rules/terms", new File([given.text], "The list")) : [given.text]);

export const RULES = {
  block: {
    name: "Block",
    about: "No phrase or product that matches is shown. A block outlives a rollback.",
    fields: (value, mode) => [terms(value), fields(choice("Match", { name: "mode" }, MODES, mode), everywhere())],
    make: async (given) => (await termsOf(given)).map((text) => ({ text, mode: given.mode })),
  },
  allow: {
    name: "Allow",
    about: "An exception to the blocks. Allowing “glue gun” shows it although “gun” is blocked.",
    fields: (value) => [terms(value), fields(everywhere())],
    make: async (given) => (await termsOf(given)).map((text) => ({ text })),
  },
  pin: {
    name: "Pin",
    about: "Puts a phrase at a fixed position. It need not have been imported.",
    fields: (value) => [
      fields(text("Phrase to pin", value), field("While typing", { name: "typed", placeholder: "Anything that matches it" }), check("In the empty box instead", "empty")),
      fields(field("Position", { name: "position", type: "number", min: 1, value: 1, required: "" }), field("Link", { name: "url" }), field("Only in the category", { name: "category" })),
      fields(period(), everywhere()),
    ],
    make: (given) => [{
      text: given.text, position: +given.position, typed: given.empty ? "" : given.typed || null,
      url: given.url || null, category: given.category || null, start: time(given.start), end: time(given.end),
    }],
  },
  boost: {
    name: "Boost",
    about: "Multiplies a phrase's score. 2 doubles it, and 0.5 halves it.",
    fields: (value) => fields(text("Phrase to boost", value), field("Factor", { name: "factor", type: "number", min: 0, step: "any", value: 2, required: "" })),
    make: (given) => [{ text: given.text, factor: +given.factor }],
  },
  spell: {
    name: "Spelling",
    about: "Sets the capitals with which a phrase is shown, as in “iPhone”.",
    fields: (value) => fields(text("Show it as", value)),
    make: (given) => [{ text: given.text }],
  },
  synonym: {
    name: "Synonym",
    about: "Typing one text also finds the phrases and products of the others.",
    fields: (value) => [
      fields(text("Typing", value), area("Also finds, one on each line", { name: "others", required: "", rows: 2 })),
      fields(check("One way only", "one_way"), everywhere()),
    ],
    make: (given) => [{ text: given.text, others: lines(given.others), one_way: Boolean(given.one_way) }],
  },
  redirect: {
    name: "Redirect",
    about: "Sends a visitor who submits exactly this search to a page.",
    fields: (value) => [fields(text("Search", value), field("Goes to", { name: "url", required: "", placeholder: "/help/returns" })), fields(period(), everywhere())],
    make: (given) => [{ text: given.text, url: given.url, start: time(given.start), end: time(given.end) }],
  },
  apart: {
    name: "Keep apart",
    about: "Stops phrases from being merged as variants, such as “glass” and “glasses”.",
    fields: (value) => fields(text("Keep the phrase", value), area("Apart from, one on each line", { name: "others", required: "", rows: 2 })),
    make: (given) => [{ text: given.text, others: lines(given.others) }],
  },
};

export function details(rule) {
  const shownFor = rule.typed === null ? "matching input" : rule.typed ? quoted(rule.typed) : "the empty box", others = rule.others.map(quoted).join(", ");
  const what = {
    block: Object.fromEntries(MODES)[rule.mode], boost: `× ${rule.factor}`, pin: `At ${rule.position} for ${shownFor}`,
    synonym: `${rule.one_way ? "Also finds" : "Same as"} ${others}`, apart: `From ${others}`,
  }[rule.action];
  return [what, rule.category && `in ${rule.category}`, rule.url && `→ ${rule.url}`, rule.start && `from ${moment(rule.start)}`,
    rule.end && `${new Date(rule.end) < Date.now() ? "ended" : "until"} ${moment(rule.end)}`, rule.every_collection && "every collection"].filter(Boolean).join(", ");
}

export const described = (rule) => `${RULES[rule.action].name} ${quoted(rule.text)}${details(rule) && `: ${details(rule)}`}`;

export const rulesOf = async (action, given) => (await RULES[action].make(given)).map((rule) => ({ action, ...rule }));

// Returns the message for a change to some rules, with what typing the first of them now gives.
export function changed(done, [first], changes, isAdded) {
  const isPlaced = isAdded && ["pin", "boost", "spell"].includes(first.action);
  const typed = first.mode === "regex" ? null : first.typed ?? first.text;
  return outcome(done, changes.flatMap((each) => each.cautions), typed, { category: first.category, wanted: isPlaced ? first.text : undefined });
}

export async function save(rules, everywhere) {
  const added = await post("rules", rules, { every_collection: Boolean(everywhere) }), repeated = rules.length - added.length;
  const done = !added.length ? "That was saved already." : `Saved ${count(added.length, "rule")}${repeated ? `, and skipped ${count(repeated, "repeat")}` : ""}.`;
  return changed(done, rules, added, true);
}

export const askForRule = (action, value, after, ...rest) =>
  ask(RULES[action].name, "Save rule", async (given) => {
    const message = await save(await rulesOf(action, given), given.everywhere);
    return await after(), message;
  }, RULES[action].fields(value, ...rest));

export async function blockExactly(texts, after) {
  const message = await save(texts.map((text) => ({ action: "block", mode: "exact", text })));
  return await after(), message;
}
