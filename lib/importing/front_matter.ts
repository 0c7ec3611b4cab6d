// Front matter as people write it. A YAML parser would refuse much of it: `globs: **/*.ts` is an alias.
import { splitPatterns } from "../core/glob_syntax.ts";

/** The head of a rule file. */
export interface FrontMatter {
  /** Each key in lower case, with its line and the raw lines of its value. */
  fields: Map<string, { line: number; values: string[] }>;
  /** The text with the front matter blanked out, so that its lines keep their numbers. */
  body: string;
}

const KEY = /^\s*["']?([A-Za-z][\w-]*)["']?\s*:(.*)$/;
const GLOB_KEYS = ["globs", "paths", "applyto", "filematchpattern"];
const KNOWN_KEYS = new Set([...GLOB_KEYS, "description", "alwaysapply", "trigger", "inclusion"]);

/** Splits the front matter from a file's text. */
export function readFrontMatter(text: string): FrontMatter {
  const none: FrontMatter = { fields: new Map(), body: text };
  const lines = text.split("\n");
  const open = lines.findIndex((line) => line.trim() !== "");
  if (lines[open]?.trim() !== "---") return none;
  const close = lines.findIndex((line, at) => at > open && /^(---|\.\.\.)$/.test(line.trim()));
  if (close < 0) return none;

  const fields: FrontMatter["fields"] = new Map();
  let values: string[] | undefined;
  let margin: number | undefined;
  for (let at = open + 1; at < close; at++) {
    const line = lines[at];
    if (line.trim() === "" || line.trim()[0] === "#") continue;
    const indent = line.length - line.trimStart().length;
    const key = indent <= (margin ??= indent) ? KEY.exec(line) : null;
    if (key) fields.set(key[1].toLowerCase(), { line: at + 1, values: values = [key[2].trim()] });
    else if (values) values.push(line.trim());
    // Prose between two rulers is not front matter.
    else return none;
  }
  const hasText = lines.slice(open + 1, close).some((line) => line.trim() !== "");
  if (fields.size === 0 && hasText) return none;
  return { fields, body: "\n".repeat(close + 1) + lines.slice(close + 1).join("\n") };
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

/** The globs under any of their keys: bare, quoted, comma-separated, or in a flow or block list. */
export function globsOf({ fields }: FrontMatter): { glob: string; line: number }[] {
  return GLOB_KEYS.flatMap((key) => {
    const { line = 0, values = [] } = fields.get(key) ?? {};
    const list = values.filter((value) => value !== "" && !/^[|>][+-]?$/.test(value))
      .map((value) => value.replace(/^[-*+•]\s+/, "").replace(/(^|\s)#(\s.*)?$|\s#\w.*$/, ""))
      .join(",").trim().replace(/,+$/, "");
    // `[id]/**` and `[ab]*.[ch]` are globs; a flow list's first bracket closes at its very end.
    const flow = /^\[[^]*\]$/.test(list) &&
      (/^\[[\s,]*["'“‘]/.test(list) || !/^\[[^[\]]*\]./.test(list));
    return splitPatterns(
      (flow ? list.slice(1, -1) : list).replace(/["'`“”‘’]/g, "").replace(/(?<=\w) (?=\*)/g, ","),
    )
      .filter((glob) => glob !== "null" && glob !== "~").map((glob) => ({ glob, line }));
  });
}

/** The fields that mean nothing to bee. */
export function unusedFields({ fields }: FrontMatter): { key: string; line: number }[] {
  return [...fields].filter(([key]) => !KNOWN_KEYS.has(key)).map(([key, { line }]) => ({
    key,
    line,
  }));
}

function unquote(value: string): string {
  if (/^'.*'$/s.test(value)) return value.slice(1, -1).replaceAll("''", "'");
  return /^".*"$/s.test(value) ? value.slice(1, -1).replace(/\\(["\\])/g, "$1") : value;
}
