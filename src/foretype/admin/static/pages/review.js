import { button } from "../actions.js";
import { get, post } from "../api.js";
import { listing } from "../listing.js";
import { badge, card, count, phrase, quoted } from "../parts.js";
import { outcome } from "../seen.js";

const FETCHED = 1000;

async function waiting() {
  for (let every = []; ; ) {
    const some = await get("review", { limit: FETCHED, offset: every.length });
    every = every.concat(some);
    if (some.length < FETCHED) return every;
  }
}

export default {
  title: "Review",
  icon: "M12 21a9 9 0 1 0 0-18 9 9 0 0 0 0 18ZM8 12l3 3 5-6",
  lead: "Phrases that only browsers vouch for, that look private, or that the classifier flagged. None is shown until you approve it.",
  async draw() {
    const reload = () => Promise.all([queue.reload(), decided.reload()]), nameOf = (each) => each.text;
    const decide = (verdict) => async (rows) => {
      const phrases = rows.map(nameOf), { cautions } = await post("review", { phrases, verdict }), isApproved = verdict === "approve";
      await reload();
      const done = `${isApproved ? "Approved" : "Rejected"} ${rows.length > 1 ? count(rows.length, "phrase") : quoted(phrases[0])}.`;
      return outcome(done, cautions, phrases[0], { wanted: isApproved ? phrases[0] : undefined });
    };
    const bulk = [["Approve", decide("approve")], ["Reject", decide("reject"), "danger"]];
    const [approve, reject] = bulk.map(([label, work, style]) => (row) => button(label, () => work([row]), { style, about: row.text }));
    const queue = listing({
      find: "Find waiting phrases", all: waiting, nameOf, textOf: (each) => `${each.text}\n${each.reason}`, empty: "Nothing is waiting.", bulk,
      columns: [["Phrase", phrase], ["Why", (each) => each.reason], ["", (each) => [approve(each), reject(each)], "actions"]],
    });
    const verdict = (each) => (each.approved ? "approved" : "rejected");
    const decided = listing({
      find: "Find decisions", all: () => get("review/decided"), nameOf, textOf: (each) => `${each.text}\n${verdict(each)}`, empty: "Nothing has been decided.", bulk,
      columns: [["Phrase", phrase], ["Decision", (each) => badge(verdict(each), each.approved ? "good" : "warn")], ["", (each) => (each.approved ? reject : approve)(each), "actions"]],
    });
    await reload();
    return [card("Waiting", queue), card("Decided", decided)];
  },
};
