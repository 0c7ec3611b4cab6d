// Where each agent's settings are on this machine.
import { absolute, env, userHome, type Workspace } from "../../project/workspace.ts";
import { BeeError } from "../../util/errors.ts";
import {
  listFolder,
  realPath,
  stat,
  tryReadText,
  tryReadUnlessLinkedOut,
} from "../../util/files.ts";
import { resolvePath } from "../../util/paths.ts";
import type { Agent } from "../agent.ts";
import type { Level } from "../setup.ts";

/** Stands in for a missing home folder. No real path contains it. */
const NO_HOME = "/\0";

function userFolder({ setup }: Agent): string | undefined {
  const folder = setup.folder(env, userHome() ?? NO_HOME);
  return folder.startsWith(NO_HOME) ? undefined : absolute(folder);
}

/** The file that bee is installed in. Undefined at the user level if there is no home folder. */
export function settingsFile(
  { project }: Workspace,
  agent: Agent,
  level: Level,
): string | undefined {
  if (level === "project") return resolvePath(project.root, agent.setup.projectFile);
  const folder = userFolder(agent);
  return folder && resolvePath(folder, agent.setup.userFile);
}

/** Like `settingsFile`, but throws if there is no home folder. */
export function requireSettingsFile(workspace: Workspace, agent: Agent, level: Level): string {
  const file = settingsFile(workspace, agent, level);
  if (file) return file;
  throw new BeeError("no_home", `HOME is not set, so ${agent.title}'s settings cannot be found.`);
}

/** Throws if the project's settings file is also the user's, or is linked to another agent's. */
export function requireOwnFile(
  workspace: Workspace,
  agent: Agent,
  level: Level,
  others: readonly Agent[],
): void {
  const file = requireSettingsFile(workspace, agent, level);
  const isSame = (other?: string): boolean =>
    other !== undefined && realPath(other) === realPath(file);
  if (level === "project" && isSame(settingsFile(workspace, agent, "user"))) {
    throw new BeeError("bad_input", `${file} holds your own settings: install without --project.`);
  }
  const twin = others.find((other) =>
    other !== agent && isSame(settingsFile(workspace, other, level))
  );
  if (!twin) return;
  throw new BeeError(
    "bad_input",
    `${agent.title} and ${twin.title} share ${file}, but need different hooks. Give each its own.`,
  );
}

/** A file from which an agent reads hooks, or settings that turn hooks off. */
export interface AgentFile {
  file: string;
  level: Level;
  text: string;
}

/** Reads each of the agent's `AgentFile`s once. Unreadable files are skipped. */
export function readAgentFiles(workspace: Workspace, agent: Agent): AgentFile[] {
  const { userFile, projectFile, otherFiles } = agent.setup;
  const found = new Map<string, AgentFile>();
  const add = (level: Level, base: string | undefined, names: string[]): void => {
    for (const file of base ? names.flatMap((name) => expand(resolvePath(base, name))) : []) {
      const text = level === "project"
        ? tryReadUnlessLinkedOut(workspace.project.root, file)
        : tryReadText(file);
      if (text === undefined || found.has(realPath(file))) continue;
      found.set(realPath(file), { file, level, text });
    }
  };
  add("user", userFolder(agent), [userFile, ...otherFiles?.user ?? []]);
  add("project", workspace.project.root, [projectFile, ...otherFiles?.project ?? []]);
  return [...found.values()];
}

/** The files that a path with `*` in its last part matches. */
function expand(path: string): string[] {
  const [, folder, ending] = /^(.*)\/\*([^/]*)$/.exec(path) ?? [];
  if (!folder) return [path];
  return listFolder(folder).filter(({ name }) => name.endsWith(ending))
    .map(({ name }) => `${folder}/${name}`);
}

/** Whether the agent's config folder exists, or its program is on PATH. */
export function isPresent(agent: Agent): boolean {
  const folder = userFolder(agent);
  return (folder !== undefined && stat(folder) !== undefined) || isOnPath(agent.name);
}

/** Whether a program of that name is on PATH. */
export function isOnPath(name: string): boolean {
  const windows = Deno.build.os === "windows";
  const names = windows ? [`${name}.exe`, `${name}.cmd`] : [name];
  return (env("PATH") ?? "").split(windows ? ";" : ":").filter(Boolean)
    .some((folder) => names.some((file) => stat(`${folder}/${file}`)?.isFile));
}
