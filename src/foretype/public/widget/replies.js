const REPLIES_KEPT = 200;

// Ask the server for suggestions, and keep each reply for as long as its Cache-Control header allows. `address` makes
// the URL for some parameters.
const replies = (address, { limit, products, scoped, timeout, headers: sent }) => {
  const kept = new Map(), underWay = new Map();
  const alive = (typed) => kept.get(typed)?.until > performance.now() && kept.get(typed);

  const request = async (typed, signal) => {
    const asked = performance.now();
    const reply = await fetch(address({ q: typed, limit, products, scoped }), { signal, headers: sent, credentials: "omit" });
    // A reader that uses Redis refuses to list products, so go on without them.
    if (reply.status === 400 && (products || scoped)) return (products = scoped = 0), request(typed, signal);
    if (!reply.ok) throw reply;
    const { headers } = reply, control = headers.get("cache-control") ?? "", isPartial = /no-store/.test(control);
    const seconds = isPartial || /no-cache/.test(control) ? 0 : /max-age=(\d+)/.exec(control)?.[1] ?? 0;
    // The reply may already have spent time in the browser's cache or a CDN, which shortens its life here. The Date
    // header is rounded down to a whole second, so subtract a second to avoid overstating the reply's age.
    const age = Math.max(+headers.get("age"), (Date.now() - Date.parse(headers.get("date"))) / 1000 - 1 || 0);
    const body = { ...(await reply.json()), isPartial, seconds, until: asked + (seconds - age) * 1000 };
    kept.set(typed, body);
    if (kept.size > REPLIES_KEPT) kept.delete(kept.keys().next().value);
    return body;
  };

  return {
    alive,
    // Return a promise of the reply. It gives undefined if the server fails or is too slow, or if the request is dropped.
    ask(typed) {
      if (!underWay.has(typed)) {
        const control = new AbortController(), slow = setTimeout(() => control.abort(), timeout);
        const promise = request(typed, control.signal).catch(() => {}).finally(() => {
          clearTimeout(slow);
          if (underWay.get(typed)?.control === control) underWay.delete(typed);
        });
        underWay.set(typed, { control, promise });
      }
      return underWay.get(typed).promise;
    },
    drop(typed) {
      underWay.get(typed)?.control.abort();
      underWay.delete(typed);
    },
    // Return the kept reply for this input, or reuse that of a shorter input. For example, the reply for "la" is reused
    // for "lam" if it has at least three phrases (or `limit`, if that is less), they all start with "lam", none is a pin,
    // and it has no products or scoped rows. That is done only when the input is all ASCII letters, digits and spaces.
    known(typed) {
      const plain = /^[a-z\d ]+$/i.test(typed) && typed.toLowerCase();
      for (let length = typed.length - 1; plain && length > 0 && !alive(typed); length--) {
        const reply = alive(typed.slice(0, length)), list = reply.suggestions;
        const stays = (each) =>
          each.match === "prefix" && each.source !== "pin" && fold(each.text).slice(0, plain.length).join("") === plain;
        if (list?.length >= Math.min(3, limit) && list.every(stays) && !reply.products?.length && !reply.scoped?.length) {
          return { ...reply, suggestions: list.map((each) => ({ ...each, highlights: [[0, plain.trimEnd().length]] })) };
        }
      }
      return alive(typed);
    },
  };
};
