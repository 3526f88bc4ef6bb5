// Says what visitors see now, by asking for the very list that they would get.

import { get, session } from "./api.js";
import { count, quoted } from "./parts.js";

const NAMED = 3;

export const asTyped = (text) => [...text].slice(0, 256).join("");

// If `wanted` is given, the sentence also says where that phrase stands.
export async function seen(typed, { category, wanted } = {}) {
  const reply = await get("suggest", { q: asTyped(typed), category, products: 4 }).catch(() => null);
  if (!reply) return "";
  const texts = reply.suggestions.map((each) => each.text), at = texts.findIndex((each) => each.toLowerCase() === wanted?.toLowerCase());
  const list = texts.slice(0, NAMED).map(quoted).join(", ") + (texts.length > NAMED ? ` and ${texts.length - NAMED} more` : "");
  return [
    `${typed.trim() ? `Typing ${quoted(typed)}` : "The empty box"} now suggests ${list || "nothing"}`,
    reply.products.length ? `, with ${count(reply.products.length, "product")}.` : ".",
    session.isPrivate ? " That needs a read key, because the collection is private." : "",
    wanted && at < 0 ? ` ${quoted(wanted)} is not in that list.` : at >= NAMED ? ` ${quoted(wanted)} is at ${at + 1}.` : "",
    reply.redirect ? ` Searching for it leads to ${reply.redirect}.` : "",
  ].join("");
}

// Returns the message for an action: what was done, what typing a text now gives, and the server's cautions.
export const outcome = async (done, cautions, typed, options) => [typed == null ? done : `${done} ${await seen(typed, options)}`, ...cautions];
