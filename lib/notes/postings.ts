// Finds the notes in which each search term occurs.
import { isAscii } from "../util/text.ts";
import { prefixOf, stem } from "./stem.ts";
import {
  identifierEnd,
  isUnspacedText,
  MAX_WORD,
  prepare,
  startsIdentifier,
  startsWord,
  wordEnd,
} from "./words.ts";

/** Pairs of numbers: the index of each note that has a term, and how many times it has it. */
export type Posting = number[];

/** The notes' texts, prepared for searching. */
interface Corpus {
  /** All of them, each followed by a space. */
  text: string;
  lower: string;
  /** Where in `text` each one ends. */
  ends: number[];
}

/**
 * The posting of each term, given by its stem.
 *
 * There is no index. Each term's first letters are looked up in the notes' text, and only the words
 * found there are stemmed, so nothing can be stale.
 */
export function findPostings(texts: readonly string[], terms: readonly string[]): Posting[] {
  const corpus = buildCorpus(texts);
  return terms.map((term) => findPosting(term, corpus));
}

function buildCorpus(texts: readonly string[]): Corpus {
  const join = (): string => [...texts, ""].join(" ");
  let text = join();
  if (!isAscii(text)) {
    texts = texts.map(prepare);
    text = join();
  }
  let end = 0;
  return {
    text,
    lower: text.toLowerCase(),
    ends: texts.map((one) => end += one.length + 1),
  };
}

function findPosting(term: string, { text, lower, ends }: Corpus): Posting {
  const prefix = prefixOf(term);
  // The same space-separated pieces recur, so each is analysed only once.
  const counts = new Map<string, number>();
  const pairs: Posting = [];
  let index = 0;
  for (let at = lower.indexOf(prefix), end; at >= 0; at = lower.indexOf(prefix, end)) {
    end = text.indexOf(" ", at);
    const piece = text.slice(text[at - 1] === " " ? at : text.lastIndexOf(" ", at) + 1, end);
    let count = counts.get(piece);
    if (count === undefined) counts.set(piece, count = countTerm(piece, term, prefix));
    if (count === 0) continue;
    while (at >= ends[index]) index++;
    if (pairs.length > 0 && pairs[pairs.length - 2] === index) pairs[pairs.length - 1] += count;
    else pairs.push(index, count);
  }
  return pairs;
}

/** How many words of a text have this stem. Each of them starts with `prefix`. */
function countTerm(text: string, term: string, prefix: string): number {
  const lower = text.toLowerCase();
  const isTerm = (start: number, end: number): boolean =>
    end - start <= MAX_WORD && stem(lower.slice(start, end)) === term;
  let count = 0;
  for (let at = lower.indexOf(prefix); at >= 0; at = lower.indexOf(prefix, at + 1)) {
    if (isUnspacedText(term)) count++;
    else if ("#+".includes(term[1])) count += +startsIdentifier(text, at);
    else if (startsWord(text, at)) {
      const end = wordEnd(text, at);
      if (isTerm(at, end) || (startsIdentifier(text, at) && isTerm(at, identifierEnd(text, end)))) {
        count++;
      }
    }
  }
  return count;
}
