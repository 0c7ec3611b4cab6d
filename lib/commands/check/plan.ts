// Plans a start, a prompt and a write to every tracked file: what they withhold, and which replies are too large.
import type { Agent } from "../../agents/agent.ts";
import { agentNamed } from "../../agents/table.ts";
import {
  describeShortfall,
  findStarved,
  Forecast,
  lastShortfalls,
  listAgents,
  type SimulatedCall,
} from "../../forecast/forecast.ts";
import { tokensOf } from "../../engine/lines.ts";
import { linesOf, type Outcome, type Reply, withheldItems } from "../../engine/reply.ts";
import { MAX_SETS, pathItems, pickRepresentatives } from "../../forecast/sample_files.ts";
import { type Surface, SURFACES } from "../../model/config.ts";
import type { FollowedRule } from "../../model/rule_file.ts";
import type { Workspace } from "../../project/workspace.ts";
import type { Catalog } from "../../store/catalog.ts";
import { grouped } from "../../util/text.ts";
import { SURFACE_WORDS } from "../common/phrases.ts";
import type { Subject } from "./check.ts";
import type { CheckedSurface, CheckFinding, CheckRemark, CheckWarning, Remarks } from "./result.ts";

/** The summary that the plan keeps for each simulated call. */
interface PlannedCall extends Omit<SimulatedCall, "reply"> {
  tokens: number;
  /** The tokens of the stored items alone. Computed only if there is a token limit. */
  storedTokens: number;
  /** One withheld rule for each followed file and cap. */
  losses: Outcome[];
}

const SAMPLED: CheckWarning = {
  code: "files_sampled",
  id: null,
  message: `The globs give over ${MAX_SETS} combinations of rules, so bee tried only the files ` +
    "with the most. More rules may be withheld on other files: fix these, then check again.",
};

type Oversize = CheckRemark & { code: "over_max_tokens" };

/** Forecasts every call, and reports what is withheld or too large. */
export function checkPlan(
  subject: Subject,
  maxTokens: number,
): { surfaces: CheckedSurface[]; withheld: Remarks; sizes: Remarks[] } {
  const { ruleSet, agents, tracked } = subject;
  const byPath = [...ruleSet.all.byId.values()].map(({ rule }) => rule)
    .filter(({ enabled, paths }) => enabled && paths.length > 0);
  const items = [...pathItems(ruleSet), ...byPath];
  let isSampled = false;
  const samples = pickRepresentatives(
    items,
    reportingProgress(tracked, ruleSet.workspace),
    () => isSampled = true,
  );
  const calls: PlannedCall[] = [];
  const withheld = new Map(SURFACES.map((surface) => [surface, new Map<string, Outcome>()]));
  const forecast = new Forecast(ruleSet, agents, samples, ({ reply, ...call }) => {
    const own = reply.outcomes.filter(({ status }) => status === "withheld");
    if (!call.subagent) {
      for (const one of own) withheld.get(call.surface)!.set(one.item.id, one);
    }
    const byFileAndCap = Map.groupBy(own.filter(({ file }) => file), fileAndCap);
    calls.push({
      ...call,
      tokens: tokensOf(linesOf(reply)),
      storedTokens: maxTokens === Infinity ? 0 : storedTokens(reply, ruleSet.catalog),
      losses: [...byFileAndCap.values()].map(([first]) => first),
    });
  });
  const on = (surface: Surface): PlannedCall[] =>
    calls.filter((call) => call.surface === surface && !call.subagent);
  const losesRule = [...withheld.get("write")!.values()].some((one) => one.collection === "rules");
  return {
    surfaces: SURFACES.map((surface) => ({
      surface,
      ...costliest(on(surface)),
      withheld: withheldItems([...withheld.get(surface)!.values()]),
    })),
    withheld: {
      findings: starvedFindings(forecast),
      warnings: [
        ...withheldFiles(calls, subject),
        // If no rule is withheld on the files with the most rules, none is withheld on any other
        // file.
        ...isSampled && losesRule ? [SAMPLED] : [],
      ],
    },
    sizes: SURFACES.map((surface) => checkTokenLimit(on(surface), maxTokens, agents)),
  };
}

/** Yields the files one by one, and reports progress. */
function* reportingProgress(
  files: readonly string[],
  { onProgress }: Workspace,
): Generator<string> {
  for (const [at, file] of files.entries()) {
    if (at % 1000 === 0) onProgress?.(`Matching globs: file ${at + 1} of ${files.length}`);
    yield file;
  }
}

function starvedFindings(forecast: Forecast): CheckFinding[] {
  return lastShortfalls(findStarved(forecast)).map((shortfall) => ({
    code: "rule_starves",
    id: shortfall.id,
    message: `${shortfall.id} would be starved: ${describeShortfall(shortfall, forecast)}.`,
    path: shortfall.path,
  }));
}

/**
 * One warning for each followed file and cap. It reports a loss at session start if there is one,
 * since no later call makes up for that.
 */
function withheldFiles(
  calls: readonly PlannedCall[],
  { ruleSet, agents }: Subject,
): CheckWarning[] {
  const losses = calls.toSorted((a, b) => +!!a.path - +!!b.path || +!!a.subagent - +!!b.subagent)
    .flatMap((call) => call.losses.map((outcome) => ({ call, outcome })));
  const chars = grouped(ruleSet.config["caps.files.chars"]);
  const groups = Map.groupBy(losses, ({ outcome }) => fileAndCap(outcome));
  return [...groups.values()].map((own) => {
    const [{ outcome: { item, reason }, call: { path } }] = own;
    const { id, source, line } = item as FollowedRule;
    const alike = own.map(({ call }) => call).filter((call) => !call.path === !path);
    const limit = reason === "file-cap" ? `caps.files.chars (${chars})` : "the size limit";
    const message =
      `Some rules of ${source} are withheld ${path ? "on a write" : "at session start"}` +
      `${forAgentsPhrase(alike, agents)}, because they are over ${limit}.`;
    return { code: "rule_file_withheld", id, message, path, source, line };
  });
}

function fileAndCap({ item, reason }: Outcome): string {
  return `${reason} ${(item as FollowedRule).source}`;
}

/**
 * A finding if the stored items alone exceed `maxTokens` on some call. A warning if the limit is
 * exceeded only when rule files are included.
 */
function checkTokenLimit(
  calls: readonly PlannedCall[],
  maxTokens: number,
  agents: readonly Agent[],
): Remarks {
  const over = (measure: "tokens" | "storedTokens", cause: string): Oversize[] | undefined => {
    const large = calls.filter((call) => call[measure] > maxTokens);
    if (large.length === 0) return undefined;
    const { tokens, path } = costliest(large);
    const when = path ? `on a write to ${path}` : SURFACE_WORDS[large[0].surface];
    const message =
      `bee sends about ${grouped(tokens)} tokens ${when}${forAgentsPhrase(large, agents)}` +
      `${cause}, over the limit of ${grouped(maxTokens)}.`;
    return [{ code: "over_max_tokens", id: null, message, path }];
  };
  const findings = over("storedTokens", "");
  return findings ? { findings } : { warnings: over("tokens", ", including rule files") };
}

/**
 * The tokens of a reply's stored items. A damage line counts only if a stored file is damaged;
 * otherwise it is about rule files.
 */
function storedTokens({ blocks }: Reply, { readErrors }: Catalog): number {
  const lines = blocks.filter(({ budget }) => budget === "slots").flatMap(({ lines }) => lines);
  return tokensOf(
    lines.filter(({ component }) => component !== "damage line" || readErrors.length > 0),
  );
}

function costliest(calls: readonly PlannedCall[]): { tokens: number; path?: string } {
  return calls.map(({ tokens, path }) => ({ tokens, path }))
    .reduce<{ tokens: number }>((most, one) => one.tokens > most.tokens ? one : most, {
      tokens: 0,
    });
}

/** The phrase " for <agents>" for some calls, or "" if they cover every agent. */
function forAgentsPhrase(calls: readonly PlannedCall[], agents: readonly Agent[]): string {
  // A subagent needs no mention beside its own agent.
  const some = [...Map.groupBy(calls, ({ agent }) => agent).values()].map(([{ agent, subagent }]) =>
    subagent
      ? { ...agent, title: `the ${subagent} subagent of ${agentNamed(agent.name).title}` }
      : agent
  );
  return agents.every((agent) => some.includes(agent)) ? "" : ` for ${listAgents(some)}`;
}
