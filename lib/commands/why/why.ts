import type { Agent } from "../../agents/agent.ts";
import { agentNamed } from "../../agents/table.ts";
import { Forecast } from "../../forecast/forecast.ts";
import { sampleFiles } from "../../forecast/sample_files.ts";
import { Simulator } from "../../forecast/simulator.ts";
import { hasCheck } from "../../model/checks.ts";
import { type Surface, SURFACES } from "../../model/config.ts";
import { COLLECTIONS, isRule, type Note } from "../../model/item.ts";
import { KIND, type Kind } from "../../model/log_record.ts";
import type { AnyItem, AnyRule } from "../../model/rule_file.ts";
import { inScope } from "../../model/scope.ts";
import type { Workspace } from "../../project/workspace.ts";
import { openRuleSet } from "../../rules/direct_loader.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { logFiles, readLogs } from "../../store/log_reader.ts";
import { resolveGiven } from "../../util/paths.ts";
import { ruleFileForecast } from "../common/arrivals.ts";
import { findItem, findRule } from "../common/find_by_id.ts";
import { agentsInUse } from "../common/in_use.ts";
import { obligationWarnings } from "../common/obligation_gaps.ts";
import { readErrorWarnings } from "../common/warnings.ts";
import { refusedGlobs } from "../rule/refused_globs.ts";
import { requirePathForContent, writeEvent } from "./call.ts";
import { followedVerdict } from "./followed_verdict.ts";
import { triggerVerdict } from "./trigger_verdict.ts";
import { type Answer, type Verdict, verdictOf } from "./verdict.ts";

/** What `why` is asked. */
export interface WhyOptions {
  /** A file to write, from the workspace's folder. */
  path?: string;
  /** The lines that the write adds. It needs `path`. */
  content?: string;
  /** A shell line to run. */
  command?: string;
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
  options: WhyOptions = {},
): Promise<Why> {
  const { path, command, agent } = options;
  requirePathForContent(options);
  const ruleSet = openRuleSet(workspace);
  const { catalog } = ruleSet;
  const named = agent === undefined ? [] : [agentNamed(agent)];
  const agents = agent ? named : agentsInUse(catalog);
  const item = findRuleOrNote(ruleSet, id);
  const name = isRule(item) ? "rules" : "notes";
  const file = path && resolveGiven(workspace.cwd, path);
  let forecast: Forecast | undefined;

  const answerOn = (surface: Surface): Answer => {
    const off = isRule(item) && switchedOff(ruleSet, item);
    if (off) return off;
    if (item.layer === "file" && item.scope === "match") {
      return surface === "write"
        ? triggerVerdict(ruleSet, agents, item, options)!
        : ruledOut(item, surface)!;
    }
    if (item.layer === "file") {
      forecast ??= ruleFileForecast(ruleSet, agents);
      return followedVerdict(
        forecast,
        item,
        surface,
        path && pathFromRoot(ruleSet, agents[0], path),
      );
    }
    if (isRule(item) && surface === "write" && (hasCheck(item) || command !== undefined)) {
      const answer = triggerVerdict(ruleSet, agents, item, options);
      if (answer) return answer;
    }
    const no = ruledOut(item, surface, path);
    if (no) return no;
    const samples = [...file ? [{ path: file }] : [], ...sampleFiles(ruleSet, [item])];
    forecast ??= new Forecast(ruleSet, agentsInUse(catalog, named), samples);
    return verdictOf(forecast, agents, { item, surface, file, shown: path });
  };
  const surfaces = SURFACES.map((surface): Verdict => ({ surface, ...answerOn(surface) }));
  const last = readLogs(logFiles(workspace)).records
    .findLast(({ sent }) => sent[name].includes(item.id));
  return {
    kind: KIND[name],
    id: item.id,
    text: item.text,
    surfaces,
    lastSent: last ? { time: last.time, surface: last.surface, agent: last.agent } : null,
    warnings: [
      ...isRule(item) ? obligationWarnings(catalog, [item], agents) : [],
      ...readErrorWarnings(catalog),
    ],
  };
}

/** The path by which the hook's rule files would see a write. */
function pathFromRoot(ruleSet: RuleSet, agent: Agent, path: string): string {
  const { ruleFiles } = new Simulator(ruleSet, agent).collect(writeEvent(ruleSet.workspace, path));
  return !ruleFiles?.prefix && ruleFiles?.touched.at(-1)?.relative ||
    resolveGiven(ruleSet.workspace.cwd, path);
}

function findRuleOrNote(ruleSet: RuleSet, prefix: string): AnyRule | Note {
  const starts = (id?: string): boolean => id?.startsWith(prefix.toLowerCase()) ?? false;
  const isOfFile = [...ruleSet.all.replaced].some(starts) ||
    ruleSet.all.rules().some(({ id }) => starts(id));
  return isOfFile ? findRule(ruleSet, prefix) : findItem(ruleSet.catalog, COLLECTIONS, prefix);
}

function switchedOff(ruleSet: RuleSet, rule: AnyRule): Answer | undefined {
  if (rule.enabled) return undefined;
  const answer = { sent: false, reason: "disabled" } as const;
  const refused = refusedGlobs(ruleSet, rule);
  if (refused) return { ...answer, message: `It is disabled. ${refused}` };
  return { ...answer, message: "It is disabled.", cure: `bee rule enable ${rule.id}` };
}

function ruledOut(item: AnyItem, surface: Surface, path?: string): Answer | undefined {
  const no = (message: string): Answer => ({ sent: false, reason: "scope", message });
  if (isRule(item)) {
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
