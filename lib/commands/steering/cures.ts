// What to do about each starved rule, judged by the rules and settings that its readers have today.
import { type SessionCost, sessionCost } from "../../forecast/cost.ts";
import {
  adviceFor,
  cureOf,
  fileCapCures,
  findCures,
  GO_ADAPTIVE,
  type Remedy,
} from "../../forecast/cures.ts";
import { Forecast, type Withheld } from "../../forecast/forecast.ts";
import { sampleFiles } from "../../forecast/sample_files.ts";
import { withheldRules } from "../../forecast/shortfalls.ts";
import type { Rule } from "../../model/item.ts";
import { LAYER, type Layer } from "../../model/layers.ts";
import { shellQuote } from "../../util/text.ts";
import { agentsInUse } from "../common/in_use.ts";
import { describe, type Described, type LoggedItems } from "./logged_items.ts";
import { type Case, type Evidence, namedCases, unnamedCases } from "./starved.ts";
import { type Recipient, unnamedIn } from "./withheld.ts";

/** An enabled rule that is not arriving, and the shell command that would let it. */
export interface Cure extends Described {
  /** The rule's id. */
  id: string;
  /** The project in whose log it is. */
  project: string;
  /** A shell line. Where no cure was found, it is one that explains, and changes nothing. */
  cure: string;
}

/** A rule that was withheld from someone who has no recorded send of it. */
export interface Starved extends Cure {
  /** How often it was withheld in all; 0 if the log counted it without naming it. */
  atLeast: number;
  /** Who never got it. */
  starvedFor: Recipient[];
  /** The layer for whose readers `cure` was tried, if it is a cure. */
  layer?: Layer;
  /** Else what to do, in words. */
  advice?: string;
}

/** What switching to adaptive delivery would do. */
export interface AdaptiveOffer extends SessionCost {
  /** The shell line that switches. */
  command: string;
  /** The starved rules that it would let through. */
  cures: string[];
}

/** One project, as those who read one layer have it. */
interface Audience {
  project: string;
  layer: Layer;
}

/** What today's rules and settings would do for an audience. */
interface Today {
  stored: Forecast;
  /** Only if a followed rule is starved. */
  followed?: Forecast;
}

/** What to say where no forecast shows a fault to cure. */
const ADVICE = {
  elsewhere: "That project has no checkout that bee knows of here: run bee steering in one.",
  notStored: "This is someone's personal rule, or a removed one. " +
    "Its owner's own bee steering has the cure.",
  waited: "It did not fit one reply, and was waiting for a later call. No setting holds it back.",
  cured: "Today's settings let it through, but no send is recorded yet.",
  curedForTeam: "The shared settings let it through today. Those who miss it need to pull, " +
    "or have something of their own in the way, which their own bee steering shows.",
};

/** The starved rules, the most withheld first, and what switching would do for this project. */
export function cureStarved(
  items: LoggedItems,
  evidence: Evidence,
): { starved: Starved[]; adaptive: AdaptiveOffer | null } {
  const here = items.workspace.project.id;
  const starved: Starved[] = [];
  let adaptive: AdaptiveOffer | null = null;
  for (const project of new Set([here, ...evidence.withheld.map((row) => row.project)])) {
    const byLayer = Map.groupBy(
      namedCases(items, project, evidence),
      ({ id }) => items.layerToCure({ id, project }),
    );
    for (const layer of new Set([items.commonLayer, ...byLayer.keys()])) {
      const [audience, named] = [{ project, layer }, byLayer.get(layer) ?? []];
      const isMain = project === here && layer === items.commonLayer;
      if (!isMain && named.length === 0) continue;
      const today = forecastFor(items, audience, named);
      const { rows, remedies } = tryCures(items, audience, today, named, evidence);
      starved.push(...rows);
      if (isMain) adaptive = adaptiveOffer(today.stored, layer, remedies);
    }
  }
  return { starved: starved.sort((a, b) => b.atLeast - a.atLeast), adaptive };
}

/** Forecasts an audience's rules, with the files that its starved ones need. */
function forecastFor(items: LoggedItems, { project, layer }: Audience, cases: Case[]): Today {
  const { followed, stored = [] } = Object.groupBy(
    cases,
    ({ id }) => items.followed(id, project) ? "followed" : "stored",
  );
  // A write may have brought the rules of another repository.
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

/** Gives each starved rule of an audience, named in the log or not, its cure or its advice. */
function tryCures(
  items: LoggedItems,
  { project, layer }: Audience,
  { stored, followed }: Today,
  named: readonly Case[],
  { records, sends }: Evidence,
): { rows: Starved[]; remedies: Remedy[] } {
  const keyOf = ({ id }: Case): string => followed?.ruleSet.all.keyOf(id) ?? id;
  const withheld = [
    ...withheldRules(stored),
    ...followed?.withheld.filter(({ file }) => file) ?? [],
  ];
  const byKey = Map.groupBy(withheld, ({ key }) => key);
  const stillWithheld = (one: Case): Withheld[] =>
    (byKey.get(keyOf(one)) ?? []).filter(({ file, surface }) =>
      file || one.surfaces.includes(surface)
    );

  const cutShort = records.filter((one) => one.project === project && unnamedIn([one], "rule") > 0);
  const namedKeys = new Set(named.map(keyOf));
  const unnamed = withheld.filter(({ key, item: { id }, surface }) =>
    !namedKeys.has(key) && items.layerToCure({ id, project }) === layer &&
    cutShort.some((record) => record.surface === surface)
  );
  const wanted = [...named.flatMap(stillWithheld), ...unnamed].filter(({ file }) => !file);
  const remedies = [
    ...findCures(stored, wanted, { layer }),
    ...followed ? fileCapCures(followed, layer) : [],
  ];

  const root = items.rootOf(project);
  const goThere = root && project !== items.workspace.project.id
    ? `cd ${shellQuote(root)} && `
    : "";
  const rows = [...named, ...unnamedCases(unnamed, cutShort, sends)].map((one): Starved => {
    const { id, atLeast, starvedFor } = one;
    const rule = items.find({ id, project });
    const row = { id, project, ...describe(rule), atLeast, starvedFor };
    const advised = (advice: string): Starved => ({
      ...row,
      cure: `${goThere}bee why ${id}`,
      advice,
    });
    // Pasted without its project's folder, a line would change the wrong project.
    if (!root) return advised(ADVICE.elsewhere);
    if (!rule) return advised(ADVICE.notStored);
    const command = cureOf(remedies, keyOf(one));
    if (command) return { ...row, cure: goThere + command, layer };
    if (stillWithheld(one).length > 0) return advised(adviceFor(stillWithheld(one)));
    if (one.waited) return advised(ADVICE.waited);
    return advised(LAYER[layer].committed ? ADVICE.curedForTeam : ADVICE.cured);
  });
  return { rows, remedies };
}

/** Null if delivery is adaptive already, or no agent can have that. */
function adaptiveOffer(forecast: Forecast, layer: Layer, remedies: Remedy[]): AdaptiveOffer | null {
  const { ruleSet, agents } = forecast;
  if (ruleSet.config.delivery !== "fixed" || !agents.some((one) => one.adaptive)) return null;
  const command = GO_ADAPTIVE + LAYER[layer].flag;
  const cures = remedies.find((one) => one.command === command)?.keys ?? [];
  return { command, cures, ...sessionCost(forecast) };
}
