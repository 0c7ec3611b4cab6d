// Reads a rule file's front matter, and works out when the file applies. A YAML parser would reject
// much of what people write: `globs: **/*.ts` is an alias.
import { basename } from "@std/path/posix/basename";
import { dirname } from "@std/path/posix/dirname";
import { escapeGlob, validatePattern } from "../../match/glob/match.ts";
import { MAX_GLOBS, splitPatterns } from "../../match/glob/syntax.ts";
import {
  FORMAT_SPECS,
  type FrontMatterSpec,
  placementOf,
  specForUnknownFormat,
} from "../../model/formats.ts";
import type { RuleFile } from "../../model/rule_file.ts";
import { LineError, messageOf } from "../../util/errors.ts";
import { realPath } from "../../util/files.ts";
import { pathInside, resolvePath } from "../../util/paths.ts";

/** A rule file's front matter. */
export interface FrontMatter {
  /** Each key in lower case, with its spelling, its line and the raw lines of its value. */
  fields: Map<string, { written: string; line: number; values: string[] }>;
  /** The text with the front matter blanked out, so that its lines keep their numbers. */
  body: string;
}

/** A line with a key and its value. */
export const KEY = /^\s*["']?([A-Za-z][\w-]*)["']?\s*:(.*)$/;
const SENTENCE = /^(?:[-*+] )?\p{L}+ \p{L}+[ .]/u;
const { globKeys: GLOB_KEYS, modeKeys: MODE_KEYS } = specForUnknownFormat(false);
const KNOWN_KEYS = new Set([...GLOB_KEYS, ...MODE_KEYS, "description"]);

/** Splits the front matter from a file's text. */
export function readFrontMatter(text: string): FrontMatter {
  const none: FrontMatter = { fields: new Map(), body: text };
  const lines = text.split("\n");
  const open = lines.findIndex((line) => line.trim() !== "");
  if (lines[open]?.trim() !== "---") return none;
  const close = lines.findIndex((line, at) => at > open && /^(-{3,}|\.\.\.)$/.test(line.trim()));
  const closed = close < 0 ? undefined : readFields(lines, open + 1, close);
  const end = closed ? close + 1 : endOfUnclosedFrontMatter(lines, open + 1);
  const fields = closed ?? readFields(lines, open + 1, end);
  if (!fields || end === open + 1) return none;
  return { fields, body: "\n".repeat(end) + lines.slice(end).join("\n") };
}

/** Where front matter without a closing `---` ends: after the known keys and their lists. */
function endOfUnclosedFrontMatter(lines: string[], start: number): number {
  let end = start;
  for (let listed = false; end < lines.length; end++) {
    const key = KEY.exec(lines[end]);
    const [name, value] = [key?.[1].toLowerCase() ?? "", key?.[2].trim() ?? ""];
    if (name === "description" || (KNOWN_KEYS.has(name) && !SENTENCE.test(value))) {
      listed = value === "";
    } else if (!listed || !/^\s*- \S+\s*$/.test(lines[end])) break;
  }
  return end;
}

/** Parses the lines from `start` to `end` as fields. Undefined if they are not front matter. */
function readFields(
  lines: string[],
  start: number,
  end: number,
): FrontMatter["fields"] | undefined {
  const fields: FrontMatter["fields"] = new Map();
  let values: string[] | undefined;
  let margin: number | undefined;
  let takesProse = true;
  for (let at = start; at < end; at++) {
    const line = lines[at];
    if (line.trim() === "" || line.trim()[0] === "#") continue;
    const indent = line.length - line.trimStart().length;
    const key = indent <= (margin ??= indent) ? KEY.exec(line) : null;
    if (key) {
      const name = key[1].toLowerCase();
      fields.set(name, { written: key[1], line: at + 1, values: values = [key[2].trim()] });
      takesProse = name === "description" || !KNOWN_KEYS.has(name);
    } else if (values && (takesProse || !isProse(line, values))) values.push(line.trim());
    // Prose above a `---` is not front matter.
    else return undefined;
  }
  const hasText = lines.slice(start, end).some((line) => line.trim() !== "");
  return fields.size === 0 && hasText ? undefined : fields;
}

/** Whether a line after a key is a sentence, and not an entry of that key's list. */
function isProse(line: string, values: string[]): boolean {
  return SENTENCE.test(line) && !(values[0] === "" && /^[-*+] /.test(line));
}

/** A field as one string; "" if it is absent. */
export function scalar({ fields }: FrontMatter, key: string): string {
  const values = fields.get(key)?.values ?? [];
  return unquote(values.filter((value) => !/^[|>][+-]?$/.test(value)).join(" ").trim());
}

/** A field that is one keyword, in lower case. */
export function keyword(frontMatter: FrontMatter, key: string): string {
  return /[\w-]+/.exec(scalar(frontMatter, key))?.[0].toLowerCase() ?? "";
}

/** The globs under the given keys: bare, quoted, comma-separated, or in a flow or block list. */
export function globsOf(
  { fields }: FrontMatter,
  keys = GLOB_KEYS,
): { glob: string; line: number }[] {
  return keys.flatMap((key) => {
    const { line = 0, values = [] } = fields.get(key) ?? {};
    const list = values.filter((value) => value !== "" && !/^[|>][+-]?$/.test(value))
      .map((value) => value.replace(/^[-*+•]\s+/, "").replace(/(^|\s)#(\s.*)?$|\s#\w.*$/, ""))
      .join(",").trim().replace(/(?<!,),+$/, "");
    // `[id]/**` and `[ab]*.[ch]` are globs; a flow list's first bracket closes at its very end.
    const flow = /^\[[^]*\]$/.test(list) &&
      (/^\[[\s,]*["'“‘]/.test(list) || !/^\[[^[\]]*\]./.test(list));
    const inner = flow ? list.slice(1, -1) : list;
    // Treat a space as a comma between two quoted globs, and between a file extension and a `*`.
    return splitPatterns(inner.replace(/(?<=["'`”’]) +(?=["'`“‘])|(?<=\.\w{1,9}) (?=\*)/g, ","))
      .map((glob) =>
        glob.replace(/^(!?)["'`“‘]+\s*|(?<!["'`”’])["'`”’]+$/g, "$1").trim().replace(/, +/g, ",")
      )
      .filter((glob) => !["", "null", "~"].includes(glob)).map((glob) => ({ glob, line }));
  });
}

function unquote(value: string): string {
  if (/^'.*'$/s.test(value)) return value.slice(1, -1).replaceAll("''", "'");
  return /^".*"$/s.test(value) ? value.slice(1, -1).replace(/\\(["\\])/g, "$1") : value;
}

/** Records that something on a line is left out, and why. */
export type Skip = (line: number, reason: string) => void;

/** Room for `MAX_GLOBS` long globs, with comments. */
const MAX_GLOB_TEXT = 20_000;
const DESCRIPTION_ONLY =
  "It has a description but no globs, so its editor loads it only on request.";

/**
 * When the file's own agent would load it, as a scope and paths. `folder` is the folder that the
 * file applies to.
 */
export function applicabilityOf(
  name: string,
  frontMatter: FrontMatter,
  spec: FrontMatterSpec,
  folder: string,
  skip: Skip,
): Pick<RuleFile, "globs" | "applicability" | "refusedGlobs" | "offReason" | "forReview"> {
  const { globKeys = [], modeKeys = [], excludeKey = "" } = spec;
  reportUnusedKeys(frontMatter, spec, skip);
  for (const key of globKeys) {
    const { line = 0, values = [] } = frontMatter.fields.get(key) ?? {};
    if (values.join().length <= MAX_GLOB_TEXT) continue;
    throw new LineError("limit", name, line, "has too long a list of globs. Use wider ones.");
  }
  const written = globsOf(frontMatter, globKeys);
  const refusedGlobs: string[] = [];
  const quoteLine = (key: string, more = ""): string => {
    const { written, line } = frontMatter.fields.get(key)!;
    return `Line ${line} says ${written}: ${scalar(frontMatter, key).slice(0, 40)}${more}.`;
  };
  const excluded = /(coding|cloud)-agent/i.test(scalar(frontMatter, excludeKey))
    ? quoteLine(excludeKey, ", so it is for code review only")
    : undefined;
  const result = (paths: string[], offReason = excluded): ReturnType<typeof applicabilityOf> => ({
    globs: written.map(({ glob }) => glob),
    applicability: { scope: paths.length > 0 ? "file" : "session", paths, enabled: !offReason },
    refusedGlobs,
    ...offReason && { offReason },
    ...excluded && { forReview: true },
  });
  const everywhere = folder ? [inPackage(folder, "/**")] : [];
  const keys = modeKeys.filter((key) => frontMatter.fields.has(key));
  const modes = keys.map((key) => keyword(frontMatter, key));
  const always = modes.some((mode) => /^(true|yes|on|always(_on)?)$/.test(mode));
  if (always && (spec.alwaysWins || written.length === 0)) return result(everywhere);

  if (written.length > MAX_GLOBS) {
    throw new LineError(
      "limit",
      name,
      written[0].line,
      `has over ${MAX_GLOBS} globs. Use wider ones.`,
    );
  }
  const globs = written.flatMap(({ glob, line }) => {
    const rooted = spec.fromRoot && glob.replace(/^!?(\.?\/)?/, "").startsWith(`${folder}/`);
    const path = rooted ? glob : inPackage(folder, glob);
    try {
      new Set([glob, path]).forEach((pattern) => validatePattern(pattern));
      return [path];
    } catch (error) {
      refusedGlobs.push(messageOf(error));
      skip(line, messageOf(error));
      return [];
    }
  });
  if (globs.every((glob) => glob[0] === "!")) {
    if (written.length > 0) return result(everywhere, "It has no glob that can match a file.");
    const mode = keys.find((key, at) => key === "alwaysapply" || modes[at]);
    if (mode) return result(everywhere, quoteLine(mode, ", and it has no globs"));
    const isDescribed = spec.describedIsManual && scalar(frontMatter, "description");
    return result(everywhere, isDescribed ? DESCRIPTION_ONLY : undefined);
  }
  const manual = keys.find((_, at) => /^(manual|model_decision|auto)$/.test(modes[at]));
  const all = !folder && globs.every((glob) => glob[0] !== "!") &&
    globs.some((glob) => spec.everything?.test(glob));
  return result(all ? [] : globs, manual && quoteLine(manual));
}

function reportUnusedKeys({ fields }: FrontMatter, spec: FrontMatterSpec, skip: Skip): void {
  const { globKeys = [], modeKeys = [], excludeKey, tool } = spec;
  for (const [key, { written, line }] of fields) {
    if (["description", excludeKey, ...globKeys, ...modeKeys].includes(key)) continue;
    const why = tool ? `does not tell ${tool} when to load this file` : "is not used by bee";
    skip(line, `The front matter key "${written}" ${why}.`);
  }
}

/** Converts a glob that is relative to a package's folder into one relative to the root. */
export function inPackage(folder: string, glob: string): string {
  if (!folder) return glob;
  if (glob[0] === "!") return `!${inPackage(folder, glob.slice(1))}`;
  const prefix = escapeGlob(folder);
  const floats = !/\/./.test(glob) && glob !== "**";
  return `${prefix}/${floats ? "**/" : ""}${glob.replace(/^\.?\//, "")}`;
}

/**
 * The format of any file and the folder that it applies to, from its given path or else from its
 * real path. Outside the project, the folder is "".
 */
export function formatAt(root: string, file: string): { spec: FrontMatterSpec; folder: string } {
  const paths = [file, resolvePath(realPath(dirname(file)), basename(file))];
  const inside = paths.flatMap((path) => pathInside(root, path) ?? []);
  const placement = (inside.length > 0 ? inside : paths).map(placementOf).find(Boolean);
  return {
    spec: placement ? FORMAT_SPECS[placement.format] : specForUnknownFormat(file.endsWith(".mdc")),
    folder: inside.length > 0 ? placement?.folder ?? "" : "",
  };
}
