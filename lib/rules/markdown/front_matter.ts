// Front matter as people write it. A YAML parser would refuse much of it: `globs: **/*.ts` is an alias.
import { splitPatterns } from "../../match/glob/syntax.ts";
import { anyFormat } from "../../model/formats.ts";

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
const { globKeys: GLOB_KEYS, modeKeys: MODE_KEYS } = anyFormat(false);
const KNOWN_KEYS = new Set([...GLOB_KEYS, ...MODE_KEYS, "description"]);

/** Splits the front matter from a file's text. */
export function readFrontMatter(text: string): FrontMatter {
  const none: FrontMatter = { fields: new Map(), body: text };
  const lines = text.split("\n");
  const open = lines.findIndex((line) => line.trim() !== "");
  if (lines[open]?.trim() !== "---") return none;
  const close = lines.findIndex((line, at) => at > open && /^(-{3,}|\.\.\.)$/.test(line.trim()));
  const closed = close < 0 ? undefined : readFields(lines, open + 1, close);
  const end = closed ? close + 1 : unclosedEnd(lines, open + 1);
  const fields = closed ?? readFields(lines, open + 1, end);
  if (!fields || end === open + 1) return none;
  return { fields, body: "\n".repeat(end) + lines.slice(end).join("\n") };
}

/** Where front matter without a closing `---` ends: after the known keys and their lists. */
function unclosedEnd(lines: string[], start: number): number {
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

/** The fields on some lines; undefined if those are not front matter. */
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

/** The globs under some keys: bare, quoted, comma-separated, or in a flow or block list. */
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
    // A space stands for a comma between quotes, and between a file's ending and a star.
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
