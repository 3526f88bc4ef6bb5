// The console's entry point. It signs the owner in, draws the navigation, and shows the page that the URL's hash names.

import { button, form, toasts } from "./actions.js";
import { get, remove, session } from "./api.js";
import { card, choice, field, fields, h, notice, submit } from "./parts.js";
import audit from "./pages/audit.js";
import collections from "./pages/collections.js";
import erasure from "./pages/erasure.js";
import feeds from "./pages/feeds.js";
import install from "./pages/install.js";
import keys from "./pages/keys.js";
import maintenance from "./pages/maintenance.js";
import overview from "./pages/overview.js";
import phrases from "./pages/phrases.js";
import products from "./pages/products.js";
import review from "./pages/review.js";
import rules from "./pages/rules.js";
import snapshots from "./pages/snapshots.js";
import start from "./pages/start.js";
import tryIt from "./pages/try-it.js";
import upload from "./pages/upload.js";
import variants from "./pages/variants.js";

const MENU = {
  "": { overview, try: tryIt },
  Suggestions: { phrases, products, variants, rules, review },
  Sources: { upload, feeds, snapshots },
  Settings: { install, collections, keys, erasure, maintenance, audit },
};
const PAGES = Object.assign({ start }, ...Object.values(MENU));

function icon(outline) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", true);
  path.setAttribute("d", outline);
  svg.append(path);
  return svg;
}

const brand = () => h("div.brand", {}, h("img", { src: "icon.svg", alt: "", width: 28, height: 28 }), h("span", {}, "Foretype"));
let latest; // a page that finishes loading is drawn only if it is still the latest that was asked for

function signIn(problem) {
  latest = session.key = null;
  toasts.replaceChildren();
  const enter = ({ key }) => ((session.key = key.trim()), route());
  document.body.replaceChildren(
    h("main.sign-in", {}, brand(),
      card(null, h("h1", { tabindex: -1 }, "Sign in"),
        h("p.lead", {}, "Make a key with ", h("code", {}, "foretype keys create NAME --scope admin")),
        form(enter, fields(field("Key", { name: "key", type: "password", required: "", pattern: "[ -~]+" }), submit("Sign in")))),
      problem && h("p.notice", { role: "alert" }, problem)),
    toasts);
}

function frame(name, names, main) {
  const change = (event) => ((session.collection = event.target.value), route());
  const link = ([each, page]) =>
    h("a", { href: `#/${each}`, "aria-current": each === name && "page", onclick: () => location.hash === `#/${each}` && route() }, icon(page.icon), page.title);
  const toggle = ({ currentTarget }) => currentTarget.setAttribute("aria-expanded", currentTarget.ariaExpanded !== "true");
  document.body.replaceChildren(
    h("header", {}, brand(),
      choice("Collection", { onchange: change }, (names.length ? names : [session.collection]).map((each) => [each]), session.collection),
      h("button.menu", { type: "button", "aria-expanded": "false", "data-repeats": true, onclick: toggle }, "Menu"),
      h("nav", {}, Object.entries(MENU).map(([title, pages]) => [title && h("p", {}, title), Object.entries(pages).map(link)]),
        h("button", { onclick: () => signIn() }, icon("M10 4H5v16h5M15 8l4 4-4 4M19 12H9"), "Sign out"))),
    main, toasts);
}

function failure([collection, cause]) {
  const dismiss = async () => (await remove("progress", { collection }), shown.remove());
  const shown = notice(`The last import into ${collection} failed. ${cause} `);
  shown.append(button("Dismiss", dismiss, { style: "plain" }));
  return shown;
}

async function route() {
  if (location.hash.startsWith("#key=")) {
    session.key = location.hash.slice(5);
    history.replaceState(null, "", "#/overview");
  }
  if (!session.key) return signIn();
  const mine = (latest = {}), earlier = toasts.firstChild;
  let name = Object.hasOwn(PAGES, location.hash.slice(2)) ? location.hash.slice(2) : "overview";
  let site = { collections: [], failed_imports: {} }, content;
  try {
    site = await get("site", { collection: null });
    const names = site.collections;
    if (!names.includes(session.collection)) session.collection = names.includes(site.collection) ? site.collection : names[0] ?? site.collection;
    session.isPrivate = site.private.includes(session.collection);
    if (!names.length && !PAGES[name].needsNoCollection) name = "start";
    // A page gives null if the collection is so empty that there is nothing for it to show.
    content = (await PAGES[name].draw(site)) ?? (await PAGES[(name = "start")].draw(site));
  } catch (error) {
    if (latest === mine && (error.status === 401 || error.status === 403)) return signIn("That is not an admin key, or it has been revoked.");
    content = h("p.notice", { role: "alert" }, error.message);
  }
  if (latest !== mine) return;
  if (earlier && !earlier.matches(".failed")) earlier.remove();
  const page = PAGES[name], heading = h("h1", { tabindex: -1 }, page.title);
  document.title = `${page.title} · Foretype`;
  frame(name, site.collections, h("main", {}, h("div", {}, heading, h("div.lead", {}, page.lead)), Object.entries(site.failed_imports).map(failure), content));
  scrollTo(0, 0);
  (document.querySelector("input.large") ?? heading).focus({ preventScroll: true });
}

addEventListener("hashchange", route);
// A page sends this event when the collections have changed. Its `detail` is called once the console is redrawn.
addEventListener("collections", async ({ detail }) => (await route(), detail?.()));
route();
