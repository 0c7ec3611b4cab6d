import { distance } from "fastest-levenshtein";

/** Other tools' names for bee's commands. */
const SYNONYMS = new Map(Object.entries({
  delete: "rm",
  remove: "rm",
  del: "rm",
  ls: "list",
  show: "list",
  update: "edit",
  find: "search",
  note: "memory",
  notes: "memory",
  setup: "init",
}));

/** The known word that a typo most likely means; undefined if none is close. */
export function nearest(word: string, known: readonly string[]): string | undefined {
  const typed = word.slice(0, 100).toLowerCase();
  const allowed = typed.length < 3 ? 0 : typed.length < 8 ? 1 : 2;
  const [best] = known.map((name) => ({ name, typos: typoDistance(typed, name.toLowerCase()) }))
    .sort((a, b) => a.typos - b.typos);
  if (best?.typos === 0) return best.name;
  return known.find((name) =>
    name === SYNONYMS.get(typed) || (typed.length > 1 && name.startsWith(typed))
  ) ?? (best?.typos <= allowed ? best.name : undefined);
}

/** The edit distance, where two swapped neighbours count as one typo. */
function typoDistance(typed: string, name: string): number {
  let least = distance(typed, name);
  for (let at = 1; at < typed.length; at++) {
    const swapped = typed.slice(0, at - 1) + typed[at] + typed[at - 1] + typed.slice(at + 1);
    least = Math.min(least, 1 + distance(swapped, name));
  }
  return least;
}
