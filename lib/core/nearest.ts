import { closest } from "fastest-levenshtein";

/** The known word that a mistyped one most likely meant. */
export function nearest(word: string, known: readonly string[]): string {
  return known.find((name) => word.length > 1 && name.startsWith(word)) ??
    closest(word.slice(0, 100), known as string[]);
}
