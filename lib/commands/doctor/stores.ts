// What `doctor` checks of the files that hold rules: damage, typos, stale imports, and items that
// are left behind or kept twice.
import { modeOf } from "../../model/checks.ts";
import type { Finding } from "../../model/finding.ts";
import { COLLECTIONS, identity, type Rule } from "../../model/item.ts";
import { LAYER } from "../../model/layers.ts";
import { projectFolder } from "../../project/project.ts";
import type { Workspace } from "../../project/workspace.ts";
import { isOverLimit } from "../../rules/markdown/inputs.ts";
import { storedPatternMistakes } from "../../rules/pattern_mistakes.ts";
import { isCheck, type RuleSet } from "../../rules/rule_set.ts";
import type { Catalog } from "../../store/catalog.ts";
import { readDocument, type ReadError } from "../../store/document.ts";
import { describeReadError } from "../../store/read_error.ts";
import { listed } from "../../util/text.ts";
import { findItemsUnderOldRemote } from "../common/left_behind.ts";
import { opening } from "../common/phrases.ts";
import {
  checksElsewhere,
  ruleFileWarnings,
  staleImports,
  tooManyRuleFiles,
} from "../common/rule_file_warnings.ts";
import { typoWarnings } from "../common/typos.ts";
import { describeBadChecks, MISSING_FOLDER_FIX } from "../common/warnings.ts";

/** Examines the stores of a catalog that has read them all. */
export function examineStores(catalog: Catalog): Finding[] {
  return [
    ...[...catalog.readErrors, ...damagedMetadataFiles(catalog.workspace)].map(describeReadError),
    ...findItemsUnderOldRemote(catalog),
    ...hiddenCopies(catalog),
    ...duplicateRules(catalog),
    ...typoWarnings(catalog).map(({ message }): Finding => ({
      code: "note",
      message,
      cure: "Correct it by hand, or leave it if it is intended.",
    })),
  ];
}

/** Read errors in installs.json and project.json, which a catalog does not read. */
function damagedMetadataFiles({ home, project }: Workspace): ReadError[] {
  if (!home) return [];
  return [`${home}/installs.json`, `${projectFolder(home, project.id)}/project.json`].flatMap(
    (file) => {
      try {
        readDocument(file);
        return [];
      } catch (error) {
        return [error as ReadError];
      }
    },
  );
}

function hiddenCopies(catalog: Catalog): Finding[] {
  return COLLECTIONS.flatMap((name) => [...catalog.filesById(name)])
    .filter(([, files]) => files.length > 1)
    .map(([id, files]) => ({
      code: "note",
      message: `${id} is in ${files.join(" and ")}, and only the first counts.`,
      cure: "Delete the copy that you do not want.",
    }));
}

/**
 * Finds identical rules with different ids, as happens when two branches each import the same file.
 */
function duplicateRules(catalog: Catalog): Finding[] {
  const rules = catalog.items("rules").filter(({ enabled }) => enabled);
  const key = (rule: Rule): string =>
    `${identity({ ...rule, layer: "project" })} ${modeOf(rule)} ${rule.priority}`;
  // Keep the last copy, which the most people see, and any global copy, which other projects use.
  const extra = [...Map.groupBy(rules, key).values()].flatMap((same) => same.slice(0, -1))
    .filter(({ layer }) => !LAYER[layer].everyProject).map(({ id }) => id);
  if (extra.length === 0) return [];
  return [{
    code: "note",
    message: `These rules repeat another rule, so their text is sent twice: ${listed(extra, 5)}.`,
    cure: `bee rule rm ${extra.join(" ")}`,
  }];
}

/** Checks that do not run: those that cannot be read or never match, and all if `ruleFiles` is `off`. */
export function examineChecks(ruleSet: RuleSet): Finding[] {
  const { files, checks } = ruleSet.following.all;
  const bad = [
    ...describeBadChecks(files).map(({ message }): Finding => ({
      code: ruleSet.runsChecks ? "bad_check" : "note",
      message,
      cure: "Correct the comment. Until then, this check does not run.",
    })),
    ...storedPatternMistakes(ruleSet.following.stored()).map(({ message, fix }): Finding => (
      { code: "bad_check", message, cure: fix }
    )),
    ...[...ruleFileWarnings(ruleSet.following), ...checksElsewhere(ruleSet.following)]
      .filter(({ code }) => code !== "front_matter")
      .map(({ code, message }): Finding => ({
        code: "note",
        message: `${code}: ${message}`,
        cure: "Edit the file.",
      })),
  ];
  const imported = new Set(ruleSet.catalog.items("rules").map(({ imported }) => imported?.check));
  const idle = [...checks.values()].filter(({ rule }) => !imported.has(rule.id));
  if (ruleSet.runsChecks || idle.length === 0) return [...bad, ...disabledChecks(ruleSet)];
  const sources = listed([...new Set(idle.map(({ rule }) => rule.source))], 5);
  return [...bad, ...disabledChecks(ruleSet), {
    code: "note",
    message: `The hook does not run the checks in ${sources}, because ruleFiles is off.`,
    cure: "bee config set ruleFiles checks",
  }];
}

/** A note for each check that is disabled. */
function disabledChecks(ruleSet: RuleSet): Finding[] {
  return ruleSet.rules().filter((rule) => !rule.enabled && isCheck(rule)).map((rule) => {
    const place = rule.layer === "file" ? `${rule.source}:${rule.line}` : rule.layer;
    return {
      code: "note",
      message: `The check ${rule.id} (${place}) is disabled: ${opening(rule.text)}`,
      cure: `bee rule enable ${rule.id}`,
    };
  });
}

/** The entries of `ruleFolders` that give no rules. */
export function examineRuleFolders({ follows, following }: RuleSet): Finding[] {
  const missing = following.all.files.filter(({ isMissingFolder }) => isMissingFolder)
    .map(({ error }): Finding => ({
      code: "rule_folder_missing",
      message: error!,
      cure: MISSING_FOLDER_FIX,
    }));
  if (follows || following.ruleFolders.length === 0) return missing;
  return [...missing, {
    code: "note",
    message:
      "bee does not send rule files in this project, so agents do not get those in ruleFolders.",
    cure: "bee init",
  }];
}

/** Rule files that cannot be read, and imported ones that were edited since. */
export function examineRuleFiles(ruleSet: RuleSet): Finding[] {
  const files = ruleSet.filesInUse();
  const unread = [
    ...tooManyRuleFiles(files),
    ...files.filter((file) => file.error && !file.isMissingFolder && !isOverLimit(file))
      .map(({ error }): Finding => ({
        code: "note",
        message: error!,
        cure: "Fix the file. Until then, bee uses none of its rules.",
      })),
  ];
  const sources = staleImports(ruleSet).map(({ name }) => name);
  if (sources.length === 0) return unread;
  return [...unread, {
    code: "note",
    message: `source_changed: ${
      listed(sources, 5)
    } changed since the import, so bee's copy is stale.`,
    cure: "Import again with bee import, or run bee init to have bee read the files themselves.",
  }];
}
