import { basename } from "@std/path/posix/basename";
import { isAbsolute, MAX_PATH, resolvePath } from "../base/paths.ts";
import { copyTargets, type Disk, readArguments, sedTargets } from "./programs.ts";
import { expander, type Folders } from "./expand.ts";
import { type ShellToken, shellTokens } from "./tokens.ts";

/** What the reader needs to know of the machine. */
export interface ShellPlace extends Folders {
  cwd: string;
  home?: string;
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
  const expansion = expander(place);
  /** What each open bracket interrupted. After `>(…)`, the command goes on. */
  const outer: { cwd: string | undefined; words: ShellToken[] }[] = [];
  const pushed: (string | undefined)[] = [];
  const made = new Set<string | undefined>();
  let cwd: string | undefined = place.cwd;
  let previous: string | undefined;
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
    expand(word) {
      const path = resolve(word);
      return path === undefined ? [] : word.quoted ? [path] : expansion.wildcards(path);
    },
    filesIn: expansion.filesIn,
    isFolder: (path) => made.has(path) || place.isFolder(path),
  };
  const add = (path: string | undefined): void => {
    if (path && !/^\/dev\/(?!shm\/)/.test(path)) written.add(path);
  };
  const finishCommand = (): void => {
    const start = words.findIndex(({ text }, at) =>
      !PREFIXES.has(text) && !/^(\w+=|-|\d)/.test(text) && words[at - 1]?.text !== "-u"
    );
    const name = basename(words[start]?.text || "-");
    const args = words.slice(start + 1).flatMap(expansion.braces);
    words = [];
    const { operands } = readArguments(args);
    if (name === "pushd") pushed.push(cwd);
    if (name === "cd" && args[0]?.text === "-") [cwd, previous] = [previous, cwd];
    else if (name === "cd" || name === "pushd") [cwd, previous] = [resolve(operands[0]), cwd];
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
      const interrupted = text === "(" && redirect ? words.splice(0) : [];
      redirect = undefined;
      finishCommand();
      if (text === "(") outer.push({ cwd, words: interrupted });
      if (text === ")" && outer.length > 0) ({ cwd, words } = outer.pop()!);
    }
  }
  finishCommand();
  return [...written];
}
