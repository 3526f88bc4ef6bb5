// Draws the list, and keeps it beside its input. An item is a suggestion, a scoped row (which has a `category`) or a
// product (which has a `title`).

const WIDE_FROM = 720;
const MARGIN = 8;

const element = (tag, attributes = {}, ...children) => {
  const node = document.createElement(tag);
  for (const name in attributes) node.setAttribute(name, attributes[name]);
  node.append(...children);
  return node;
};

const part = (name, ...children) => element("span", { "data-part": name }, ...children);

const marked = (text, highlights) => {
  const letters = [...text], label = element("bdi");
  let at = 0;
  for (const [start, end] of highlights) {
    label.append(letters.slice(at, start).join(""), element("mark", {}, letters.slice(start, (at = end)).join("")));
  }
  label.append(letters.slice(at).join(""));
  return label;
};

const picture = (address) => {
  const src = webAddress(address), image = src && element("img", { referrerpolicy: "no-referrer", src, alt: "" });
  if (image) image.onerror = () => image.setAttribute("data-broken", "");
  return image || "";
};

// Return whether an element's text is light, which means that it is on a dark background.
const hasLightText = (node) => {
  const { color } = getComputedStyle(node), [first, second, third] = color.match(/(?<![a-z])[\d.]+/g).map(Number);
  if (/^(ok)?l/.test(color)) return first > (color[0] === "l" ? 60 : 0.6);
  return first + second + third > (color[0] === "r" ? 450 : 1.8);
};

const panel = (input, id, { labels: givenLabels, currency: usualCurrency }) => {
  const list = element("div", { id, class: "foretype", role: "listbox", popover: "manual", tabindex: -1, hidden: "" });
  const status = element("span", { class: "foretype-status", role: "status" });
  // Unlike a <style> element, a constructed style sheet needs no exception in the page's Content Security Policy.
  const sheet = new CSSStyleSheet(), root = input.getRootNode();
  const set = (name, value) => list.style.setProperty(name, value, "important");
  let labels, language, rows = [], frame, placed, drawn;

  const action = (name) => element("span", { "data-action": name, "aria-hidden": true });

  const phrase = ({ text, highlights, source, trending, data, category }) => {
    const isRecent = source === "recent", words = part("words", marked(text, highlights));
    const kind = category ? "scoped" : isRecent ? "recent" : "phrase";
    const node = element("div", { "data-kind": kind }, picture(data?.image) || part("icon"), words);
    if (category) return words.append(" ", part("scope", labels.scope(category))), node;
    if (isRecent || trending) node.append(element("small", {}, isRecent ? labels.recent : labels.trending));
    if (isRecent) node.setAttribute("aria-description", labels.remove), node.append(action("forget"));
    node.append(action("fill"));
    return node;
  };

  const product = ({ title, highlights, image, price, was, currency }, hasPictures) => {
    const words = part("words", marked(title, highlights));
    if (price) words.append(" ", element("b", {}, money(price, currency ?? usualCurrency, language)));
    if (was) words.append(element("s", {}, part("unseen", ` ${labels.was} `), money(was, currency ?? usualCurrency, language)));
    return element("div", { "data-kind": "product" }, hasPictures ? part("picture", picture(image)) : "", words);
  };

  // This runs at every frame while the list is open, because no event tells of an input that slides or widens.
  const follow = () => {
    const box = input.getBoundingClientRect(), view = visualViewport, page = document.documentElement;
    const isWide = list.children.length > 1 && view.width >= WIDE_FROM;
    const width = Math.min(Math.max(box.width, isWide ? 700 : 360), view.width - 2 * MARGIN);
    const start = list.dir === "rtl" ? box.right - width : box.left;
    const left = Math.max(view.offsetLeft + MARGIN, Math.min(start, view.offsetLeft + view.width - MARGIN - width));
    const below = view.offsetTop + view.height - box.bottom, above = box.top - view.offsetTop;
    const goesUp = below < 180 && above > below, room = (goesUp ? above : below) - 2 * MARGIN;
    const edges = { left, width, "max-height": room, top: !goesUp && box.bottom + 6, bottom: goesUp && page.clientHeight - box.top + 6 };
    if (placed !== (placed = JSON.stringify([edges, isWide]))) {
      for (const name in edges) set(name, edges[name] === false ? "auto" : `${edges[name]}px`);
      list.toggleAttribute("data-wide", isWide);
    }
    frame = requestAnimationFrame(follow);
  };

  const takeLook = () => {
    const { fontFamily, fontSize } = getComputedStyle(document.body);
    set("--font", `${Math.max(14, Math.min(parseFloat(fontSize), 17))}px/1.35 ${fontFamily}`);
    list.toggleAttribute("data-dark", hasLightText(document.body) || (hasLightText(input) && hasLightText(list.parentElement ?? input)));
    list.dir = getComputedStyle(input).direction;
  };

  const mount = () => {
    labels = { ...labelsFor((language = languageOf(input))), ...givenLabels };
    list.setAttribute("aria-label", labels.list);
    // A framework may have removed these two while it redrew the input's parent.
    if (!list.isConnected) (input.closest("label") ?? input).after(list, status);
  };

  sheet.replaceSync(STYLE);
  root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  mount();

  return {
    list,
    indexOf: (target) => rows.indexOf(target.closest("[role=option]")),
    draw(items) {
      // An unchanged list is left alone, so that a refresh doesn't disturb a tap or a screen reader.
      if (drawn === (drawn = JSON.stringify(items))) return;
      if (items.length) mount(), takeLook();
      rows = items.map((item) => (item.title ? product(item, items.some((each) => each.image)) : phrase(item)));
      rows.forEach((row, index) => (row.setAttribute("role", "option"), (row.id = `${id}-${index}`)));
      const phrases = rows.filter((_, at) => !items[at].title), products = rows.filter((_, at) => items[at].title);
      const heading = element("span", { "data-part": "heading", "aria-hidden": true }, labels.products);
      list.replaceChildren(
        ...(phrases.length ? [element("div", { role: "group", "aria-label": labels.list }, ...phrases)] : []),
        ...(products.length ? [element("div", { role: "group", "aria-label": labels.products }, heading, ...products)] : []),
      );
      list.hidden = !items.length;
      if (list.isConnected) list.togglePopover?.(!list.hidden);
      input.setAttribute("aria-expanded", !list.hidden);
      status.textContent = items.length ? labels.count(items.length) : "";
      cancelAnimationFrame(frame);
      if (!list.hidden) follow();
    },
    activate(index) {
      rows.forEach((row, at) => row.setAttribute("aria-selected", at === index));
      if (index < 0) return input.removeAttribute("aria-activedescendant");
      input.setAttribute("aria-activedescendant", rows[index].id);
      rows[index].scrollIntoView({ block: "nearest" });
    },
    remove() {
      list.remove();
      status.remove();
      root.adoptedStyleSheets = root.adoptedStyleSheets.filter((each) => each !== sheet);
    },
  };
};
