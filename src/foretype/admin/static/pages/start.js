import { card, h, hint } from "../parts.js";
import { feedForm } from "./feeds.js";
import { scriptTag } from "./install.js";
import { trying } from "./try-it.js";
import { uploadForm } from "./upload.js";

const step = (number, title, ...children) => card([h("span.step", {}, number), title], children);

export default {
  title: "Get started",
  lead: "Three steps take you from your catalogue to a search box on your site.",
  needsNoCollection: true,
  async draw(site) {
    const later = () => hint("This opens once something has been imported.");
    const trial = h("div", {}, later()), tag = h("div", {}, later());
    async function goOn() {
      trial.replaceChildren(hint("Type the start of something that you sell."), (await trying(site)).node);
      tag.replaceChildren(scriptTag(site), h("p", {}, "From then on, ", h("a", { href: "#/overview" }, "Overview"), " shows what people search for."));
    }
    return [
      step(1, "Add what you sell",
        hint("Give the product export of Shopify, WooCommerce, Magento or PrestaShop, or any table of products, searches or phrases."),
        uploadForm(goOn), h("h3", {}, "Or give the address of a feed, which is kept fresh"), feedForm(goOn)),
      step(2, "Try it", trial),
      step(3, "Put it on your site", tag),
    ];
  },
};
