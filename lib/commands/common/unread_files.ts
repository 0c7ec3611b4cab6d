// Rule files that could not be read.
import type { RuleFile } from "../../model/rule_file.ts";
import { isOverLimit } from "../../rules/markdown/inputs.ts";
import { counted } from "../../util/text.ts";

type File = Pick<RuleFile, "source" | "error">;

/** One finding for all the files that come after the limit on reading; none if all were read. */
export function tooManyRuleFiles(
  files: readonly File[],
): { code: "rule_files_too_large"; message: string; cure: string }[] {
  const unread = files.filter(isOverLimit);
  if (unread.length === 0) return [];
  const which = `${counted(unread.length, "file")}, starting with ${unread[0].source}`;
  return [{
    code: "rule_files_too_large",
    message:
      `The rule files are too many or too large, so bee ignores the rules and checks of ${which}.`,
    cure: "Remove or shorten some, or name smaller folders in ruleFolders.",
  }];
}

/** Why files could not be read, with one sentence for all those after the limit. */
export function readFailures(files: readonly File[]): string[] {
  return [
    ...files.flatMap((file) => !isOverLimit(file) && file.error || []),
    ...tooManyRuleFiles(files).map(({ message, cure }) => `${message} ${cure}`),
  ];
}
