// The server's messages name commands and their options. This module rewrites them to name the console's own controls.

export const KINDS = { products: "A catalogue of products", searches: "A log of searches", phrases: "Phrases that I vouch for" };

// The label of the control that stands for each option.
export const LABELS = {
  kind: "The file holds", language: "Language", site: "Shop's home page", encoding: "Encoding", sheet: "Sheet", format: "Format",
  parameter: "Search parameter", decimal: "Decimal mark", "date-format": "Date format", column: "Columns", every: "Fetch it every",
  from: "First test day", collection: "Collection", shards: "Shards", headless: "The file has no header",
  replace: "Replace earlier imports", force: "Even if over half is lost", "from-store": "From the store alone",
};

const named = (option) => `“${LABELS[option]}”`;
const isInCommand = (text, at) => text.slice(0, at).split("`").length % 2 === 0;
const like = (first, word) => (first === first.toUpperCase() ? word[0].toUpperCase() + word.slice(1) : word);

const REWRITES = [
  [/ `foretype \w+` lists [^.]*\./g, ""],
  [/run `foretype feeds run \d+ --force`/g, "choose Accept, under Feeds"],
  [/`foretype build --from-store` to/g, `build with ${named("from-store")} ticked, to`],
  [/(r)un `foretype build --from-store`/gi, (_, first) => `${like(first, "build")} with ${named("from-store")} ticked, under Snapshots`],
  [/(r)un `foretype build --shards N`/gi, (_, first) => `${like(first, "set")} ${named("shards")}, under Snapshots`],
  [/(r)un `foretype build`/gi, (_, first) => `${like(first, "choose")} Build now, under Snapshots`],
  [/, under Snapshots to /g, ", under Snapshots, to "],
  [/`foretype build`/g, "Build now, under Snapshots,"],
  [/(see) `foretype approve`/gi, "$1 Review"],
  [/`foretype approve` can/g, "Approving it, under Review, can"],
  [/`foretype apart`/g, "Keep apart, under Variants,"],
  [/`foretype edit`/g, "“Add a phrase”"],
  [/`foretype spell`/g, "A rule for its spelling"],
  [/Give --shards to `build --spark`, or add/g, "Build it on Spark again, or tick"],
  [/for --column (\w+)/g, "for the role $1"],
  [/Then run the command again/g, "Then try again"],
  [/number the columns and say what the rows are, as in [^.;]*|give its number, as in --column text=1/g, `tick ${named("headless")}`],
  [/Name it with --column text=NAME|Give --column time=NAME/g, `Choose it under ${named("column")}`],
  [/Import it without --kind/g, "Import it as a catalogue"],
  [/(g)ive --kind (?=searches|products|phrases)/gi, (_, first) => `${like(first, "choose")} --kind `],
  [/--kind (searches|products|phrases)/g, (_, kind) => `“${KINDS[kind]}”`],
  [/(g)ive --(force|replace)/gi, (_, first, option) => `${like(first, "tick")} ${named(option)}`],
  [/as in --encoding /g, "such as "],
  [/--(encoding|format|decimal|date-format|sheet) (?=utf|xls|parquet|lines|'|dmy|one of)/g, "--$1 to "],
  [/(g)ive (?=--)/gi, (_, first) => `${like(first, "set")} `],
  [/(?<=^|[ (])--([a-z-]+)/g, (whole, option, at, text) => (Object.hasOwn(LABELS, option) && !isInCommand(text, at) ? named(option) : whole)],
];

export const inConsoleWords = (message) => REWRITES.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), message);
