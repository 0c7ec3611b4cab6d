import { basename } from "@std/path/posix/basename";
import { isAbsolute, resolvePath } from "./paths.ts";
import { type ShellToken, shellTokens } from "./shell_tokens.ts";

/** What the reader needs to know of the machine. */
export interface ShellPlace {
  cwd: string;
  home?: string;
  isFolder(path: string): boolean;
}

type Resolve = (word: ShellToken | undefined) => string | undefined;

const MAX_PATH = 4096;
const WRITES = new Set([">", ">>", ">|", "&>", "&>>", ">&"]);
const PREFIXES = new Set(
  "sudo env command time nohup exec if then else elif while until do { ! git".split(" "),
);

/**
 * The files that a shell command plainly writes: by `>`, `>>`, `tee`, `sed -i`, `cp` or `mv`, also
 * after `cd`. A path that depends on a variable is left out rather than guessed.
 */
export function shellWrites(command: string, place: ShellPlace): string[] {
  const written = new Set<string>();
  const outerFolders: (string | undefined)[] = [];
  let cwd: string | undefined = place.cwd;
  let words: ShellToken[] = [];
  let redirect: string | undefined;
  let inTest = false;

  const resolve: Resolve = (word) => {
    if (!word || word.dynamic || word.text === "") return undefined;
    const tilde = !word.quoted && /^~(\/|$)/.test(word.text);
    const base = tilde ? place.home : isAbsolute(word.text) ? "/" : cwd;
    if (base === undefined || base.length + word.text.length > MAX_PATH) return undefined;
    return resolvePath(base, tilde ? word.text.slice(2) : word.text);
  };
  const add = (path: string | undefined): void => {
    if (path && !/^\/dev\/(?!shm\/)/.test(path)) written.add(path);
  };
  const finishCommand = (): void => {
    const start = words.findIndex(({ text }) => !PREFIXES.has(text) && !/^(\w+=|-)/.test(text));
    const [name, args] = [basename(words[start]?.text || "-"), words.slice(start + 1)];
    words = [];
    if (name === "cd" || name === "pushd") cwd = resolve(readArguments(args).operands[0]);
    else if (name === "popd") cwd = undefined;
    else if (name === "tee") readArguments(args).operands.map(resolve).forEach(add);
    else if (name === "sed" || name === "gsed") sedTargets(args).map(resolve).forEach(add);
    else if (name === "cp" || name === "mv") copyTargets(args, resolve, place).forEach(add);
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

interface Arguments {
  flags: string[];
  /** The values of the flags that take one. */
  values: ShellToken[];
  operands: ShellToken[];
}

/** Parts flags from operands. A flag that matches `takesValue` owns the next word. */
function readArguments(args: ShellToken[], takesValue?: RegExp): Arguments {
  const found: Arguments = { flags: [], values: [], operands: [] };
  for (let i = 0; i < args.length; i++) {
    const { text } = args[i];
    if (text === "--") return { ...found, operands: found.operands.concat(args.slice(i + 1)) };
    if (text[0] !== "-") found.operands.push(args[i]);
    else found.flags.push(text);
    if (takesValue?.test(text) && ++i < args.length) found.values.push(args[i]);
  }
  return found;
}

function sedTargets(args: ShellToken[]): ShellToken[] {
  const { flags, operands } = readArguments(args, /^(-[nErsuz]*[ef]|--expression|--file)$/);
  if (!flags.some((flag) => /^(-[nErsuz]*i|--in-place)/.test(flag))) return [];
  const hasScript = flags.some((flag) => /^(-[nErsuz]*[ef]|--expression|--file)/.test(flag));
  // BSD sed takes the backup suffix as a word of its own: `-i ''` or `-i .bak`.
  const suffix = args[args.findIndex(({ text }) => text === "-i") + 1];
  const hasSuffix = suffix === operands[0] && operands.length > (hasScript ? 1 : 2) &&
    !suffix.dynamic && /^(\.\w+)?$/.test(suffix.text);
  return operands.slice(Number(hasSuffix) + Number(!hasScript));
}

function copyTargets(args: ShellToken[], resolve: Resolve, place: ShellPlace): string[] {
  const { flags, values, operands } = readArguments(args, /^(-[a-z]*t|--target-directory)$/);
  const inline = args.find(({ text }) => text.startsWith("--target-directory="));
  const folder = inline ? { ...inline, text: inline.text.replace(/^[^=]*=/, "") } : values[0];
  const word = folder ?? operands.pop();
  const target = resolve(word);
  if (!word || !target || operands.length === 0) return [];
  const intoFolder = folder || operands.length > 1 || word.text.endsWith("/") ||
    (!flags.includes("-T") && place.isFolder(target));
  if (!intoFolder) return [target];
  return operands.filter(({ dynamic, text }) => !dynamic && text !== "")
    .map(({ text }) => resolvePath(target, basename(text)));
}
