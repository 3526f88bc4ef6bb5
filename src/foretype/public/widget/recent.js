const RECENT_KEPT = 30;

// The visitor's recent searches, kept in localStorage. If the browser refuses storage, the list is simply
// empty. A search is `offered` if Foretype had suggested it, and is then shown only for as long as Foretype still does.
const recentSearches = (key) => {
  const read = () => {
    try {
      return key ? JSON.parse(localStorage.getItem(key)).filter((each) => typeof each.text === "string") : [];
    } catch {
      return [];
    }
  };
  const write = (text, first) => {
    const others = read().filter((each) => !isSame(each.text, text));
    try {
      if (key) localStorage.setItem(key, JSON.stringify([...first, ...others].slice(0, RECENT_KEPT)));
    } catch {}
  };
  return {
    add: (text, offered) => write(text, [{ text, offered }]),
    remove: (text) => write(text, []),
    matching(typed) {
      const wanted = fold(typed);
      return read().flatMap(({ text, offered }) => {
        const letters = fold(text);
        const at = letters.findIndex(
          (_, start) =>
            (!start || /[ /\-\u3041-\u9fff]/.test(letters[start - 1])) &&
            wanted.every((letter, offset) => letters[start + offset] === letter),
        );
        return at < 0 ? [] : { text, offered, source: "recent", highlights: typed ? [[at, at + wanted.length]] : [] };
      });
    },
  };
};
