import { visit } from "jsonc-parser";
import { parseLoosely } from "./document.ts";

/** What a stored file's text has that parsing it and writing it again would lose, if anything. */
export function lostInRewrite(text: string): string | undefined {
  if (text === "" || text === `${JSON.stringify(parseLoosely(text), null, 2)}\n`) return undefined;
  let lost: string | undefined;
  const keys: Set<string>[] = [];
  visit(text, {
    onComment: () => void (lost = "comments"),
    onObjectBegin: () => void keys.push(new Set()),
    onObjectEnd: () => void keys.pop(),
    onObjectProperty(key) {
      if (keys.at(-1)!.has(key)) lost ??= "a key twice";
      keys.at(-1)!.add(key);
    },
    onLiteralValue(value) {
      if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
        lost ??= "a very large number";
      }
    },
  }, { allowTrailingComma: true });
  return lost;
}
