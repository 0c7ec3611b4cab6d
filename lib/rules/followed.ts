// Turns the sections of rule files into rules, and applies overrides and earlier imports to them.
import { hasCheck, mapChecks, modeFields, modeOf } from "../model/checks.ts";
import { type Rule, UNDATED } from "../model/item.ts";
import type { Override } from "../model/override.ts";
import {
  type AnyRule,
  type CheckSettings,
  checkSettings,
  type FollowedRule,
  type RuleFile,
  type Section,
  sectionsIn,
} from "../model/rule_file.ts";
import type { Catalog } from "../store/catalog.ts";
import { cached } from "../util/cached.ts";
import { hash } from "../util/hash.ts";
import { currentOverrides, overrideOf } from "./overrides.ts";
import { hasLocalName, isPrivateFile } from "./ownership.ts";
import {
  type FilePart,
  importedFields,
  pairRules,
  sourceInTree,
  withoutFile,
  withoutTitle,
} from "./imports.ts";

/** The rule made from a section. One section may be found through several files. */
export interface Followed extends FoundRule {
  section: Section;
  /** It was enabled or imported, so it is sent even to an agent that has its own main file. */
  toAll: boolean;
  /** It is private and was not enabled, so it is sent only to agents that load its file. */
  isPrivate: boolean;
}

/** A followed rule, and the rule file through which it was found. */
export interface FoundRule {
  rule: FollowedRule;
  file: RuleFile;
}

/** The other inputs of `FileRules`. */
interface FileRulesOptions {
  /** The files that git ignores. */
  ignored?: ReadonlySet<string>;
  others?: readonly RuleFile[];
  /** Caches the rules that no override or import affects, for other sets of the same files. */
  shared?: Map<Section, Followed>;
}

/** The rules of some rule files, after a catalog's overrides and imports are applied. */
export class FileRules {
  /** None unless the files are followed. */
  readonly followed: Followed[] = [];
  /** The ids of the imported rules that are ignored, because their file is followed. */
  readonly replaced = new Set<string>();
  /** For each other imported rule that still matches its file: its id, and the section's key. */
  readonly copies = new Map<string, string>();
  /** The checks by id, none if `ruleFiles` is `off`. Of two with one id, the first counts. */
  readonly checks = new Map<string, FoundRule>();
  /** The rule files that were left out, since they belong to someone else. */
  readonly others: readonly RuleFile[];
  readonly #ignored: ReadonlySet<string>;
  #byId?: Map<string, Followed>;

  constructor(
    catalog: Catalog,
    readonly files: readonly RuleFile[],
    { ignored = new Set(), others = [], shared }: FileRulesOptions = {},
  ) {
    this.others = others;
    this.#ignored = ignored;
    if (files.length > 0) this.#addRules(catalog, shared);
  }

  #addRules(catalog: Catalog, shared: FileRulesOptions["shared"]): void {
    const { files } = this;
    const { ruleFiles } = catalog.config();
    const [follows, runsChecks] = [ruleFiles === "follow", ruleFiles !== "off"];
    /** The ids of the sections that are replaced by an imported rule which the user has changed. */
    const taken = new Set<string>();
    /** For each section, the id of the unchanged imported rule that it replaces. */
    const formerIds = new Map<string, string>();
    for (const [rule, part] of currentParts(catalog, files)) {
      if (rule.imported!.check) {
        if (runsChecks && isCheckAsImported(rule)) this.replaced.add(rule.id);
        if (part && this.replaced.has(rule.id)) formerIds.set(part.check!, rule.id);
        else if (part) taken.add(part.check!);
        continue;
      }
      const section = part as Section | undefined;
      const asImported = isAsImported(rule, section);
      if (
        follows && asImported && modeOf(rule) === "remind" && !rule.priority && !hasCheck(rule)
      ) {
        this.replaced.add(rule.id);
        if (section) formerIds.set(section.id, rule.id);
      } else if (section) {
        taken.add(section.id);
        if (asImported && hasSameText(rule, section)) this.copies.set(rule.id, section.key);
      }
    }
    if (!runsChecks) return;
    const overrides = currentOverrides(catalog.overrides(), files);
    for (const file of files) {
      for (const section of follows ? file.sections.filter(({ id }) => !taken.has(id)) : []) {
        const override = overrideOf(overrides, file, section);
        const formerId = formerIds.get(section.id);
        const make = (): Followed => {
          const isPrivate = !formerId && staysPrivate(file, section, this.#ignored, overrides);
          return follow(file, section, isPrivate, override, formerId);
        };
        this.followed.push(
          shared && !override && !formerId ? cached(shared, section, make) : make(),
        );
      }
      for (const check of file.checks.filter(({ id }) => !taken.has(id))) {
        const found = { ...check, ...check.settings, scope: "match" as const };
        const rule = followedRule(
          found,
          file,
          overrideOf(overrides, file, check),
          formerIds.get(check.id),
        );
        // A copy in a file that is switched off must not hide one that is on.
        if (!this.checks.get(rule.id)?.rule.enabled) this.checks.set(rule.id, { rule, file });
      }
    }
  }

  /** Each followed section once. A section that several files lead to is taken from its own. */
  get byId(): ReadonlyMap<string, Followed> {
    if (this.#byId) return this.#byId;
    this.#byId = new Map();
    for (const one of this.followed) {
      const isOwn = one.file.source === one.rule.source;
      if (isOwn || !this.#byId.has(one.rule.id)) this.#byId.set(one.rule.id, one);
    }
    return this.#byId;
  }

  /** Every followed rule: the sections, then the checks. */
  rules(): FollowedRule[] {
    return [...this.byId.values(), ...this.checks.values()].map(({ rule }) => rule);
  }

  /** A followed rule of either kind, with its file. */
  find(id: string): FoundRule | undefined {
    return this.byId.get(id) ?? this.checks.get(id);
  }

  /** Whether a file is private, so that teammates do not have it. */
  isPrivate(source: string): boolean {
    return isPrivateFile(source, this.#ignored);
  }

  /** The sections that hold the sentence of a check or of an imported rule: its own, and any copies. */
  sectionsOf({ id, text }: AnyRule): Section[] {
    const sections = sectionsIn(this.files);
    const check = this.files.flatMap(({ checks }) => checks)
      .find((one) => one.id === id || one.text === text);
    const key = this.copies.get(id) ??
      sections.findLast(({ source, line }) => source === check?.source && line <= check.line)?.key;
    return sections.filter((section) => section.key === key);
  }

  /** The `key` that a rule's outcomes have. */
  keyOf(id: string): string {
    return this.byId.get(id)?.section.key ?? id;
  }
}

/**
 * Whether a section is private and has not been shared. Only its owner can share it, and only by
 * naming it or the private file: enabling a team file that includes it is not enough.
 */
function staysPrivate(
  file: RuleFile,
  { id, source }: Section,
  ignored: ReadonlySet<string>,
  overrides: readonly Override[],
): boolean {
  const isInPrivateFile = isPrivateFile(source, ignored);
  if (!isInPrivateFile && !hasLocalName(file.source)) return false;
  const names = isInPrivateFile ? [source] : [source, file.source];
  return !overrides.some((one) =>
    one.enabled && one.layer === "project" && (one.id === id || names.includes(one.source!))
  );
}

function follow(
  file: RuleFile,
  section: Section,
  isPrivate: boolean,
  override?: Override,
  formerId?: string,
): Followed {
  const { scope, paths } = file.applicability;
  const settings = { paths, ...modeFields("remind"), ...mapChecks(() => []) };
  const heading = section.heading.slice(section.heading.lastIndexOf("\n") + 1) || undefined;
  return {
    file,
    section,
    isPrivate,
    toAll: override?.enabled === true || formerId !== undefined,
    rule: followedRule({ ...section, ...settings, scope, heading }, file, override, formerId),
  };
}

function followedRule(
  found:
    & CheckSettings
    & Pick<FollowedRule, "id" | "text" | "scope" | "source" | "line" | "endLine" | "heading">,
  file: RuleFile,
  override?: Override,
  formerId?: string,
): FollowedRule {
  const { id, text, scope, source, line, endLine, heading } = found;
  // Without a usable glob it would apply to every task, so it stays disabled.
  const enabled = (override?.enabled ?? file.applicability.enabled) && !hasNoUsableGlob(file);
  return {
    ...{ id, text, scope, layer: "file", enabled, priority: 0 },
    ...checkSettings(found),
    ...{ author: "", createdAt: UNDATED, source, line, endLine, heading, formerId },
  };
}

/** Whether a file was meant for some paths, but none of its globs can be used. */
export function hasNoUsableGlob({ refusedGlobs, globs, applicability }: RuleFile): boolean {
  const usable = globs.filter((glob) => glob[0] !== "!").length - refusedGlobs.length;
  return refusedGlobs.length > 0 && usable <= 0 && !applicability.enabled;
}

/** Whether a rule's text, scope, paths and state are still those that its import gave it. */
function isAsImported({ text, scope, paths, enabled, imported }: Rule, section?: Section): boolean {
  return hash(JSON.stringify({ scope, paths, enabled })) === imported!.settings &&
    (section?.text === text || hash(text) === imported!.text);
}

/** The same for a rule that was imported from a check. */
function isCheckAsImported(rule: Rule): boolean {
  const fields = importedFields(rule);
  return hash(JSON.stringify(fields)) === rule.imported!.settings && fields.scope === rule.scope &&
    hash(rule.text) === rule.imported!.text && !rule.priority;
}

/** Whether a section has a rule's text. Its heading may have been renamed. */
function hasSameText({ text, imported }: Rule, section: Section): boolean {
  if (section.text === text) return true;
  return (imported!.section === hash("") ? text : withoutTitle(text)) ===
    (section.title === "" ? section.text : withoutTitle(section.text));
}

/** Each rule that was imported from one of the files, and the section or check that it stands for now. */
function currentParts(
  catalog: Catalog,
  files: readonly RuleFile[],
): Map<Rule, FilePart | undefined> {
  const imported = catalog.items("rules").filter(({ source, imported }) => source && imported);
  if (imported.length === 0) return new Map();
  const { root } = catalog.workspace.project;
  const sources = sourcesOf(files.filter(({ error }) => !error));
  const fileOf = (rule: Rule): string => sourceInTree(root, rule.source!, rule) ?? "";
  const { own = [], others = [] } = Object.groupBy(
    imported,
    (rule) => sources.has(fileOf(rule)) ? "own" : "others",
  );
  const checks = files.flatMap(({ checks }) => checks)
    .map(({ id, source, text }): FilePart => ({ source, text, title: "", check: id }));
  const pairs = pairRules<FilePart>([...sectionsIn(files), ...checks], {
    own,
    orphans: withoutFile(root, others),
    fileOf,
  });
  const current = new Map<Rule, FilePart | undefined>(own.map((rule) => [rule, undefined]));
  for (const [section, rule] of pairs) current.set(rule, section);
  return current;
}

/** The paths of some rule files and of the files that they include. */
export function sourcesOf(files: readonly RuleFile[]): Set<string> {
  return new Set(
    files.flatMap((file) => [file, ...file.sections, ...file.checks]).map(({ source }) => source),
  );
}
