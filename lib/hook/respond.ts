import type { Agent, Happening, Touch } from "../agents/agent.ts";
import type { Context, ContextEntry } from "../model/context.ts";
import { MAX_PATH, resolvePath } from "../base/paths.ts";
import { shellWrites } from "../shell/writes.ts";
import type { Catalog } from "../store/catalog.ts";
import type { ContextFile } from "../store/context_file.ts";
import { listFolder, stat } from "../store/files.ts";
import { userHome } from "../store/workspace.ts";
import { promptCandidates, sessionCandidates, writeCandidates } from "./candidates.ts";
import { configFor, type Plan, plan, type Turn } from "../delivery/plan.ts";

/** One hook call, understood. */
export interface Call {
  agent: Agent;
  happening: Happening;
  catalog: Catalog;
  /** The absolute paths that the tool call touches. */
  files: string[];
  /** Undefined where there is no conversation id or no bee folder. */
  record: ContextFile | undefined;
  /** Takes note of a failure that was absorbed. */
  absorb(failure: string): void;
}

/** The absolute paths that a tool call touches. */
export function touchedFiles(touch: Touch, cwd: string): string[] {
  if ("paths" in touch) {
    const paths = touch.paths.filter((path) => path.length <= MAX_PATH);
    return [...new Set(paths.map((path) => resolvePath(cwd, path.replaceAll("\\", "/"))))];
  }
  return shellWrites(touch.command, {
    cwd: resolvePath(cwd, touch.folder),
    home: userHome(),
    isFolder: (path) => stat(path)?.isDirectory ?? false,
    namesIn(folder) {
      try {
        return listFolder(folder).map(({ name }) => name);
      } catch {
        return [];
      }
    },
  });
}

/**
 * The blocks of the reply. What they rely on is in the context's record by the time this returns; if
 * the record fails, they are planned again without it. When in doubt, bee sends and refuses nothing.
 */
export async function respond(call: Call): Promise<Plan[]> {
  const { happening, record } = call;
  // Reads are the commonest call, and in fixed mode there is nothing to do for them.
  const fixed = configFor(call.agent, call.catalog.config()).delivery === "fixed";
  if (happening.type === "read" && fixed) return [];
  if (!record) return planAll(call);

  const entries: ContextEntry[] = [];
  if (happening.type === "reset") entries.push(["session-owed"]);
  const history = happening.type === "session" ? happening.history : "kept";
  if (history === "kept-but-session") entries.push(["session-dropped"]);
  let context: Context;
  try {
    context = happening.type === "reset" || history === "empty" ? record.empty() : record.read();
  } catch {
    call.absorb("a context record could not be read");
    return planAll(call);
  }
  for (const entry of entries) context.apply(entry);

  const plans = await planAll(call, context);
  entries.push(...plans.flatMap(({ before }) => before));
  const reliesOnRecord = plans.some(({ held, lines }) =>
    held.length > 0 || (happening.type === "read" && lines.length > 0)
  );
  try {
    if (entries.length > 0 || reliesOnRecord) record.append(entries);
    return plans;
  } catch {
    call.absorb("a context record could not be written");
    return planAll(call);
  }
}

async function planAll(call: Call, context?: Context): Promise<Plan[]> {
  const { agent, happening, catalog } = call;
  const shared: Pick<Turn, "config" | "context"> = {
    config: configFor(agent, catalog.config()),
    context,
  };
  const session = (): Plan =>
    plan({
      ...shared,
      occasion: "session",
      candidates: sessionCandidates(catalog),
      limit: agent.limit("session"),
    });
  switch (happening.type) {
    case "reset":
      return [];
    case "session":
      return [session()];
    case "prompt": {
      const owed = context?.sessionOwed ? [session()] : [];
      return [
        ...owed,
        plan({
          ...shared,
          occasion: "prompt",
          candidates: await promptCandidates(catalog, happening.prompt),
          limit: agent.limit("prompt"),
          inReply: owed[0] && new Set(owed[0].sent.rules.map(({ id }) => id)),
        }),
      ];
    }
    default: {
      const { max, measure } = agent.limit("write");
      return [plan({
        ...shared,
        occasion: happening.type,
        candidates: writeCandidates(catalog, call.files),
        limit: { max: Math.max(0, max - (happening.used ?? 0)), measure },
        canRefuse: happening.canRefuse,
        refusalOnly: !happening.canSend,
      })];
    }
  }
}
