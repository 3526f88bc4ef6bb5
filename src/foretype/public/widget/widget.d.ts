export interface Suggestion {
  text: string;
  /** Start and end, in code points of `text`. */
  highlights: [number, number][];
  source: "phrases" | "catalogue" | "searches" | "browsers" | "pin" | "recent";
  match?: "prefix" | "word" | "any-order" | "accent" | "infix" | "corrected";
  trending?: boolean;
  data?: { url?: string; image?: string; [name: string]: unknown } | null;
}

export interface Options {
  /** The public port. Default: where this script came from. */
  url?: string;
  collection?: string;
  category?: string;
  /** Default 10. */
  limit?: number;
  /** Milliseconds of quiet before asking. Default 150. */
  debounce?: number;
  /** The longest time between two requests while typing goes on. Default 300. */
  maxWait?: number;
  /** After this long with no reply, nothing is shown. Default 1500. */
  timeout?: number;
  /** Whether searches and selections are reported, or only selections. Default true. */
  report?: boolean | "selections";
  /** Whether the visitor's searches are kept on the device, and suggested. Default true. */
  recent?: boolean;
  /** How many results a search has, if the page knows by the time that it is submitted. */
  results?(query: string): number | undefined;
  /** Return false to neither follow the suggestion's URL nor submit the form. */
  onSelect?(suggestion: Suggestion): boolean | void;
  labels?: Partial<{ list: string; recent: string; trending: string; remove: string; count(number: number): string }>;
}

export interface Widget {
  /** Report a search yourself, with how many results it had. */
  report(query: string, results?: number): Promise<unknown>;
  /** Put the input back as it was. */
  destroy(): void;
}

export function foretype(input: HTMLInputElement | string, options?: Options): Widget;
