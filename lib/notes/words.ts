// Splits text into words, and stems them. It finds boundaries by character code, because Unicode
// property classes take the hook milliseconds to compile.
import { stemmer as stemRussian } from "@orama/stemmers/russian";
import { stem as stemEnglish } from "porter2";
import { isAscii } from "../util/text.ts";

/** A longer word is a hash or data, and is not searched. */
export const MAX_WORD_LENGTH = 64;

const enum CharClass {
  Gap,
  Digit,
  Lower,
  Upper,
  /** A script written without spaces. */
  Unspaced,
}

function classAt(text: string, at: number): CharClass {
  const code = text.charCodeAt(at);
  if (code >= 97 && code <= 122) return CharClass.Lower;
  if (code >= 65 && code <= 90) return CharClass.Upper;
  if (code >= 48 && code <= 57) return CharClass.Digit;
  if (!(code >= 0xc0) || code === 0xd7 || code === 0xf7) return CharClass.Gap;
  if (code >= 0x430 && code <= 0x45f) return CharClass.Lower;
  if (isUnspaced(code)) return CharClass.Unspaced;
  if (code >= 0x2000 || (code >= 0x600 && "،؛؟।".includes(text[at]))) return CharClass.Gap;
  return text[at] === text[at].toLowerCase() ? CharClass.Lower : CharClass.Upper;
}

/** Thai, Lao, Myanmar, Khmer, kana, Han, and Hangul, whose particles join their words. */
function isUnspaced(code: number): boolean {
  return (code >= 0xe00 && code <= 0x109f) || (code >= 0x1780 && code <= 0x17ff) ||
    (code >= 0x3040 && code <= 0xd7a3) || (code >= 0xf900 && code <= 0xfaff);
}

/** Whether text is in a script written without spaces. */
export function isUnspacedText(text: string): boolean {
  return isUnspaced(text.charCodeAt(0));
}

/** Whether a word starts here. `GetHTTPCode2` holds `Get`, `HTTP`, `Code` and `2`. */
export function startsWord(text: string, at: number): boolean {
  const before = classAt(text, at - 1);
  const here = classAt(text, at);
  if (here === CharClass.Gap) return false;
  if (before === CharClass.Upper && here === CharClass.Upper) {
    // The plural in `URLs` starts no word.
    const plural = text[at + 1] === "s" && classAt(text, at + 2) !== CharClass.Lower;
    return classAt(text, at + 1) === CharClass.Lower && !plural;
  }
  return before !== here && !(before === CharClass.Upper && here === CharClass.Lower);
}

const LOWER_CASE_RUN = /[a-z\u0430-\u045f]+/y;

/** The end of the word that starts at `start`. */
export function wordEnd(text: string, start: number): number {
  // Nearly every word is lower case after its first letter, and a pattern runs through that faster.
  LOWER_CASE_RUN.lastIndex = start + 1;
  const plain = classAt(text, start) !== CharClass.Digit && !isUnspaced(text.charCodeAt(start));
  let end = plain && LOWER_CASE_RUN.test(text) ? LOWER_CASE_RUN.lastIndex : start + 1;
  while (classAt(text, end) !== CharClass.Gap && !startsWord(text, end)) end++;
  return end;
}

/** The end of the identifier that continues at `start`: `GetHTTPCode2` as a whole. */
export function identifierEnd(text: string, start: number): number {
  let end = start;
  while (!startsIdentifier(text, end + 1)) end++;
  return end;
}

/** Accented Latin and Greek letters, combining accents, and the Russian ё. */
const ACCENTED = /[À-ɏΆ-ώḀ-ỿёЁ\u0300-\u036f]/g;
/**
 * Caches each letter without its accent. The initial entries are letters that Unicode cannot
 * decompose.
 */
const unaccented: Record<string, string> = {
  ß: "ss",
  ł: "l",
  Ł: "L",
  ø: "o",
  Ø: "O",
  đ: "d",
  Đ: "D",
  ı: "i",
};

/**
 * Normalises text to NFKC and removes accents, so that lower-casing the result keeps its length.
 */
export function normalizeText(text: string): string {
  if (isAscii(text)) return text;
  return text.normalize("NFKC").replace(
    ACCENTED,
    (letter) => unaccented[letter] ??= letter.normalize("NFD").replace(/[\u0300-\u036f]/g, ""),
  );
}

/**
 * The lower-case words of prepared text. An identifier gives its parts and itself, and unspaced
 * script gives each pair of characters.
 */
export function splitWords(text: string): string[] {
  const words: string[] = [];
  for (let at = 0; at < text.length;) {
    if (!startsWord(text, at)) {
      at++;
      continue;
    }
    const end = wordEnd(text, at);
    const word = text.slice(at, end).toLowerCase();
    if (!isUnspacedText(word)) {
      words.push(word);
      if (!startsIdentifier(text, end + 1) && startsIdentifier(text, at)) {
        words.push(text.slice(at, identifierEnd(text, end)).toLowerCase());
      }
    } else if (word.length === 1) words.push(word);
    else for (let i = 0; i + 1 < word.length; i++) words.push(word.slice(i, i + 2));
    at = end;
  }
  return words;
}

/** Whether the word that starts here is the first of its identifier. */
export function startsIdentifier(text: string, at: number): boolean {
  const before = classAt(text, at - 1);
  return before === CharClass.Gap || before === CharClass.Unspaced;
}

/** Russian stems are cut to this length, so that a verb and its noun usually get the same stem. */
const MAX_RUSSIAN_STEM = 7;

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
  return stemRussian(word).replace(/(?<=...)[оей]к$/, "к").slice(0, MAX_RUSSIAN_STEM);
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
