// The console's entry point. It signs the owner in, draws the navigation, and shows the page that the URL's hash names.

import { get, session } from "./api.js";
import { card, choice, field, fields, form, h, submit } from "./parts.js";
import feeds from "./pages/feeds.js";
import install from "./pages/install.js";
import keys from "./pages/keys.js";
import overview from "./pages/overview.js";
import phrases from "./pages/phrases.js";
import review from "./pages/review.js";
import rules from "./pages/rules.js";
import snapshots from "./pages/snapshots.js";
import tryIt from "./pages/try-it.js";
import upload from "./pages/upload.js";

const PAGES = { overview, try: tryIt, phrases, rules, review, upload, feeds, snapshots, keys, install };

const ICONS = {
  overview: "M4 20V11M10 20V4M16 20v-6M21 20H3",
  try: "M11 18a7 7 0 1 0 0-14 7 7 0 0 0 0 14ZM20 20l-4-4",
  phrases: "M4 6h16M4 12h11M4 18h7",
  rules: "M12 3l7 3v6c0 4-3 7.5-7 9-4-1.5-7-5-7-9V6Z",
  review: "M12 21a9 9 0 1 0 0-18 9 9 0 0 0 0 18ZM8 12l3 3 5-6",
  upload: "M12 16V4M7 9l5-5 5 5M4 20h16",
  feeds: "M5 19h.01M5 12a7 7 0 0 1 7 7M5 5a14 14 0 0 1 14 14",
  snapshots: "M12 21a9 9 0 1 0 0-18 9 9 0 0 0 0 18ZM12 7v5l3 2",
  keys: "M8 19a4 4 0 1 0 0-8 4 4 0 0 0 0 8ZM11 12l9-8M17 7l3 3",
  install: "M8 7l-5 5 5 5M16 7l5 5-5 5",
  out: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9",
};

function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", true);
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

const toasts = h("div", { id: "toast", role: "status" });
const brand = () => h("div.brand", {}, h("img", { src: "icon.svg", alt: "", width: 28, height: 28 }), "Foretype");
let latest;

function signIn(problem) {
  session.key = null;
  const enter = ({ key }) => ((session.key = key.trim()), route());
  document.body.replaceChildren(
    h("main.sign-in", {}, brand(),
      card(null, h("h1", { tabindex: -1 }, "Sign in"),
        h("p.lead", {}, "Make a key with ", h("code", {}, "foretype keys create NAME --scope admin")),
        form(enter, fields(field("Key", { name: "key", type: "password", required: "", pattern: "[ -~]+" }), submit("Sign in")))),
      problem && h("p.notice", { role: "alert" }, problem)),
    toasts);
}

function frame(name, collections, main) {
  const change = (event) => ((session.collection = event.target.value), route());
  const links = Object.entries(PAGES).map(([each, page]) => h("a", { href: `#/${each}`, "aria-current": each === name && "page" }, icon(each), page.title));
  document.body.replaceChildren(
    h("header", {}, brand(),
      choice("Collection", { onchange: change }, collections.map((each) => [each]), session.collection),
      h("nav", {}, links, h("button", { onclick: () => signIn() }, icon("out"), "Sign out"))),
    main, toasts);
}

async function route() {
  if (location.hash.startsWith("#key=")) {
    session.key = location.hash.slice(5);
    history.replaceState(null, "", "#/overview");
  }
  if (!session.key) return signIn();
  const mine = (latest = {});
  const name = Object.hasOwn(PAGES, location.hash.slice(2)) ? location.hash.slice(2) : "overview";
  const page = PAGES[name];
  let collections = [], content;
  try {
    const site = await get("site", { collection: null });
    collections = site.collections;
    if (!collections.includes(session.collection)) session.collection = collections.includes(site.collection) ? site.collection : collections[0];
    content = await page.draw(site);
  } catch (error) {
    if (error.status === 401 || error.status === 403) return signIn("That is not an admin key, or it has been revoked.");
    content = h("p.notice", { role: "alert" }, error.message);
  }
  if (latest !== mine) return;
  toasts.replaceChildren();
  const heading = h("h1", { tabindex: -1 }, page.title);
  document.title = `${page.title} · Foretype`;
  frame(name, collections, h("main", {}, h("div", {}, heading, h("div.lead", {}, page.lead)), content));
  document.querySelector("[aria-current]").scrollIntoView({ block: "nearest", inline: "center" });
  (document.querySelector("input.large") ?? heading).focus({ preventScroll: true });
}

addEventListener("hashchange", route);
route();
