// The widget's own texts, and prices, in the language of the page.

const LABELS = {
  en: {
    list: "Suggestions", products: "Products", recent: "Recent", trending: "Trending", remove: "Press Delete to remove", was: "was",
    scope: (category) => `in ${category}`,
    count: (number) => `${number} suggestion${number === 1 ? "" : "s"}`,
  },
  vi: {
    list: "Gợi ý", products: "Sản phẩm", recent: "Gần đây", trending: "Xu hướng", remove: "Nhấn Delete để xóa", was: "giá cũ",
    scope: (category) => `trong ${category}`,
    count: (number) => `${number} gợi ý`,
  },
  ja: {
    list: "検索候補", products: "商品", recent: "履歴", trending: "急上昇", remove: "Deleteキーで削除", was: "通常価格",
    scope: (category) => `（${category}から探す）`,
    count: (number) => `${number}件の候補`,
  },
  zh: {
    list: "搜索建议", products: "商品", recent: "最近搜索", trending: "热搜", remove: "按 Delete 键删除", was: "原价",
    scope: (category) => `在${category}中`,
    count: (number) => `${number} 条建议`,
  },
  hant: {
    list: "搜尋建議", products: "商品", recent: "最近搜尋", trending: "熱搜", remove: "按 Delete 鍵刪除", was: "原價",
    scope: (category) => `在${category}中`,
    count: (number) => `${number} 項建議`,
  },
};

const languageOf = (node) => (node.closest("[lang]") ?? document.documentElement).lang.replace(/_/g, "-").toLowerCase();

const labelsFor = (language) => LABELS[/^zh-(hant|tw|hk|mo)/.test(language) ? "hant" : language.split("-")[0]] ?? LABELS.en;

const money = (amount, currency, language) => {
  const form = currency ? { style: "currency", currency } : { minimumFractionDigits: amount.includes(".") ? 2 : 0 };
  try {
    return new Intl.NumberFormat(language || undefined, form).format(amount);
  } catch {
    return `${amount} ${currency ?? ""}`;
  }
};
