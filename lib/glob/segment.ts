import globrex from "globrex";
import { POSIX_CLASSES } from "./syntax.ts";
import { isAscii } from "../base/text.ts";

const translate = globrex as (glob: string, options: object) => { regex: RegExp };
const UNANCHORED = { extended: true, flags: "g" };

/** Tests one folded file or folder name. */
export type SegmentTest = (name: string) => boolean;

/** Text without its letter case or Unicode normal form. */
export function fold(text: string): string {
  const lower = text.toLowerCase();
  return isAscii(lower)
    ? lower
    : lower.normalize("NFC").replaceAll("ς", "σ").replace(/ı|i\u0307/g, "i");
}

/** The test for one segment of a pattern. */
export function compileSegment(tokens: string[]): SegmentTest {
  const text = tokens.join("");
  if (tokens.length === 2 && tokens[0] === "*" && !/[*?[\\]/.test(tokens[1])) {
    const ending = fold(tokens[1]);
    return (name) => name.endsWith(ending);
  }
  if (!/[*?[\\]/.test(text)) {
    const literal = fold(text);
    return (name) => name === literal;
  }
  let source = segmentSource(tokens, classSource);
  // `[id]` is a class to git, and a real folder name to web frameworks.
  if (text.includes("[")) source += `|${segmentSource(tokens, literalSource)}`;
  const regex = new RegExp(`^(?:${renumber(source)})$`, text.includes("[") ? "isu" : "su");
  return (name) => regex.test(name);
}

/**
 * Each piece between two stars is matched at its first place and never tried again, through a
 * look-ahead and a back-reference. Plain `.*` would take exponential time on `*a*a*a*a*b`.
 */
function segmentSource(tokens: string[], readClass: (token: string) => string): string {
  const pieces = [""];
  for (const token of tokens) {
    if (token === "*") pieces.push("");
    else if (token[0] === "[") pieces[pieces.length - 1] += readClass(token);
    else if (token[0] === "\\") pieces[pieces.length - 1] += literalSource(token.slice(1));
    else pieces[pieces.length - 1] += plainSource(token);
  }
  if (pieces.length === 1) return pieces[0];
  const middle = pieces.slice(1, -1).filter(Boolean).map((piece) => `(?=(.*?${piece}))\\#`);
  return `${pieces[0]}${middle.join("")}.*${pieces.at(-1)}`;
}

function renumber(source: string): string {
  let group = 0;
  return source.replaceAll("\\#", () => `(?:\\${++group})`);
}

/** globrex translates literals and `?`, but for the characters that it reads unlike git. */
function plainSource(token: string): string {
  return fold(token).replace(
    /([()!=\]{},])|[^()!=\]{},]+/g,
    (run, special) => special ? literalSource(run) : translate(run, UNANCHORED).regex.source,
  );
}

function literalSource(text: string): string {
  return Array.from(fold(text), codePoint).join("");
}

function codePoint(char: string): string {
  return `\\u{${char.codePointAt(0)!.toString(16)}}`;
}

function classSource(token: string): string {
  const negated = "!^".includes(token[1]);
  const members = token.slice(negated ? 2 : 1, -1).replace(
    /\[:([a-z]+):\]|\\?([^])(?:-\\?([^]))?/gu,
    (_, name: string | undefined, from: string, to: string | undefined) => {
      if (name) return POSIX_CLASSES.get(name) ?? "";
      // Of a backward range, as in `[post-id]`, git keeps the first character.
      const range = to !== undefined && from.codePointAt(0)! <= to.codePointAt(0)!;
      return codePoint(from) + (range ? `-${codePoint(to)}` : "");
    },
  );
  return `[${negated ? "^" : ""}${members}]`;
}
