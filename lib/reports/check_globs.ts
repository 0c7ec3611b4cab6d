import { listed } from "../base/text.ts";
import type { Item } from "../model/item.ts";
import { asItem } from "./check_calls.ts";
import type { CheckFinding, CheckWarning, Remarks } from "./check_result.ts";
import type { Subject } from "./check_subject.ts";
import { unmatchedGlobs } from "./warnings.ts";

/** A finding for each stored item with only dead globs, and a warning for each other dead glob. */
export function checkGlobs({ survey, tracked, followed }: Subject): Remarks {
  const rules = survey.stored().filter(({ enabled }) => enabled);
  // A global glob is meant for other repositories too.
  const stored = [...rules, ...survey.catalog.items("notes")]
    .filter(({ layer }) => layer !== "global");
  const fromFiles = followed.filter(({ rule, file }) => rule.enabled && file.globs.length > 0)
    .map(({ rule, file }) => ({ ...asItem(rule), holder: file.source }));
  const dead = unmatchedGlobs<Item & { holder?: string }>([...stored, ...fromFiles], tracked);

  const lifeless = new Map(
    [...Map.groupBy(dead, ({ item }) => item)].filter(([{ holder, paths }, own]) =>
      !holder && own.length === paths.filter((glob) => glob[0] !== "!").length
    ),
  );
  const findings = [...lifeless].map(([{ id }, own]): CheckFinding => {
    const globs = listed(own.map(({ glob }) => `'${glob}'`), 5);
    const message = `No tracked file would bring ${id}: none matches ${globs}.`;
    return { code: "glob_unmatched", id, message };
  });
  const byGlob = Map.groupBy(dead.filter(({ item }) => !lifeless.has(item)), ({ glob }) => glob);
  const warnings = [...byGlob].map(([glob, own]): CheckWarning => {
    const owners = listed([...new Set(own.map(({ item }) => item.holder ?? item.id))], 1);
    const [{ item: { id, holder: source } }] = own;
    const message = `No tracked file matches '${glob}' of ${owners}.`;
    return { code: "glob_unmatched", id, message, source, glob };
  });
  return { findings, warnings };
}
