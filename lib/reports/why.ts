import { agentNamed } from "../agents/table.ts";
import { resolvePath } from "../base/paths.ts";
import { inScope } from "../delivery/queue.ts";
import { forecast } from "../forecast/forecast.ts";
import { sampleFiles } from "../forecast/sample_files.ts";
import { type Surface, SURFACES } from "../model/config.ts";
import { COLLECTIONS, type Note, type Rule } from "../model/item.ts";
import { KIND, type Kind } from "../model/log_record.ts";
import { Catalog } from "../store/catalog.ts";
import { findItem } from "../store/find_item.ts";
import { logFiles, readLogs } from "../store/log_reader.ts";
import type { Workspace } from "../store/workspace.ts";
import { agentsInUse } from "./in_use.ts";
import { type Answer, type Verdict, verdictOf } from "./verdict.ts";
import { damageWarnings } from "./warnings.ts";

/** What `why` is asked. */
export interface WhyOptions {
  /** A file to write, from the workspace's folder. */
  path?: string;
  /** The agent to answer for. By default, each that is in use. */
  agent?: string;
}

/** Why an item does or does not go out. */
export interface Why {
  /** Whether it is a rule or a note. */
  kind: Kind;
  /** Its whole id. */
  id: string;
  /** Its text. */
  text: string;
  /** The answer for each surface. */
  surfaces: Verdict[];
  /** The newest recorded send in this project's log. */
  lastSent: { time: string; surface: string; agent: string } | null;
  /** Files that could not be read. */
  warnings: string[];
}

/** Explains the rule or note whose id starts with `id`. */
// deno-lint-ignore require-await -- callers get a promise, and a failure as its rejection
export async function why(
  workspace: Workspace,
  id: string,
  { path, agent }: WhyOptions = {},
): Promise<Why> {
  const catalog = new Catalog(workspace);
  const item = findItem(catalog, COLLECTIONS, id);
  const name = "scope" in item ? "rules" : "notes";
  const named = agent === undefined ? [] : [agentNamed(agent)];
  const file = path && resolvePath(workspace.cwd, path.replaceAll("\\", "/"));
  const files = [...file ? [file] : [], ...sampleFiles(catalog, [item])];
  const outcome = forecast(catalog, agentsInUse(catalog, named), files);
  const agents = agent ? named : outcome.agents;
  const last = readLogs(logFiles(workspace)).records
    .findLast(({ sent }) => sent[name].includes(item.id));
  return {
    kind: KIND[name],
    id: item.id,
    text: item.text,
    surfaces: SURFACES.map((surface) => ({
      surface,
      ...ruledOut(item, surface, path) ??
        verdictOf(outcome, agents, { item, surface, file, shown: path }),
    })),
    lastSent: last ? { time: last.time, surface: last.surface, agent: last.agent } : null,
    warnings: damageWarnings(catalog),
  };
}

function ruledOut(item: Note | Rule, surface: Surface, path?: string): Answer | undefined {
  const no = (message: string): Answer => ({ sent: false, reason: "scope", message });
  if ("scope" in item) {
    if (!item.enabled) {
      return { ...no("It is disabled."), reason: "disabled", cure: `bee rule enable ${item.id}` };
    }
    if (!inScope(item, surface)) return no(`Its scope is ${item.scope}.`);
  } else if (surface === "prompt") {
    const message =
      "It goes out once a context, if it is among the notes most relevant to a prompt.";
    return { sent: null, reason: "needs-prompt", message };
  } else if ((surface === "write") !== (item.paths.length > 0)) {
    return no(surface === "write" ? "It has no path." : "It has a path.");
  }
  if (surface !== "write" || path) return undefined;
  return {
    sent: null,
    reason: "needs-path",
    message: `It needs a file that matches ${item.paths.join(", ")}. Name one with --path FILE.`,
  };
}
