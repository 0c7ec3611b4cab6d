// What the few programs that the reader knows do to files and to the current folder.
import { type Arguments, findOption, readArguments } from "./arguments.ts";
import type { Effects } from "./effects.ts";
import { echoOutput, printfOutput } from "./output.ts";
import { gitApplyWrites, patchWrites } from "./patches.ts";
import { plainWord, type Word } from "./syntax.ts";
import { copySources, copyTargets, perlTargets, sedTargets } from "./targets.ts";

/** One run of a program. */
export interface Run {
  program: string;
  words: Word[];
  /** Its standard input, if that is known. */
  input: string | undefined;
}

/** The programs that bee knows, with their options that take a value beside `VALUE_OPTIONS`. */
const KNOWN: Readonly<Record<string, string>> = {
  cat: "",
  cd: "",
  cp: "",
  dd: "",
  echo: "",
  git: "",
  gsed: "",
  install: "-S -g -m -o -t --group --mode --owner --suffix --target-directory",
  mkdir: "",
  mv: "",
  patch: "",
  perl: "",
  popd: "",
  printf: "",
  pushd: "",
  rm: "",
  sed: "",
  tee: "",
  truncate: "-r -s --reference --size",
  unlink: "",
};

/** Notes the effects of a run, and gives what it prints if that is plain. */
export function runProgram(run: Run, effects: Effects): string | undefined {
  const { program, input } = run;
  if (!Object.hasOwn(KNOWN, program)) return undefined;
  if (program === "echo") return echoOutput(run.words);
  if (program === "printf") return printfOutput(run.words, effects.disk.exceeded);
  const { disk } = effects;
  const words = run.words.flatMap(disk.expander.braces);
  const args = readArguments(program, words, program === "git", KNOWN[program] || undefined);
  const { options, operands } = args;
  const expand = (word: Word): string[] => disk.expand(word);
  const write = (path: string): void => effects.change({ path });
  switch (program) {
    case "pushd":
    case "cd":
      if (program === "pushd") effects.pushed.push(disk.cwd);
      effects.enter(
        operands[0]?.text === "-" ? effects.previous : disk.resolve(operands[0] ?? plainWord("~")),
      );
      break;
    case "popd":
      disk.cwd = effects.pushed.pop();
      break;
    case "mkdir":
      for (const word of operands) disk.made.add(disk.resolve(word));
      break;
    case "cat":
      return options.length === 0 && operands.every(({ text }) => text === "-") ? input : undefined;
    case "tee": {
      const appends = findOption(args, "-a", "--append") !== undefined;
      for (const path of operands.flatMap(expand)) effects.send(path, input, appends);
      return input;
    }
    case "sed":
    case "gsed":
    case "perl":
      (program === "perl" ? perlTargets : sedTargets)(words).flatMap(expand).forEach(write);
      break;
    case "cp":
      copyTargets(args, disk).forEach(write);
      break;
    case "install":
      if (!findOption(args, "-d", "--directory")) copyTargets(args, disk).forEach(write);
      break;
    case "mv":
      move(args, effects);
      break;
    case "rm":
    case "unlink":
      remove(operands, findOption(args, "-r", "-R", "--recursive") !== undefined, effects);
      break;
    case "truncate": {
      const keepsText = findOption(args, "-s", "--size")?.value?.text !== "0";
      for (const path of operands.flatMap(expand)) effects.send(path, undefined, keepsText);
      break;
    }
    case "dd":
      runDd(operands, input, effects);
      break;
    case "patch":
      for (const change of patchWrites(args, input ?? "", disk)) effects.change(change);
      break;
    case "git":
      disk.returning(() => {
        for (const { names, value } of options) {
          if (names[0] === "-C") disk.cwd = disk.resolve(value);
        }
        runGit(operands, input ?? "", effects);
      });
  }
  return undefined;
}

/** Notes that files are deleted. A folder is only deleted if the command is `recursive`. */
export function remove(words: Word[], recursive: boolean, effects: Effects): void {
  const { disk } = effects;
  for (const word of words) {
    for (const path of disk.expand(word)) {
      const isFolder = word.text.endsWith("/") || disk.isFolder(path);
      if (recursive || !isFolder) effects.remove(path, isFolder);
    }
  }
}

/** Notes the files that a move makes, and those that it takes away. */
export function move(args: Arguments, effects: Effects): void {
  for (const path of copyTargets(args, effects.disk)) effects.change({ path });
  remove(copySources(args), true, effects);
}

function runDd(operands: Word[], input: string | undefined, effects: Effects): void {
  const target = operands.findLast(({ text }) => text.startsWith("of="));
  if (!target) return;
  const path = effects.disk.resolve({ ...target, text: target.text.slice("of=".length) });
  // With any other operand, what it writes is not simply its input.
  const copiesInput = operands.every(({ text }) => /^(of|bs|status)=/.test(text));
  effects.send(path, copiesInput ? input : undefined, !copiesInput);
}

function runGit([action, ...words]: Word[], input: string, effects: Effects): void {
  if (action?.text === "mv") {
    const args = readArguments("mv", words);
    if (!findOption(args, "-n", "--dry-run")) move(args, effects);
  } else if (action?.text === "rm") {
    const args = readArguments("git rm", words, false, "--pathspec-from-file");
    // git expands wildcards itself, so quotes do not stop them. A leading `:` starts its own syntax.
    const paths = args.operands.map((word) => ({ ...word, quoted: false }));
    const isPlain = paths.every(({ text }) => text[0] !== ":");
    if (!isPlain || findOption(args, "-n", "--dry-run", "--cached")) return;
    remove(paths, findOption(args, "-r") !== undefined, effects);
  } else if (action?.text === "apply") {
    const args = readArguments("git apply", words);
    for (const change of gitApplyWrites(args, input, effects.disk)) effects.change(change);
  }
}
