import stripJsonComments from "strip-json-comments";

/** The part of `@std/jsonc/parse` that bee uses. Throws a `SyntaxError` on bad input. */
export function parse(text: string): unknown {
  return JSON.parse(stripJsonComments(text, { trailingCommas: true }));
}
