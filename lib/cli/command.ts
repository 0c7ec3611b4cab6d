import { AGENTS } from "../agents/table.ts";
import { type Layer, LAYERS } from "../model/layers.ts";
import type { Workspace } from "../project/workspace.ts";
import { BeeError } from "../util/errors.ts";
import { type Flag, type Flags, readFlags, type Values } from "./flags.ts";
import type { Screen } from "./screen.ts";

/** What a command produced: the data for `--json`, and how to show it otherwise. */
export interface Result {
  /** The JSON result. If it has a `warnings` field, the warnings are printed last. */
  data: object;
  show(screen: Screen): void;
  /** Print the result, but exit with 1. */
  failed?: boolean;
}

/** One command of the command line. */
export interface Command {
  /** The words that call it, such as `rule add`. */
  name: string;
  summary: string;
  /** The operands as the help shows them, and their minimum and maximum number. */
  operands?: [usage: string, least: number, most: number];
  flags?: Flags;
  example: string;
  /** The command prints its own format, so it has no `--json` flag. */
  raw?: boolean;
  /** The command is strictly read-only: it skips even the cleanup of leftover temporary files. */
  writesNothing?: boolean;
  /**
   * Shell completions for the next operand. By default, `operands` decides between ids and files.
   */
  suggest?(before: readonly string[]): readonly string[];
  run(args: Args, workspace: Workspace): Result | Promise<Result>;
}

/** The commands under one heading of the help. */
export interface CommandGroup {
  title: string;
  commands: readonly Command[];
}

/** Declares a command, whose `run` gets its flags, and `json`, by their declared names and types. */
export function defineCommand<const F extends Flags = Record<never, Flag>>(
  command: Omit<Command, "flags" | "run"> & {
    flags?: F;
    run(args: Args<Values<F> & { json?: boolean }>, workspace: Workspace): Result | Promise<Result>;
  },
): Command {
  return command as Command;
}

/** The flags that choose a layer. */
export const LAYER_FLAGS = {
  global: { help: "for you, in every project" },
  shared: { help: "for the team, in the repository's .bee folder" },
} as const satisfies Flags;

/** The layer flags of the list commands, where they act as filters. */
export const LAYER_FILTER_FLAGS = {
  global: { help: "only those that you have in every project" },
  shared: { help: "only the team's, from the repository's .bee folder" },
} as const satisfies Flags;

/** The flag that names files by glob. */
export const PATH_FLAG = {
  value: "GLOB",
  repeats: true,
  help: "the files that it applies to, as a quoted .gitignore pattern",
} as const satisfies Flag;

/** The flag that replaces the text of a rule or note. */
export const NEW_TEXT_FLAG = { value: "TEXT", help: "the new text" } as const satisfies Flag;

/** The flag that moves a rule or note to another layer. */
export const NEW_LAYER_FLAG = {
  value: "LAYER",
  choices: LAYERS,
  help: "move it to project (you, here), shared (the team) or global (you, everywhere)",
} as const satisfies Flag;

/** The shared part of a flag that names an agent. Each command adds its own `help`. */
export const AGENT_FLAG = { value: "NAME", choices: AGENTS.map(({ name }) => name) } as const;

/** Every flag that a command takes. */
export function flagsOf(command: Command): Flags {
  return { ...command.flags, ...!command.raw && { json: { help: "print the result as JSON" } } };
}

/** A command's validated arguments. `V` has the types of its flags. */
export class Args<V = Record<string, unknown>> {
  readonly operands: string[];
  readonly flags: V;

  constructor(readonly command: Command, words: readonly string[]) {
    try {
      const { values, operands } = readFlags(flagsOf(command), words);
      this.flags = values as V;
      this.operands = operands;
    } catch (error) {
      throw error instanceof BeeError ? this.usageError(error.message) : error;
    }
    this.#countOperands();
  }

  /** The layer that `--global` or `--shared` names. */
  layer(this: Args<V & { global: boolean; shared: boolean }>): Layer | undefined {
    this.exclude("global", "shared");
    return this.flags.global ? "global" : this.flags.shared ? "shared" : undefined;
  }

  /** Refuses two flags that contradict each other. */
  exclude(one: keyof V & string, other: keyof V & string): void {
    const isGiven = (name: keyof V): boolean =>
      [this.flags[name]].flat().some((value) => value !== undefined && value !== false);
    if (isGiven(one) && isGiven(other)) {
      throw this.usageError(`Use --${one} or --${other}, not both.`);
    }
  }

  /** A usage error that points to the command's help. */
  usageError(message: string): BeeError {
    return new BeeError("usage", `${message}\nSee: bee ${this.command.name} --help`);
  }

  #countOperands(): void {
    const [usage, least, most] = this.command.operands ?? ["", 0, 0];
    if (this.operands.length < least) throw this.usageError(`${this.command.name} needs ${usage}.`);
    if (this.operands.length <= most) return;
    const hint = usage === "<text>" ? " Put the whole text in quotes." : "";
    throw this.usageError(`Unexpected argument '${this.operands[most]}'.${hint}`);
  }
}
