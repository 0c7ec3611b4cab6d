import { BeeError } from "../base/errors.ts";
import { asLiteral, mayMatch } from "./literals.ts";

export { mayMatch };

/** Whether one line matches a pattern. */
export type LineTest = (line: string) => boolean;

const MAX_LENGTH = 512;

/**
 * The test of one line against a `--content` pattern, in time linear in the line. Throws a
 * `BeeError` for what the engine cannot do.
 */
export async function compilePattern(pattern: string): Promise<LineTest> {
  if (pattern.length > MAX_LENGTH) {
    throw new BeeError("usage", `A content pattern may have ${MAX_LENGTH} characters; shorten it.`);
  }
  const refuse = (cause: string): never => {
    throw new BeeError("usage", `The content pattern '${pattern}' ${cause}.`);
  };
  if (pattern === "") refuse("is empty: give the text to look for");
  if (pattern.includes("\n")) refuse("has a line break, but is matched against one line at a time");
  const literal = asLiteral(pattern);
  if (literal !== undefined) return (line) => line.includes(literal);
  // The engine is large, and most calls need none.
  const { compileWithEngine } = await import("./engine.ts");
  const test = compileWithEngine(pattern, refuse);
  return (line) => mayMatch(pattern, line) && test(line);
}
