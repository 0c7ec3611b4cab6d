// Programs that run another command.
import { findOption, programName, readArguments } from "./arguments.ts";
import { plainWord, type Word } from "./syntax.ts";

/**
 * The wrappers. Each value lists options that take a value, in addition to those in
 * `VALUE_OPTIONS`.
 */
export const WRAPPERS: Readonly<Record<string, string>> = {
  sudo: "",
  env: "",
  timeout: "",
  xargs: "",
  nice: "",
  ionice: "-c -n --class --classdata",
  nohup: "",
  setsid: "",
  stdbuf: "-i -o -e --input --output --error",
  time: "",
  exec: "",
  command: "",
};
const FIND_ACTIONS = ["-exec", "-execdir", "-ok", "-okdir"];
const SHELLS = ["sh", "bash", "dash", "ksh", "zsh"];
/** How many wrappers before a command are followed. */
export const MAX_WRAPPERS = 8;

/** A command and the commands that it wraps: `sudo env A=1 ls`, `env A=1 ls` and `ls`. */
export function unwrap(words: Word[]): Word[][] {
  const layers: Word[][] = [];
  while (layers.length <= MAX_WRAPPERS) {
    const start = words.findIndex(({ text }) => !/^[A-Za-z_]\w*\+?=/.test(text));
    if (start < 0) break;
    layers.push(words.slice(start));
    const name = programName(words[start].text);
    if (!Object.hasOwn(WRAPPERS, name)) break;
    const args = readArguments(name, words.slice(start + 1), true, WRAPPERS[name]);
    const runsNothing = name === "command"
      ? findOption(args, "-v", "-V")
      : name === "sudo" && findOption(args, "-l", "--list", "-e", "--edit");
    if (runsNothing) break;
    words = args.operands.slice(name === "timeout" ? 1 : 0);
  }
  return layers;
}

/** Whether a wrapper runs its command in another folder, as `env -C` does. */
export function changesFolder([program, ...words]: Word[]): boolean {
  const name = programName(program.text);
  const short = name === "env" ? "-C" : name === "sudo" ? "-D" : undefined;
  return !!short && !!findOption(readArguments(name, words, true), short, "--chdir");
}

/**
 * The script of `sh -c` or `eval`, or "input" if a shell reads its script from stdin. Otherwise
 * undefined.
 */
export function shellScript(program: string, words: Word[]): Word | "input" | undefined {
  if (program === "eval" && words.length > 0 && !words.some(({ dynamic }) => dynamic)) {
    return plainWord(words.map(({ text }) => text).join(" "));
  }
  if (!SHELLS.includes(program)) return undefined;
  const args = readArguments("sh", words, true);
  const [first] = args.operands;
  if (findOption(args, "-n")) return undefined;
  if (findOption(args, "-c")) return first;
  const readsInput = !first || ["-", "/dev/stdin"].includes(first.text) || findOption(args, "-s");
  return readsInput ? "input" : undefined;
}

/**
 * The commands that `find` runs. `elsewhere` marks `-execdir` and `-okdir`, which run in each
 * file's folder.
 */
export function findCommands(words: Word[]): { words: Word[]; elsewhere: boolean }[] {
  const commands = [];
  let action = -1;
  for (const [at, { text }] of words.entries()) {
    if (action < 0) action = FIND_ACTIONS.includes(text) ? at : -1;
    else if (text === ";" || (text === "+" && words[at - 1].text === "{}")) {
      const elsewhere = words[action].text.endsWith("dir");
      commands.push({ words: words.slice(action + 1, at), elsewhere });
      action = -1;
    }
  }
  return commands;
}
