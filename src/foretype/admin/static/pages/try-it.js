import { get, post } from "../api.js";
import { badge, button, card, field, fields, form, h, live, number, phrase, submit, table } from "../parts.js";

export const sourceBadges = (each) => [badge(each.source, each.source === "pin" ? "good" : "plain"), each.trending && badge("trending", "warn")];

export const blockButton = (text, after) =>
  button("Block", async () => {
    await post("rules", { action: "block", mode: "exact", text });
    await after();
    return `Blocked “${text}”. You can undo that under Rules.`;
  }, { style: "danger", about: text });

export default {
  title: "Try it",
  lead: "Type as a visitor would, and see why each suggestion is there.",
  async draw() {
    const box = field("What a visitor types", { class: "large", spellcheck: "false", oninput: () => list.refresh() });
    const typed = () => box.control.value;
    const pin = (text) =>
      button("Pin", async () => {
        await post("rules", { action: "pin", text, typed: typed() });
        await list.refresh();
        return `Pinned “${text}” first for ${typed().trim() ? `“${typed()}”` : "the empty box"}.`;
      }, { about: text });
    const list = live(async () =>
      table((await get("suggest", { q: typed() })).suggestions, "No suggestions.",
        ["Suggestion", phrase],
        ["Tier", (each) => each.match],
        ["Source", sourceBadges, "wide"],
        ["Score", (each) => number(each.score), "number"],
        ["", (each) => [pin(each.text), blockButton(each.text, list.refresh)], "actions"]));

    const answer = live(async ({ phrase: wanted }) => {
      const found = await get("explain", { q: typed(), phrase: wanted });
      const parts = Object.entries(found.parts).map(([name, value]) => `${name} ${number(value)}`);
      return h("div.answer", {}, h("p", {}, h("b", {}, `${found.reason}: `), found.message), parts.length > 0 && h("p", {}, `Score: ${parts.join(" + ")}`));
    });
    answer.setAttribute("role", "status");
    return [
      card(null, box, await list.refresh()),
      card("Why is a phrase missing?", form(answer.refresh, fields(field("Phrase", { name: "phrase", required: "" }), submit("Explain"))), answer),
    ];
  },
};
