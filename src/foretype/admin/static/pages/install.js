import { button } from "../actions.js";
import { session } from "../api.js";
import { card, h, hint, notice } from "../parts.js";
import { publicAddress } from "../products.js";

const snippet = (name, explanation, code) =>
  h("div", {}, hint(explanation), h("pre", {}, code),
    navigator.clipboard && button("Copy", async () => (await navigator.clipboard.writeText(code), "Copied."), { about: name }));

export function scriptTag(site) {
  const url = publicAddress(site), collection = session.collection, needsKey = session.isPrivate;
  return h("div.stack", {},
    !site.public_url && notice("This address may work only on this machine. To change it, set public_url in foretype.toml to the address at which visitors reach Foretype, and restart the server."),
    snippet("the script tag", `Paste this into every page. data-input picks your search box.${needsKey ? " Make the read key under Keys." : ""}`,
      `<script src="${url}/widget.js" data-input="input[name=q]" data-collection="${collection}"${needsKey ? ' data-key="READ_KEY"' : ""} async></script>`),
    !needsKey && h("p", {}, h("a", { href: `${url}/?collection=${collection}`, target: "_blank" }, "Open a page that has the box")));
}

export default {
  title: "Install",
  icon: "M8 7l-5 5 5 5M16 7l5 5-5 5",
  lead: "One tag turns the search box that you have into one that suggests.",
  draw(site) {
    const url = publicAddress(site), collection = session.collection, key = session.isPrivate ? ', key: "READ_KEY"' : "";
    return [
      card("Script tag", scriptTag(site)),
      card("ES module", snippet("the ES module", "For an application. Type declarations are at /widget.d.ts.",
        `import("${url}/widget.mjs").then(({ foretype }) => foretype("input[name=q]", { collection: "${collection}"${key} }));`)),
      card("From your server", snippet("the request", "Searches sent with an events key are trusted, so new phrases need no review.",
        `curl "${url}/api/v1/events?collection=${collection}" \\\n  -H "Authorization: Bearer $KEY" \\\n  --json '{"query": "desk lamp", "user": "u17", "results": 12}'`)),
    ];
  },
};
