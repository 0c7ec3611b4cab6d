// A quick scan for checks, so that the hook loads neither the Markdown parser nor a cache for rule
// files that have none. It may report checks that are not there, but it never misses one.
import type { RuleFolder } from "../../model/config.ts";
import { isMarkdown } from "../../model/formats.ts";
import { decodeText } from "../../util/text.ts";
import { locate, MAX_COST, readBytes } from "./inputs.ts";
import { listRuleFiles } from "./listing.ts";
import { boundsOf } from "./rule_folders.ts";

/** A NUL may hide a check, as in UTF-16 without a byte order mark. The reader reports such a file. */
const MARKER = /bee(?:\s*[:：]| [a-z-]+=)|\0/i;
/** The character before an `@file`, and the file. */
const REFERENCE = /(^|\W)@([^\s`()<>"',;]{1,500})/g;

/** Whether the rule files of a folder, or the files that they include, may have a check. */
export function mayHaveChecks(
  root: string,
  folder: string,
  ruleFolders: readonly RuleFolder[],
): boolean {
  const seen = new Set<string>();
  let bytesLeft = MAX_COST;
  const scan = (file: string, bounds: string): boolean => {
    if (seen.has(file)) return false;
    seen.add(file);
    const bytes = readBytes(file, file);
    const text = decodeText(bytes, { fatal: false });
    if ((bytesLeft -= bytes.length) < 0 || MARKER.test(text)) return true;
    return text.includes("@") && references(text).some((reference) => {
      const target = locate(reference, file, bounds);
      return "file" in target && isMarkdown(target.file) && scan(target.file, bounds);
    });
  };
  try {
    return listRuleFiles(root, folder, ruleFolders).some(({ real, refusal, within }) =>
      refusal ? within !== undefined : scan(real, boundsOf(root, within))
    );
  } catch {
    // The reader reports the file that cannot be read.
    return true;
  }
}

/** Skips package names in code and quotes, since each reference costs a look at the disk. */
function references(text: string): string[] {
  const found = new Set<string>();
  for (const match of text.matchAll(REFERENCE)) {
    const reference = match[2].replace(/[.:!?]+$/, "");
    if (!/[`'"]/.test(match[1]) || /\.(md|markdown)/i.test(reference)) found.add(reference);
  }
  return [...found];
}
