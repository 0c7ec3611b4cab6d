import type { Agent } from "../agents/agent.ts";
import { runsBee } from "../agents/entries.ts";
import { tryReadText } from "../store/files.ts";
import type { Workspace } from "../store/workspace.ts";
import { settingsFiles } from "./places.ts";

/** Whether bee is in the agent's user or project settings. It need not work there: see `doctor`. */
export function isInstalled(workspace: Workspace, agent: Agent): boolean {
  return settingsFiles(workspace, agent).some(({ file }) =>
    tryReadText(file)?.split('"').some(runsBee)
  );
}
