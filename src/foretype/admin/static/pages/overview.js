import { button } from "../actions.js";
import { get } from "../api.js";
import { bars } from "../charts.js";
import { card, count, h, hint, live, notice, number, phrase, table } from "../parts.js";
import { askForRule } from "../rule-forms.js";

const day = (date) => new Date(date).toLocaleDateString("en", { dateStyle: "medium", timeZone: "UTC" });
const duration = (seconds) => (seconds < 1e-3 ? `${Math.round(seconds * 1e6)} µs` : `${Math.round(seconds * 1e3)} ms`);
const figure = (label, value, note) => h("div.card.figure", {}, h("span.quiet", {}, label), h("b", {}, value), h("small.quiet", {}, note));
const sum = (values) => values.reduce((total, each) => total + each, 0);

function percentile(buckets, share) {
  let left = sum(buckets.map(([, each]) => each)) * share;
  return buckets.find(([, each]) => (left -= each) <= 0)[0];
}

function searches(rows, empty, measure, ...more) {
  const share = (each) => Object.assign(h("div.share"), { style: `width: ${(100 * each.count) / rows[0].count}%` });
  return table(rows, empty, ["Search", (each) => [phrase(each), share(each)]], [measure, (each) => number(Math.round(each.count)), "number"], ...more);
}

// Returns the searches that had no results, each with its fixes, or with the rule that it has been given.
function fruitless(rows) {
  const list = live(async () => {
    const rules = rows.length ? await get("rules") : [];
    function fixes({ text }) {
      const has = (rule) => [rule.text, ...rule.others].some((each) => each.toLowerCase() === text.toLowerCase());
      const fixed = rules.find((rule) => ["synonym", "redirect", "block"].includes(rule.action) && has(rule));
      const fix = (label, action, style) => button(label, () => askForRule(action, text, list.refresh, "exact"), { about: text, style });
      return fixed ? h("a", { href: "#/rules" }, `Has a ${fixed.action}`) : [fix("Synonym", "synonym"), fix("Redirect", "redirect"), fix("Block", "block", "danger")];
    }
    return searches(rows, "None that enough people made.", "Lately", ["", fixes, "actions"]);
  });
  return list.refresh();
}

export default {
  title: "Overview",
  icon: "M4 20V11M10 20V4M16 20v-6M21 20H3",
  lead: "What people search for, and how well the suggestions serve them.",
  async draw() {
    const [status, found] = await Promise.all([get("status"), get("overview")]);
    if (!(status.phrases || status.fresh_phrases || status.products || status.searches || status.browser_searches || status.held)) return null;
    const dated = sum(found.days.map(([, each]) => each)), keystrokes = sum(found.latency.map(([, each]) => each));
    const period = [found.days.length > 0 && `in the ${count(found.days.length, "day")} to ${day(found.days.at(-1)[0])}`, found.undated > 0 && `${number(found.undated)} with no date`];
    return [
      status.advice.map(notice),
      h("div.figures", {},
        figure("Searches", number(dated + found.undated), period.filter(Boolean).join(", and ") || "none yet"),
        figure("Suggestion chosen", found.sent ? `${Math.round((100 * found.chosen) / found.sent)}%` : "–", "of reported searches"),
        figure("Phrases", number(status.phrases), `in snapshot ${status.snapshot}`),
        figure("Products", number(status.products), "on sale, with their variants")),
      card("Searches a day", bars("Searches a day", found.days.map(([date, each]) => [day(date), each]), "search event")),
      h("div.columns", {},
        card("Top searches", searches(found.top, "No search has passed the privacy floor yet.", "Lately")),
        card("Trending now", searches(found.trending, "Nothing is surging.", "People"))),
      card("Searches with no results", await fruitless(found.fruitless)),
      h("div.columns", {},
        card("Position of the chosen suggestion", bars("Choices by position", found.positions.map((each, at) => [`${at + 1}`, each]), "choice")),
        card("Reply times of the whole server",
          keystrokes > 0 && hint(`Of ${count(keystrokes, "keystroke")} in all collections, 99% took under ${duration(percentile(found.latency, 0.99))}.`),
          bars("Replies by time", found.latency.map(([seconds, each]) => [duration(seconds), each]), "keystroke"))),
    ];
  },
};
