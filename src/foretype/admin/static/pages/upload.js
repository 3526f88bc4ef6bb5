import { get, upload } from "../api.js";
import { card, check, choice, count, field, fields, form, h, live, number, submit, table, values } from "../parts.js";

const KINDS = [["phrases", "Phrases that I vouch for"], ["searches", "A log of searches"], ["products", "A catalogue of products"]];
const POLL_MILLISECONDS = 400;

const label = (role) => role[0].toUpperCase() + role.slice(1).replace("_", " ");

export function summary(done) {
  const lines = [
    `Imported ${count(done.rows, "row")} of ${done.kind}. Snapshot ${done.snapshot} is served.`,
    done.format && `The file was recognised as ${done.format}.`,
    done.products?.listed >= 0 && `Visitors can find ${count(done.products.listed, "product")} from it.`,
    done.products?.out_of_stock && `Left out ${count(done.products.out_of_stock, "product")}: out of stock.`,
    ...Object.entries(done.products?.hidden ?? {}).map(([reason, products]) => `Left out ${count(products, "product")} because ${reason}.`),
    done.needs_site && "The products have no links. To make them, import it again with your shop's home page.",
    ...Object.entries(done.skipped).map(([reason, rows]) => `Skipped ${number(rows)} because ${reason}.`),
    ...Object.entries(done.emptied).map(([role, cells]) => `Took ${number(cells)} as empty because the ${role} is a spreadsheet error, such as #N/A.`),
    ...Object.entries(done.held_back).map(([reason, phrases]) => `Held back ${count(phrases, "phrase")}: ${reason}.`),
    done.warning,
  ];
  return h("div.answer", {}, lines.filter(Boolean).map((line) => h("p", {}, line)));
}

export default {
  title: "Upload",
  lead: "Your platform's export or feed, an access log, CSV, JSON, Parquet, Excel or plain lines. An import can be undone under Snapshots.",
  async draw() {
    const outcome = h("div", { role: "status" });
    const look = () => file() && (outcome.replaceChildren(), mapping.refresh());
    const source = h("form", { onchange: look, onsubmit: (event) => event.preventDefault() },
      fields(field("File", { type: "file", name: "file" }), field("Encoding", { name: "encoding", value: "utf-8" }), field("Sheet (if it has several)", { name: "sheet" }),
        field("Search parameter (in an access log)", { name: "parameter" })));
    const file = () => source.elements.file.files[0];
    const reading = () => ({ encoding: values(source).encoding, sheet: values(source).sheet, parameter: values(source).parameter });

    // Uploads the file for import. `inferred` is "phrases" if the server, and not the owner, decided that the file
    // holds phrases. The request then leaves out kind=phrases, because that parameter tells the server to accept every
    // row, even one that looks like personal data.
    async function send(given, roles, inferred) {
      const bar = h("progress", { "aria-label": "Progress", value: 0 }), step = h("p.quiet", {}, "Sending");
      outcome.replaceChildren(h("div.answer", {}, step, bar));
      let sent = false;
      const watching = setInterval(async () => {
        const now = sent && (await get("progress").catch(() => null));
        if (!now) return;
        step.textContent = now.done ? `${now.label}: ${number(now.done)}` : now.label;
        now.total ? (bar.value = now.done / now.total) : bar.removeAttribute("value");
      }, POLL_MILLISECONDS);
      const { kind, language, replace, force, date_format, decimal, site } = given;
      const column = roles.map((role) => `${role}=${given[`role-${role}`]}`);
      try {
        const options = { ...reading(), kind: kind === inferred ? "" : kind, language, replace: Boolean(replace), force: Boolean(force), date_format, decimal, site, column };
        outcome.replaceChildren(summary(await upload("imports", file(), options, (share) => ((bar.value = share), (sent = share === 1)))));
      } catch (error) {
        outcome.replaceChildren(h("p.notice", {}, error.message));
      }
      clearInterval(watching);
    }

    const mapping = live(async (kind) => {
      const found = await upload("imports/preview", file(), { ...reading(), kind });
      const columns = [["", "(none)"], ...found.header.filter(Boolean).map((name) => [name])];
      const shown = [...new Set([...Object.values(found.columns), ...found.header.filter(Boolean)])]
        .slice(0, 4)
        .map((name, at) => [name, (row) => row[found.header.indexOf(name)].slice(0, 80), at > 1 ? "wide" : ""]);
      return card("Columns",
        form((given) => send(given, found.roles, !kind && found.kind_is_clear && found.kind === "phrases" && given["role-text"] === found.columns.text && found.kind),
          fields(choice("The file holds", { name: "kind", onchange: (event) => mapping.refresh(event.target.value) }, KINDS, found.kind),
            field("Language, such as vi, ja or zh", { name: "language" }),
            choice("1,234 has", { name: "decimal" }, [["", "whichever the file shows"], [".", "a thousands comma"], [",", "a decimal comma"]]),
            found.kind === "products" && field("Your shop's home page, if the file has no links", { name: "site" }),
            found.kind === "searches" && choice("01/02 has", { name: "date_format" }, [["", "whichever the file shows"], ["dmy", "the day first"], ["mdy", "the month first"]])),
          fields(found.roles.map((role) => choice(label(role), { name: `role-${role}`, required: role === "text" && "" }, columns, found.columns[role]))),
          fields(check("Remove what earlier imports of this kind brought", "replace"), check("Even if over half of the phrases are lost", "force"), submit("Import"))),
        outcome,
        h("div", {}, table(found.rows, "The file has no rows.", ...shown)));
    });
    return [card(null, source), mapping];
  },
};
