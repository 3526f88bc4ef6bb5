import { confirm, form } from "../actions.js";
import { get, upload } from "../api.js";
import { readingFields, shopFields, watch } from "../importing.js";
import { card, check, choice, field, fields, h, hint, live, more, some, submit, table, values } from "../parts.js";
import { KINDS, LABELS } from "../wording.js";

const label = (role) => role[0].toUpperCase() + role.slice(1).replace("_", " ");

function sample(found) {
  const shown = [...new Set([...Object.values(found.columns), ...found.header.filter(Boolean)])].slice(0, 4);
  return table(found.rows, "The file has no rows.", ...shown.map((name, at) => [name, (row) => row[found.header.indexOf(name)].slice(0, 80), at > 1 ? "wide" : ""]));
}

// Returns the form that imports a file. `after` is called when an import has succeeded.
export function uploadForm(after) {
  const outcome = h("div", { role: "status" });
  // These are the kind and the columns that the owner has chosen. What the owner leaves alone is not sent, so that the
  // server reads the file as the command would. In particular, only the owner can vouch for phrases.
  let kind = "", chosen = {}, found;
  const file = () => node.elements.file.files[0];

  function options() {
    const { encoding, format, sheet, parameter, headless } = values(node);
    const columns = Object.entries({ ...(headless && { text: 1 }), ...chosen });
    return { kind, encoding, format, sheet, parameter, column: columns.map(([role, name]) => `${role}=${name}`) };
  }

  const mapping = live(async () => {
    if (!file()) return;
    found = null;
    // Another kind has other roles, so the chosen columns are applied here, and only those that still have a role.
    found = await upload("imports/preview", file(), { ...options(), column: values(node).headless && "text=1" }).catch((error) => {
      advanced.open = true;
      throw error;
    });
    chosen = Object.fromEntries(Object.entries(chosen).filter(([role, name]) => found.roles.includes(role) && (!name || found.header.includes(name))));
    const columns = [["", "(none)"], ...found.header.filter(Boolean).map((name) => [name])];
    const roles = found.roles.map((role) =>
      choice(label(role), { required: role === "text" && "", onchange: (event) => (chosen[role] = event.target.value) }, columns, chosen[role] ?? found.columns[role]));
    const onchange = async (event) => ((kind = event.target.value), await mapping.refresh(), mapping.querySelector("select")?.focus());
    return [
      found.format && hint(`This is ${found.format}.`),
      fields(choice(LABELS.kind, { required: "", onchange }, [...(found.kind_is_clear ? [] : [["", "Choose…"]]), ...Object.entries(KINDS)], found.kind_is_clear ? found.kind : "")),
      found.format ? more(LABELS.column, fields(roles)) : [h("h3", {}, LABELS.column), fields(roles)],
      !found.format && sample(found),
    ];
  });

  async function send({ language, site, decimal, date_format, source, replace, force }) {
    // A file whose columns have no known names is imported with the guess that the owner has been shown.
    if (found && !found.format && kind) chosen = { ...found.columns, ...chosen };
    const sent = file(), given = { ...options(), language, site, decimal, date_format, source, replace: Boolean(replace), force: Boolean(force) };
    const earlier = replace && found ? (await get("imports").catch(() => [])).filter((each) => !each.feed && each.kinds.includes(found.kind)) : [];
    const agreed = !earlier.length || (await confirm("Replace earlier imports?", "Replace", () => true,
      h("p", {}, `The ${found.kind} from these files will be deleted, unless the new file has them too:`), some(earlier.map((each) => each.files))));
    if (agreed && (await watch(outcome, sent.name, (onSent) => upload("imports", sent, given, onSent)))) await after?.();
  }

  const look = () => (outcome.replaceChildren(), mapping.refresh());
  const advanced = more("More options",
    h("div", { onchange: look }, fields(readingFields()), fields(check(LABELS.headless, "headless"))),
    fields(field("Source of the searches", { name: "source", placeholder: "Such as web or app" }), check(LABELS.replace, "replace"), check(LABELS.force, "force")));
  const pick = () => (([kind, chosen] = ["", {}]), look());
  const node = form(send, fields(field("File", { type: "file", name: "file", required: "", onchange: pick })), mapping, fields(shopFields()), advanced, fields(submit("Import")), outcome);
  return node;
}

export default {
  title: "Upload",
  icon: "M12 16V4M7 9l5-5 5 5M4 20h16",
  lead: "Your platform's export or feed, an access log, CSV, JSON, Parquet, Excel or plain lines. An import can be undone under Snapshots.",
  needsNoCollection: true,
  draw: () => card("Import a file", uploadForm()),
};
