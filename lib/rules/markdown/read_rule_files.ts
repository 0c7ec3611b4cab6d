// Reads followed files, and the Markdown that they include with `@file`.
import type { RuleFolder } from "../../model/config.ts";
import { type Format, FORMAT_SPECS, FORMATS, isHidden, isMarkdown } from "../../model/formats.ts";
import { MAX_ITEMS } from "../../model/item.ts";
import type { BadCheck, RuleFile, Section } from "../../model/rule_file.ts";
import type { Workspace } from "../../project/workspace.ts";
import { BeeError, LineError, messageOf } from "../../util/errors.ts";
import { pathInside } from "../../util/paths.ts";
import { counted, decodeText } from "../../util/text.ts";
import { parsingCost } from "./blocks.ts";
import { linesLikeChecks } from "./comments.ts";
import {
  Inputs,
  MAX_COST,
  MIB,
  OVER_LIMIT,
  overLimitFile,
  patternCost,
  type Target,
  unreadFile,
} from "./inputs.ts";
import { boundsOf, type ListedFile, listRuleFiles } from "./listing.ts";
import { sourceText } from "./read_source.ts";
import {
  type FileWithChecks,
  type IncludePolicy,
  parseRuleFile,
  readRules,
  type Reference,
} from "./reader.ts";
import { toSections, withSharedKeys, withUniqueIds } from "./sections.ts";
import { frontMatterWarnings, textWarnings } from "./warnings.ts";

/** Past this much work for one rule file, no further `@file` is read. */
const MAX_FILE_COST = 2 * MIB;
const MAX_DEPTH = 20;
const MAX_LINES = 25_000;
/**
 * The longest text that counts as a pointer to another main file. A longer paragraph is guidance of
 * its own.
 */
const MAX_POINTER_LENGTH = 300;

/** Reads the rule files of some folders, given relative to the root. It uses no cache. */
export function readRuleFilesIn(
  { project, sees = () => true }: Workspace,
  folders: readonly string[],
  ruleFolders?: readonly RuleFolder[],
): RuleFile[] {
  return [...new Set(folders)].flatMap((folder) =>
    readRuleFiles(
      // A folder of `ruleFolders` may be one that git ignores, as in node_modules.
      listRuleFiles(project.root, folder, ruleFolders).filter(({ source, within }) =>
        within || sees(source)
      ),
      new Inputs(project.root),
    )
  );
}

/** The rule files of one folder. Never throws: a failure becomes that file's `error`. */
export function readRuleFiles(listed: readonly ListedFile[], inputs: Inputs): RuleFile[] {
  return withSharedKeys(listed.map((found) => {
    const { source, refusal, within } = found;
    if (!refusal) {
      return inputs.cost < MAX_COST ? readRuleFile(found, inputs) : overLimitFile(found);
    }
    const file = unreadFile(found, `${source} ${refusal}.`);
    return source === within?.source ? { ...file, isMissingFolder: true } : file;
  }));
}

function readRuleFile(found: ListedFile, inputs: Inputs): RuleFile {
  const { source, format, folder, real } = found;
  const policy = new FollowPolicy(inputs, found.within);
  try {
    const spec = FORMAT_SPECS[format];
    const text = policy.readFile(real, source);
    const ruleFile = parseRuleFile(policy, real, text, { spec, folder, source });
    const work = { cost: 0 };
    const files = readRules(policy, ruleFile, work);
    const [own] = files;
    inputs.cost += work.cost + patternCost(ruleFile.applies.globs);
    const sections = withUniqueIds(sectionsInOrder(own, policy.bytes));
    if (sections.length > MAX_ITEMS.rules) {
      const most = counted(MAX_ITEMS.rules, "rule");
      throw new BeeError("limit", `${source} has over ${most}. Split it.`);
    }
    const pointsTo = spec.main && pointerTarget(own, found);
    return {
      ...{ source, format, folder, ...ruleFile.applies, sections },
      ...pointsTo && { pointsTo },
      bytes: policy.bytes.get(real)!.length,
      skipped: files.flatMap(({ notIncluded }) => notIncluded),
      checks: files.flatMap(({ checks }) => checks),
      badChecks: [...files.flatMap(({ badChecks }) => badChecks), ...policy.lostChecks],
      warnings: [
        ...frontMatterWarnings(source, own.frontMatter, spec),
        ...files.flatMap(textWarnings),
      ],
    };
  } catch (error) {
    const cause = error instanceof BeeError ? "" : `${source} cannot be read: `;
    policy.onError(error, { file: real });
    return {
      ...unreadFile(found, cause + messageOf(error), policy.bytes.get(real)?.length),
      ...error instanceof LineError && { errorLine: error.line },
      badChecks: policy.lostChecks,
    };
  }
}

/**
 * The main file that this file points to, as in "See AGENTS.md". The pointer must be the file's
 * only paragraph, and the file must not include any other file.
 */
function pointerTarget(
  { blocks, passages, includes }: FileWithChecks,
  { format: own, folder }: ListedFile,
): Format | undefined {
  const text = passages.length === 1 ? passages[0].body || passages[0].title : "";
  const paragraphs = blocks.flatMap(({ type, text, items }) =>
    type === "heading" ? [] : items ?? text
  );
  if (text.length > MAX_POINTER_LENGTH || paragraphs.length > 1) return undefined;
  return FORMATS.find((format) =>
    FORMAT_SPECS[format].main && !own.endsWith(format) && text.includes(format) &&
    includes.every(({ included }) => included.name === (folder ? `${folder}/${format}` : format))
  );
}

/**
 * A file's sections in reading order. An included file's sections follow the section with its
 * `@file`.
 */
function sectionsInOrder(file: FileWithChecks, bytes: ReadonlyMap<string, Uint8Array>): Section[] {
  const own = toSections(file, bytes.get(file.file)!);
  return [
    ...own.map((section) => ({ line: section.line, sections: [section] })),
    ...file.includes.map(({ line, included }) => (
      { line, sections: sectionsInOrder(included, bytes) }
    )),
  ].sort((a, b) => a.line - b.line).flatMap(({ sections }) => sections);
}

/** A followed file may include only Markdown from the repository or its own folder, up to a limit. */
class FollowPolicy implements IncludePolicy {
  /** The content of each file that was read. */
  readonly bytes = new Map<string, Uint8Array>();
  /** One entry for each file that has checks but could not be read. */
  readonly lostChecks: BadCheck[] = [];
  readonly #seen = new Set<string>();
  readonly #maxCost: number;

  constructor(readonly inputs: Inputs, readonly within: ListedFile["within"]) {
    this.#maxCost = inputs.cost + MAX_FILE_COST;
  }

  nameOf(file: string): string {
    const { within, inputs: { root } } = this;
    // A package manager's links must not show in names, or ids would change with each version.
    const below = within?.source && pathInside(within.real, file);
    return below ? `${within.source}/${below}` : pathInside(root, file)!;
  }

  locate(reference: string, from: string): Target {
    return this.inputs.locate(reference, from, boundsOf(this.inputs.root, this.within));
  }

  refusal(file: string): string | undefined {
    const name = this.nameOf(file);
    if (!isMarkdown(name)) return "is not Markdown, so it was not followed";
    return isHidden(`/${name}`) ? "is hidden, so it was not followed" : undefined;
  }

  read(file: string, depth: number): string | undefined {
    if (this.#seen.has(file)) return undefined;
    this.#seen.add(file);
    const name = this.nameOf(file);
    if (this.inputs.cost > this.#maxCost || depth > MAX_DEPTH) {
      throw new BeeError(
        "limit",
        `${name} was not followed: the @file references before it are too large or too deep.`,
      );
    }
    return this.readFile(file, name);
  }

  onError(error: unknown, { file }: Pick<Reference, "file">): void {
    const bytes = this.bytes.get(file);
    if (!bytes) return;
    // UTF-16 without a byte order mark has a NUL beside each letter.
    const text = decodeText(bytes, { fatal: false }).replaceAll("\0", "");
    const [line] = linesLikeChecks(text);
    const cause = `No check in this file runs, because ${messageOf(error)}`;
    if (line) this.lostChecks.push({ source: this.nameOf(file), line, cause });
  }

  /** @param foundAs The name by which the file was found, which may be a link's. */
  readFile(file: string, foundAs: string): string {
    const name = this.nameOf(file);
    const bytes = this.inputs.read(file, foundAs);
    this.bytes.set(file, bytes);
    const text = sourceText(bytes, name);
    const lines = text.split("\n", MAX_LINES + 1).length;
    if (lines > MAX_LINES) {
      throw new BeeError("limit", `${name} has over ${counted(MAX_LINES, "line")}. Split it.`);
    }
    // A file that is refused here adds no cost, so that smaller files after it are still read.
    const cost = Math.max(0, parsingCost(text) - bytes.length);
    if (this.inputs.cost + cost > MAX_COST) {
      const cause = cost > MAX_COST / 2
        ? "its lists are too long for their depth. Flatten them"
        : OVER_LIMIT;
      throw new BeeError("limit", `${name} was not read: ${cause}.`);
    }
    this.inputs.cost += cost;
    return text;
  }
}
