import { ask, button, confirm } from "../actions.js";
import { get, post } from "../api.js";
import { listing } from "../listing.js";
import { badge, card, check, count, field, fields, h, hint, some } from "../parts.js";
import { money, price, product } from "../products.js";
import { asTyped } from "../seen.js";

const TEXTS = [{ title: "Title", brand: "Brand" }, { category: "Category", sku: "SKUs, with commas between" }, { price: "Price", was: "Old price", currency: "Currency" }, { url: "Link", image: "Image" }];
// Products are published by the control loop, which the request doesn't wait for.
const WAIT_SECONDS = 6;

const nameOf = (each) => `${each.title ?? "Variant"} (${each.id})`;
const state = (each) =>
  each.visible === false ? badge("hidden", "warn") : each.in_stock === false ? badge("out of stock", "warn") : each.parent ? badge("variant") : badge("on sale", "good");

// Returns a product as visitors get it, once that agrees with the store or `WAIT_SECONDS` have passed.
async function asListed({ id, title }) {
  const stored = (await get("products", { q: asTyped(id), limit: 1000 })).find((each) => each.id === id);
  const isOff = !stored || stored.visible === false || stored.in_stock === false;
  for (let tries = 1; ; tries++) {
    await new Promise((done) => setTimeout(done, 500));
    const listed = (await get("suggest", { q: asTyped(stored?.title ?? title), products: 100 })).products.find((each) => each.id === id);
    const agrees = isOff ? !listed : listed && ["title", "price", "url", "image"].every((name) => listed[name] === stored[name]);
    if (agrees || tries === 2 * WAIT_SECONDS) return listed;
  }
}

// Sends changes, and returns a message that says what visitors now see of the first product.
async function send(changes, first, after) {
  const { ignored_fields } = await post("products", changes);
  await after();
  const listed = !first.parent && (await asListed(first)), cost = listed?.price ? `, at ${money(listed.price, listed.currency)}` : "";
  const now = first.parent ? "" : listed ? `Visitors find ${nameOf(listed)}${cost}.` : `Visitors don't find ${nameOf(first)}.`;
  return [`Changed ${count(changes.length, "product")}. ${now}`, ...ignored_fields.map((name) => `The ${name} was dropped, because it is not an http, https or relative link.`)];
}

function edit(before, after) {
  const shown = { ...before, sku: before?.sku.join(", ") };
  async function save({ id = before.id, in_stock, visible, sku, ...texts }) {
    if (!before && (await get("explain", { product: id })).reason.match(/^(?!unknown|deleted)/)) throw new Error("A product has that id already. Find it, and choose Edit.");
    if (/^\s*www\./i.test(texts.url) || /^\s*www\./i.test(texts.image)) throw new Error("Start a link with https://, or with / if it is on your own site.");
    const whole = { id, ...Object.fromEntries(Object.entries(texts).map(([name, each]) => [name, each.trim() || null])),
      sku: sku.split(",").filter((each) => each.trim()), in_stock: Boolean(in_stock), visible: Boolean(visible), parent: before?.parent, sold: before?.sold };
    return send([whole], whole, after);
  }
  return ask(before ? `Edit product ${before.id}` : "Add a product", "Save", save,
    !before && fields(field("Id", { name: "id", required: "" })),
    TEXTS.map((row) => fields(Object.entries(row).map(([name, label]) => field(label, { name, value: shown[name], required: name === "title" && !before?.parent && "" })))),
    fields(check("In stock", "in_stock", before?.in_stock !== false), check("Visible", "visible", before?.visible !== false)),
    hint("A later import or feed that has this product replaces what you set here."));
}

export default {
  title: "Products",
  icon: "M5 8h14l1 12H4ZM9 8V7a3 3 0 0 1 6 0v1",
  lead: "Your catalogue as it is stored. Only what is visible and in stock is suggested.",
  async draw(site) {
    const set = (values) => (rows) => send(rows.map(({ id }) => ({ id, ...values })), rows[0], list.reload);
    const drop = (rows) =>
      confirm(`Delete ${count(rows.length, "product")}?`, "Delete", () => set({ deleted: true })(rows), some(rows.map(nameOf)),
        h("p", {}, "Their variants are no longer suggested either. A later import or feed that has them brings them back."));
    const list = listing({
      find: "Find by title, id or SKU", nameOf, empty: "There are no products. Upload a catalogue, or add a feed.",
      after: (q, last, limit) => get("products", { q, after: last?.id, limit }),
      tools: button("Add a product", () => edit(null, list.reload), { style: "primary" }),
      bulk: [["Hide", set({ visible: false })], ["Show", set({ visible: true })], ["Delete", drop, "danger"]],
      columns: [["Product", (each) => product(each, site)], ["Id", (each) => [each.id, each.parent && h("div.quiet", {}, `variant of ${each.parent}`)], "wide"],
        ["Price", price, "number.wide"], ["State", state],
        ["", (each) => [button("Edit", () => edit(each, list.reload), { about: nameOf(each) }), button("Delete", () => drop([each]), { style: "danger", about: nameOf(each) })], "actions"]],
    });
    return card(null, await list.reload());
  },
};
