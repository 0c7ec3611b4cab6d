import { cached } from "../../util/cached.ts";
import { escapeControls, shellQuote } from "../../util/text.ts";
import { type Change, MAX_PARSED } from "../edits/change.ts";
import { programName } from "./arguments.ts";
import { runCmdlet } from "./cmdlets.ts";
import { Disk, type NewWorkTree, type ShellPlace } from "./disk.ts";
import { Effects, MAX_TEXT } from "./effects.ts";
import type { FlowToken } from "./flow.ts";
import { noteGitState, setsGitFolder, workingFolderOf } from "./folders.ts";
import { type Message, messageOf } from "./message.ts";
import { filesPrintedBy } from "./names.ts";
import { parsePosix } from "./posix.ts";
import { parsePowerShell } from "./powershell.ts";
import { runProgram } from "./programs.ts";
import { hasTooManyRunners } from "./runners.ts";
import {
  CHARACTERS_PER_STEP,
  knownText,
  literalText,
  nested,
  newLimits,
  type ParsedCommand,
  type Word,
} from "./syntax.ts";
import { changesFolder, findCommands, MAX_WRAPPERS, shellScript, unwrap } from "./wrappers.ts";

export type { ShellPlace };

/** The language of a shell line. */
export type Dialect = "posix" | "powershell";

/** A program and its arguments. */
export interface SimpleCommand {
  /** Without quotes, redirections or leading `VAR=x`. */
  words: string[];
  /** The command as one line, for display and hashing. Independent of how the words were quoted. */
  text: string;
}

/** One occurrence of a command in a line. */
export interface CommandRun {
  command: SimpleCommand;
  /**
   * The command's working folder, after `cd` and options such as `git -C`; undefined if unknown.
   */
  folder: string | undefined;
  /** Set if the command runs in a work tree that this line creates. `folder` is then undefined. */
  newTree?: NewWorkTree;
  /**
   * As written in the line, with its variables, wrappers, redirections and here-documents. Inside
   * `sh -c`, the shell's variables and wrappers come first. Inside `find -exec`, it is all of `find`.
   */
  written: string;
  /** The variables exported earlier in the line, as a `NAME=value ` prefix for `written`. */
  exported: string;
  /** The parsed words, which record whether they contain variables. */
  words: Word[];
  /** `xargs` or `find -exec` adds arguments that the line does not show. */
  hasHiddenArguments: boolean;
  /** The commit, tag or pull request message that the command supplies. */
  message?: Message;
  /** The control flow of the whole line, and this run's index in it. See `flow.ts`. */
  position: { line: readonly FlowToken[]; index: number };
}

/** One pipeline of a line, or a single command. */
export interface ShellStep {
  runs: CommandRun[];
  /** The files that the step is known to write, delete or move away. */
  writes: string[];
}

/** What a shell line does, as far as its text shows. All paths are absolute. */
export interface ShellReading {
  /** Without duplicates. A wrapper is a command too: `sudo ls` gives itself and `ls`. */
  commands: SimpleCommand[];
  /** The commands in the order of the line, with duplicates. */
  steps: ShellStep[];
  /** One for each written file. */
  changes: Change[];
  /** The files that the line prints, if printing is all it does, as with `cat a`. */
  printed: string[];
  /** The folders that the line enters with `cd`. */
  folders: string[];
  /**
   * The limits that the line exceeded, each worded to follow "too many". If there are any, part of
   * the line was not analysed.
   */
  exceeded: string[];
}

/** What a command reads or prints. */
interface Stream {
  /** The literal parts. */
  text: string | undefined;
  /** The full text with variables unexpanded, in case a shell runs it as a script. */
  script?: string;
}

/** How many files are read for the messages of one line. Further ones count as unknown. */
const MAX_MESSAGE_FILES = 20;
/** The number of most recently exported variables to remember. */
const MAX_EXPORTS = 8;
/** A substitution's text is part of every command around it, so a huge one would be copied often. */
const MAX_SHOWN_WORD = 4096;
/**
 * How many of a command's operands are searched when matching the part of a pattern after `...`.
 */
export const MAX_OPERANDS = 10_000;

/** Reads a shell line without running it. The work is linear and bounded, whatever the line. */
export function readShell(
  line: string,
  place: ShellPlace,
  dialect: Dialect = "posix",
): ShellReading {
  const limits = newLimits();
  const { exceeded } = limits;
  const disk = new Disk(place, dialect === "powershell", exceeded);
  const effects = new Effects(disk);
  const commands = new Map<string, SimpleCommand>();
  const flow: FlowToken[] = [];

  /** Records the commands that `read` finds as one block of the control flow. */
  const inBlock = <T>(opener: "(" | "$(" | "sh", read: () => T): T => {
    flow.push(opener);
    const result = read();
    flow.push(")");
    return result;
  };

  let filesRead = 0;
  const readFile = (file: Word, folder: string | undefined): string | undefined =>
    disk.scoped(() => {
      disk.cwd = folder;
      const path = ++filesRead <= MAX_MESSAGE_FILES ? disk.resolve(file) : undefined;
      return path && effects.textOf(path, place.read);
    });

  /** The variables and wrappers before the nested shells that are being read. */
  let prefix = "";

  const runWords = (
    words: Word[],
    input: Stream | undefined,
    dialect: Dialect,
    written: string,
  ): Stream | undefined => {
    const layers = unwrap(words);
    if (layers.length === 0) return dialect === "powershell" ? input : undefined;
    if (layers.length > MAX_WRAPPERS || hasTooManyRunners(layers.at(-1)!)) exceeded.add("wrappers");
    if (words.length > MAX_OPERANDS) exceeded.add("arguments");
    const leading = words.slice(0, -layers.at(-1)!.length);
    const hasGitDirVariable = leading.some(setsGitFolder);
    const run = (): Stream | undefined => {
      disk.hasGitDirVariable ||= hasGitDirVariable;
      const exported = disk.exported.map((variable) => `${variable} `).join("");
      let hasHiddenArguments = words.some(({ text }) => text === "{}");
      for (const layer of layers) {
        const made = simpleCommand(layer);
        const command = cached(commands, made.text, () => made);
        const position = { line: flow, index: flow.push(command) - 1 };
        const where = workingFolderOf(layer, disk);
        const message = hasHiddenArguments ? undefined : messageOf(layer, {
          input: wholeText(input),
          read: (file, from) => readFile(file, from === "shell" ? disk.cwd : where.folder),
        });
        const run = {
          command,
          ...where,
          written,
          exported,
          words: layer,
          hasHiddenArguments,
          position,
        };
        effects.ran(message ? { ...run, message } : run);
        hasHiddenArguments ||= programName(layer[0].text) === "xargs";
        if (changesFolder(layer)) disk.cwd = undefined;
      }
      noteGitState(layers.at(-1)!, disk);
      noteExports(layers.at(-1)!, disk);
      return runInnermost(layers, leading, input, dialect, written);
    };
    // What a variable or a wrapper changes applies to this command only.
    return hasGitDirVariable || layers.some(changesFolder) ? disk.scoped(run) : run();
  };

  /** Runs the command inside all wrappers, and returns its output. */
  const runInnermost = (
    layers: Word[][],
    leading: Word[],
    input: Stream | undefined,
    dialect: Dialect,
    written: string,
  ): Stream | undefined => {
    const [first, ...args] = layers.at(-1)!;
    const program = programName(first.text);
    if (program === "find") return runFind(args, written);
    const script = shellScript(program, args);
    if (script === "input") {
      // `xargs` consumes the input, so the shell does not get it.
      if (!input?.script || layers.some(([{ text }]) => programName(text) === "xargs")) return;
      return runShell(input.script, undefined, leading);
    }
    if (script) return runShell(script.text, input, leading);
    effects.writer = written;
    const run = { program, words: args, input: input?.text };
    const text = (dialect === "posix" ? runProgram : runCmdlet)(run, effects);
    if (text === undefined) return undefined;
    // The program passes its input through, as `cat` and `tee` do.
    if (text === input?.text) return input;
    return { text, script: args.some(({ dynamic }) => dynamic) ? undefined : text };
  };

  const runFind = (args: Word[], written: string): undefined => {
    for (const { words, elsewhere } of findCommands(args)) {
      disk.scoped(() => {
        if (elsewhere) disk.cwd = undefined;
        inBlock("$(", () => nested(limits, () => runWords(words, undefined, "posix", written)));
      });
    }
  };

  const runShell = (source: string, input: Stream | undefined, leading: Word[]) => {
    limits.steps -= source.length / CHARACTERS_PER_STEP;
    const outerPrefix = prefix;
    prefix += leading.map(({ text }) => `${shownWord(text)} `).join("");
    const output = nested(limits, () => {
      const script = parsePosix(source, limits);
      return inBlock("sh", () => disk.scoped(() => runScript(script, "posix", input)));
    });
    prefix = outerPrefix;
    return output;
  };

  /** Returns the script's output. Its first command reads `given`, as in `sh -c 'cat > a' <<E`. */
  const runScript = (
    script: ParsedCommand[],
    dialect: Dialect,
    given?: Stream,
  ): Stream | undefined => {
    let output = given;
    let printed: string | undefined;
    script.forEach((command, index) => {
      const { words, redirects, inner, group, piped, inSubprocess } = command;
      // The prefix is copied into the text of each command, so a huge one uses up the steps.
      if (prefix && (limits.steps -= prefix.length / CHARACTERS_PER_STEP) <= 0) prefix = "";
      const written = prefix + command.written;
      for (const token of command.before ?? []) flow.push(token);
      for (const part of inner) {
        const runPart = () => inBlock("$(", () => runScript(part, dialect));
        // PowerShell's brackets start no process, so a `cd` in them lasts.
        if (dialect === "posix") disk.scoped(runPart);
        else runPart();
      }
      // The shell opens these files first, so `cd a > log` writes outside `a`.
      const paths = redirects.map(({ target }) => disk.resolve(target));
      const input = command.input
        ? streamOf(command.input)
        : piped || index === 0
        ? output
        : undefined;
      const run = (): void => {
        const runGroup = () => group && runScript(group, dialect, input);
        const ofGroup = command.subshell ? inBlock("(", runGroup) : runGroup();
        if (!piped) effects.startStep();
        output = runWords(words, input, dialect, written) ?? ofGroup;
      };
      if (inSubprocess) disk.scoped(run);
      else run();
      // An assignment such as `a=$(b)` has the exit status of its substitution.
      if (!group && (words.length === 0 || inner.length === 0)) flow.push("command");
      for (const token of command.after) flow.push(token);
      effects.writer = written;
      const outputRedirect = redirects.findLastIndex(({ takesOutput }) => takesOutput);
      redirects.forEach(({ appends }, at) => {
        const sent = at === outputRedirect ? output : undefined;
        const whole = wholeText(sent);
        if (whole === undefined) effects.send(paths[at], sent?.text, appends);
        else effects.sendWhole(paths[at], whole, appends);
      });
      if (outputRedirect >= 0) output = undefined;
      if (output?.text === undefined || script[index + 1]?.piped) return;
      if ((printed ??= "").length < MAX_TEXT) printed += output.text;
    });
    return printed === undefined ? undefined : { text: printed };
  };

  const script = (dialect === "posix" ? parsePosix : parsePowerShell)(line, limits);
  runScript(script, dialect);
  // The part that was not read may run anything.
  if (limits.steps <= 0) flow.push(";", "command");
  if (Math.min(limits.steps, limits.documents?.steps ?? 1) <= 0) {
    exceeded.add("words or nested brackets");
  }
  if (line.length > MAX_PARSED) exceeded.add("characters");
  const printed = dialect === "posix" ? filesPrintedBy(line, script) : [];
  return {
    commands: [...commands.values()],
    steps: effects.steps(),
    changes: effects.changes(),
    printed: printed.flatMap((word) => disk.resolve(word) ?? []),
    folders: [...effects.entered],
    exceeded: [...exceeded],
  };
}

/** Records what `export` or `unset` changes for the later commands. */
function noteExports([program, ...words]: Word[], disk: Disk): void {
  if (program.text !== "export" && program.text !== "unset") return;
  for (const { text } of words) {
    const [, name, value] = /^(\w{1,80})(?:=(.{0,200})|$)/s.exec(text) ?? [];
    if (!name || (value === undefined && program.text === "export")) continue;
    disk.exported = [
      ...disk.exported.filter((variable) => !variable.startsWith(`${name}=`)),
      ...value === undefined ? [] : [`${name}=${value && shownWord(value)}`],
    ].slice(-MAX_EXPORTS);
  }
}

function streamOf(word: Word): Stream {
  return { text: knownText(literalText(word), [word]), script: word.text };
}

/** A stream's text, unless a variable or a substitution is missing from it. */
function wholeText(stream: Stream | undefined): string | undefined {
  return stream?.text === stream?.script ? stream?.text : undefined;
}

function simpleCommand(command: Word[]): SimpleCommand {
  const words = command.map(({ text }) => text);
  return { words, text: escapeControls(words.map(shownWord).join(" ")) };
}

function shownWord(word: string): string {
  const start = word.slice(0, MAX_SHOWN_WORD);
  const rest = start === word ? "" : `…(${word.length - start.length} more)`;
  return (/^$|[\s'";&|<>]/.test(start) ? shellQuote(start) : start) + rest;
}
