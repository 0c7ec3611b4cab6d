// What well-known programs do to files and to the current folder, and what they print.
import { basename } from "@std/path/posix/basename";
import { resolvePath } from "../../util/paths.ts";
import { type Arguments, findOption, readArguments } from "./arguments.ts";
import type { Disk } from "./disk.ts";
import type { Effects } from "./effects.ts";
import { gitApplyWrites, patchWrites } from "./patches.ts";
import { unescape } from "./posix.ts";
import { knownText, literalText, plainWord, type Word } from "./syntax.ts";

/** One run of a program. */
export interface Invocation {
  program: string;
  words: Word[];
  /** Its standard input, if that is known. */
  input: string | undefined;
}

/**
 * The programs that bee models. Each value lists options that take a value, in addition to those in
 * `VALUE_OPTIONS`.
 */
const KNOWN_PROGRAMS: Readonly<Record<string, string>> = {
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

/** Records a program's effects, and returns its output if that is known. */
export function runProgram(run: Invocation, effects: Effects): string | undefined {
  const { program, input } = run;
  if (!Object.hasOwn(KNOWN_PROGRAMS, program)) return undefined;
  if (program === "echo") return echoOutput(run.words);
  if (program === "printf") return printfOutput(run.words, effects.disk.exceeded);
  const { disk } = effects;
  const words = run.words.flatMap(disk.expander.braces);
  const args = readArguments(
    program,
    words,
    program === "git",
    KNOWN_PROGRAMS[program] || undefined,
  );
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
      disk.scoped(() => {
        for (const { names, value } of options) {
          if (names[0] === "-C") disk.cwd = disk.resolve(value);
        }
        runGit(operands, input ?? "", effects);
      });
  }
  return undefined;
}

/** Records that files are deleted. A folder is only deleted if the command is `recursive`. */
export function remove(words: Word[], recursive: boolean, effects: Effects): void {
  const { disk } = effects;
  for (const word of words) {
    for (const path of disk.expand(word)) {
      const isFolder = word.text.endsWith("/") || disk.isFolder(path);
      if (recursive || !isFolder) effects.remove(path, isFolder);
    }
  }
}

/** Records the files that a move makes, and those that it removes. */
export function move(args: Arguments, effects: Effects): void {
  for (const path of copyTargets(args, effects.disk)) effects.change({ path });
  remove(copySources(args), true, effects);
}

function runDd(operands: Word[], input: string | undefined, effects: Effects): void {
  const target = operands.findLast(({ text }) => text.startsWith("of="));
  if (!target) return;
  const path = effects.disk.resolve({ ...target, text: target.text.slice("of=".length) });
  // With any other operand, `dd` does not write an exact copy of its input.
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

/** The files that `sed` edits in place. */
function sedTargets(words: Word[]): Word[] {
  const args = readArguments("sed", words);
  const { options, operands } = args;
  if (!options.some(({ text }) => /^(-[nErsuz]*i|--in-place)/.test(text))) return [];
  const hasScript = findOption(args, "-e", "-f", "--expression", "--file");
  // BSD sed takes the backup suffix as a word of its own: `-i ''` or `-i .bak`.
  const suffix = words[words.findIndex(({ text }) => text === "-i") + 1];
  const hasSuffix = suffix === operands[0] && operands.length > (hasScript ? 1 : 2) &&
    /^(\.\w+)?$/.test(suffix.text);
  return operands.slice(Number(hasSuffix) + Number(!hasScript));
}

/** The files that `perl` edits in place. */
function perlTargets(words: Word[]): Word[] {
  const args = readArguments("perl", words, true);
  if (!args.options.some(({ text }) => /^-[\dalnpsw]*i/.test(text))) return [];
  return args.operands.slice(findOption(args, "-e", "-E") ? 0 : 1);
}

/** The source operands of `cp`, `install` or `mv`. */
function copySources(args: Arguments): Word[] {
  return findOption(args, "-t", "--target-directory") ? args.operands : args.operands.slice(0, -1);
}

/** The files that `cp`, `install` or `mv` makes. */
export function copyTargets(args: Arguments, disk: Disk): string[] {
  const folder = findOption(args, "-t", "--target-directory")?.value;
  const word = folder ?? args.operands.at(-1);
  const sources = copySources(args);
  const target = disk.resolve(word);
  if (!word || !target || sources.length === 0) return [];
  const intoFolder = folder || sources.length > 1 || /[\\/]$/.test(word.text) ||
    (!findOption(args, "-T") && disk.isFolder(target));
  const copy = (source: string | undefined, path: string): string[] =>
    source && disk.isFolder(source)
      ? disk.expander.filesIn(source).map((file) => `${path}/${file}`)
      : [path];
  if (!intoFolder) return copy(disk.expand(sources[0])[0], target);
  // `folder/.` copies the folder's contents, not the folder itself.
  return sources.flatMap((operand) =>
    disk.expand(operand).flatMap((source) =>
      copy(
        source,
        /(^|\/)\.\/?$/.test(operand.text) ? target : resolvePath(target, basename(source)),
      )
    )
  );
}

/** `printf` repeats its format until the arguments run out, so a short line can print a lot. */
const MAX_REPEATED = 1024 * 1024;
const MAX_CONVERSIONS = 10_000;
const CONVERSION = /(%%|%[-+ #0]{0,5}(?:\d{1,9}|\*)?(?:\.(?:\d{0,9}|\*))?[a-zA-Z])/;

/** What `echo` prints. */
export function echoOutput(words: Word[]): string | undefined {
  const first = words.findIndex(({ text }) => !/^-[neE]+$/.test(text));
  const texts = words.map(literalText);
  const flags = texts.splice(0, first < 0 ? texts.length : first).join("");
  const text = texts.join(" ");
  const output = (flags.includes("e") ? unescape(text) : text) + (flags.includes("n") ? "" : "\n");
  return knownText(output, words);
}

/** What `printf` prints, without padding, and with numbers as they were written. */
export function printfOutput(words: Word[], exceeded: Set<string>): string | undefined {
  const [format, ...args] = words[0]?.text === "--" ? words.slice(1) : words;
  if (!format || format.text.startsWith("-v")) return undefined;
  // The text between conversions, with each `%%` joined in.
  const texts = [""];
  const conversions: string[] = [];
  literalText(format).split(CONVERSION, 2 * MAX_CONVERSIONS + 1).forEach((piece, at) => {
    if (at % 2 === 0) texts[conversions.length] += unescape(piece);
    else if (piece === "%%") texts[conversions.length] += "%";
    else texts[conversions.push(piece)] = "";
  });
  let output = "";
  let next = 0;
  do {
    output += texts[0];
    conversions.forEach((conversion, at) => {
      // Each `*` takes an argument for a width.
      next += conversion.split("*").length;
      const value = args[next - 1] ? literalText(args[next - 1]) : "";
      output += (conversion.endsWith("b") ? unescape(value) : value) + texts[at + 1];
    });
  } while (next > 0 && next < args.length && output.length < MAX_REPEATED);
  if (conversions.length >= MAX_CONVERSIONS || (next > 0 && next < args.length)) {
    exceeded.add("conversions in printf");
  }
  return knownText(output, words);
}
