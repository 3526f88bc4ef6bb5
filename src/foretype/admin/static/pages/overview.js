import { get } from "../api.js";
import { bars, card, count, h, number, phrase, table } from "../parts.js";

const day = (date) => new Date(date).toLocaleDateString("en", { month: "short", day: "numeric", timeZone: "UTC" });
const duration = (seconds) => (seconds < 1e-3 ? `${Math.round(seconds * 1e6)} µs` : `${Math.round(seconds * 1e3)} ms`);
const figure = (label, value, note) => h("div.card.figure", {}, h("span.quiet", {}, label), h("b", {}, value), h("small.quiet", {}, note));
const sum = (values) => values.reduce((total, each) => total + each, 0);

function percentile(buckets, share) {
  let left = sum(buckets.map(([, each]) => each)) * share;
  return buckets.find(([, each]) => (left -= each) <= 0)[0];
}

function searches(rows, empty, measure) {
  const share = (each) => Object.assign(h("div.share"), { style: `width: ${(100 * each.count) / rows[0].count}%` });
  return table(rows, empty, ["Search", (each) => [phrase(each), share(each)]], [measure, (each) => number(Math.round(each.count)), "number"]);
}

export default {
  title: "Overview",
  lead: "What people search for, and how well the suggestions serve them.",
  async draw() {
    const [status, found] = await Promise.all([get("status"), get("overview")]);
    const total = sum(found.days.map(([, each]) => each));
    const keystrokes = sum(found.latency.map(([, each]) => each));
    return [
      status.advice.map((advice) => h("p.notice", {}, advice)),
      h("div.figures", {},
        figure("Searches", number(total), `in ${count(found.days.length, "day")}`),
        figure("Suggestion chosen", found.sent ? `${Math.round((100 * found.chosen) / found.sent)}%` : "–", "of reported searches"),
        figure("Phrases", number(status.phrases), `in snapshot ${status.snapshot}`),
        figure("99% of replies within", keystrokes ? duration(percentile(found.latency, 0.99)) : "–", `of ${count(keystrokes, "keystroke")}`)),
      card("Searches a day",
        bars("Searches a day", found.days.map(([date, each]) => [day(date), each]), "search event")),
      h("div.columns", {},
        card("Top searches", searches(found.top, "No search has passed the privacy floor yet.", "Lately")),
        card("Trending now", searches(found.trending, "Nothing is surging.", "People")),
        card("Searches with no results", searches(found.fruitless, "None that enough people made.", "Lately"))),
      h("div.columns", {},
        card("Position of the chosen suggestion", bars("Choices by position", found.positions.map((each, at) => [`${at + 1}`, each]), "choice")),
        card("Replies, by the time taken", bars("Replies by time", found.latency.map(([seconds, each]) => [duration(seconds), each]), "keystroke"))),
    ];
  },
};
