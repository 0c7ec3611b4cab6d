import globrex from "globrex";
import { isAscii } from "../../util/text.ts";
import { POSIX_CLASSES } from "./syntax.ts";

/** Characters that globrex reads as extended syntax, or escapes in a way that Unicode mode forbids. */
const UNSAFE_FOR_GLOBREX = /([()!=\]{},])/;
/** A class of letters, digits and their ranges. globrex misreads escapes, `^`, `]` and POSIX names. */
const SIMPLE_CLASS = /^\[!?(?:[a-z]-[a-z]|\d-\d|[\w.])+\]$/;

/** Tests one folded file or folder name. */
export type SegmentTest = (name: string) => boolean;

/** Normalises letter case and Unicode form, for comparing names. */
export function fold(text: string): string {
  const lower = text.toLowerCase();
  return isAscii(lower)
    ? lower
    : lower.normalize("NFC").replaceAll("ς", "σ").replace(/ı|i\u0307/g, "i");
}

/** The test for one segment of a pattern. */
export function compileSegment(tokens: string[]): SegmentTest {
  const text = tokens.join("");
  if (!/[?[\\{]/.test(text)) return starTest(fold(text).split("*"));
  let source = segmentSource(tokens, "a");
  // `[id]` is a class to git, and a real folder name to web frameworks.
  if (text.includes("[")) {
    source += `|${segmentSource(tokens.map((token) => token.replace(/^\[/, "\\[")), "b")}`;
  }
  const regex = new RegExp(`^(?:${source})$`, text.includes("[") ? "isu" : "su");
  return (name) => regex.test(name);
}

/** Most segments are only text and stars. Searching for the pieces is faster than compiling a regex. */
function starTest(pieces: string[]): SegmentTest {
  const start = pieces.shift()!;
  const end = pieces.pop();
  if (end === undefined) return (name) => name === start;
  return (name) => {
    if (!name.startsWith(start) || !name.endsWith(end)) return false;
    let at = start.length;
    for (const piece of pieces) {
      const found = name.indexOf(piece, at);
      if (found < 0) return false;
      at = found + piece.length;
    }
    return at <= name.length - end.length;
  };
}

/**
 * Each piece between two stars is matched at its first place and never tried again, through a
 * look-ahead and a back-reference. globrex's `.*` would take exponential time on `*a*a*a*a*b`.
 *
 * @param group The prefix for the names of the capture groups.
 */
function segmentSource(tokens: string[], group: string): string {
  const runs: string[][] = [[]];
  for (const token of tokens) {
    if (token === "*") runs.push([]);
    else runs.at(-1)!.push(token);
  }
  const pieces = runs.map(pieceSource);
  if (pieces.length === 1) return pieces[0];
  const middle = pieces.slice(1, -1).filter(Boolean)
    .map((piece, at) => `(?=(?<${group}${at}>.*?${piece}))\\k<${group}${at}>`);
  return `${pieces[0]}${middle.join("")}.*${pieces.at(-1)}`;
}

/** globrex translates text, `?`, classes and choices. This handles what it would read differently from git. */
function pieceSource(tokens: string[]): string {
  let source = "";
  let glob = "";
  const own = (text: string): void => {
    source += translate(glob) + text;
    glob = "";
  };
  for (const token of tokens) {
    if (token[0] === "\\") own(literalSource(token.slice(1)));
    else if (token[0] === "{" || isSimpleClass(token)) glob += token;
    else if (token[0] === "[") own(classSource(token));
    else {
      for (const part of token.split(UNSAFE_FOR_GLOBREX)) {
        if (UNSAFE_FOR_GLOBREX.test(part)) own(literalSource(part));
        else glob += part;
      }
    }
  }
  return source + translate(glob);
}

function translate(glob: string): string {
  // The flag `g` leaves the expression without anchors.
  const options = { extended: true, flags: "g" };
  return glob && (globrex(fold(glob), options) as { regex: RegExp }).regex.source;
}

function isSimpleClass(token: string): boolean {
  return SIMPLE_CLASS.test(token) &&
    (token.match(/.-./g) ?? []).every(([from, , to]) => from <= to);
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
      // For a reversed range, as in `[post-id]`, git keeps only the first character.
      const range = to !== undefined && from.codePointAt(0)! <= to.codePointAt(0)!;
      return codePoint(from) + (range ? `-${codePoint(to)}` : "");
    },
  );
  return `[${negated ? "^" : ""}${members}]`;
}
