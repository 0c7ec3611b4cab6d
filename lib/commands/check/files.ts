// Finds problems in the files that hold rules: bee's own files, followed files and imported files.
import { isObligation, modeOf } from "../../model/checks.ts";
import type { Item } from "../../model/item.ts";
import { LAYER } from "../../model/layers.ts";
import { OVERRIDE_LAYERS, readOverride } from "../../model/override.ts";
import { type AnyRule, type RuleFile, sameSettings } from "../../model/rule_file.ts";
import { matchesIgnoreFiles } from "../../project/ignored.ts";
import { sourcesOf } from "../../rules/followed.ts";
import { isOverLimit } from "../../rules/markdown/inputs.ts";
import { overrideLocator, overrideOf } from "../../rules/overrides.ts";
import { storedPatternMistakes } from "../../rules/pattern_mistakes.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { damagedLine, describeReadError } from "../../store/read_error.ts";
import { readEntries } from "../../store/catalog.ts";
import { pathInside } from "../../util/paths.ts";
import { listed, shellQuote } from "../../util/text.ts";
import {
  driftedCopies,
  ruleFileWarnings,
  staleImports,
  tooManyRuleFiles,
} from "../common/rule_file_warnings.ts";
import { sparseCheckoutGaps } from "../common/sparse_checkout.ts";
import { typoWarnings } from "../common/typos.ts";
import { describeBadChecks, MISSING_FOLDER_FIX, unmatchedGlobs } from "../common/warnings.ts";
import type { Subject } from "./check.ts";
import type { CheckFinding, CheckWarning, Remarks } from "./result.ts";

/** A damaged stored file, a missing rule folder or a bad check is a finding, and all else a warning. */
export function checkFiles(subject: Subject): Remarks {
  const { catalog } = subject.ruleSet;
  const { root } = catalog.workspace.project;
  const { following } = subject.ruleSet;
  const { files } = following.all;
  // With relative paths, a message is the same in every clone.
  const portable = (message: string): string => message.replaceAll(`${root}/.bee`, ".bee");
  return {
    findings: [
      ...sparseCheckoutGaps(subject.ruleSet.following).map(({ code, message, cure }) => (
        { code, id: null, message: `${message} To get them: ${cure}` }
      )),
      ...catalog.readErrors.map((error): CheckFinding => {
        const { code, message } = describeReadError(error);
        const source = pathInside(root, error.file);
        const line = source ? damagedLine(error) : undefined;
        return { code, id: null, message: portable(message), source, line };
      }),
      ...files.filter(({ isMissingFolder }) => isMissingFolder).map(({ error }): CheckFinding => (
        { code: "rule_folder_missing", id: null, message: `${error} ${MISSING_FOLDER_FIX}` }
      )),
      ...tooManyRuleFiles(files).map(({ code, message, cure }) => (
        { code, id: null, message: `${message} ${cure}` }
      )),
      ...describeBadChecks(files).map(({ message, source, line }): CheckFinding => (
        { code: "bad_check", id: null, message, source, line }
      )),
      ...storedPatternMistakes(following.stored()).map(({ id, message, fix }): CheckFinding => (
        { code: "bad_check", id, message: `${message} To correct it: ${fix}` }
      )),
    ],
    warnings: [
      ...duplicateChecks(files),
      ...checksInManualFiles(following),
      ...files.filter((file) => !isOverLimit(file)).flatMap(unusableFileWarnings),
      ...[...ruleFileWarnings(following), ...driftedCopies(following.all)]
        .map((warning) => ({ ...warning, id: null })),
      ...unmatchedOverrides(subject),
      ...editedSources(subject),
      ...typoWarnings(catalog).map((one) => ({ ...one, message: portable(one.message) })),
    ],
  };
}

/** Checks that are off only because of their file's front matter, which their author may not expect. */
function checksInManualFiles({ all, catalog }: RuleSet): CheckWarning[] {
  return [...all.checks.values()].flatMap(({ rule, file }): CheckWarning[] => {
    if (rule.enabled || !file.offReason || overrideOf(catalog.overrides(), file, rule)) return [];
    const { id, source, line } = rule;
    const message = `${source}:${line}: This check does not run, because ${file.source} is off. ` +
      `${file.offReason} To run it anyway: bee rule enable ${id} --shared`;
    return [{ code: "unread_check", id, message, source, line }];
  });
}

/**
 * Warns of checks that have the same id as an earlier check, but a different mode or exceptions.
 */
function duplicateChecks(files: readonly RuleFile[]): CheckWarning[] {
  return [...Map.groupBy(files.flatMap(({ checks }) => checks), ({ id }) => id).values()].flatMap((
    [first, ...rest],
  ) =>
    rest.filter(({ settings }) => !sameSettings(settings, first.settings)).map((
      { id, source, line },
    ): CheckWarning => ({
      code: "duplicate_check",
      id,
      message:
        `${source}:${line} repeats the check at ${first.source}:${first.line} with another mode or exception, and only the first counts.`,
      source,
      line,
    }))
  );
}

function unusableFileWarnings(file: RuleFile): CheckWarning[] {
  const { source, error, errorLine: line, refusedGlobs } = file;
  if (error && !file.isMissingFolder) {
    return [{ code: "unreadable_rule_file", id: null, message: error, source, line }];
  }
  return refusedGlobs.map((cause) => (
    { code: "glob_refused", id: null, message: `${source}: ${cause}`, source }
  ));
}

function unmatchedOverrides({ ruleSet }: Subject): CheckWarning[] {
  if (!ruleSet.follows) return [];
  const { workspace, layers } = ruleSet.catalog;
  const locate = overrideLocator(ruleSet.all.files);
  const sources = sourcesOf(ruleSet.all.files);
  const warnings: CheckWarning[] = [];
  for (const layer of OVERRIDE_LAYERS.filter((layer) => layers.includes(layer))) {
    // The catalog does not know an override's file, and has reported any damage already.
    readEntries({ workspace, readErrors: [] }, layer, "overrides", (fields, { path }) => {
      const override = readOverride(fields, layer);
      const { id = null, source: named } = override;
      if (id ? locate(override) : sources.has(named!)) return;
      const source = pathInside(workspace.project.root, path);
      const cause = !id
        ? `There is no rule file called ${named}`
        : ruleSet.all.find(id)
        ? `The rule that had the id ${id} is gone or rewritten, and another has that id now`
        : `No rule file has a rule with the id ${id}`;
      const message = `${cause}. You can delete the entry for it in ${source ?? path}.`;
      warnings.push({ code: "override_unmatched", id, message, source });
    });
  }
  return warnings;
}

function editedSources({ ruleSet }: Subject): CheckWarning[] {
  return staleImports(ruleSet).map(({ name, source }) => {
    const { layer } = ruleSet.catalog.items("rules").find((rule) => rule.source === name)!;
    const again = `bee import ${shellQuote(name)}${LAYER[layer].flag}`;
    const message = `${name} was edited since its import. To update its rules: ${again}`;
    return { code: "source_changed", id: null, message, source };
  });
}

/**
 * A finding for each stored item whose globs all match no file, and a warning for each other glob
 * that matches no file.
 */
export function checkGlobs({ ruleSet, checked, tracked }: Subject): Remarks {
  // A check that always blocks may protect a file that git does not track.
  const rules = ruleSet.stored().filter((rule) => rule.enabled && modeOf(rule) !== "deny");
  // A global glob is meant for other repositories too, and so is one from `ruleFolders`.
  const stored = [...rules, ...ruleSet.catalog.items("notes")]
    .filter(({ layer }) => !LAYER[layer].everyProject);
  const isOwn = ({ id }: AnyRule): boolean =>
    ruleSet.following.all.find(id)?.file.format !== "ruleFolders";
  const fromFiles = [...ruleSet.all.byId.values()].filter(({ rule, file }) =>
    rule.enabled && file.globs.length > 0 && isOwn(rule)
  )
    .map(({ rule, file }) => ({ ...rule, holder: file.source }));
  // A glob such as `dist/**` is meant for untracked files. A need does not see them, though.
  const needs = new Set([...rules, ...checked].filter(isObligation).map(({ id }) => id));
  const isIgnored = (glob: string): boolean => {
    const sample = glob.replace(/^\/|\*\*\//g, "").replace(/\*+|(?<=\/)$/g, "x");
    return matchesIgnoreFiles(ruleSet.workspace.project.root, sample);
  };
  const dead = unmatchedGlobs<Pick<Item, "id" | "paths"> & { holder?: string }>([
    ...stored,
    ...fromFiles,
    ...checked.flatMap((rule) =>
      rule.layer === "file" && modeOf(rule) !== "deny" && isOwn(rule)
        ? { ...rule, holder: rule.source }
        : []
    ),
  ], tracked).filter(({ item, glob }) => needs.has(item.id) || !isIgnored(glob));

  const neverSent = new Map(
    [...Map.groupBy(dead, ({ item }) => item)].filter(([{ holder, paths }, own]) =>
      !holder && own.length === paths.filter((glob) => glob[0] !== "!").length
    ),
  );
  const findings = [...neverSent].map(([{ id }, own]): CheckFinding => {
    const globs = listed(own.map(({ glob }) => `'${glob}'`), 5);
    const message = `${id} is never sent, because no tracked file matches ${globs}.`;
    return { code: "glob_unmatched", id, message };
  });
  const byGlob = Map.groupBy(dead.filter(({ item }) => !neverSent.has(item)), ({ glob }) => glob);
  const warnings = [...byGlob].map(([glob, own]): CheckWarning => {
    const owners = listed([...new Set(own.map(({ item }) => item.holder ?? item.id))], 1);
    const [{ item: { id, holder: source } }] = own;
    const message = `No tracked file matches '${glob}' in ${owners}.`;
    return { code: "glob_unmatched", id, message, source, glob };
  });
  return { findings, warnings };
}
