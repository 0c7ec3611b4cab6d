// A quick scan for checks, so that the hook loads neither the Markdown parser nor a cache for rule
// files that have none. It may report checks that are not there, but it never misses one. It avoids
// regular expressions, since compiling a few takes longer than all the rest.
import type { RuleFolder } from "../../model/config.ts";
import { isMarkdown, placementOf } from "../../model/formats.ts";
import { locate, MAX_COST, MIB } from "./inputs.ts";
import { boundsOf, listCandidates, type ListedFile, listRuleFiles } from "./listing.ts";

const MARKER = /bee(?:\s*[:：]| [a-z-]+=)/i;
const REFERENCE_TERMINATORS = "`()<>\"',;";
const MAX_REFERENCES = 500;
const MAX_REFERENCE_LENGTH = 500;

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
    const { isFile, size } = Deno.statSync(file);
    if (!isFile || size > MIB || (bytesLeft -= size) < 0) return true;
    const text = Deno.readTextFileSync(file);
    if (hasMarker(text)) return true;
    return references(text)?.some((reference) => {
      const target = locate(reference, file, bounds);
      return "file" in target && isMarkdown(target.file) && scan(target.file, bounds);
    }) ?? true;
  };
  try {
    return filesToScan(root, folder, ruleFolders).some(({ real, refusal, within }) =>
      refusal ? within !== undefined : scan(real, boundsOf(root, within))
    );
  } catch {
    // The reader reports the file that cannot be read.
    return true;
  }
}

/**
 * A superset of a folder's rule files. `placementOf` is slow, so Markdown files are not tested with
 * it.
 */
function filesToScan(
  root: string,
  folder: string,
  ruleFolders: readonly RuleFolder[],
): ListedFile[] {
  if (ruleFolders.length > 0) return listRuleFiles(root, folder, ruleFolders);
  return listCandidates(root, folder).filter(({ source }) =>
    source.includes(".md") || placementOf(source)
  );
}

function hasMarker(text: string): boolean {
  // A NUL may hide a check, as in UTF-16.
  if (text.includes("\0")) return true;
  const lower = text.toLowerCase();
  for (let at = lower.indexOf("bee"); at >= 0; at = lower.indexOf("bee", at + 3)) {
    const next = lower[at + 3];
    if (next < "a" || next > "z") return MARKER.test(text);
  }
  return false;
}

/** The files that a text may include; undefined if there are too many to look at. */
function references(text: string): string[] | undefined {
  const found = new Set<string>();
  let left = MAX_REFERENCES;
  for (let at = text.indexOf("@"); at >= 0; at = text.indexOf("@", at + 1)) {
    if (left-- === 0) return undefined;
    const before = text[at - 1] ?? " ";
    if (before >= "a" && before <= "z") continue;
    let end = at + 1;
    while (
      end <= at + MAX_REFERENCE_LENGTH && text[end]?.trim() &&
      !REFERENCE_TERMINATORS.includes(text[end])
    ) end++;
    while (".:!?".includes(text[end - 1])) end--;
    const reference = text.slice(at + 1, end);
    // Package names in code and quotes are common, and each would cost a disk access.
    if (!"`'\"".includes(before) || reference.toLowerCase().includes(".m")) found.add(reference);
  }
  return [...found];
}
