import { closest } from "fastest-levenshtein";

/** What other tools call bee's verbs. */
const SYNONYMS = new Map(Object.entries({
  delete: "rm",
  remove: "rm",
  del: "rm",
  show: "list",
  update: "edit",
  find: "search",
}));

/** The known word that a mistyped one most likely meant. */
export function nearest(word: string, known: readonly string[]): string {
  return known.find((name) =>
    name === SYNONYMS.get(word) || (word.length > 1 && name.startsWith(word))
  ) ??
    closest(word.slice(0, 100), known as string[]);
}
