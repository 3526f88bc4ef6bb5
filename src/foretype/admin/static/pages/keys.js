import { button, confirm, form } from "../actions.js";
import { get, post, remove, session } from "../api.js";
import { badge, card, choice, field, fields, h, live, moment, submit, table } from "../parts.js";

export default {
  title: "Keys",
  icon: "M8 19a4 4 0 1 0 0-8 4 4 0 0 0 0 8ZM11 12l9-8M17 7l3 3",
  lead: "Keys are for your servers and your staff. Only a read key may go in a page, and only in one that needs a sign-in.",
  needsNoCollection: true,
  async draw() {
    const scopes = [["events", "Send events only"], ["read", `Read ${session.collection}, if it is private`], ["admin", "Everything"]];
    const revoke = ({ name }) =>
      button("Revoke", () => {
        const work = async () => (await remove(`keys/${encodeURIComponent(name)}`), await list.refresh(), `Revoked ${name}.`);
        return confirm(`Revoke ${name}?`, "Revoke", work, h("p", {}, "Whatever uses it will be refused at once."));
      }, { style: "danger", about: name });
    const list = live(async () =>
      table(await get("keys"), "No keys.",
        ["Name", (key) => key.name], ["Scope", (key) => [badge(key.scope), key.collection && ` ${key.collection}`]], ["Made", (key) => moment(key.created), "wide"], ["", revoke, "actions"]));
    const secret = h("div", { role: "status" });
    const create = async (given, node) => {
      const { key } = await post("keys", given);
      secret.replaceChildren(h("div.answer", {}, h("p", {}, "Keep it now. It can't be shown again."), h("pre", {}, key)));
      node.reset();
      await list.refresh();
    };
    return [
      card("New key", form(create, fields(field("Name", { name: "name", required: "" }), choice("May", { name: "scope" }, scopes), submit("Create"))), secret),
      card("In use", await list.refresh()),
    ];
  },
};
