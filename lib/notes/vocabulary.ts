// How much a word says about the subject of a prompt.
import { isAscii } from "../util/text.ts";
import {
  COMMON,
  EVERYDAY,
  FOREIGN_STOPWORDS,
  HOMOGRAPHS,
  STOPWORDS,
  UNCOMMON,
  type WordList,
} from "./word_lists.ts";
import { isUnspacedText } from "./words.ts";

/** The weight of a term that a note shares with the prompt. */
export const WEIGHT = { everyday: 0.6, common: 1, uncommon: 1.25, rare: 3 } as const;

/** The words that are not stopwords. */
export function meaningfulWords(words: readonly string[]): string[] {
  const long = words.filter((word) => word.length > 1 || isUnspacedText(word));
  const unlisted = long.filter((word) => !has(STOPWORDS, word) && !isJapaneseGrammar(word));
  const rest = unlisted.filter((word) => !has(FOREIGN_STOPWORDS, word));
  // `die`, `tag` and `pod` are stopwords only if the prompt seems to be in another language.
  const foreign = unlisted.length - rest.length;
  const isForeign = foreign > 0 && foreign >= long.length - unlisted.length;
  return isForeign ? rest.filter((word) => !has(HOMOGRAPHS, word)) : rest;
}

/** The weight of a term. The rarer it is in the language, the higher. */
export function weightOf(term: string): number {
  if (isUnspacedText(term)) {
    // A pair of characters with a particle in it mostly spans two words.
    const weak = term.length === 1 || [...term].some(isParticle);
    return weak ? WEIGHT.everyday : WEIGHT.rare;
  }
  if (+term >= 0) return term.length > 2 ? WEIGHT.uncommon : WEIGHT.everyday;
  if (has(EVERYDAY, term)) return WEIGHT.everyday;
  if (has(COMMON, term)) return WEIGHT.common;
  // A two-letter term can abbreviate too many things to count as rare.
  const isShort = term.length === 2 && term[1] >= "a" && term[1] <= "z";
  return isShort || has(UNCOMMON, term) ? WEIGHT.uncommon : WEIGHT.rare;
}

function isHiragana(char: string): boolean {
  return char >= "ぁ" && char <= "ゟ";
}

function isParticle(char: string): boolean {
  return isHiragana(char) || has(STOPWORDS, char);
}

/** Japanese writes its particles and endings in hiragana. */
function isJapaneseGrammar(word: string): boolean {
  return isUnspacedText(word) &&
    (isHiragana(word[0]) || (isHiragana(word[1]) && has(STOPWORDS, word[1])));
}

/** Searches the list as a string, because building a set would cost the hook more than it saves. */
function has({ ascii, other }: WordList, word: string): boolean {
  const list = isAscii(word) ? ascii : other();
  const start = list.indexOf(`\n${word.slice(0, 2)},`);
  return start >= 0 &&
    list.slice(start, list.indexOf("\n", start + 1)).includes(`,${word.slice(2)},`);
}
