// What uploads and feeds share: the options of an import, its progress, and its summary.

import { toast } from "./actions.js";
import { get, remove, session } from "./api.js";
import { choice, count, field, h, notice, number } from "./parts.js";
import { seen } from "./seen.js";
import { KINDS, LABELS, inConsoleWords } from "./wording.js";

const POLL_MILLISECONDS = 400;
const FORMATS = ["csv", "tsv", "json", "jsonl", "xml", "parquet", "xlsx", "xls", "access-log", "lines"];
const HELD_BACK = {
  "under the floor": "too few people have searched for them",
  "no results": "they usually have no results",
  "waiting for review": "they wait under Review",
  "looks private or unsafe": "they look like personal data, links or markup, and wait under Review",
  rejected: "they were rejected",
  blocked: "a rule blocks them",
  merged: "they count towards the same words with accents",
};

const automatic = ["", "Automatic"];

export const shopFields = () => [
  field(LABELS.site, { name: "site", placeholder: "Only if the file has no links" }),
  field(LABELS.language, { name: "language", placeholder: "Such as en, vi, ja or zh" }),
];

export const readingFields = () => [
  field(LABELS.encoding, { name: "encoding", placeholder: "utf-8" }),
  choice(LABELS.format, { name: "format" }, [automatic, ...FORMATS.map((each) => [each])]),
  field(LABELS.sheet, { name: "sheet" }),
  field(LABELS.parameter, { name: "parameter", placeholder: "In an access log" }),
  choice(LABELS.decimal, { name: "decimal" }, [automatic, [".", "'.' as in 1,234.5"], [",", "',' as in 1.234,5"]]),
  choice(LABELS["date-format"], { name: "date_format" }, [automatic, ["dmy", "dmy: day first"], ["mdy", "mdy: month first"], ["ymd", "ymd: year first"]]),
];

async function summary(done) {
  const said = [
    done.format && `The file was recognised as ${done.format}.`,
    done.products && `Kept ${count(done.products.listed, "product")}, counting a product and its variants as one.`,
    done.products?.out_of_stock && `Left out ${count(done.products.out_of_stock, "product")}: out of stock.`,
    ...Object.entries(done.products?.hidden ?? {}).map(([reason, products]) => `Left out ${count(products, "product")} because ${reason}.`),
    ...Object.entries(done.skipped).map(([reason, rows]) => inConsoleWords(`Skipped ${count(rows, "row")} because ${reason}.`)),
    ...Object.entries(done.emptied).map(([role, cells]) => `Took ${number(cells)} as empty because the ${role} is a spreadsheet error, such as #N/A.`),
    ...Object.entries(done.held_back).map(([reason, phrases]) => `Held back ${count(phrases, "phrase")}: ${HELD_BACK[reason]}.`),
    done.held_back["under the floor"] && !["user", "session", "time"].some((role) => role in done.columns) &&
      `If you vouch for every row, import the file as “${KINDS.phrases}”.`,
    await seen(""),
  ];
  const cautions = [...done.cautions, done.warning, done.needs_site && `The products have no links. To make them, set “${LABELS.site}” and import the file again.`];
  return h("div.answer", {}, h("p", {}, h("b", {}, headline(done))), said.filter(Boolean).map((line) => h("p", {}, line)), cautions.filter(Boolean).map(notice));
}

const headline = (done) => `Imported ${count(done.rows, "row")} of ${done.kind}.`;

// Runs an import, and shows its progress and outcome in `place`, or in a toast if the owner has left that page. `start`
// gets a function to call with the share that has been uploaded. The result is whether the import succeeded.
export async function watch(place, name, start) {
  const collection = session.collection, bar = h("progress", { "aria-label": "Progress" }), step = h("p.quiet", {}, "Starting");
  place.replaceChildren(h("div.answer", {}, step, bar));
  const watching = setInterval(async () => {
    const now = place.isConnected && (await get("progress", { collection }).catch(() => null));
    if (!now) return;
    step.textContent = now.done ? `${now.label}: ${number(now.done)}` : now.label;
    now.total ? (bar.value = now.done / now.total) : bar.removeAttribute("value");
  }, POLL_MILLISECONDS);
  try {
    const done = await start((share) => ((step.textContent = "Sending"), (bar.value = share)));
    if (place.isConnected) place.replaceChildren(done ? await summary(done) : h("div.answer", {}, h("p", {}, "The feed has not changed.")));
    else if (done && session.key) toast([`${name}: ${headline(done)}`, ...done.cautions]);
    return true;
  } catch (error) {
    if (!session.key) return false;
    place.isConnected ? place.replaceChildren(notice(error.message)) : toast(`The import of ${name} into ${collection} failed. ${error.message}`, true);
    await remove("progress", { collection }).catch(() => {});
    return false;
  } finally {
    clearInterval(watching);
  }
}
