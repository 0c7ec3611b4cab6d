// Finds the starved rules in a log, and a fix for each under the current rules and settings.
import type { Agent } from "../../agents/agent.ts";
import { wasSent } from "../../engine/reply.ts";
import { type SessionCost, sessionCost } from "../../forecast/cost.ts";
import {
  adviseWithoutFix,
  findFileCapFixes,
  findFixes,
  type Fix,
  pickBestFix,
  SWITCH_TO_ADAPTIVE,
} from "../../forecast/fixes.ts";
import { Forecast, type Withheld, withheldRules } from "../../forecast/forecast.ts";
import { sampleFiles } from "../../forecast/sample_files.ts";
import { PLAIN_PROMPT, Simulator, START } from "../../forecast/simulator.ts";
import type { Config } from "../../model/config.ts";
import type { Rule } from "../../model/item.ts";
import { LAYER, type Layer } from "../../model/layers.ts";
import type { AnyRule } from "../../model/rule_file.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { shellQuote } from "../../util/text.ts";
import { agentsInUse } from "../common/in_use.ts";
import type { Described, LoggedItems } from "../common/logged_items.ts";
import {
  distinctRecipients,
  type Recipient,
  type Sends,
  total,
  type Withholding,
} from "./withheld.ts";

/** An enabled rule that is not reaching the agent, and the shell command that fixes that. */
export interface Cure extends Described {
  /** The rule's id. */
  id: string;
  /** The id of the project whose log names the rule. */
  project: string;
  /** A shell command. If no fix was found, it only explains the rule, and changes nothing. */
  cure: string;
}

/** A rule that was withheld from someone, and not sent to them since. */
export interface Starved extends Cure {
  /** The total number of times that the rule was withheld. */
  atLeast: number;
  /** The recipients who are missing the rule. */
  starvedFor: Recipient[];
  /** If `cure` is a fix, the layer that it changes. */
  layer?: Layer;
  /** If `cure` is not a fix, advice in words. */
  advice?: string;
}

/** What switching to adaptive delivery would do. */
export interface AdaptiveOffer extends SessionCost {
  /** The shell line that switches. */
  command: string;
  /** The ids of the starved rules that adaptive delivery would send. */
  cures: string[];
}

/** A starved rule before a fix is looked for. */
interface StarvedRule extends Pick<Starved, "id" | "atLeast" | "starvedFor"> {
  /** The surfaces on which the rule was withheld. */
  surfaces: string[];
  /** The rule is followed, and was withheld only because a reply was full. */
  waited: boolean;
}

/** The users who share one layer of a project. */
interface Audience {
  project: string;
  layer: Layer;
}

/** Forecasts of an audience's current rules and settings. */
interface CurrentForecasts {
  stored: Forecast;
  /** The forecast for rule files. Set only if a followed rule is starved. */
  followed?: Forecast;
}

/** What to say where there is no command to offer. */
const ADVICE = {
  elsewhere: "bee cannot find that project on this machine. Run bee steering in a checkout of it.",
  notStored: "This is someone's personal rule, or it was removed. " +
    "Its owner can run bee steering for a fix.",
  waited:
    "It did not fit in one hook reply, and was waiting for a later one. No setting needs changing.",
  tooFarBack: "Adaptive delivery sends rules a few at a time, and conversations end before it " +
    "gets to these. Higher caps would not make room: shorten some rules, remove some, or limit " +
    "some to their paths.",
  fixed: "The current settings allow it, but it has not been sent yet.",
  fixedForTeam: "The current shared settings allow it. Teammates who miss it need to pull, " +
    "or have a personal setting or rule in the way, which bee steering will show them.",
};

/** The starved rules, most withheld first, and what adaptive delivery would do for this project. */
export function findStarved(
  items: LoggedItems,
  withheld: readonly Withholding[],
  sends: Sends,
): { starved: Starved[]; adaptive: AdaptiveOffer | null } {
  const here = items.workspace.project.id;
  const starved: Starved[] = [];
  let adaptive: AdaptiveOffer | null = null;
  for (const project of new Set([here, ...withheld.map((row) => row.project)])) {
    const byLayer = Map.groupBy(
      starvedIn(items, project, withheld),
      ({ id }) => items.layerToFix({ id, project }),
    );
    for (const layer of new Set([items.commonLayer, ...byLayer.keys()])) {
      const [audience, rules] = [{ project, layer }, byLayer.get(layer) ?? []];
      const isMain = project === here && layer === items.commonLayer;
      if (!isMain && rules.length === 0) continue;
      const today = forecastFor(items, audience, rules);
      const { rows, fixes } = withFixes(items, audience, today, rules, sends);
      starved.push(...rows);
      if (isMain) adaptive = adaptiveOffer(today.stored, layer, fixes);
    }
  }
  return { starved: starved.sort((a, b) => b.atLeast - a.atLeast), adaptive };
}

/**
 * A project's starved rules, except those that have since been removed, disabled or replaced by a
 * followed rule.
 */
function starvedIn(
  items: LoggedItems,
  project: string,
  withheld: readonly Withholding[],
): StarvedRule[] {
  const rows = withheld.filter((row) => row.project === project && row.kind === "rule");
  return [...Map.groupBy(rows, ({ id }) => id)].flatMap(([id, own]) => {
    if (!own.some(({ starved }) => starved)) return [];
    const ruleSet = items.ruleSet(project);
    const rule = items.find({ id, project }) as AnyRule | undefined;
    // A rule that is not stored here may be a teammate's, or in a checkout that is gone.
    const isEnabled = rule?.enabled ?? (items.collected || !ruleSet);
    if (!isEnabled || ruleSet?.all.replaced.has(id)) return [];
    return {
      id,
      atLeast: total(own),
      starvedFor: distinctRecipients(own.flatMap(({ starvedFor }) => starvedFor)),
      surfaces: own.map(({ surface }) => surface),
      waited: rule?.layer === "file" && own.every(({ reason }) => reason === "size-cap"),
    };
  });
}

/** Forecasts an audience's rules, with sample files that match its starved rules. */
function forecastFor(
  items: LoggedItems,
  { project, layer }: Audience,
  starved: StarvedRule[],
): CurrentForecasts {
  const { followed, stored = [] } = Object.groupBy(
    starved,
    ({ id }) => items.followed(id, project) ? "followed" : "stored",
  );
  // A write may have matched the rules of another repository.
  const rules = stored.flatMap(({ id }) => items.stored(id) as Rule | undefined ?? []);
  const own = items.ruleSetFor(project, layer);
  const byId = new Map([...own.catalog.items("rules"), ...rules].map((rule) => [rule.id, rule]));
  const ruleSet = own.with({ rules: [...byId.values()] });
  const agents = agentsInUse(own.catalog, items.agents);
  return {
    stored: new Forecast(ruleSet, agents, sampleFiles(ruleSet, rules)),
    followed: followed && items.ruleFileForecast(project, layer),
  };
}

/** Gives each starved rule of an audience a fix that works in a forecast, or else advice. */
function withFixes(
  items: LoggedItems,
  audience: Audience,
  { stored, followed }: CurrentForecasts,
  starved: readonly StarvedRule[],
  sends: Sends,
): { rows: Starved[]; fixes: Fix[] } {
  const { project, layer } = audience;
  const keyOf = ({ id }: StarvedRule): string => followed?.ruleSet.all.keyOf(id) ?? id;
  const byKey = Map.groupBy(
    [...withheldRules(stored), ...followed?.withheld.filter(({ file }) => file) ?? []],
    ({ key }) => key,
  );
  const stillWithheld = (one: StarvedRule): Withheld[] =>
    (byKey.get(keyOf(one)) ?? []).filter(({ file, surface }) =>
      file || one.surfaces.includes(surface)
    );
  const passing = starved.filter((one) => stillWithheld(one).length === 0);
  const queue = findLateRules(stored, audience, passing, sends);
  const fixes = [
    ...findFixes(stored, starved.flatMap(stillWithheld).filter(({ file }) => !file), { layer }),
    ...followed ? findFileCapFixes(followed, layer) : [],
    ...queue.fixes,
  ];

  const root = items.rootOf(project);
  const cd = root && project !== items.workspace.project.id ? `cd ${shellQuote(root)} && ` : "";
  const rows = starved.map((one): Starved => {
    const { id, atLeast, starvedFor } = one;
    const row = { id, project, ...items.describe({ id, project }), atLeast, starvedFor };
    const advised = (advice: string): Starved => ({ ...row, cure: `${cd}bee why ${id}`, advice });
    // Pasted without its project's folder, a command would change the wrong project.
    if (!root) return advised(ADVICE.elsewhere);
    if (!items.find(row)) return advised(ADVICE.notStored);
    const command = pickBestFix(fixes, keyOf(one));
    if (command) return { ...row, cure: cd + command, layer };
    if (stillWithheld(one).length > 0) return advised(adviseWithoutFix(stillWithheld(one)));
    if (queue.late.has(id)) return advised(ADVICE.tooFarBack);
    if (one.waited) return advised(ADVICE.waited);
    return advised(LAYER[layer].committed ? ADVICE.fixedForTeam : ADVICE.fixed);
  });
  return { rows, fixes };
}

/**
 * A forecast prompts until adaptive delivery has sent everything, but real conversations end sooner.
 * This finds the rules that conversations of the logged length miss, and caps that would send them.
 */
function findLateRules(
  { ruleSet, agents }: Forecast,
  { project, layer }: Audience,
  starved: readonly StarvedRule[],
  sends: Sends,
): { late: Set<string>; fixes: Fix[] } {
  const standing = new Set(ruleSet.standing().map(({ id }) => id));
  const queued = ruleSet.config.delivery === "adaptive"
    ? starved.filter(({ id }) => standing.has(id))
    : [];
  const recipients = distinctRecipients(queued.flatMap(({ starvedFor }) => starvedFor));
  // For each agent, the shortest of the latest conversations.
  const trials = agents.flatMap((agent) => {
    const lengths = recipients.filter((one) => one.agent === agent.name)
      .map((one) => sends.latestLength(project, one));
    if (lengths.length === 0) return [];
    const calls = Math.min(...lengths);
    return { agent, calls, sent: sentWithin(ruleSet, agent, calls) };
  });
  const late = queued.map(({ id }) => id).filter((id) => trials.some(({ sent }) => !sent.has(id)));

  const sessionCap = { "caps.session.rules": standing.size };
  const bothCaps = { ...sessionCap, "caps.prompt.rules": standing.size };
  const fixes = (late.length > 0 ? [sessionCap, bothCaps] : []).flatMap((caps) => {
    const raised = Object.entries(caps)
      .filter(([key, value]) => value > ruleSet.config[key as keyof typeof caps]);
    const changed = ruleSet.with({ config: Object.fromEntries(raised) as Partial<Config> });
    const results = trials.map(({ agent, calls }) => sentWithin(changed, agent, calls));
    const losesOne = trials.some(({ sent }, at) => [...sent].some((id) => !results[at].has(id)));
    return losesOne ? [] : {
      command: raised.map(([key, value]) => `bee config set ${key} ${value}${LAYER[layer].flag}`)
        .join(" && "),
      keys: late.filter((id) => results.every((sent) => sent.has(id))),
    };
  });
  return { late: new Set(late), fixes };
}

/** The ids that a conversation is sent in its first `calls` calls: the start, then prompts. */
function sentWithin(ruleSet: RuleSet, agent: Agent, calls: number): Set<string> {
  const simulator = new Simulator(ruleSet, agent);
  const events = [START, ...Array.from({ length: calls - 1 }, () => PLAIN_PROMPT)];
  return new Set(
    events.flatMap((event) => simulator.take(event).outcomes.filter(wasSent))
      .map(({ item }) => item.id),
  );
}

/**
 * What switching to adaptive delivery would do. Null if it is already on, or no agent supports it.
 */
function adaptiveOffer(forecast: Forecast, layer: Layer, fixes: Fix[]): AdaptiveOffer | null {
  const { ruleSet, agents } = forecast;
  if (ruleSet.config.delivery !== "fixed" || !agents.some((one) => one.adaptive)) return null;
  const command = SWITCH_TO_ADAPTIVE + LAYER[layer].flag;
  const cures = fixes.find((one) => one.command === command)?.keys ?? [];
  return { command, cures, ...sessionCost(forecast) };
}
