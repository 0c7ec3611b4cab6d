import type { Workspace } from "../../project/workspace.ts";
import { BeeError } from "../../util/errors.ts";
import { stat } from "../../util/files.ts";
import { isStringList } from "../../util/json.ts";
import { ancestors } from "../../util/paths.ts";
import type { Agent } from "../agent.ts";
import type { Level } from "../setup.ts";
import { agentNamed, AGENTS } from "../table.ts";
import { type After, type Before, changeFiles } from "./change.ts";
import { type Hook, type Installer, reinstallCommand } from "./installer.ts";
import { isOnPath, isPresent, readAgentFiles, requireOwnFile } from "./places.ts";
import { pluginInstaller } from "./plugin.ts";
import { settingsInstaller } from "./settings/installer.ts";

/** The options of `hook install` and `hook uninstall`. */
export interface InstallOptions {
  /** The agents' names. Defaults to the agents found on this machine. */
  agents?: string[];
  /** The repository's settings rather than the user's. */
  project?: boolean;
  /** Report what would change, without changing anything. */
  dryRun?: boolean;
}

/** What was done, or in a dry run would be, to one agent's settings. */
export interface Installation {
  /** As in `--agent`. */
  agent: string;
  /** The agent's display name. */
  title: string;
  /** The settings file, or the plugin. */
  file: string;
  /** The file was changed, or would be in a dry run. */
  changed: boolean;
  /**
   * The hook command that the agent runs, or for a plugin an equivalent command. Absent after an
   * uninstall.
   */
  command?: string;
  /** What the user must still do. */
  steps: string[];
}

/** The result of `hook install` or `hook uninstall`. */
export interface Installed {
  /** One for each agent concerned. */
  agents: Installation[];
  /** Nothing was written. */
  dryRun: boolean;
  /** Warnings to show last. Any warning that hooks need approving again comes at the end. */
  warnings: string[];
}

/** Adds bee's entries to agents' settings, and touches nothing else in them. */
export async function installHooks(
  workspace: Workspace,
  options: InstallOptions = {},
): Promise<Installed> {
  const { named, level, dryRun } = resolveOptions(options);
  const agents = named ?? AGENTS.filter(isPresent);
  if (agents.length === 0) {
    const names = AGENTS.map(({ name }) => name).join("|");
    throw new BeeError(
      "no_agent",
      `No coding agent was found on this machine. Name one: --agent ${names}`,
    );
  }
  for (const agent of agents) requireOwnFile(workspace, agent, level, agents);
  const edits = await Promise.all(agents.map(async (agent) => {
    const hook = await installerFor(workspace, agent).hook(level);
    return { agent, edit: (before: Before) => add(agent, hook, before) };
  }));
  const skipped: string[] = [];
  for (const one of named || edits.length === 1 ? [] : [...edits]) {
    const { name, title, setup } = one.agent;
    if (setup.kind !== "settings" || !setup.refusesIgnoredFile) continue;
    try {
      await changeFiles(workspace, level, true, [one]);
    } catch (error) {
      if (!(error instanceof BeeError)) throw error;
      edits.splice(edits.indexOf(one), 1);
      skipped.push(
        `${title} was skipped. ${error.message} Then run: ${reinstallCommand(name, level)}`,
      );
    }
  }
  const results = await changeFiles(workspace, level, dryRun, edits);
  return {
    agents: results.map(({ agent: { name, title }, file, changed, command, steps }) => (
      { agent: name, title, file, changed, command, steps }
    )),
    dryRun,
    warnings: [
      ...skipped,
      ...level === "project" ? projectWarnings() : [],
      ...results.flatMap(({ lastStep }) => lastStep ?? []),
    ],
  };
}

function add(
  { setup }: Agent,
  { command, addTo }: Hook,
  { file, text: old, receipt }: Before,
): After & { command: string; steps: string[]; lastStep?: string } {
  const { text, kept, findings } = addTo(file, old);
  if (kept) receipt = { kept, madeFolders: ancestors(file).slice(1).filter((up) => !stat(up)) };
  if (text !== old) receipt = { ...receipt, installedAt: new Date().toISOString() };
  // Codex's note on approvals would repeat its `nextStep`.
  const steps = findings.filter(({ code }) => code !== "note" || !setup.nextStep)
    .map(({ message, cure }) => `${message} ${cure}`);
  const lastStep = text !== old && !kept ? setup.afterUpgrade : undefined;
  if (setup.nextStep) steps.push(setup.nextStep);
  const byHand = `Add this to the source that generates that file:\n${
    addTo(file, undefined).text.trimEnd()
  }`;
  return { text, receipt, byHand, command, steps, lastStep };
}

function projectWarnings(): string[] {
  return [
    "Claude Code, Gemini, Qwen and pi skip a repository's hooks when started in a subfolder.",
    `The hook runs bee from each person's PATH${
      isOnPath("bee") ? "" : ", and it is not on yours"
    }.`,
  ];
}

/** Removes bee's entries from agents' settings; by default from every agent that has any. */
export async function uninstallHooks(
  workspace: Workspace,
  options: InstallOptions = {},
): Promise<Installed> {
  const { named, level, dryRun } = resolveOptions(options);
  const edits = (named ?? AGENTS).map((agent) => ({
    agent,
    edit({ file, text, receipt }: Before): After {
      const { containsBee, remove } = installerFor(workspace, agent);
      // The user made the symlink, so its target is emptied rather than deleted.
      const kept = [
        ...isStringList(receipt?.kept) ? receipt.kept : [],
        ...stat(file, false)?.isSymlink ? ["/"] : [],
      ];
      // A file without bee is not parsed, so it cannot fail the command unless its agent was named.
      if (text !== undefined && (named || containsBee(text))) text = remove(file, text, kept);
      return {
        text,
        receipt: undefined,
        byHand: "Remove bee from the source that generates that file.",
      };
    },
  }));
  const results = await changeFiles(workspace, level, dryRun, edits);
  return {
    agents: results.filter(({ changed }) => named || changed).map(({ agent, file, changed }) => (
      { agent: agent.name, title: agent.title, file, changed, steps: [] }
    )),
    dryRun,
    warnings: [],
  };
}

function resolveOptions(
  { agents, project, dryRun = false }: InstallOptions,
): { named?: Agent[]; level: Level; dryRun: boolean } {
  const named = agents?.length ? [...new Set(agents)].map((name) => agentNamed(name)) : undefined;
  return { named, level: project ? "project" : "user", dryRun };
}

/** The installer for the agent's kind of setup. */
export function installerFor(workspace: Workspace, agent: Agent): Installer {
  const { setup } = agent;
  switch (setup.kind) {
    case "settings":
      return settingsInstaller(workspace, { ...agent, setup });
    case "plugin":
      return pluginInstaller(workspace, { ...agent, setup });
  }
}

/** Whether bee is in the agent's user or project settings. It need not work there: see `doctor`. */
export function isInstalled(workspace: Workspace, agent: Agent): boolean {
  const { containsBee } = installerFor(workspace, agent);
  return readAgentFiles(workspace, agent).some(({ text }) => containsBee(text));
}
