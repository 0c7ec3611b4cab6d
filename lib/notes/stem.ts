import { stemmer as stemRussian } from "@orama/stemmers/russian";
import { stem as stemEnglish } from "porter2";

/** Russian stems are cut to this length, so that a verb and its noun mostly get the same one. */
const RUSSIAN_LETTERS = 7;

const stems = new Map<string, string>();

/** The stem of a lower-case English or Russian word. Any other word is returned as it is. */
export function stem(word: string): string {
  let known = stems.get(word);
  if (known === undefined) stems.set(word, known = computeStem(word) || word);
  return known;
}

function computeStem(word: string): string {
  const first = word[0];
  if (first >= "a" && first <= "z") return stemEnglish(word);
  if (first < "а" || first > "я") return word;
  // Some forms have a vowel before a final к: ошибка, ошибок.
  return stemRussian(word).replace(/(?<=...)[оей]к$/, "к").slice(0, RUSSIAN_LETTERS);
}

/** What every word with this stem starts with. */
export function prefixOf(term: string): string {
  // A stem may end in letters that its words lack: `retri` for retry, `die` for dying.
  if (term.length <= 2) return term;
  if (term === "die" || term === "lie" || term === "tie") return term[0];
  if (term.endsWith("ble")) return term.slice(0, -2);
  const changes = "eiк".includes(term[term.length - 1]) || term.endsWith("bl") || term === "sky";
  return changes ? term.slice(0, -1) : term;
}
