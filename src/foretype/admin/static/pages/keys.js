import { get, post, remove } from "../api.js";
import { ask, badge, button, card, choice, field, fields, form, h, live, moment, submit, table } from "../parts.js";

const SCOPES = [["events", "Send events only"], ["admin", "Everything"]];

export default {
  title: "Keys",
  lead: "Keys are for your servers and your staff. Never put one in a page.",
  async draw() {
    const revoke = ({ name }) =>
      button("Revoke", () => {
        const work = async () => (await remove(`keys/${encodeURIComponent(name)}`), await list.refresh(), `Revoked ${name}.`);
        return ask(`Revoke ${name}?`, "Revoke", work, h("p", {}, "Whatever uses it will be refused at once."));
      }, { style: "danger", about: name });
    const list = live(async () =>
      table(await get("keys"), "No keys.",
        ["Name", (key) => key.name], ["Scope", (key) => badge(key.scope)], ["Made", (key) => moment(key.created), "wide"], ["", revoke, "actions"]));
    const secret = h("div", { role: "status" });
    const create = async (given, node) => {
      const { key } = await post("keys", given);
      secret.replaceChildren(h("div.answer", {}, h("p", {}, "Keep it now. It can't be shown again."), h("pre", {}, key)));
      node.reset();
      await list.refresh();
    };
    const log = table(await get("audit", { limit: 30 }), "Nothing has been changed.",
      ["What", (each) => `${each.action} ${each.detail}`.slice(0, 200)], ["Who", (each) => each.who], ["When", (each) => moment(each.time), "wide"]);
    return [
      card("New key", form(create, fields(field("Name", { name: "name", required: "" }), choice("May", { name: "scope" }, SCOPES), submit("Create"))), secret),
      card("In use", await list.refresh()),
      card("Audit log", log),
    ];
  },
};
