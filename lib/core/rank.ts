import { stemmer as stemRussian } from "@orama/stemmers/russian";
import { stem as stemEnglish } from "porter2";
import { newestFirst, type Note } from "./item.ts";
import { isStopword } from "./stopwords.ts";
import { isAscii } from "./text.ts";
import {
  identifierEnd,
  isUnspacedText,
  prepare,
  splitWords,
  startsIdentifier,
  startsWord,
  wordEnd,
} from "./words.ts";

const K1 = 1.2;
const B = 0.75;
/** Of a long prompt, such as a pasted log, this much of each end is read. */
const QUERY_END = 2000;
const MAX_WORD = 64;

/**
 * The notes that share a term with the query, by BM25, newest first among equals.
 *
 * There is no index. Each term's first letters are looked up in the notes' text, and only the words
 * found there are stemmed, so nothing can be stale.
 */
export function rankNotes(notes: readonly Note[], query: string): Note[] {
  const terms = queryTerms(query);
  if (terms.length === 0) return [];
  let texts = notes.map((note) => note.text);
  let corpus = texts.join(" ");
  if (!isAscii(corpus)) corpus = (texts = texts.map(prepare)).join(" ");
  let end = 0;
  const ends = texts.map((text) => end += text.length + 1);
  const lower = corpus.toLowerCase();
  const postings = terms.map((term) => occurrences(places(term, corpus, lower), ends));

  // Lengths are in words, and their mean is taken over the notes that matched.
  const lengths = new Uint16Array(notes.length);
  const matched: number[] = [];
  let total = 0;
  for (const posting of postings) {
    for (let at = 0; at < posting.length; at += 2) {
      const index = posting[at];
      if (lengths[index] > 0) continue;
      total += lengths[index] = texts[index].split(" ").length;
      matched.push(index);
    }
  }
  const scores = new Float64Array(notes.length);
  for (const posting of postings) {
    const holders = posting.length / 2;
    const rarity = Math.log(1 + (notes.length - holders + 0.5) / (holders + 0.5));
    for (let at = 0; at < posting.length; at += 2) {
      const norm = K1 * (1 - B + B * lengths[posting[at]] * matched.length / total);
      scores[posting[at]] += rarity * posting[at + 1] * (K1 + 1) / (posting[at + 1] + norm);
    }
  }
  // Many notes share a score, so sorting the scores takes far fewer steps than sorting the notes.
  const byScore = Map.groupBy(new Uint32Array(matched).sort(), (index) => scores[index]);
  return [...new Float64Array(byScore.keys()).sort().reverse()]
    .flatMap((score) => newestFirst(byScore.get(score)!.map((index) => notes[index])));
}

function queryTerms(query: string): string[] {
  const ends = query.length > 2 * QUERY_END
    ? `${query.slice(0, QUERY_END)} ${query.slice(-QUERY_END)}`
    : query;
  const words = splitWords(prepare(ends)).filter((word) =>
    (word.length > 1 || isUnspacedText(word)) && word.length <= MAX_WORD && !isStopword(word)
  );
  return [...new Set(words.map(stem))];
}

const stems = new Map<string, string>();

function stem(word: string): string {
  let known = stems.get(word);
  if (known === undefined) {
    const first = word[0];
    const russian = first >= "а" && first <= "я";
    known = russian ? stemRussian(word) : first >= "a" && first <= "z" ? stemEnglish(word) : word;
    stems.set(word, known ||= word);
  }
  return known;
}

/** Where the corpus has a word with this stem, in rising order. */
function places(term: string, corpus: string, lower: string): number[] {
  // An English stem may end in a letter that its words lack: `retri` for retry, `file` for filing.
  const prefix = term.length > 2 ? term.replace(/(?:[ei]|(?<=b)le?)$/, "") : term;
  const unspaced = isUnspacedText(term);
  const isTerm = (start: number, end: number): boolean =>
    end - start <= MAX_WORD && stem(lower.slice(start, end)) === term;
  const found: number[] = [];
  for (let at = lower.indexOf(prefix); at >= 0; at = lower.indexOf(prefix, at + 1)) {
    if (unspaced) found.push(at);
    else if (startsWord(corpus, at)) {
      const end = wordEnd(corpus, at);
      const whole = (): boolean =>
        startsIdentifier(corpus, at) && isTerm(at, identifierEnd(corpus, end));
      if (isTerm(at, end) || whole()) found.push(at);
    }
  }
  return found;
}

/** Places in the corpus as pairs of numbers: a note's index, and how many of them it has. */
function occurrences(found: number[], ends: number[]): number[] {
  const pairs: number[] = [];
  let index = 0;
  for (let at = 0; at < found.length; at++) {
    while (found[at] >= ends[index]) index++;
    if (pairs.length > 0 && pairs[pairs.length - 2] === index) pairs[pairs.length - 1]++;
    else pairs.push(index, 1);
  }
  return pairs;
}
