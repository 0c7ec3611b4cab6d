// Which of their arguments sed, cp and mv write.
import { basename } from "@std/path/posix/basename";
import { resolvePath } from "../base/paths.ts";
import type { ShellToken } from "./tokens.ts";

/** The disk as the command sees it at some point. */
export interface Disk {
  /** A word as an absolute path, if that can be known. */
  resolve(word: ShellToken | undefined): string | undefined;
  /** The same, with a wildcard expanded. */
  expand(word: ShellToken): string[];
  isFolder(path: string): boolean;
  /** The files below a folder, by their paths from it. */
  filesIn(folder: string): string[];
}

interface Arguments {
  flags: string[];
  /** The values of the flags that take one. */
  values: ShellToken[];
  operands: ShellToken[];
}

/** Parts flags from operands. A flag that matches `takesValue` owns the next word. */
export function readArguments(args: ShellToken[], takesValue?: RegExp): Arguments {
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

/** The files that `sed` edits in place. */
export function sedTargets(args: ShellToken[]): ShellToken[] {
  const { flags, operands } = readArguments(args, /^(-[nErsuz]*[ef]|--expression|--file)$/);
  if (!flags.some((flag) => /^(-[nErsuz]*i|--in-place)/.test(flag))) return [];
  const hasScript = flags.some((flag) => /^(-[nErsuz]*[ef]|--expression|--file)/.test(flag));
  // BSD sed takes the backup suffix as a word of its own: `-i ''` or `-i .bak`.
  const suffix = args[args.findIndex(({ text }) => text === "-i") + 1];
  const hasSuffix = suffix === operands[0] && operands.length > (hasScript ? 1 : 2) &&
    !suffix.dynamic && /^(\.\w+)?$/.test(suffix.text);
  return operands.slice(Number(hasSuffix) + Number(!hasScript));
}

/** The files that `cp` or `mv` makes. */
export function copyTargets(args: ShellToken[], disk: Disk): string[] {
  const { flags, values, operands } = readArguments(args, /^(-[a-z]*t|--target-directory)$/);
  const inline = args.find(({ text }) => text.startsWith("--target-directory="));
  const folder = inline ? { ...inline, text: inline.text.replace(/^[^=]*=/, "") } : values[0];
  const word = folder ?? operands.pop();
  const target = disk.resolve(word);
  if (!word || !target || operands.length === 0) return [];
  const intoFolder = folder || operands.length > 1 || word.text.endsWith("/") ||
    (!flags.includes("-T") && disk.isFolder(target));
  const copy = (source: string | undefined, path: string): string[] =>
    source && disk.isFolder(source)
      ? disk.filesIn(source).map((file) => `${path}/${file}`)
      : [path];
  if (!intoFolder) return copy(disk.expand(operands[0])[0], target);
  // `folder/.` is what the folder holds, without the folder.
  return operands.flatMap((operand) =>
    disk.expand(operand).flatMap((source) =>
      copy(
        source,
        /(^|\/)\.\/?$/.test(operand.text) ? target : resolvePath(target, basename(source)),
      )
    )
  );
}
