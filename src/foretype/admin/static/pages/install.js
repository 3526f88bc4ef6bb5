import { session } from "../api.js";
import { button, card, h } from "../parts.js";

const snippet = (title, explanation, code) =>
  card(title, h("p.quiet", {}, explanation), h("pre", {}, code),
    navigator.clipboard && button("Copy", async () => (await navigator.clipboard.writeText(code), "Copied."), { about: title }));

export default {
  title: "Install",
  lead: "One tag turns the search box that you have into one that suggests.",
  async draw(site) {
    const url = site.public_url || `http://${location.hostname}:${site.port}`;
    const collection = session.collection;
    return [
      !site.public_url && h("p.notice", {}, "Set public_url to the address at which your visitors reach Foretype, and it will appear below."),
      snippet("Script tag", "Paste it into every page. data-input picks the search box.",
        `<script src="${url}/widget.js" data-input="input[name=q]" data-collection="${collection}" async></script>`),
      snippet("ES module", "For an application. Type declarations are at /widget.d.ts.",
        `import("${url}/widget.mjs").then(({ foretype }) => foretype("input[name=q]", { collection: "${collection}" }));`),
      snippet("From your server", "Searches sent with a key are trusted, so new phrases need no review.",
        `curl "${url}/api/v1/events?collection=${collection}" \\\n  -H "Authorization: Bearer $KEY" \\\n  --json '{"query": "desk lamp", "user": "u17", "results": 12}'`),
    ];
  },
};
