import { basename } from "@std/path/posix/basename";
import { dirname } from "@std/path/posix/dirname";
import { compileSegment, fold } from "./glob_segment.ts";
import { isAbsolute, MAX_PATH, resolvePath } from "./paths.ts";
import { copyTargets, type Disk, readArguments, sedTargets } from "./shell_commands.ts";
import { type ShellToken, shellTokens } from "./shell_tokens.ts";

/** What the reader needs to know of the machine. */
export interface ShellPlace {
  cwd: string;
  home?: string;
  isFolder(path: string): boolean;
  namesIn(folder: string): string[];
}

const WRITES = new Set([">", ">>", ">|", "&>", "&>>", ">&"]);
const PREFIXES = new Set(
  "sudo env command time timeout nice nohup exec if then else elif while until do { ! git".split(
    " ",
  ),
);

/**
 * The files that a shell command plainly writes: by `>`, `>>`, `tee`, `sed -i`, `cp` or `mv`, also
 * after `cd`. A path that depends on a variable is left out rather than guessed.
 */
export function shellWrites(command: string, place: ShellPlace): string[] {
  const written = new Set<string>();
  const outerFolders: (string | undefined)[] = [];
  const pushed: (string | undefined)[] = [];
  const made = new Set<string | undefined>();
  let cwd: string | undefined = place.cwd;
  let words: ShellToken[] = [];
  let redirect: string | undefined;
  let inTest = false;

  const resolve: Disk["resolve"] = (word) => {
    if (!word || word.dynamic || word.text === "") return undefined;
    const tilde = !word.quoted && /^~(\/|$)/.test(word.text);
    const base = tilde ? place.home : isAbsolute(word.text) ? "/" : cwd;
    if (base === undefined || base.length + word.text.length > MAX_PATH) return undefined;
    return resolvePath(base, tilde ? word.text.slice(2) : word.text);
  };
  const disk: Disk = {
    resolve,
    expand: (word) => expandWildcard(resolve(word), word.quoted, place),
    isFolder: (path) => made.has(path) || place.isFolder(path),
  };
  const add = (path: string | undefined): void => {
    if (path && !/^\/dev\/(?!shm\/)/.test(path)) written.add(path);
  };
  const finishCommand = (): void => {
    const start = words.findIndex(({ text }, at) =>
      !PREFIXES.has(text) && !/^(\w+=|-|\d)/.test(text) && words[at - 1]?.text !== "-u"
    );
    const [name, args] = [basename(words[start]?.text || "-"), words.slice(start + 1)];
    words = [];
    const { operands } = readArguments(args);
    if (name === "pushd") pushed.push(cwd);
    if (name === "cd" || name === "pushd") cwd = resolve(operands[0]);
    else if (name === "popd") cwd = pushed.pop();
    else if (name === "mkdir") operands.forEach((word) => made.add(resolve(word)));
    else if (name === "tee") operands.flatMap(disk.expand).forEach(add);
    else if (name === "sed" || name === "gsed") sedTargets(args).flatMap(disk.expand).forEach(add);
    else if (name === "cp" || name === "mv") copyTargets(args, disk).forEach(add);
  };

  for (const token of shellTokens(command)) {
    const { text, operator, quoted } = token;
    if (inTest || (text === "[[" && !quoted)) inTest = text !== "]]";
    else if (!operator && redirect) {
      const descriptor = redirect === ">&" && /^(\d+|-)$/.test(text);
      if (WRITES.has(redirect) && !descriptor) add(resolve(token));
      redirect = undefined;
    } else if (!operator) words.push(token);
    else if (/[<>]/.test(text)) redirect = text;
    else {
      redirect = undefined;
      finishCommand();
      if (text === "(") outerFolders.push(cwd);
      if (text === ")" && outerFolders.length > 0) cwd = outerFolders.pop();
    }
  }
  finishCommand();
  return [...written];
}

/** The files that a wildcard in a path's last part stands for; the path itself if there are none. */
function expandWildcard(path: string | undefined, quoted: boolean, place: ShellPlace): string[] {
  if (path === undefined) return [];
  const [folder, name] = [dirname(path), basename(path)];
  if (quoted || !/^[^[\\]*[*?][^[\\]*$/.test(name) || name.length > 255) return [path];
  const test = compileSegment(name.split(/(\*)/).filter(Boolean));
  const names = place.namesIn(folder).filter((entry) => entry[0] !== "." && test(fold(entry)));
  return names.length > 0 ? names.map((entry) => resolvePath(folder, entry)) : [path];
}
