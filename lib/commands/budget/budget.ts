import { type Agent, deliveryFor } from "../../agents/agent.ts";
import { agentNamed } from "../../agents/table.ts";
import { type Total, total, USUAL } from "../../forecast/cost.ts";
import { type Component, textOf, tokensOf } from "../../engine/lines.ts";
import { linesOf, type Reply, wentOut, withheldItems } from "../../engine/reply.ts";
import { sampleFiles } from "../../forecast/sample_files.ts";
import {
  fileEvent,
  promptEvent,
  type SimulatedEvent,
  Simulator,
  START,
} from "../../forecast/simulator.ts";
import { samplePaths } from "../../match/glob/match.ts";
import type { Config, Delivery, Surface } from "../../model/config.ts";
import { type Collection, COLLECTIONS, type Item } from "../../model/item.ts";
import { KIND, type Kind, type Reason } from "../../model/log_record.ts";
import type { Workspace } from "../../project/workspace.ts";
import { openRuleSet } from "../../rules/direct_loader.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { BeeError } from "../../util/errors.ts";
import { resolveGiven } from "../../util/paths.ts";
import { grouped } from "../../util/text.ts";
import { agentsInUse } from "../common/in_use.ts";
import { readErrorWarnings } from "../common/warnings.ts";
import { type TypicalWrites, typicalWrites } from "./typical_writes.ts";

/** What `budget` is asked. */
export interface BudgetOptions {
  /** A file to write, from the workspace's folder. */
  path?: string;
  /** The sample prompt, which decides the notes. */
  prompt?: string;
  /** 50 by default. */
  turns?: number;
  /** 20 by default; needs `path`. */
  writes?: number;
  /** By default, the first that is in use. */
  agent?: string;
}

/** One surface's block in a new context. Every token count is an estimate. */
export interface SurfaceBudget {
  /** The surface. */
  surface: Surface;
  /** Exactly what the hook would send. */
  text: string;
  /** Its length. */
  chars: number;
  /** Its tokens. */
  tokens: number;
  /** Its lines by kind. Their tokens add up to `tokens`. */
  components: { name: Component; items: number; tokens: number }[];
  /** The ids in it. */
  delivered: string[];
  /** The items that it holds back. */
  withheld: { kind: Kind; id: string; reason: Reason }[];
  /** The followed rules that did not fit, and are sent with the next calls. */
  waiting: string[];
  /** How much of each cap it uses. */
  caps: Record<Collection | "size", { used: number; cap: number }>;
  /** The items of the block, costliest first. */
  items: { kind: Kind; id: string; tokens: number; text: string }[];
  /** If this block is a gate's refusal, what the write gets when it is tried again. */
  retry?: SurfaceBudget;
}

/** What the added context costs. */
export interface Budget {
  /** Every token count is an estimate. */
  estimate: true;
  /** Whose conversation this is. */
  agent: string;
  /** The mode that this agent gets. */
  delivery: Delivery;
  /** A start, a prompt and, with a path, a write. */
  surfaces: SurfaceBudget[];
  /** One whole conversation in each mode. */
  totals: { turns: number; writes: number } & Record<Delivery, Total>;
  /** The totals of the other agents in use, in the mode in force, where they differ. */
  others: ({ agent: string } & Total)[];
  /** Without a path, the items that only a write brings, and a file that would bring some. */
  leftOut: { items: number; path: string | null } | null;
  /** Without a path, what writes to the files of those items bring; null if none brings anything. */
  typicalWrites: TypicalWrites | null;
  /** Stored files that could not be read. */
  warnings: string[];
}

const MAX_TURNS = 10_000;

/** Runs the hook's own code for a new context, and writes nothing. */
// deno-lint-ignore require-await -- callers get a promise, and a failure as its rejection
export async function budget(workspace: Workspace, options: BudgetOptions = {}): Promise<Budget> {
  const { path, prompt, turns = USUAL.turns, writes = path ? USUAL.writes : 0 } = options;
  if (writes > 0 && !path) throw new BeeError("usage", "--writes needs --path FILE.");
  if (
    ![turns, writes].every((count) => Number.isInteger(count) && count >= 0 && count <= MAX_TURNS)
  ) {
    throw new BeeError("usage", `--turns and --writes take 0 to ${grouped(MAX_TURNS)}.`);
  }
  const ruleSet = openRuleSet(workspace);
  const { catalog, config } = ruleSet;
  const [agent, ...others] = options.agent ? [agentNamed(options.agent)] : agentsInUse(catalog);
  const files = path ? [resolveGiven(workspace.cwd, path)] : [];
  const shown = (surface: Surface, event: SimulatedEvent): SurfaceBudget =>
    surfaceBudget(agent, config, surface, new Simulator(ruleSet, agent).attempt(event));
  const totalOf = (whose: Agent, delivery: Delivery): Total =>
    total(ruleSet, whose, delivery, {
      prompt,
      turns,
      writes,
      samples: files.map((path) => ({ path })),
    });
  const totals = { fixed: totalOf(agent, "fixed"), adaptive: totalOf(agent, "adaptive") };
  const own = totals[config.delivery];
  const forWrites = path ? [] : writtenOnly(ruleSet);
  return {
    estimate: true,
    agent: agent.name,
    delivery: deliveryFor(agent, config),
    surfaces: [
      shown("session", START),
      shown("prompt", promptEvent(prompt ?? "")),
      ...files.map((file) => shown("write", fileEvent(workspace, file))),
    ],
    totals: { turns, writes, ...totals },
    others: others.map((other) => ({ agent: other.name, ...totalOf(other, config.delivery) }))
      .filter(({ tokens, starved }) => tokens !== own.tokens || `${starved}` !== `${own.starved}`),
    leftOut: forWrites.length > 0
      ? {
        items: forWrites.length,
        path: sampleFiles(ruleSet)[0]?.path ?? forWrites[0].paths.flatMap(samplePaths)[0] ?? null,
      }
      : null,
    typicalWrites: forWrites.length > 0
      ? typicalWrites(ruleSet, agent, forWrites, { prompt, turns })
      : null,
    warnings: readErrorWarnings(catalog),
  };
}

function writtenOnly(ruleSet: RuleSet): Pick<Item, "paths">[] {
  const rules = ruleSet.rules().filter(({ enabled, scope }) => enabled && scope === "file");
  return [...rules, ...ruleSet.pathNotes()];
}

function surfaceBudget(
  agent: Agent,
  config: Config,
  surface: Surface,
  [reply, ...retries]: Reply[],
): SurfaceBudget {
  const lines = linesOf(reply);
  const text = textOf(lines);
  const limit = agent.limit(surface);
  // Stored rules, stored notes, and then followed rules.
  const outcomes = reply.outcomes.toSorted((a, b) =>
    +!!a.file - +!!b.file || COLLECTIONS.indexOf(a.collection) - COLLECTIONS.indexOf(b.collection)
  );
  const sent = COLLECTIONS.flatMap((name) =>
    outcomes.filter((one) => one.collection === name && wentOut(one))
  );
  const use = (name: Collection): { used: number; cap: number } => ({
    used:
      sent.filter((one) => one.collection === name && one.surface === surface && one.place).length,
    cap: config[`caps.${surface}.${name}`],
  });
  const components = Object.entries(Object.groupBy(lines, ({ component }) => component));
  return {
    surface,
    text,
    chars: text.length,
    tokens: tokensOf(lines),
    components: components.map(([name, own]) => ({
      name: name as Component,
      items: own.length,
      tokens: tokensOf(own),
    })),
    delivered: sent.map(({ item }) => item.id),
    withheld: withheldItems(outcomes),
    waiting: outcomes.filter(({ status }) => status === "waiting").map(({ item }) => item.id),
    caps: {
      rules: use("rules"),
      notes: use("notes"),
      size: { used: limit.measure(text), cap: limit.max },
    },
    items: sent.map(({ collection, item: { id, text } }) => ({
      kind: KIND[collection],
      id,
      tokens: tokensOf(lines.filter((line) => line.id === id)),
      text,
    })).sort((a, b) => b.tokens - a.tokens),
    retry: retries.length > 0 ? surfaceBudget(agent, config, surface, retries) : undefined,
  };
}
