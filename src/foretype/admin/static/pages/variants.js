import { ask, button } from "../actions.js";
import { get } from "../api.js";
import { listing } from "../listing.js";
import { card, check, h, hint, phrase, quoted } from "../parts.js";
import { save } from "../rule-forms.js";

const MOST_OTHERS = 19; // a rule has at most this many texts beside its first

const rulesFor = (text, others) =>
  Array.from({ length: Math.ceil(others.length / MOST_OTHERS) }, (_, at) => ({ action: "apart", text, others: others.slice(at * MOST_OTHERS, (at + 1) * MOST_OTHERS) }));

export default {
  title: "Variants",
  icon: "M5 5c0 7 7 5 7 12v3M19 5c0 7-7 5-7 12",
  lead: "Phrases that say the same thing take one place in a list. To merge them again after keeping them apart, remove the rule under Rules.",
  async draw() {
    async function separate(rules) {
      if (!rules.length) throw new Error("Tick at least one phrase.");
      const message = await save(rules);
      return await list.reload(), message;
    }
    const choose = ({ text, others }) =>
      ask("Keep apart", "Keep apart", (given) => separate(rulesFor(text, others.filter((_, at) => given[at]))),
        hint(`These get a place of their own, beside ${quoted(text)}:`), others.map((each, at) => check(h("bdi", {}, each), at, others.length === 1)));
    const list = listing({
      find: "Find variants", all: () => get("variants"), nameOf: (each) => each.text, textOf: (each) => [each.text, ...each.others].join("\n"),
      empty: "No phrases have been merged.",
      bulk: [["Separate", (rows) => separate(rows.flatMap((each) => rulesFor(each.text, each.others)))]],
      columns: [["Shown", phrase], ["Stands for", (each) => each.others.map((text, at) => [at > 0 && " · ", phrase({ text })])],
        ["", (each) => button("Keep apart", () => choose(each), { about: each.text }), "actions"]],
    });
    return card(null, await list.reload());
  },
};
