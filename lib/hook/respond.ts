import { type Agent, eventTraits, type HookEvent, type Origin } from "../agents/agent.ts";
import { type Candidates, collect } from "../engine/collect.ts";
import { DISK } from "../engine/file_view.ts";
import type { Reply } from "../engine/reply.ts";
import { step } from "../engine/step.ts";
import type { Context } from "../model/context.ts";
import { RuleSet } from "../rules/rule_set.ts";
import type { Catalog } from "../store/catalog.ts";
import type { ContextFile } from "../store/context_file.ts";
import type { WorkFile } from "../store/work_file.ts";
import { host } from "../util/host.ts";
import { runAsync } from "../util/loading.ts";
import { hookLoader } from "./loader.ts";

/** One hook call, understood. */
export interface HookCall {
  agent: Agent;
  event: HookEvent;
  origin: Origin;
  catalog: Catalog;
  /** The hook will be called again with the result of each shell line. */
  getsResults: boolean;
  /** Undefined where there is no conversation id or no bee folder. */
  contextFile: ContextFile | undefined;
  workFile: WorkFile | undefined;
  /** Takes note of a failure that was absorbed. */
  absorb(failure: string): void;
}

/** A reply, and when it was decided. Hooks that run at once may log in another order. */
export interface Answer {
  reply: Reply;
  time: Date;
}

/** Each try lets at least one of the hooks that run at the same moment through. */
const MAX_TRIES = 50;

/**
 * The reply to a call, if it needs one. The context knows of it by the time this returns. If the
 * context's file fails, the reply is made without it: when in doubt, bee sends and no gate refuses.
 * If the file of changes and runs fails, nothing is owed.
 */
export async function respond(call: HookCall): Promise<Answer | undefined> {
  const { agent, event, origin, catalog, absorb } = call;
  let { contextFile, workFile } = call;
  const readContext = (): Context | undefined => {
    try {
      return contextFile?.read();
    } catch {
      return void absorb("a context record could not be read");
    }
  };
  const withWorkFile = <T>(use: (file: WorkFile) => T): T | undefined => {
    try {
      return workFile && use(workFile);
    } catch {
      absorb("the record of changes and runs could not be used");
      return workFile = undefined;
    }
  };
  const { cleared, isStart } = eventTraits(event);
  if (cleared) withWorkFile((file) => file.remove());

  // `doctor` runs the hook without a context, and must leave no trace.
  const ruleSet = new RuleSet(catalog, hookLoader(contextFile !== undefined));
  let context: Context | undefined;
  const collectNow = (): Promise<Candidates> =>
    runAsync(collect(ruleSet, DISK, {
      ...{ agent, event, origin },
      context: () => context = readContext(),
      workRecord: () => withWorkFile((file) => file.read()),
      canRecordWork: workFile !== undefined,
      times: { started: host().startedAt ?? performance.timeOrigin, judged: Date.now() },
    }));
  let candidates = await collectNow();
  candidates.failures.forEach(absorb);
  if (isStart) {
    for (const file of candidates.unreadRuleFiles.slice(0, 3)) absorb(`damaged file ${file}`);
  }
  if (candidates.idle) return undefined;

  context ??= readContext();
  for (let tries = 1;; context = ++tries <= MAX_TRIES ? readContext() : undefined) {
    const reply = step(agent, candidates, context, event);
    const time = new Date();
    if (candidates.obligations.owed.length > 0) {
      // bee asks for a need only if it could also record that the need is met.
      withWorkFile((file) => file.append(reply.refused ? reply.work : []));
      if (!workFile) {
        candidates = await collectNow();
        continue;
      }
    }
    try {
      const isSettled = !context || (reply.entries.length === 0 && !reply.reliesOnContext);
      if (!isSettled && !contextFile!.append(reply.entries)) continue;
    } catch {
      absorb("a context record could not be written");
      contextFile = undefined;
      continue;
    }
    if (!reply.refused && reply.work.length > 0) withWorkFile((file) => file.append(reply.work));
    return { reply, time };
  }
}
