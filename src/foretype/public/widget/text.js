// Compares and tidies what is typed, and checks links.

// Remove case and accents, and turn katakana into hiragana. Return an array with one item for each code point, so that
// its indexes line up with the text's.
const fold = (text) =>
  [...text].map((char) =>
    char
      .toLowerCase()
      .replace(/[\u00c0-\u024f\u0370-\u03ff\u1e00-\u1fffё]/, (letter) => letter.normalize("NFD")[0])
      .replace(/[đðıøł]/, (letter) => "ddiol"["đðıøł".indexOf(letter)])
      .replace(/[ァ-ヶ]/, (kana) => String.fromCharCode(kana.charCodeAt(0) - 96))
      .replace(/\p{M}$/u, (mark) => (char.length < 2 && mark !== char ? "" : mark)),
  );

const tidy = (text) => text.normalize().replace(/\s+/g, " ").trimStart();

const webAddress = (address) => {
  try {
    const url = new URL(address, document.baseURI);
    return address && /^https?:$/.test(url.protocol) && url.href;
  } catch {}
};

const isSame = (one, other) => one.toLowerCase() === other.toLowerCase();

const startsWith = (text, start) => fold(text).join("").startsWith(fold(start).join(""));
