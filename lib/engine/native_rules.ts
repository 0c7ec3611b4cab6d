// Works out which sections of the rule files an agent loads by itself, from its adapter's table.
import type { NativeFormat, NativeLoading } from "../agents/native_loading.ts";
import { globPath, matchPatterns } from "../match/glob/match.ts";
import { type Format, FORMAT_SPECS } from "../model/formats.ts";
import type { NativeTool, RuleFile, Section } from "../model/rule_file.ts";
import type { TouchedFile } from "../rules/triggers.ts";

/** A rule file that the agent loads only after touching a file that it applies to. */
interface Later {
  file: RuleFile;
  format: NativeFormat;
  keys: string[];
}

/** Whether `folder` is `to` or one of its ancestors. Both are relative to the root; undefined is above it. */
export function leadsTo(folder: string | undefined, to: string | undefined): boolean {
  return folder === undefined ||
    (to !== undefined && (folder === "" || `${to}/`.startsWith(`${folder}/`)));
}

/** The sections that an agent brings into one context without bee, by their keys. */
export class NativeRules {
  /** The sections that it loads at the start. */
  readonly atStart = new Set<string>();
  readonly #later: Later[] = [];

  /** @param start The folder that the agent was started in, from the root; undefined if above it. */
  constructor(
    readonly loading: NativeLoading,
    all: readonly RuleFile[],
    start: string | undefined,
    subagent?: string,
  ) {
    const allowed = (source: string): boolean => !loading.excludes?.(source);
    const files = all.filter(({ source }) => allowed(source));
    let bytes = loading.maxBytes ?? Infinity;
    for (const file of files.toSorted((a, b) => a.folder.length - b.folder.length)) {
      const format = loading.formats[file.format];
      const when = format && whenLoaded(format, file, files, start);
      if (!when) continue;
      const loaded = ({ included, source }: Section): boolean =>
        !included || (format.imports && allowed(source));
      const sections = file.sections.filter(loaded);
      if (when === "later") {
        this.#later.push({
          file,
          format,
          keys: sections.map(({ key }) => key),
        });
      } else if (!loading.blindSubagents.includes(subagent ?? "")) {
        for (const { key, endByte } of sections) if (endByte <= bytes) this.atStart.add(key);
        bytes -= file.bytes;
      }
    }
    if (loading.alsoLoads) this.#addListed(files, loading.alsoLoads);
  }

  #addListed(files: readonly RuleFile[], isListed: (source: string) => boolean): void {
    for (const file of files) {
      for (const { key, source, included } of file.sections) {
        if (this.atStart.has(key)) continue;
        if (isListed(source) || (!included && isListed(file.source))) this.atStart.add(key);
      }
    }
  }

  /** Whether the agent loads this file on demand, and not at the start. */
  waitsWith(file: RuleFile): boolean {
    return this.#later.some((later) => later.file === file);
  }

  /** The sections that it loads after touching these files. `tool` overrides each file's own tool. */
  after(touched: readonly TouchedFile[], tool?: NativeTool): string[] {
    return this.#later.filter((later) =>
      touched.some((file) =>
        later.format.after.includes((tool ?? file.tool)!) && isFor(later, file)
      )
    ).flatMap(({ keys }) => keys);
  }
}

/** Whether an agent loads a section's file by itself, on some occasion. */
export function loadsItself(loading: NativeLoading, file: RuleFile, section: Section): boolean {
  const format = loading.formats[file.format];
  if (loading.excludes?.(file.source) || loading.excludes?.(section.source)) return false;
  return (!!format && (!section.included || format.imports)) ||
    !!loading.alsoLoads?.(section.source);
}

function whenLoaded(
  format: NativeFormat,
  file: RuleFile,
  files: readonly RuleFile[],
  start: string | undefined,
): "start" | "later" | undefined {
  if (file.forReview) return;
  const rivals = files.filter((other) => format.yieldsTo?.includes(other.format));
  const ruledOut = rivals.some(({ folder }) => leadsTo(folder, start)) && format.yieldsEverywhere;
  if (rivals.some(({ folder }) => folder === file.folder) || ruledOut === "for good") return;
  if (format.rootOnly && (file.folder !== "" || start === undefined)) return;
  // Off the path to the start folder, it loads only files below that folder, and only on demand.
  if (!leadsTo(file.folder, start)) return leadsTo(start, file.folder) ? "later" : undefined;
  if (hasGlobs(format, file)) return "later";
  return format.atStart && !ruledOut ? "start" : undefined;
}

function hasGlobs({ everything }: NativeFormat, { globs }: RuleFile): boolean {
  return globs.length > 0 && !globs.some((glob) => everything?.includes(glob));
}

function isFor({ file, format }: Later, { relative, path }: TouchedFile): boolean {
  if (!leadsTo(file.folder, relative)) return false;
  if (!hasGlobs(format, file)) return true;
  if (file.refusedGlobs.length > 0) {
    return matchPatterns(file.applicability.paths, path) !== undefined;
  }
  const globs = format.globs === "anchored"
    ? file.globs.map((glob) => glob.replace(/^(!?)(?!.*\/)/, "$1/"))
    : file.globs;
  const from = format.globs || !file.folder
    ? path
    : globPath(relative.slice(file.folder.length + 1));
  return matchPatterns(globs, from) !== undefined;
}

/**
 * The main files that an agent does not get, since it gets another of the same folder. Main files are
 * often the same guidance, written for different agents. One that only points to another stands for that one.
 */
export function otherMainFiles(
  { formats }: NativeLoading,
  files: readonly RuleFile[],
): Set<RuleFile> {
  const rankOf = ({ format }: RuleFile): number => FORMAT_SPECS[format].main ?? 0;
  const mains = files.filter((file) => file.sections.length > 0 && rankOf(file) > 0);
  const others = new Set<RuleFile>();
  for (const beside of Map.groupBy(mains, ({ folder }) => folder).values()) {
    const has = (format: Format): boolean => beside.some((file) => file.format === format);
    const isOwn = (format: Format): boolean =>
      has(format) && format in formats && !formats[format]!.yieldsTo?.some(has);
    const targetOf = (file: RuleFile): RuleFile =>
      beside.find(({ format, pointsTo }) => format === file.pointsTo && !pointsTo) ?? file;
    const own = beside.filter(({ format }) => isOwn(format));
    const chosen = own.length > 0
      ? [...own, ...own.map(targetOf)].map(rankOf)
      : [Math.min(...beside.map(targetOf).map(rankOf))];
    const replaced: Format = isOwn("AGENTS.md") || !has("AGENTS.override.md")
      ? "AGENTS.override.md"
      : "AGENTS.md";
    for (const file of beside) {
      if (!chosen.includes(rankOf(file)) || file.format === replaced) others.add(file);
    }
  }
  return others;
}
