// Ranks notes against a prompt, and rules or notes against a search, by weighted BM25.
import { type Item, newestFirst, type Note } from "../model/item.ts";
import { isAscii } from "../util/text.ts";
import { meaningfulWords, WEIGHT, weightOf } from "./vocabulary.ts";
import {
  identifierEnd,
  isUnspacedText,
  MAX_WORD_LENGTH,
  normalizeText,
  prefixOf,
  splitWords,
  startsIdentifier,
  startsWord,
  stem,
  wordEnd,
} from "./words.ts";

const K1 = 1.2;
const B = 0.75;
/**
 * A typical note length in words. It replaces BM25's mean length, so that only matching notes need
 * measuring.
 */
const USUAL_LENGTH = 20;
/** In a search, stopwords match, but do little more than break ties. */
const STOPWORD_WEIGHT = 0.01;
/** The number of terms above which a prompt is long. The two thresholds in `rankNotes` meet here. */
const LONG_PROMPT = 60;
/**
 * For a long prompt, the weight that a note must share with it rises by 1 for every this many
 * terms.
 */
const TERMS_PER_WEIGHT = 30;
const SPACES = / /g;

/** A term of the query that occurs in some notes. */
interface Match {
  posting: Posting;
  weight: number;
}

/** The notes that share enough words with a prompt to be relevant, best first. */
export function rankNotes(notes: readonly Note[], prompt: string): Note[] {
  const times = meaningfulTerms(prompt);
  const terms = [...times.keys()];
  const isLong = terms.length > LONG_PROMPT;
  // The more terms a prompt has, the more of them an unrelated note shares by chance.
  const needed = isLong
    ? terms.length / TERMS_PER_WEIGHT
    : Math.max(Math.log(terms.length) / 2, WEIGHT.common);
  // A plan or a log mentions many words once, even rare ones, but repeats its subject.
  const weigh = (term: string): number => {
    const weight = weightOf(term);
    return isLong && weight > WEIGHT.everyday ? weight * Math.sqrt(times.get(term)!) : weight;
  };
  return rank(notes, findMatches(notes, terms, weigh), needed);
}

/** Every rule or note that shares a word with the query, however common the word, best first. */
export function searchItems<T extends Item>(items: readonly T[], query: string): T[] {
  const meaningful = meaningfulTerms(query);
  const weigh = (term: string): number => meaningful.has(term) ? weightOf(term) : STOPWORD_WEIGHT;
  return rank(items, findMatches(items, allTerms(query), weigh), STOPWORD_WEIGHT) as T[];
}

function findMatches(
  items: readonly Item[],
  terms: readonly string[],
  weigh: (term: string) => number,
): Match[] {
  if (terms.length === 0) return [];
  return findPostings(items.map(({ text }) => text), terms).flatMap((posting, at) =>
    posting.length > 0 ? { posting, weight: weigh(terms[at]) } : []
  );
}

/** The items whose shared terms weigh at least `needed`, by weighted BM25, newest first among equals. */
function rank(items: readonly Item[], matches: readonly Match[], needed: number): Item[] {
  const shared = new Float64Array(items.length);
  for (const { posting, weight } of matches) {
    for (let at = 0; at < posting.length; at += 2) shared[posting[at]] += weight;
  }
  const norms = new Float64Array(items.length);
  const scores = new Float64Array(items.length);
  const kept: number[] = [];
  for (const { posting, weight } of matches) {
    const matchCount = posting.length / 2;
    const termScore = weight * Math.log(1 + (items.length - matchCount + 0.5) / (matchCount + 0.5));
    for (let at = 0; at < posting.length; at += 2) {
      const index = posting[at];
      if (shared[index] < needed) continue;
      if (norms[index] === 0) {
        // `split` is six times slower, because it creates a string for every word.
        const length = (items[index].text.match(SPACES)?.length ?? 0) + 1;
        norms[index] = K1 * (1 - B + B * length / USUAL_LENGTH);
        kept.push(index);
      }
      scores[index] += termScore * posting[at + 1] * (K1 + 1) / (posting[at + 1] + norms[index]);
    }
  }
  // Many items share a score, so sorting the scores takes far fewer steps than sorting the items.
  const byScore = Map.groupBy(new Uint32Array(kept).sort(), (index) => scores[index]);
  return [...new Float64Array(byScore.keys()).sort().reverse()]
    .flatMap((score) => newestFirst(byScore.get(score)!.map((index) => items[index])));
}

/** How many characters are read from each end of a long prompt, such as a pasted log. */
const CHARS_PER_QUERY_END = 2000;
/** Languages whose name is one letter and a sign. */
const SIGNED_NAME = /\b(?:[cf]#|c\+\+)/g;

/** The stems of a query's words, without stopwords and small talk, and how often each occurs. */
function meaningfulTerms(query: string): Map<string, number> {
  const words = splitQuery(query);
  const meaningful = new Set(meaningfulWords([...new Set(words)]));
  const times = new Map<string, number>();
  for (const word of words) {
    if (!meaningful.has(word)) continue;
    const term = stem(word);
    times.set(term, (times.get(term) ?? 0) + 1);
  }
  return times;
}

/** The distinct stems of all the words of a query. */
function allTerms(query: string): string[] {
  return [...new Set(splitQuery(query).map(stem))];
}

function splitQuery(query: string): string[] {
  const ends = query.length > 2 * CHARS_PER_QUERY_END
    ? `${query.slice(0, CHARS_PER_QUERY_END)} ${query.slice(-CHARS_PER_QUERY_END)}`
    : query;
  const words = [
    ...splitWords(normalizeText(ends)),
    ...ends.toLowerCase().match(SIGNED_NAME) ?? [],
  ];
  return words.filter((word) => word.length <= MAX_WORD_LENGTH);
}

/**
 * A flat list of pairs: the index of each note that contains a term, and the term's count in that
 * note.
 */
export type Posting = number[];

/** The notes' texts, prepared for searching. */
interface Corpus {
  /** All the texts, each followed by a space. */
  text: string;
  lower: string;
  /** The offset in `text` at which each note ends. */
  ends: number[];
}

/**
 * The posting of each term, given by its stem.
 *
 * There is no index. Each term's first letters are looked up in the notes' text, and only the words
 * found there are stemmed, so nothing can be stale.
 */
function findPostings(texts: readonly string[], terms: readonly string[]): Posting[] {
  const corpus = buildCorpus(texts);
  return terms.map((term) => findPosting(term, corpus));
}

function buildCorpus(texts: readonly string[]): Corpus {
  const join = (): string => [...texts, ""].join(" ");
  let text = join();
  if (!isAscii(text)) {
    texts = texts.map(normalizeText);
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

/** How many words of a text have the stem `term`. Every such word starts with `prefix`. */
function countTerm(text: string, term: string, prefix: string): number {
  const lower = text.toLowerCase();
  const isTerm = (start: number, end: number): boolean =>
    end - start <= MAX_WORD_LENGTH && stem(lower.slice(start, end)) === term;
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
