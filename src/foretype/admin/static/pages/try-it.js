import { button, form } from "../actions.js";
import { get } from "../api.js";
import { badge, card, field, fields, h, hint, live, number, phrase, submit, table } from "../parts.js";
import { price, product } from "../products.js";
import { blockExactly, save } from "../rule-forms.js";
import { inConsoleWords } from "../wording.js";

export const sourceBadges = (each) => [badge(each.source, each.source === "pin" ? "good" : "plain"), each.trending && badge("trending", "warn")];

export const blockButton = (text, after) => button("Block", () => blockExactly([text], after), { style: "danger", about: text });

// Returns a box to type in, with the lists that a visitor would get, and a function that gives what has been asked.
export async function trying(site) {
  const box = field("What a visitor types", { class: "large", spellcheck: "false", maxlength: 256, oninput: () => list.refresh() });
  const within = field("In the category", { placeholder: "Any", oninput: () => list.refresh() });
  const asked = () => ({ q: box.control.value, category: within.control.value.trim() });
  async function pin(text) {
    const message = await save([{ action: "pin", text, typed: asked().q, category: asked().category || null }]);
    return await list.refresh(), message;
  }
  const list = live(async () => {
    const { suggestions, products, scoped, redirect } = await get("suggest", { ...asked(), products: 4, scoped: 2 });
    return h("div.results", {},
      h("div", {},
        table(suggestions, "No suggestions.",
          ["Suggestion", phrase], ["Tier", (each) => each.match, "wide"], ["Source", sourceBadges, "wide"], ["Score", (each) => number(each.score), "number"],
          ["", ({ text }) => [button("Pin", () => pin(text), { about: text }), blockButton(text, list.refresh)], "actions"]),
        scoped.length > 0 && hint(`Within categories: ${scoped.map((each) => `${each.text} in ${each.category}`).join(" · ")}`),
        redirect && hint(`Searching for this leads to ${redirect}`)),
      products.length > 0 && h("div", {}, table(products, "", ["Product", (each) => product(each, site)], ["Price", price, "number"])));
  });
  return { node: h("div", {}, h("div.fields.typing", {}, box, within), await list.refresh()), asked };
}

export default {
  title: "Try it",
  icon: "M11 18a7 7 0 1 0 0-14 7 7 0 0 0 0 14ZM20 20l-4-4",
  lead: "Type as a visitor would, and see why each suggestion is there.",
  async draw(site) {
    const { node, asked } = await trying(site);
    const answer = live(async (wanted) => {
      const found = await get("explain", { ...asked(), ...wanted });
      const parts = wanted.phrase ? Object.entries(found.parts).map(([name, value]) => `${name} ${number(value)}`) : [];
      return h("div.answer", {}, h("p", {}, h("b", {}, `${found.reason}: `), inConsoleWords(found.message)), parts.length > 0 && h("p", {}, `Score: ${parts.join(" + ")}`));
    });
    answer.setAttribute("role", "status");
    return [
      card(null, node),
      card("Why is something missing from that list?",
        form(async (given) => void (await answer.refresh(given)), fields(field("Phrase", { name: "phrase" }), field("Or a product's id", { name: "product" }), submit("Explain"))), answer),
    ];
  },
};
