import { stemmer as stemRussian } from "@orama/stemmers/russian";
import { stem as stemEnglish } from "porter2";
import { type Item, newestFirst, type Note } from "../model/item.ts";
import { isStopword } from "./stopwords.ts";
import { isAscii } from "../base/text.ts";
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
/** Languages whose name is one letter and a sign. */
const SIGNED_NAME = /\b(?:[cf]#|c\+\+)/g;
const SPACES = / /g;

/** The notes' texts, prepared for searching. */
interface Corpus {
  texts: string[];
  /** All of them, each followed by a space. */
  text: string;
  lower: string;
  /** Where in `text` each one ends. */
  ends: number[];
}

/**
 * The notes that share a term with the query, by BM25, newest first among equals.
 *
 * There is no index. Each term's first letters are looked up in the notes' text, and only the words
 * found there are stemmed, so nothing can be stale.
 */
export function rankNotes(notes: readonly Note[], query: string): Note[] {
  return rankByTerms(notes, queryTerms(query, false));
}

/** Every rule or note that shares a word with the query, however common the word, best first. */
export function searchItems<T extends Item>(items: readonly T[], query: string): T[] {
  return rankByTerms(items, queryTerms(query, true)) as T[];
}

function rankByTerms(notes: readonly Note[], terms: string[]): Note[] {
  if (terms.length === 0) return [];
  const corpus = corpusOf(notes);
  const postings = terms.map((term) => posting(term, corpus));

  // Lengths are in words, and their mean is taken over the notes that matched.
  const lengths = new Uint16Array(notes.length);
  const matched: number[] = [];
  let total = 0;
  for (const pairs of postings) {
    for (let at = 0; at < pairs.length; at += 2) {
      const index = pairs[at];
      if (lengths[index] > 0) continue;
      // `split` would take six times as long, to make every word a string.
      total += lengths[index] = (corpus.texts[index].match(SPACES)?.length ?? 0) + 1;
      matched.push(index);
    }
  }
  const scores = new Float64Array(notes.length);
  for (const pairs of postings) {
    const holders = pairs.length / 2;
    const rarity = Math.log(1 + (notes.length - holders + 0.5) / (holders + 0.5));
    for (let at = 0; at < pairs.length; at += 2) {
      const norm = K1 * (1 - B + B * lengths[pairs[at]] * matched.length / total);
      scores[pairs[at]] += rarity * pairs[at + 1] * (K1 + 1) / (pairs[at + 1] + norm);
    }
  }
  // Many notes share a score, so sorting the scores takes far fewer steps than sorting the notes.
  const byScore = Map.groupBy(new Uint32Array(matched).sort(), (index) => scores[index]);
  return [...new Float64Array(byScore.keys()).sort().reverse()]
    .flatMap((score) => newestFirst(byScore.get(score)!.map((index) => notes[index])));
}

function corpusOf(notes: readonly Note[]): Corpus {
  let texts = notes.map((note) => note.text);
  const join = (): string => [...texts, ""].join(" ");
  let text = join();
  if (!isAscii(text)) {
    texts = texts.map(prepare);
    text = join();
  }
  let end = 0;
  return {
    texts,
    text,
    lower: text.toLowerCase(),
    ends: texts.map((one) => end += one.length + 1),
  };
}

function queryTerms(query: string, all: boolean): string[] {
  const ends = query.length > 2 * QUERY_END
    ? `${query.slice(0, QUERY_END)} ${query.slice(-QUERY_END)}`
    : query;
  const words = splitWords(prepare(ends)).filter((word) =>
    word.length <= MAX_WORD &&
    (all || ((word.length > 1 || isUnspacedText(word)) && !isStopword(word)))
  );
  return [...new Set([...words.map(stem), ...ends.toLowerCase().match(SIGNED_NAME) ?? []])];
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

/** Pairs of numbers: the index of each note that has the term, and how many times it has it. */
function posting(term: string, { text, lower, ends }: Corpus): number[] {
  // An English stem may end in a letter that its words lack: `retri` for retry, `file` for filing.
  const prefix = term.length > 2 ? term.replace(/(?:[ei]|(?<=b)le?)$/, "") : term;
  // What stands between two spaces mostly recurs, so each such piece is taken apart only once.
  const counts = new Map<string, number>();
  const pairs: number[] = [];
  let index = 0;
  for (let at = lower.indexOf(prefix), end; at >= 0; at = lower.indexOf(prefix, end)) {
    end = text.indexOf(" ", at);
    const piece = text.slice(text[at - 1] === " " ? at : text.lastIndexOf(" ", at) + 1, end);
    let count = counts.get(piece);
    if (count === undefined) counts.set(piece, count = timesIn(piece, term, prefix));
    if (count === 0) continue;
    while (at >= ends[index]) index++;
    if (pairs.length > 0 && pairs[pairs.length - 2] === index) pairs[pairs.length - 1] += count;
    else pairs.push(index, count);
  }
  return pairs;
}

/** How many words of a text have this stem. Each of them starts with `prefix`. */
function timesIn(text: string, term: string, prefix: string): number {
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
