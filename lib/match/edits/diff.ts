import { splitLines } from "./change.ts";

/** What a unified diff does to one file. */
export interface FileDiff {
  /** The new name, or the old one of a deleted file. */
  path: string;
  movedFrom?: string;
  created?: true;
  deleted?: true;
  /** The added lines, with their 1-based line numbers in the new file. */
  added: { line: number; text: string }[];
  removed: string[];
  binary: boolean;
  /** The diff has a `diff --git` header, so its paths are relative to the work tree's root. */
  fromRoot: boolean;
}

/** The next line's number, and how many lines of the old and the new text are still to come. */
interface Hunk {
  line: number;
  old: number;
  new: number;
}

const HUNK = /^@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const MOVE = /^(rename from|rename to|copy to) (.*)$/s;

/**
 * The files of a unified diff, in order. Names lose their first `strip` folders, as with `patch -p`.
 * A hunk whose header miscounts its lines, as typed ones often do, is still read to its end.
 */
export function readDiff(diff: string, strip = 1): FileDiff[] {
  const lines = splitLines(diff);
  const files: FileDiff[] = [];
  let file: FileDiff | undefined;
  let hunk: Hunk | undefined;
  let awaitsNames = false;
  const start = (path = "", fromRoot = false): FileDiff => {
    files.push({ path, added: [], removed: [], binary: false, fromRoot });
    return files.at(-1)!;
  };
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at];
    if (namesStartAt(lines, at, hunk)) {
      const [old, name] = [line, lines[++at]].map((header) => headerName(header.slice(4), strip));
      const path = name ?? old;
      if (!file || !awaitsNames) file = start(path);
      else if (path) file.path = path;
      if (old === undefined) file.created = true;
      if (name === undefined) file.deleted = true;
      [hunk, awaitsNames] = [undefined, false];
      continue;
    }
    if (file && hunk && readHunkLine(line, hunk, file)) continue;
    hunk = undefined;
    if (line.startsWith("diff --git ")) {
      file = start(gitHeaderName(line.slice(11), strip), true);
      awaitsNames = true;
    } else if (line.startsWith("@@")) {
      const [, old = 1, first = 1, count = 1] = HUNK.exec(line) ?? [line, 0, 1, 0];
      hunk = { line: Number(first), old: Number(old), new: Number(count) };
      awaitsNames = false;
    } else if (file && awaitsNames) readGitHeader(line, file, strip);
  }
  return files.filter(({ path }) => path !== "");
}

/** Whether `---` and `+++` name a file here, rather than remove `-- x` and add `++ y`. */
function namesStartAt(lines: string[], at: number, hunk: Hunk | undefined): boolean {
  if (!lines[at].startsWith("--- ") || !lines[at + 1]?.startsWith("+++ ")) return false;
  if (!hunk || hunk.old <= 0 || hunk.new <= 0) return true;
  return hunk.old + hunk.new > 2 && HUNK.test(lines[at + 2] ?? "");
}

/** Adds a line of a hunk to the file. Returns false if the hunk ends before it. */
function readHunkLine(line: string, hunk: Hunk, file: FileDiff): boolean {
  // Editors trim the space that marks an empty context line.
  const mark = line[0] ?? " ";
  if (mark === "\\") return true;
  const isSignature = line === "-- " && hunk.old <= 0;
  if (!"+- ".includes(mark) || isSignature) return false;
  if (mark === "+") file.added.push({ line: hunk.line, text: line.slice(1) });
  if (mark === "-") file.removed.push(line.slice(1));
  else [hunk.line, hunk.new] = [hunk.line + 1, hunk.new - 1];
  if (mark !== "+") hunk.old--;
  return true;
}

function readGitHeader(line: string, file: FileDiff, strip: number): void {
  if (line.startsWith("Binary files ") || line === "GIT binary patch") file.binary = true;
  if (line.startsWith("new file mode ")) file.created = true;
  if (line.startsWith("deleted file mode ")) file.deleted = true;
  const [, kind, field] = MOVE.exec(line) ?? [];
  // These names come without `a/` and `b/`.
  const name = kind && headerName(field, Math.max(strip - 1, 0));
  if (name) file[kind === "rename from" ? "movedFrom" : "path"] = name;
}

const ESCAPES: Record<string, string> = {
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};

/** The name in a header, without quotes, date or its first `strip` folders. None for `/dev/null`. */
function headerName(field: string, strip: number): string | undefined {
  const [written] = field.split("\t", 1);
  const name = written[0] === '"' ? unquote(written.slice(1, written.lastIndexOf('"'))) : written;
  if (name === "/dev/null") return undefined;
  const parts = name.split(/\/+/);
  return parts.slice(Math.min(strip, parts.length - 1)).join("/");
}

/**
 * The second name after `diff --git`. Names may hold spaces, but the two differ only in a rename or
 * a copy, and then a later header gives them.
 */
function gitHeaderName(names: string, strip: number): string | undefined {
  return headerName(names.slice(names.indexOf(" ", (names.length >> 1) - 1) + 1), strip);
}

/** git quotes as C does, with each byte beyond ASCII in octal. */
function unquote(text: string): string {
  return text.replace(/((?:\\[0-7]{3}){1,4096})|\\(.)/g, (_, octal?: string, char = "") => {
    if (!octal) return ESCAPES[char] ?? char;
    const bytes = Uint8Array.from(octal.slice(1).split("\\"), (digits) => parseInt(digits, 8));
    return new TextDecoder().decode(bytes);
  });
}
