import { ask, button, confirm, form, toast } from "../actions.js";
import { get, patch, post, remove, session } from "../api.js";
import { listing } from "../listing.js";
import { badge, card, check, count, field, fields, h, number, submit } from "../parts.js";

// Redraws the console, whose menu lists the collections, and then shows a message.
export const redraw = (message) => void dispatchEvent(new CustomEvent("collections", { detail: () => toast(message) }));

async function create({ name, closed }) {
  await post("collections", { name: name.trim(), private: Boolean(closed) });
  session.collection = name.trim().toLowerCase();
  history.pushState(null, "", "#/start");
  redraw(`Created ${session.collection}. It is empty, so it suggests nothing yet.`);
}

function drop({ name, phrases }) {
  async function work(given) {
    if (given.name.trim() !== name) throw new Error(`Type ${name} to delete it.`);
    await remove(`collections/${name}`);
    redraw(`Deleted ${name}. Its search boxes suggest nothing now.`);
  }
  return confirm(`Delete ${name}?`, "Delete", work,
    h("p", {}, `This erases its ${count(phrases, "phrase")}, and all its searches, products, feeds, rules and read keys. It can't be undone.`),
    fields(field("Type its name to go on", { name: "name", required: "" })));
}

export default {
  title: "Collections",
  icon: "M12 4l9 4-9 4-9-4ZM3 12l9 4 9-4M3 16l9 4 9-4",
  lead: "Each collection has its own phrases, products and rules. Use one for each shop or language.",
  needsNoCollection: true,
  async draw() {
    function toggle({ name, private: was }) {
      const effect = was ? "Anyone can get its suggestions." : "Only requests with a read key get its suggestions. Replies that are already in a CDN's or a browser's cache stay there until they expire.";
      const work = async () => (await patch(`collections/${name}`, { private: !was }), await list.reload(), `${name} is ${was ? "public" : "private"}. ${effect}`);
      return ask(`Make ${name} ${was ? "public" : "private"}?`, was ? "Make public" : "Make private", work, h("p", {}, effect));
    }
    const nameOf = (each) => each.name;
    const list = listing({
      find: "Find collections", all: () => get("collections"), nameOf, textOf: nameOf, empty: "There are none yet.",
      columns: [["Collection", (each) => [`${each.name} `, each.private && badge("private", "warn")]], ["Language", (each) => each.language, "wide"], ["Phrases", (each) => number(each.phrases), "number"],
        ["", (each) => [button(each.private ? "Make public" : "Make private", () => toggle(each), { about: each.name }), button("Delete", () => drop(each), { style: "danger", about: each.name })], "actions"]],
    });
    return [
      card("New collection", form(create, fields(field("Name", { name: "name", required: "", placeholder: "Such as shop-de" }), check("Private", "closed"), submit("Create")))),
      card(null, await list.reload()),
    ];
  },
};
