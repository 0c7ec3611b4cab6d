import type { Finding } from "../../model/finding.ts";
import { type Level, RESULTS_FLAG } from "../setup.ts";
import type { AgentFile } from "./places.ts";

/** Installs, uninstalls and checks bee's hook in one agent's files. */
export interface Installer {
  /** Whether a file's text runs bee, even if the agent could not read it. */
  containsBee(text: string): boolean;
  /** The hook that this version of bee installs at the user or project level. */
  hook(level: Level): Promise<Hook>;
  /**
   * A file's text without bee; undefined removes the file.
   *
   * @param kept From `Addition`; `/` stands for the file itself.
   */
  remove(file: string, text: string, kept: readonly string[]): string | undefined;
  /**
   * Runs and checks bee's hooks in the agent's files. At least one of the files must contain a
   * hook.
   */
  examine(places: readonly AgentFile[]): Promise<Examination>;
}

/** bee's hook for one agent, ready to go into a file. */
export interface Hook {
  /** The hook command that the agent runs, or for a plugin an equivalent command. */
  command: string;
  addTo(file: string, text: string | undefined): Addition;
}

/** A file with bee's hook in it. */
export interface Addition {
  text: string;
  /** What an uninstall must leave in the file; undefined if bee was in it already. */
  kept?: string[];
  /** Problems in the file that keep the hook from running. */
  findings: Finding[];
}

/** A line that runs bee, and whether it answered when `doctor` ran it. */
export interface TriedLine {
  /** Whether the line is in the user's or the project's settings. */
  level: "user" | "project";
  /** The settings file, or the plugin. */
  file: string;
  /** The hook command, or for a plugin an equivalent command. */
  command: string;
  /** The hook answered, and uses the same bee folder as the command line. */
  works: boolean;
}

/** The lines that `doctor` ran for one agent, and the problems that it found. */
export interface Examination {
  lines: TriedLine[];
  findings: Finding[];
}

/** The command that reinstalls an agent's hook. */
export function reinstallCommand(agent: string, level: Level): string {
  return `bee hook install --agent ${agent}${level === "project" ? " --project" : ""}`;
}

/** Whether a hook line was installed before bee hooked shell results and was allowed to run git. */
export function isOldLine(command: string): boolean {
  return !command.includes(` ${RESULTS_FLAG}`);
}

/** The note to reinstall an old line. */
export function oldLineNote(agent: string, { file, level }: Omit<TriedLine, "works">): Finding {
  // A project's line runs `bee` from PATH, which may always start git.
  const more = level === "user"
    ? "It is not allowed to run git either, so it misses the changes that scripts make."
    : "bee did not test it, because it runs only hooks that it would install itself.";
  return {
    code: "note",
    message: `The hook in ${file} is out of date. It does not see the results of commands, ` +
      `so a failed command can count as run, even for needs-pass. ${more}`,
    cure: reinstallCommand(agent, level),
  };
}
