import { RE2JS, RE2JSSyntaxException } from "re2js";
import { badPattern, type LineTest, literalTest } from "./pattern.ts";
import { mayMatch } from "./pretest.ts";

/** Limits a pattern's size: matching can take one step per instruction for each character. */
const MAX_INSTRUCTIONS = 2000;
const TOO_LARGE = "is too complex: use smaller repeat counts, or several patterns";

/** The cost of compiling, measured in bytes of Markdown that take as long to parse. */
export interface Work {
  cost: number;
}

/** A synchronous `compilePattern`. Importing it always loads the engine. */
export function compilePatternSync(pattern: string, work?: Work): LineTest {
  return literalTest(pattern) ?? engineTest(pattern, work);
}

/** Compiles a pattern for matching in linear time. Throws a `BeeError` if that cannot be done. */
export function engineTest(pattern: string, work: Work = { cost: 0 }): LineTest {
  work.cost += classCost(pattern);
  let regex: RE2JS;
  try {
    regex = RE2JS.compile(pattern);
  } catch (error) {
    if (!(error instanceof RE2JSSyntaxException)) throw error;
    throw badPattern(
      pattern,
      describeSyntaxError(error.getDescription(), error.getPattern() ?? ""),
    );
  }
  const size = regex.programSize();
  work.cost += 6 * size;
  if (size > MAX_INSTRUCTIONS) throw badPattern(pattern, TOO_LARGE);
  return (line, budget) =>
    mayMatch(pattern, line) &&
    (budget?.spend((line.length + 1) * size) === false ? undefined : regex.test(line));
}

/** The engine rebuilds each Unicode class, and expands a case-insensitive range letter by letter. */
function classCost(pattern: string): number {
  const count = (part: RegExp): number => pattern.match(part)?.length ?? 0;
  const wideRanges = /\(\?[a-z]*i/i.test(pattern) ? count(/-(\\x\{|[^ -\xff])/g) : 0;
  return 400 * count(/\\p/gi) + 8000 * wideRanges;
}

function describeSyntaxError(description: string, part: string): string {
  const slow = "which cannot be matched in linear time";
  if (/^\(\?<?[=!]/.test(part)) return `looks ahead or behind, ${slow}: match the text itself`;
  if (/^(\\[1-9kg]|\(\?P=)/.test(part)) return `has a back-reference, ${slow}: repeat the text`;
  if (/too large/.test(description)) return TOO_LARGE;
  if (/repeat count/.test(description)) {
    return `has the repeat ${part}: counts go from low to high, up to 1,000 in all`;
  }
  const place = part && !/closing|unexpected/.test(description) ? ` at ${part}` : "";
  return `is malformed (${description}${place}): escape a special character with \\`;
}
