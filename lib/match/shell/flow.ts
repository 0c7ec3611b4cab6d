// The control flow of a shell line: what a command's result means for the commands after it, and for
// the line's exit status. The reader only records tokens. They are parsed when a question is asked.
import { cached } from "../../util/cached.ts";
import { programName } from "./arguments.ts";
import type { CommandRun, SimpleCommand } from "./read.ts";

/**
 * A command, an operator or a keyword. The reader adds `$(` for a substitution, `sh` for a nested
 * shell's script, `function` before a function's body, and `command` for anything else that has an
 * exit status, such as `[[ ]]`.
 */
export type FlowToken = SimpleCommand | string;

type Positioned = Pick<CommandRun, "position">;

/** Whether the line may end while this command is still running, as after `&` without a `wait`. */
export function runsInBackground(run: Positioned): boolean {
  return traceOf(run)?.inBackground ?? false;
}

/** Whether exit status 0 of the line proves that this command ran and succeeded. */
export function decidesExitStatus(run: Positioned): boolean {
  return traceOf(run)?.exit.ok === SUCCEEDED;
}

/**
 * What is known about `earlier` whenever `later`, a command of the same line, starts: that it
 * succeeded (`a && b`), that it failed or never ran (`a || b`), or nothing (`a; b`).
 */
export function startsAfter(
  earlier: Positioned,
  later: Positioned,
): "success" | "failure" | "either" {
  const known = traceOf(earlier)?.atStart.get(later.position.index);
  return known === SUCCEEDED ? "success" : known === NOT_SUCCEEDED ? "failure" : "either";
}

/** Pipelines joined by `&&` and `||`. */
interface Chain {
  pipelines: Pipeline[];
  inBackground: boolean;
}

interface Pipeline {
  /** The operator before the pipeline. */
  operator: string;
  negated: boolean;
  commands: Command[];
}

interface Command {
  /** The token indexes of the command's wrappers and of the program itself. */
  runs: number[];
  /** Each part that a keyword or a bracket opens: `if`, `then`, `$(` and so on. */
  blocks: Block[];
  /** The command has its own exit status, unlike a bare assignment or a block. */
  hasStatus: boolean;
  isFunction: boolean;
}

interface Block {
  opener: string;
  chains: Chain[];
}

interface ParsedLine {
  /** Undefined if the line is nested too deeply. */
  chains: Chain[] | undefined;
  traces: Map<number, Trace | undefined>;
}

const MAX_DEPTH = 100;
/** Each trace reads the whole line, so a huge line gets only a few. The rest count as unknown. */
const MAX_TRACED_TOKENS = 1_000_000;
const OPENERS = ["(", "$(", "sh", "{", "if", "while", "until", "do", "case"];
/** The blocks that each keyword ends. */
const ENDS: Readonly<Record<string, string[]>> = {
  then: ["if", "elif"],
  elif: ["then"],
  else: ["then"],
  fi: ["then", "else"],
  do: ["while", "until"],
  done: ["do"],
  ";;": ["case", ";;"],
  esac: ["case", ";;"],
  "}": ["{"],
};
const CONTINUES = ["then", "elif", "else", "do", ";;"];

const parsedLines = new WeakMap<readonly FlowToken[], ParsedLine>();

function traceOf({ position: { line, index } }: Positioned): Trace | undefined {
  const { chains, traces } = cached(
    parsedLines,
    line,
    (): ParsedLine => ({ chains: parseFlow(line), traces: new Map() }),
  );
  if (!chains || traces.size * line.length > MAX_TRACED_TOKENS) return traces.get(index);
  return cached(traces, index, () => new Trace(line, index, chains));
}

/** Builds the chains of one block. */
class BlockBuilder {
  /** The command that the next tokens belong to. */
  #command: Command | undefined;
  #operator = ";";
  #negated = false;

  constructor(readonly block: Block) {}

  command(): Command {
    if (this.#command) return this.#command;
    const { chains } = this.block;
    if (this.#operator === ";" || chains.length === 0) {
      chains.push({ pipelines: [], inBackground: false });
    }
    const { pipelines } = chains.at(-1)!;
    if (this.#operator !== "|" || pipelines.length === 0) {
      pipelines.push({ operator: this.#operator, negated: this.#negated, commands: [] });
    }
    this.#negated = false;
    this.#command = { runs: [], blocks: [], hasStatus: false, isFunction: false };
    pipelines.at(-1)!.commands.push(this.#command);
    return this.#command;
  }

  addOperator(operator: string): void {
    if (operator === "!") {
      this.#negated = !this.#negated;
      return;
    }
    // A function's body may start on the next line.
    if (this.#command?.isFunction && this.#command.blocks.length === 0) return;
    if (operator === "&" && this.#command) this.block.chains.at(-1)!.inBackground = true;
    this.#operator = operator === "&" ? ";" : operator;
    this.#command = undefined;
  }
}

/** Accepts any tokens. A keyword that is out of place is ignored. */
function parseFlow(line: readonly FlowToken[]): Chain[] | undefined {
  const open = [new BlockBuilder({ opener: "", chains: [] })];
  const top = (): BlockBuilder => open.at(-1)!;
  const start = (opener: string): void => {
    const block: Block = { opener, chains: [] };
    top().command().blocks.push(block);
    open.push(new BlockBuilder(block));
  };
  for (const [index, token] of line.entries()) {
    if (typeof token !== "string") top().command().runs.push(index);
    if (typeof token !== "string" || token === "command") top().command().hasStatus = true;
    else if (token === "function") top().command().isFunction = true;
    else if (token === ")") {
      open.length = open.findLastIndex(({ block }) => ["(", "$(", "sh"].includes(block.opener));
    } else if (ENDS[token]?.includes(top().block.opener)) {
      open.pop();
      if (CONTINUES.includes(token)) start(token);
    } else if (OPENERS.includes(token)) start(token);
    else if (!ENDS[token]) top().addOperator(token);
    if (open.length > MAX_DEPTH) return undefined;
  }
  return open[0].block.chains;
}

/**
 * Bit flags for the possible results of the traced command at some point in the line. A value of 0
 * means that the point is unreachable.
 */
const SUCCEEDED = 1;
const NOT_SUCCEEDED = 2;

/** What may be true of the traced command if the last exit status is zero, and if it is not. */
interface State {
  ok: number;
  failed: number;
}

/** The state of one shell process. */
interface Shell {
  errexit: boolean;
  pipefail: boolean;
  /** `set -e` has no effect in a condition, after `!`, or before `&&` or `||`. */
  isTested: boolean;
  /** The states in which the shell may have exited early. */
  exits: State;
  /** A trap may replace the shell's exit status. */
  trapsExit?: boolean;
}

const UNREACHABLE: State = { ok: 0, failed: 0 };
const DETACHING = /^(start-(job|threadjob|process)|screen|tmux)$/i;

const possibleResults = ({ ok, failed }: State): number => ok | failed;
const anyStatus = (known: number): State => ({ ok: known, failed: known });
const union = (a: State, b: State): State => ({ ok: a.ok | b.ok, failed: a.failed | b.failed });

/** Follows every path through a line, and tracks whether one command has succeeded on it. */
class Trace {
  /** What may be true when each command starts, by its token index. */
  readonly atStart = new Map<number, number>();
  readonly exit: State;
  inBackground = false;

  constructor(private line: readonly FlowToken[], private traced: number, chains: Chain[]) {
    const shell = { errexit: false, pipefail: false, isTested: false, exits: UNREACHABLE };
    const start = { ok: NOT_SUCCEEDED, failed: 0 };
    this.exit = this.inSubshell(shell, (inner) => this.chains(chains, start, inner));
  }

  private inSubshell(outer: Shell, run: (shell: Shell) => State): State {
    const shell = { ...outer, exits: UNREACHABLE, trapsExit: false };
    const end = union(run(shell), shell.exits);
    return shell.trapsExit ? anyStatus(possibleResults(end)) : end;
  }

  private detached(state: State, shell: Shell, run: (shell: Shell) => State): State {
    const hadStarted = this.atStart.has(this.traced);
    const after = this.inSubshell(shell, run);
    this.inBackground ||= !hadStarted && this.atStart.has(this.traced);
    return { ok: possibleResults(state) | possibleResults(after), failed: 0 };
  }

  private tested(shell: Shell, isTested: boolean, run: () => State): State {
    const before = shell.isTested;
    shell.isTested ||= isTested;
    const state = run();
    shell.isTested = before;
    return state;
  }

  private chains(chains: Chain[], start: State, shell: Shell): State {
    return chains.reduce(
      (state, chain) =>
        chain.inBackground
          ? this.detached(state, shell, (inner) => this.chain(chain, state, inner))
          : this.chain(chain, state, shell),
      start,
    );
  }

  private chain({ pipelines }: Chain, start: State, shell: Shell): State {
    return pipelines.reduce((state, { operator, negated, commands }, at) => {
      const [succeeded, failed] = [{ ...state, failed: 0 }, { ...state, ok: 0 }];
      const [runs, skips] = operator === "&&"
        ? [succeeded, failed]
        : operator === "||"
        ? [failed, succeeded]
        : [state, UNREACHABLE];
      const isTested = negated || at < pipelines.length - 1;
      const after = this.tested(shell, isTested, () => this.pipeline(commands, runs, shell));
      return union(skips, negated ? { ok: after.failed, failed: after.ok } : after);
    }, start);
  }

  private pipeline(commands: Command[], start: State, shell: Shell): State {
    let state = start;
    if (commands.length === 1) state = this.command(commands[0], start, shell);
    else {
      let provesSuccess = false;
      for (const command of commands) {
        // The commands of a pipeline start together, so none waits for another's result.
        const before = anyStatus(possibleResults(start) | possibleResults(state));
        state = this.inSubshell(shell, (inner) => this.command(command, before, inner));
        provesSuccess ||= shell.pipefail && state.ok === SUCCEEDED;
      }
      if (provesSuccess) state = { ok: SUCCEEDED, failed: possibleResults(state) };
    }
    // `set -e` applies to the commands inside `{ }` or `if`, not to the block's own status.
    const [{ blocks }] = commands;
    const isBlock = commands.length === 1 && /^(\{|if)$/.test(blocks[0]?.opener);
    if (!shell.errexit || shell.isTested || isBlock) return state;
    shell.exits = union(shell.exits, { ...state, ok: 0 });
    return { ...state, failed: 0 };
  }

  private command(command: Command, start: State, shell: Shell): State {
    const { words = [] } = (this.line[command.runs.at(-1)!] ?? {}) as Partial<SimpleCommand>;
    const run = (shell: Shell): State => {
      let state = start;
      for (const { opener, chains } of command.blocks) {
        if (opener !== "$(") continue;
        const before = state;
        state = this.inSubshell(
          { ...shell, errexit: false },
          (inner) => this.chains(chains, before, inner),
        );
        // PowerShell's blocks and the commands of `find` may not run at all.
        if (command.hasStatus) state = anyStatus(possibleResults(before) | possibleResults(state));
      }
      for (const index of command.runs) this.atStart.set(index, possibleResults(state));
      const blocks = command.blocks.filter(({ opener }) => opener !== "$(");
      if (blocks.length > 0) state = this.blocks(blocks, words, state, shell);
      else if (command.hasStatus) state = this.program(words, state, shell);
      if (command.runs.includes(this.traced)) {
        state = { ok: state.ok && SUCCEEDED, failed: state.failed && NOT_SUCCEEDED };
      }
      // `exec a` replaces the shell, so the line may end here.
      const isExec = command.runs.length > 1 &&
        (this.line[command.runs[0]] as SimpleCommand).words[0] === "exec";
      if (isExec) shell.exits = union(shell.exits, state);
      return state;
    };
    if (command.isFunction) {
      return anyStatus(possibleResults(start) | possibleResults(this.inSubshell(shell, run)));
    }
    return DETACHING.test(programName(words[0] ?? ""))
      ? this.detached(start, shell, run)
      : run(shell);
  }

  /** `words` is the command that the blocks belong to, as in `bash -e -c '…'`. */
  private blocks(blocks: Block[], words: string[], start: State, shell: Shell): State {
    let end = UNREACHABLE;
    /** What may be true if the next branch is taken, and if none has been. */
    let [taken, skipped] = [possibleResults(start), 0];
    for (const { opener, chains } of blocks) {
      const run = (state: State, inner = shell): State => this.chains(chains, state, inner);
      switch (opener) {
        case "{":
          return run(start);
        case "(":
          return this.inSubshell(shell, (inner) => run(start, inner));
        case "sh": {
          const options = { ...shell, errexit: false, pipefail: false, isTested: false };
          setOptions(words, options);
          return this.inSubshell(options, (inner) => run(anyStatus(possibleResults(start)), inner));
        }
        case "if":
        case "elif":
        case "while":
        case "until": {
          const before = opener === "elif" ? anyStatus(skipped) : start;
          const { ok, failed } = this.tested(shell, true, () => run(before));
          [taken, skipped] = opener === "until" ? [failed, ok] : [ok, failed];
          break;
        }
        case "then":
          end = union(end, run(anyStatus(taken)));
          break;
        case "else":
          return union(end, run(anyStatus(skipped)));
        default:
          // A loop's body or an arm of `case` may run any number of times.
          end = union(
            end,
            anyStatus(possibleResults(start) | possibleResults(run(anyStatus(taken)))),
          );
      }
    }
    return union(end, { ok: skipped, failed: 0 });
  }

  private program(words: string[], state: State, shell: Shell): State {
    const [program, status = "$?"] = words;
    const known = possibleResults(state);
    switch (program) {
      case "exit": {
        const exit = status === "$?"
          ? state
          : /^[1-9]\d?$/.test(status)
          ? { ok: 0, failed: known }
          : anyStatus(known);
        shell.exits = union(shell.exits, exit);
        return UNREACHABLE;
      }
      case "false":
        return { ok: 0, failed: known };
      case "set":
        setOptions(words, shell);
        break;
      case "trap":
        shell.trapsExit ||= /\bexit +0\b/.test(words[1] ?? "") &&
          /\b(EXIT|ERR|0)\b/.test(words.slice(2).join(" "));
        break;
      case "wait":
        this.inBackground = false;
    }
    return anyStatus(known);
  }
}

/** Applies the options of `set`, or of a shell such as `bash -eo pipefail`. */
function setOptions(words: string[], shell: Shell): void {
  words.forEach((word, at) => {
    if (!/^[-+][a-zA-Z]+$/.test(word)) return;
    const long = word.endsWith("o") ? words[at + 1] : undefined;
    if (word.includes("e") || long === "errexit") shell.errexit = word[0] === "-";
    if (long === "pipefail") shell.pipefail = word[0] === "-";
  });
}
