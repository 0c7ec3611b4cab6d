import type { Agent } from "../agents/agent.ts";
import { agentNamed, AGENTS } from "../agents/table.ts";
import { BeeError } from "../base/errors.ts";
import { dig, isStringList, type JsonObject } from "../base/json.ts";
import { ancestors, pathInside } from "../base/paths.ts";
import { safeJson } from "../base/text.ts";
import { replaceFiles } from "../store/atomic.ts";
import { firstUndecodableLine } from "../store/damage.ts";
import { FORMAT, readDocument } from "../store/document.ts";
import { listFolder, realPath, stat } from "../store/files.ts";
import { runChange } from "../store/lock.ts";
import { env, requireHome, type Workspace } from "../store/workspace.ts";
import { ownEntries, preexisting, withEntries, withoutEntries } from "./entries_edit.ts";
import { hookLine } from "./line.ts";
import {
  isOnPath,
  isPresent,
  type Level,
  requireOwnFile,
  requireSettingsFile,
  siblingOf,
} from "./places.ts";
import { isStrictJson, parseSettings } from "./settings_text.ts";

/** What `hook install` and `hook uninstall` are asked. */
export interface InstallOptions {
  /** By default, those found on this machine. */
  agents?: string[];
  /** The repository's settings rather than the user's. */
  project?: boolean;
  dryRun?: boolean;
}

/** What was done, or in a dry run would be, to one agent's settings. */
export interface Installation {
  agent: string;
  title: string;
  file: string;
  changed: boolean;
  /** The line that the agent runs; absent after an uninstall. */
  command?: string;
  /** What the user must still do. */
  steps: string[];
}

/** The result of `hook install` or `hook uninstall`. */
export interface Installed {
  agents: Installation[];
  dryRun: boolean;
  warnings: string[];
}

/** The new text of one file (undefined removes it), given its old text and its receipt. */
type Edit = (agent: Agent, file: string, text: string | undefined, receipts: JsonObject) =>
  & { text: string | undefined }
  & Pick<Installation, "command" | "steps">;

/** Adds bee's entries to agents' settings, and touches nothing else in them. */
export async function installHooks(
  workspace: Workspace,
  options: InstallOptions = {},
): Promise<Installed> {
  const agents = options.agents?.length ? options.agents.map(agentNamed) : AGENTS.filter(isPresent);
  if (agents.length === 0) {
    const names = AGENTS.map(({ name }) => name).join("|");
    throw new BeeError("no_agent", `No agent was found here. Name one: --agent ${names}`);
  }
  const result = await editSettings(workspace, agents, options, (agent, file, old, receipts) => {
    const { setup, title } = agent;
    requireOwnFile(workspace, agent, levelOf(options), agents);
    const command = hookLine(agent, levelOf(options), env("BEE_HOME") && workspace.home);
    if (ownEntries(file, old ?? "").length === 0) {
      receipts[file] = {
        kept: old === undefined ? [] : preexisting(setup, old),
        madeFolders: ancestors(file).slice(1).filter((folder) => !stat(folder)),
      };
    }
    const text = withEntries(file, old ?? "", setup, command);
    const steps = setup.inspect(parseSettings(file, text), file, siblingOf(file))
      .filter(({ code }) => code !== "note").map(({ message, cure }) => `${message} ${cure}`);
    if (setup.strictJson && !isStrictJson(text)) {
      steps.push(`Remove the comments and trailing commas in ${file}, or ${title} ignores it.`);
    }
    return { text, command, steps: [...steps, ...setup.nextStep ? [setup.nextStep] : []] };
  });
  if (options.project) {
    result.warnings.push(
      "Claude Code, Gemini and Qwen skip a repository's hooks when started in a subfolder.",
      `The line runs bee from each person's PATH${
        isOnPath("bee") ? "" : ", and it is not on yours"
      }.`,
    );
  }
  return result;
}

/** Removes bee's entries from agents' settings; by default from every agent that has any. */
export async function uninstallHooks(
  workspace: Workspace,
  options: InstallOptions = {},
): Promise<Installed> {
  const named = options.agents?.length ? options.agents.map(agentNamed) : undefined;
  const result = await editSettings(
    workspace,
    named ?? AGENTS,
    options,
    (agent, file, old, receipts) => {
      const keep = dig(receipts, file, "kept");
      delete receipts[file];
      // Someone else's broken file is no reason to fail, unless that agent was asked for.
      if (old === undefined || (!named && !old.includes("hook run"))) {
        return {
          text: old,
          steps: [],
        };
      }
      // A link is the user's own, so its file stays.
      const kept = [
        ...isStringList(keep) ? keep : [],
        ...stat(file, false)?.isSymlink ? ["/"] : [],
      ];
      return { text: withoutEntries(file, old, agent.setup, kept), steps: [] };
    },
  );
  return { ...result, agents: result.agents.filter(({ changed }) => named || changed) };
}

function levelOf({ project }: InstallOptions): Level {
  return project ? "project" : "user";
}

/** Edits every agent's file or none. */
async function editSettings(
  workspace: Workspace,
  agents: readonly Agent[],
  options: InstallOptions,
  edit: Edit,
): Promise<Installed> {
  const home = requireHome(workspace);
  const dryRun = options.dryRun ?? false;
  // For each settings file: what an uninstall must leave in it, and the folders made for it.
  const receiptFile = `${home}/installs.json`;
  return await runChange(home, dryRun, () => {
    const stored = readDocument(receiptFile) ?? {};
    const receipts = { ...stored.files as JsonObject };
    const texts = new Map<string, string | undefined>();
    const done = [...new Set(agents)].map((agent): Installation => {
      const file = requireSettingsFile(workspace, agent, levelOf(options));
      if (options.project && !pathInside(workspace.project.root, realPath(file))) {
        throw new BeeError(
          "bad_input",
          `${file} links out of the repository: install without --project.`,
        );
      }
      const old = readSettings(file);
      const { text, ...said } = edit(agent, file, old, receipts);
      if (text !== old) texts.set(file, text);
      return { agent: agent.name, title: agent.title, file, changed: text !== old, ...said };
    });
    if (JSON.stringify(receipts) !== JSON.stringify(stored.files ?? {})) {
      texts.set(receiptFile, `${safeJson({ version: FORMAT, ...stored, files: receipts }, 2)}\n`);
    }
    if (!dryRun) {
      replaceFiles(home, texts);
      for (const [file, text] of texts) {
        if (text === undefined) removeEmpty(dig(stored.files, file, "madeFolders"));
      }
    }
    return { agents: done, dryRun, warnings: [] };
  });
}

/** Left behind, an agent's folder would make a later install take that agent for present. */
function removeEmpty(folders: unknown): void {
  for (const folder of isStringList(folders) ? folders : []) {
    if (stat(folder, false)?.isDirectory && listFolder(folder).length === 0) {
      Deno.removeSync(folder);
    }
  }
}

function readSettings(file: string): string | undefined {
  if (!stat(file)) return undefined;
  const bytes = Deno.readFileSync(file);
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    const where = `${file}:${firstUndecodableLine(bytes)}`;
    throw new BeeError(
      "damaged_file",
      `${where}: It is not UTF-8, so it was left alone. Save it so.`,
    );
  }
}
