// Draws a product as a visitor would see it.

import { h, phrase } from "./parts.js";

export const publicAddress = (site) => site.public_url || `http://${location.hostname}:${site.port}`;

export function money(amount, currency) {
  if (amount == null) return "";
  return currency ? new Intl.NumberFormat("en", { style: "currency", currency }).format(amount) : amount;
}

export function product({ title, highlights, image, id }, site) {
  const src = image && URL.canParse(image, `${publicAddress(site)}/`) && new URL(image, `${publicAddress(site)}/`).href;
  const picture = src && h("img", { src, alt: "", loading: "lazy", onerror: (event) => event.target.remove() });
  return h("div.product", {}, h("span.picture", {}, picture || null), phrase({ text: title ?? id, highlights }));
}

export const price = (each) => [money(each.price, each.currency), each.was && [" ", h("s.quiet", {}, money(each.was, each.currency))]];
