import { stemmer as stemRussian } from "@orama/stemmers/russian";
import { stem as stemEnglish } from "porter2";
import { newestFirst, type Note } from "./item.ts";
import { STOPWORDS } from "./stopwords.ts";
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
 * found there are stemmed, which is cheaper than reading an index and can never be stale.
 */
export function rankNotes(notes: readonly Note[], query: string): Note[] {
  const terms = queryTerms(query);
  if (terms.length === 0) return [];
  const texts = notes.map((note) => prepare(note.text));
  const corpus = texts.join("\n");
  const lower = corpus.toLowerCase();
  const postings = terms.map((term) => countByNote(places(term, corpus, lower), texts));

  const lengths = new Map<number, number>();
  let total = 0;
  for (const counts of postings) {
    for (const index of counts.keys()) {
      if (lengths.has(index)) continue;
      const length = texts[index].split(" ").length;
      lengths.set(index, length);
      total += length;
    }
  }
  const scores = new Map<Note, number>();
  for (const counts of postings) {
    const rarity = Math.log(1 + (notes.length - counts.size + 0.5) / (counts.size + 0.5));
    counts.forEach((count, index) => {
      const norm = K1 * (1 - B + B * lengths.get(index)! * lengths.size / total);
      const score = rarity * count * (K1 + 1) / (count + norm);
      scores.set(notes[index], (scores.get(notes[index]) ?? 0) + score);
    });
  }
  return newestFirst(notes.filter((note) => scores.has(note)))
    .sort((a, b) => scores.get(b)! - scores.get(a)!);
}

function queryTerms(query: string): string[] {
  const ends = query.length > 2 * QUERY_END
    ? `${query.slice(0, QUERY_END)} ${query.slice(-QUERY_END)}`
    : query;
  const words = splitWords(prepare(ends)).filter((word) =>
    (word.length > 1 || isUnspacedText(word)) && word.length <= MAX_WORD && !STOPWORDS.has(word)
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
    else if (!startsWord(corpus, at)) continue;
    else if (isTerm(at, wordEnd(corpus, at))) found.push(at);
    else if (startsIdentifier(corpus, at) && isTerm(at, identifierEnd(corpus, at))) found.push(at);
  }
  return found;
}

function countByNote(found: number[], texts: string[]): Map<number, number> {
  const counts = new Map<number, number>();
  let index = -1;
  let end = 0;
  for (const at of found) {
    while (at >= end) end += texts[++index].length + 1;
    counts.set(index, (counts.get(index) ?? 0) + 1);
  }
  return counts;
}
