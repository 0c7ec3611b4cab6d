import type { Workspace } from "../store/workspace.ts";
import type { Args } from "./args.ts";
import type { Screen } from "./screen.ts";

/** One flag of a command. */
export interface Flag {
  /** The name of its value in the help; a flag without one is a switch. */
  value?: string;
  repeats?: boolean;
  help: string;
}

/** What a command produced: the data for `--json`, and how to show it otherwise. */
export interface Result {
  /** Its `warnings`, if it has any, are shown last. */
  data: object;
  show(screen: Screen): void;
  /** Exit 1, though the result is printed. */
  failed?: boolean;
}

/** One command of the command line. */
export interface Command {
  /** The words that call it, such as `rule add`. */
  name: string;
  summary: string;
  /** Its operands in the help, and how many it takes at least and at most. */
  operands?: [usage: string, least: number, most: number];
  flags?: Record<string, Flag>;
  example: string;
  /** It prints its own format, so it takes no `--json`. */
  raw?: boolean;
  run(args: Args, workspace: Workspace): Result | Promise<Result>;
}

/** The flags that choose a layer. */
export const LAYER_FLAGS: Record<string, Flag> = {
  global: { help: "yours, in every project" },
  shared: { help: "the team's, in the repository's .bee folder" },
};

/** The flag that names files by glob. */
export const PATH_FLAG: Flag = {
  value: "GLOB",
  repeats: true,
  help: "gitignore style, from the repository's root; quote it",
};

/** The flag that gives a rule or note another text. */
export const NEW_TEXT_FLAG: Flag = { value: "TEXT", help: "the new text" };

/** The flag that moves a rule or note. */
export const NEW_LAYER_FLAG: Flag = { value: "LAYER", help: "project, shared or global" };
