import { confirm, form } from "../actions.js";
import { post } from "../api.js";
import { area, card, count, field, fields, h, hint, lines, quoted, submit } from "../parts.js";
import { erase } from "./phrases.js";

function forget({ user }, node) {
  async function work() {
    const { phrases, collections } = await post("forget", { user });
    node.reset();
    return phrases
      ? `Erased their searches for ${count(phrases, "phrase")}, in: ${collections.join(", ")}.`
      : "No search of theirs was stored. An id must be written exactly as it was sent, in the same letter case.";
  }
  return confirm("Forget this person?", "Forget", work, h("p", {}, `This deletes the searches and clicks of ${quoted(user)}, in every collection. It can't be undone.`));
}

export default {
  title: "Erasure",
  icon: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  lead: "Delete for good what should not have been stored. Earlier backups, and your own files and logs, are yours to delete.",
  draw: () => [
    card("Remove phrases", hint("This also reaches phrases that are stored but not suggested. To hide a phrase and delete nothing, block it under Rules."),
      form(({ phrases }, node) => erase(lines(phrases), () => node.reset()),
        fields(area("Phrases, one on each line", { name: "phrases", required: "" })), h("div.buttons", {}, submit("Remove")))),
    card("Forget a person", hint("Give the id exactly as your logs or events have it."),
      form(forget, fields(field("User id, session id or IP address", { name: "user", required: "" }), submit("Forget")))),
  ],
};
