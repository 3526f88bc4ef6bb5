export interface Suggestion {
  text: string;
  /** The ranges of `text` that match the input, each as a start and an end counted in code points. */
  highlights: [number, number][];
  source: "phrases" | "catalogue" | "searches" | "browsers" | "pin" | "recent";
  match?: "prefix" | "word" | "any-order" | "accent" | "composed" | "infix" | "corrected";
  trending?: boolean;
  data?: { url?: string; image?: string; [name: string]: unknown } | null;
  /** The category to search in, if this is a row such as "desk lamp in Lighting". */
  category?: string;
}

export interface Product {
  id: string;
  title: string;
  highlights: [number, number][];
  brand: string | null;
  url: string | null;
  image: string | null;
  price: string | null;
  was: string | null;
  currency: string | null;
}

export interface Options {
  /** The URL of Foretype's public port. The default is the address that this script was loaded from. */
  url?: string;
  collection?: string;
  /** A read key, if the collection is private. */
  key?: string;
  category?: string;
  /** The most suggestions to show. The default is 10. */
  limit?: number;
  /** The most products to show. The default is 4. */
  products?: number;
  /** The currency of products that have none, such as "USD". */
  currency?: string;
  /** The most rows such as "desk lamp in Lighting" to show. The default is 0. */
  scoped?: number;
  /** The name of the form's field in which such a row's category is submitted. The default is "category". */
  categoryField?: string;
  /** How many milliseconds typing must pause before a request is sent. The default is 150. */
  debounce?: number;
  /** The most milliseconds between two requests while the visitor keeps typing. The default is 300. */
  maxWait?: number;
  /** How many milliseconds to wait for a reply before closing the list. The default is 1500. */
  timeout?: number;
  /** What to report to the server: searches and selections (true, the default), only selections, or nothing. */
  report?: boolean | "selections";
  /** Whether to keep the visitor's searches on the device and suggest them again. The default is true. */
  recent?: boolean;
  /** Return the number of results for a search, if the page knows it when the search is submitted. */
  results?(query: string): number | undefined;
  /** Called when a suggestion is chosen. Return false to stop the widget following its URL or submitting the form. */
  onSelect?(suggestion: Suggestion): boolean | void;
  /** Called when a product is chosen. Return false to stop the widget opening its page. */
  onProduct?(product: Product): boolean | void;
  /** Replaces the widget's own texts, which are otherwise chosen by the page's `lang`. */
  labels?: Partial<
    Record<"list" | "products" | "recent" | "trending" | "remove" | "was", string> & {
      count(number: number): string;
      scope(category: string): string;
    }
  >;
}

export interface Widget {
  /** Send a search, and its number of results, to the server. Use this if the widget did not report the search. */
  report(query: string, results?: number): Promise<unknown>;
  /** Remove the widget, and restore the input's original attributes. */
  destroy(): void;
}

export function foretype(input: HTMLInputElement | string, options?: Options): Widget;
