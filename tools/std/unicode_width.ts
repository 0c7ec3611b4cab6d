import { eastAsianWidth } from "get-east-asian-width";

/** The part of `@std/cli/unicode-width` that bee uses. */
export function unicodeWidth(text: string): number {
  let width = 0;
  for (const char of text.replace(/[\p{Mn}\p{Me}\p{Cf}]/gu, "")) {
    width += eastAsianWidth(char.codePointAt(0)!);
  }
  return width;
}
