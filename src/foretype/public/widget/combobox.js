// Foretype's search box: turns an <input> into a WAI-ARIA combobox. `widget.d.ts` describes the options.
// `pages.py` joins this folder's scripts into one, and minifies it with rjsmin, which can't read nested template literals.

// While an input method rewrites the last letters, or after the first letter, the list that is no longer for a prefix of
// the text may stay this many milliseconds, so that it doesn't flicker.
const STALE_MS = 250;
// An open list is fetched again when its reply expires, but no more often than the first figure. It closes after the
// second, if the visitor does nothing.
const REFRESH_MS = 2000, IDLE_MS = 120000;
const DOUBLE_TAP_MS = 400;
const PHRASES_ABOVE_PRODUCTS = 5;

let made = 0;

export function foretype(target, options = {}) {
  const input = typeof target === "string" ? document.querySelector(target) : target;
  if (!input) throw new Error(`Foretype: no input matches ${target}`);
  const { collection, category, limit = 10, products = 4, scoped = 0, categoryField = "category" } = options;
  const { debounce = 150, maxWait = 300, timeout = 1500, report = true } = options;
  const headers = options.key ? { authorization: `Bearer ${options.key}` } : {};
  const server = new URL(options.url?.replace(/\/?$/, "/") ?? new URL(".", import.meta.url), document.baseURI);
  const address = (path, parameters) =>
    `${server}api/v1/${path}?${new URLSearchParams(Object.entries({ ...parameters, collection }).filter(([, value]) => value))}`;

  const id = `foretype-${++made}`, view = panel(input, id, options), root = input.getRootNode();
  const recent = recentSearches(options.recent !== false && `foretype:${collection ?? ""}`);
  const source = replies((parameters) => address("suggest", { ...parameters, category }), { limit, products, scoped, timeout, headers });
  const listening = new AbortController();
  const on = (node, type, listener, capture) => node.addEventListener(type, listener, { signal: listening.signal, capture });
  const now = () => performance.now(), typedNow = () => tidy(input.value).slice(0, 600);
  // `shown` has the text that the list is for, and its reply. It is null while the list is closed. `awaited` has the
  // texts whose replies may still be shown, oldest first.
  let items = [], shown = null, awaited = [], active = -1, timer, staleTimer, isActing, isComposing, lastSearch;
  let askedAt = -Infinity, touchedAt, tappedAt = -Infinity;
  // This maps each recent search that has been checked to the server's suggestion, or to null if that is not known.
  const checked = new Map();

  // These functions decide what the list has.

  const activate = (index) => view.activate((active = index));

  const draw = (found) => {
    const nameOf = (item) => item && JSON.stringify([item.id, item.text, item.category]), chosen = nameOf(items[active]);
    view.draw((items = found));
    activate(items.findIndex((each) => nameOf(each) === chosen));
  };

  // Forget a recent search if the server no longer suggests it, as after a block.
  const check = async (text) => {
    const reply = source.alive(text) || (await source.ask(text)), list = reply?.suggestions;
    const found = list?.find((each) => isSame(each.text, text));
    const isCrowdedOut = list?.length >= limit && list.every((each) => each.match === "prefix");
    if (reply && !found && !reply.isPartial && !isCrowdedOut) recent.remove(text);
    checked.set(text, found ?? null);
    if (shown) redraw();
  };

  const ownSearches = () => recent.matching(shown.typed).slice(0, shown.typed ? 3 : 5);

  const listedAs = (text) => shown.reply?.suggestions.find((each) => isSame(each.text, text));

  const redraw = () => {
    const { suggestions = [], products = [], scoped = [] } = shown.reply ?? {};
    const own = ownSearches()
      .filter(({ text, offered }) => !offered || listedAs(text) || checked.has(text))
      .map((mine) => ({ ...mine, data: (listedAs(mine.text) ?? checked.get(mine.text))?.data }));
    const room = products.length && visualViewport.width < WIDE_FROM ? Math.min(limit, PHRASES_ABOVE_PRODUCTS) : limit;
    const phrases = [...own, ...suggestions.filter((each) => !own.some((mine) => isSame(each.text, mine.text)))].slice(0, room);
    const within = (phrase) =>
      scoped.filter(({ text }) => isSame(text, phrase.text)).map(({ category }) => ({ ...phrase, data: null, category }));
    draw([...phrases.flatMap((each) => [each, ...within(each)]), ...products]);
  };

  // Show the reply for a text. If the server has failed, there is no reply, and the list has only recent searches.
  const show = (typed, reply) => {
    clearTimeout(staleTimer);
    shown = { typed, reply };
    redraw();
    for (const { text, offered } of ownSearches()) {
      if (offered && !listedAs(text)) reply ? check(text) : (checked.set(text, null), redraw());
    }
    if (typed === typedNow()) {
      clearTimeout(timer);
      const refresh = () => (document.hidden || now() - touchedAt > IDLE_MS ? close() : ask(typed));
      if (items.length) timer = setTimeout(refresh, Math.max(REFRESH_MS, (reply?.seconds ?? 0) * 1000));
    }
  };

  const keepAwaiting = (isWanted) => (awaited = awaited.filter((typed) => isWanted(typed) || source.drop(typed)));

  const close = () => {
    clearTimeout(timer);
    keepAwaiting(() => false);
    shown = null;
    draw([]);
  };

  // A later request doesn't cancel this one, or a slow server would never be heard while the visitor types.
  const ask = async (typed) => {
    if (typed) askedAt = now();
    if (awaited.includes(typed)) return;
    awaited.push(typed);
    const reply = await source.ask(typed), at = awaited.indexOf(typed);
    if (at < 0) return;
    awaited.splice(at, 1);
    keepAwaiting((other) => awaited.indexOf(other) >= at);
    show(typed, reply);
  };

  const update = () => {
    const typed = typedNow(), known = source.known(typed), wait = Math.min(debounce, askedAt + maxWait - now());
    const leadsOn = (earlier) => (earlier ? startsWith(typed, earlier) : !typed);
    touchedAt = now();
    activate(-1);
    clearTimeout(timer);
    keepAwaiting((earlier) => !known && leadsOn(earlier));
    if (known) return show(typed, known);
    if (shown && !leadsOn(shown.typed)) {
      const isNear = Math.abs(typed.length - shown.typed.length) < 3 && startsWith(typed, shown.typed.slice(0, -2));
      shown = null;
      isNear ? (staleTimer = setTimeout(draw, STALE_MS, [])) : draw([]);
    } else if (!shown && typed.length > 2) draw([]);
    wait > 0 ? (timer = setTimeout(ask, wait, typed)) : ask(typed);
  };

  // These functions handle searches and selections, and report them to the server.

  const send = (event) =>
    fetch(address("events"), { method: "POST", headers, body: JSON.stringify(event), keepalive: true, credentials: "omit" }).catch(() => {});

  const note = (query, more, offered) => {
    recent.add(query, offered);
    if (report === true || (report && more)) send({ query, results: options.results?.(query), ...more });
  };

  // Go to the page that a search redirects to, and return whether that is known now. If it isn't, the search goes ahead,
  // and a redirect that arrives before its results do still takes over.
  const redirect = (query) => {
    const go = (reply) => {
      const url = webAddress(reply?.redirect);
      return url && (location.assign(url), true);
    };
    return source.alive(query) ? go(source.alive(query)) : void source.ask(query).then(go);
  };

  // The visitor has pressed Enter or submitted the form. The first usually causes the second.
  const searched = (event) => {
    const query = typedNow().trim(), offered = !!(shown && listedAs(query));
    if (isActing || (lastSearch?.query === query && now() - lastSearch.at < DOUBLE_TAP_MS)) return;
    lastSearch = { query, at: now() };
    close();
    if (!query) return;
    note(query, undefined, offered);
    if (redirect(query)) event.preventDefault(), event.stopImmediatePropagation();
  };

  const acting = (act) => {
    isActing = true;
    act();
    isActing = false;
  };

  const enter = (text) =>
    acting(() => {
      // Losing the focus ends an input method's composition. Until it ends, Vue ignores any change of the value.
      if (isComposing) input.blur(), input.focus();
      typeInto(input, text);
    });

  // The search starts in a later task, by when a framework has taken in the input's new value.
  const search = (text, category, byKey) =>
    setTimeout(() =>
      acting(() => {
        if (!category && redirect(text)) return;
        const undo = category && input.form && chooseCategory(input.form, categoryField, category);
        pressEnter(input, byKey);
        if (undo) setTimeout(undo);
      }),
    );

  const chooseProduct = (product, byKey) => {
    // The click counts for the first suggestion whose words the product has, and not for a half-typed word.
    const title = fold(product.title).join("");
    const meant = items.find(({ text }) => text && fold(text).join("").split(" ").every((word) => title.includes(word)));
    const query = meant?.text ?? typedNow().trim(), url = webAddress(product.url);
    close();
    if (report) send({ query, type: "click", product: product.id });
    if (options.onProduct?.(product) === false) return;
    url ? location.assign(url) : (enter(product.title), search(product.title, null, byKey));
  };

  const choose = (index, byKey) => {
    const item = items[index], url = webAddress(item.data?.url);
    if (item.title) return chooseProduct(item, byKey);
    const position = items.slice(0, index + 1).filter((each) => !each.category).length;
    enter(item.text);
    close();
    note(item.text, { type: "select", position }, item.source !== "recent" || item.offered);
    if (options.onSelect?.(item) !== false) url ? location.assign(url) : search(item.text, item.category, byKey);
  };

  const fill = (index) => {
    const { text } = items[index];
    enter(/[\u3041-\u9fff]$/.test(text) ? text : `${text} `);
    update();
  };

  const forget = (index) => {
    recent.remove(items[index].text);
    activate(-1);
    shown ? redraw() : draw([]);
  };

  // Handle a key, and return true if the page is not to see it.
  const pressed = (event) => {
    const { key, altKey } = event, step = { ArrowDown: 1, ArrowUp: -1 }[key], item = items[active], isOpen = items.length;
    touchedAt = now();
    if (step && altKey && step < 0) close();
    else if (step) {
      if (!isOpen) update();
      if (items.length && !altKey) activate(active < 0 && step < 0 ? items.length - 1 : (active + step + items.length) % items.length);
    } else if (key === "Enter" && item) choose(active, true);
    else if (key === "Delete" && item?.source === "recent") forget(active);
    else if (key === (view.list.dir === "rtl" ? "ArrowLeft" : "ArrowRight") && item?.text) fill(active);
    else if (key === "Escape") return close(), isOpen;
    else return key === "Enter" ? searched(event) : void (/^(Arrow|Home|End)/.test(key) && activate(-1));
    return true;
  };

  on(input, "input", () => isActing || update());
  on(input, "focus", () => isActing || update());
  on(input, "click", () => items.length || update());
  on(input, "blur", close);
  on(input, "compositionstart", () => (isComposing = true));
  on(input, "compositionend", () => (isComposing = false));
  // This listens before the page does, or the page would search for the typed text when Enter chooses a suggestion.
  on(root, "keydown", (event) => {
    // Keys belong to an input method while it composes. Safari ends the composition before it sends the Enter that
    // confirms the text, so that Enter is recognised by its key code, 229.
    if (event.target !== input || isActing || event.isComposing || event.keyCode === 229) return;
    if (pressed(event)) event.preventDefault(), event.stopImmediatePropagation();
  }, true);
  on(root, "submit", (event) => event.target === input.form && searched(event), true);
  on(root, "reset", (event) => event.target === input.form && close(), true);
  // Cancelling mousedown keeps the focus in the input, for both touch and mouse, and still lets the list scroll.
  on(view.list, "mousedown", (event) => event.preventDefault());
  on(view.list, "click", ({ target }) => {
    const index = view.indexOf(target), act = { fill, forget }[target.dataset.action];
    // Those two actions move the rows, so a second tap would land on another row.
    if (index < 0 || now() - tappedAt < DOUBLE_TAP_MS) return;
    if (act) tappedAt = now();
    (act ?? choose)(index);
  });

  const attributes = { role: "combobox", "aria-autocomplete": "list", "aria-expanded": false, "aria-controls": id, autocomplete: "off" };
  const before = Object.keys(attributes).map((name) => [name, input.getAttribute(name)]);
  for (const name in attributes) input.setAttribute(name, attributes[name]);
  if (root.activeElement === input) update();

  return {
    report: (query, results) => send({ query, results }),
    destroy() {
      close();
      listening.abort();
      view.remove();
      for (const [name, value] of before) value === null ? input.removeAttribute(name) : input.setAttribute(name, value);
    },
  };
}
