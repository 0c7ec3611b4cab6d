// `bee budget`: estimates the tokens that bee adds to a conversation.
import { type Agent, deliveryFor } from "../agents/agent.ts";
import { agentNamed } from "../agents/table.ts";
import { AGENT_FLAG, type Command, defineCommand } from "../cli/command.ts";
import type { Screen } from "../cli/screen.ts";
import { type Component, textOf, tokensOf } from "../engine/lines.ts";
import { linesOf, type Reply, wasSent, withheldItems } from "../engine/reply.ts";
import {
  loadedByAgent,
  type SessionPlan,
  simulateSession,
  type Total,
  TYPICAL_SESSION,
} from "../forecast/cost.ts";
import { effectOf } from "../forecast/outcomes.ts";
import { sampleFiles } from "../forecast/sample_files.ts";
import {
  fileEvent,
  promptEvent,
  type SimulatedEvent,
  Simulator,
  START,
} from "../forecast/simulator.ts";
import { samplePaths } from "../match/glob/match.ts";
import type { Config, Delivery, Surface } from "../model/config.ts";
import { type Collection, COLLECTIONS, type Item } from "../model/item.ts";
import { KIND, type Kind, type Reason } from "../model/log_record.ts";
import type { Workspace } from "../project/workspace.ts";
import { openRuleSet } from "../rules/direct_loader.ts";
import type { RuleSet } from "../rules/rule_set.ts";
import { BeeError } from "../util/errors.ts";
import { resolveGiven } from "../util/paths.ts";
import { counted, grouped, listed, shellQuote } from "../util/text.ts";
import { agentsInUse } from "./common/in_use.ts";
import { calls, opening } from "./common/phrases.ts";
import { readErrorWarnings } from "./common/warnings.ts";

/** The options of `budget`. */
export interface BudgetOptions {
  /** A file to simulate a write to, relative to the workspace's folder. */
  path?: string;
  /** The sample prompt, which decides the notes. */
  prompt?: string;
  /** The number of prompts in the session. Defaults to 50. */
  turns?: number;
  /** The number of writes in the session. Defaults to 20, and requires `path`. */
  writes?: number;
  /** The agent to estimate for. Defaults to the first agent in use. */
  agent?: string;
}

/** One surface's block in a new context. Every token count is an estimate. */
export interface SurfaceBudget {
  /** Where the block is sent: `session`, `prompt` or `write`. */
  surface: Surface;
  /** Exactly what the hook would send. */
  text: string;
  /** The length of `text`. */
  chars: number;
  /** The estimated tokens of `text`. */
  tokens: number;
  /** The block's lines, grouped by kind. Their tokens add up to `tokens`. */
  components: { name: Component; items: number; tokens: number }[];
  /** The ids of the rules and notes in the block. */
  delivered: string[];
  /** The items that were withheld from the block. */
  withheld: { kind: Kind; id: string; reason: Reason }[];
  /** The followed rules that did not fit, and are sent with the next calls. */
  waiting: string[];
  /** How much of each cap the block uses. */
  caps: Record<Collection | "size", { used: number; cap: number }>;
  /** The items of the block, costliest first. */
  items: { kind: Kind; id: string; tokens: number; text: string }[];
  /** The block that the retry gets, if this block refuses the write. */
  retry?: SurfaceBudget;
}

/** What the added context costs. */
export interface Budget {
  /** Every token count is an estimate. */
  estimate: true;
  /** The agent that the estimate is for. */
  agent: string;
  /** The mode that this agent gets. */
  delivery: Delivery;
  /** The rule files that the agent loads by itself at the start. No total includes them. */
  loadedByAgent: { tokens: number; sources: string[] };
  /** A start, a prompt and, with a path, a write. */
  surfaces: SurfaceBudget[];
  /** The cost of a whole conversation in each delivery mode. */
  totals: { turns: number; writes: number } & Record<Delivery, Total>;
  /** The totals of the other agents in use, in the configured delivery mode, where they differ. */
  others: ({ agent: string } & Total)[];
  /** Without `path`: the number of items that are sent only on a write, and an example file. */
  leftOut: { items: number; path: string | null } | null;
  /** Without `path`: what writes to those items' files cost. Null if they cost nothing. */
  typicalWrites: TypicalWrites | null;
  /** Stored files that could not be read. */
  warnings: string[];
}

const MAX_TURNS = 10_000;

/** Runs the hook's own code for a new context, and writes nothing. */
// deno-lint-ignore require-await -- callers get a promise, and a failure as its rejection
export async function budget(workspace: Workspace, options: BudgetOptions = {}): Promise<Budget> {
  const {
    path,
    prompt,
    turns = TYPICAL_SESSION.turns,
    writes = path ? TYPICAL_SESSION.writes : 0,
  } = options;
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
  const budgetFor = (surface: Surface, event: SimulatedEvent): SurfaceBudget =>
    surfaceBudget(agent, config, surface, new Simulator(ruleSet, agent).attempt(event));
  const totalOf = (one: Agent, delivery: Delivery): Total =>
    simulateSession(ruleSet, one, delivery, {
      prompt,
      turns,
      writes,
      samples: files.map((path) => ({ path })),
    });
  const totals = { fixed: totalOf(agent, "fixed"), adaptive: totalOf(agent, "adaptive") };
  const own = totals[config.delivery];
  const forWrites = path ? [] : listWriteOnlyItems(ruleSet, agent);
  return {
    estimate: true,
    agent: agent.name,
    delivery: deliveryFor(agent, config),
    loadedByAgent: loadedByAgent(ruleSet, agent),
    surfaces: [
      budgetFor("session", START),
      budgetFor("prompt", promptEvent(prompt ?? "")),
      ...files.map((file) => budgetFor("write", fileEvent(workspace, file))),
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

/** The items that only a write sends. A section counts if a file with globs imports its file by `@`. */
function listWriteOnlyItems(ruleSet: RuleSet, agent: Agent): Pick<Item, "paths">[] {
  const atStart = new Simulator(ruleSet, agent).take(START).outcomes.filter(effectOf);
  const startIds = new Set(atStart.map(({ item }) => item.id));
  const rules = [...ruleSet.stored(), ...ruleSet.all.followed.map(({ rule }) => rule)]
    .filter(({ id, enabled, scope }) => enabled && scope === "file" && !startIds.has(id));
  return [...new Map(rules.map((rule) => [rule.id, rule])).values(), ...ruleSet.pathNotes()];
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
    outcomes.filter((one) => one.collection === name && wasSent(one))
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

/** The estimated tokens that a conversation's first write to a file adds. */
export interface TypicalWrites {
  /** How many files were tried: one for each different list of globs, up to a limit. */
  files: number;
  /** The median tokens per file. */
  median: number;
  /** The file that costs the most tokens. */
  most: { path: string; tokens: number };
  /**
   * A whole conversation with `writes` writes spread over these files, in the configured delivery
   * mode.
   */
  conversation: { writes: number; tokens: number };
}

const MAX_FILES = 50;

/** Simulates a write to one sample file per item. Null if no write sends anything. */
export function typicalWrites(
  ruleSet: RuleSet,
  agent: Agent,
  items: readonly Pick<Item, "paths">[],
  prompts: Pick<SessionPlan, "prompt" | "turns">,
): TypicalWrites | null {
  const all = [...new Set(items.flatMap(({ paths }) => paths.flatMap(samplePaths).slice(0, 1)))];
  const step = Math.ceil(all.length / MAX_FILES);
  const samples = all.filter((_, at) => at % step === 0).map((path) => ({ path }));
  const tokensOf = (session: SessionPlan): number =>
    simulateSession(ruleSet, agent, ruleSet.config.delivery, session).tokens;
  const start = tokensOf({ turns: 0, writes: 0, samples: [] });
  const costs = samples
    .map(({ path }) => ({
      path,
      tokens: tokensOf({ turns: 0, writes: 1, samples: [{ path }] }) - start,
    }))
    .sort((a, b) => b.tokens - a.tokens);
  if (!costs[0]?.tokens) return null;
  const { writes } = TYPICAL_SESSION;
  return {
    files: costs.length,
    median: costs[Math.floor((costs.length - 1) / 2)].tokens,
    most: costs[0],
    conversation: { writes, tokens: tokensOf({ ...prompts, writes, samples }) },
  };
}

const COSTLIEST = 3;

type Column = SurfaceBudget & { title: string };

const TITLES: Record<Surface, string> = {
  session: "session start",
  prompt: "prompt",
  write: "write",
};

const PARTS: Partial<Record<Component, string>> = {
  "overflow line": "list of what is withheld",
  "damage line": "warning about a damaged file",
  "remember line": "how to save a note",
};

/** `bee budget` */
export const budgetCommand: Command = defineCommand({
  name: "budget",
  summary: "Estimate the tokens that your rules cost in a session",
  flags: {
    path: { value: "FILE", help: "also estimate a write to this file" },
    prompt: { value: "TEXT", help: "an example prompt, which decides which notes are sent" },
    turns: { value: "N", least: 0, help: "how many prompts a session has (default 50)" },
    writes: { value: "N", least: 0, help: "how many writes it has, with --path (default 20)" },
    agent: { ...AGENT_FLAG, help: "estimate for this agent (default: the first in use)" },
  },
  example: `bee budget --path src/app.ts --prompt "fix the login"`,
  async run(args, workspace) {
    const data = await budget(workspace, {
      path: args.flags.path,
      prompt: args.flags.prompt,
      turns: args.flags.turns,
      writes: args.flags.writes,
      agent: args.flags.agent,
    });
    return { data, show: (screen) => showBudget(screen, data) };
  },
});

function showBudget(screen: Screen, report: Budget): void {
  const { title } = agentNamed(report.agent);
  const { tokens, sources } = report.loadedByAgent;
  if (tokens > 0) {
    screen.say(
      `${title} loads about ${grouped(tokens)} tokens by itself in every session, from ` +
        `${listed(sources, 3)}.`,
    );
    screen.gap();
  }
  // A write that is blocked once has two blocks.
  const columns = report.surfaces.flatMap((first): Column[] =>
    first.retry
      ? [{ ...first, title: "blocked write" }, { ...first.retry, title: "retry" }]
      : [{ ...first, title: TITLES[first.surface] }]
  );
  if (columns.some(({ tokens }) => tokens > 0)) {
    screen.say(`Estimated tokens that bee adds to a new ${title} session:`);
    showComponents(screen, columns, report.delivery);
    for (const column of columns) showCaps(screen, column);
    showCostliest(screen, columns);
    showTotals(screen, report);
  } else {
    const when = report.surfaces.length > 2 ? ", on a prompt or on that write" : " or on a prompt";
    screen.say(`bee adds nothing to a ${title} session at its start${when}.`);
  }
  showOtherAgents(screen, report);
  showLeftOut(screen, report);
  showAdaptiveGain(screen, report);
}

function showComponents(screen: Screen, columns: Column[], delivery: Delivery): void {
  const names = [
    ...new Set(columns.flatMap(({ components }) => components.map(({ name }) => name))),
  ];
  const row = (name: string, cell: (column: Column) => number): (string | number)[] => [
    name,
    ...columns.map(cell),
  ];
  screen.table({
    head: ["part", ...columns.map(({ title }) => title)],
    rows: [
      ...names.map((name) =>
        row(PARTS[name] ?? name, (s) => s.components.find((c) => c.name === name)?.tokens ?? 0)
      ),
      row("total", ({ tokens }) => tokens),
    ],
  });
  const [start, ...later] = columns.map(({ items }) => new Set(items.map(({ id }) => id)));
  const once = delivery === "adaptive" || names.includes("rule files");
  if (once && later.some((ids) => [...ids].some((id) => start.has(id)))) {
    screen.say("In a real session, later calls leave out what was sent at the start.", "dim");
  }
}

function showCaps(screen: Screen, { title, tokens, caps, withheld, waiting }: Column): void {
  if (tokens === 0) return;
  const use = Object.entries(caps).map(([name, { used, cap }]) =>
    `${name} ${grouped(used)}/${grouped(cap)}`
  );
  screen.say(`Limits per ${title}: ${use.join(", ")}`);
  if (waiting.length > 0) {
    screen.say(`  ${counted(waiting.length, "more rule")} will be sent with the next calls.`);
  }
  if (withheld.length > 0) {
    screen.say(`  withheld: ${listed(withheld.map(({ id }) => id), 5)}`, "yellow");
  }
}

function showCostliest(screen: Screen, surfaces: Column[]): void {
  const items = new Map(surfaces.flatMap(({ items }) => items).map((item) => [item.id, item]));
  if (items.size === 0) return;
  screen.gap();
  screen.table({
    head: ["largest", "tokens", "text"],
    rows: [...items.values()].sort((a, b) => b.tokens - a.tokens).slice(0, COSTLIEST)
      .map(({ id, tokens, text }) => [id, tokens, opening(text)]),
  });
}

function showTotals(screen: Screen, { totals, delivery }: Budget): void {
  screen.gap();
  screen.say(`In total over ${calls(totals)}, with each value of the setting delivery:`);
  screen.table({
    head: ["delivery", "tokens", "starved rules"],
    rows: (["fixed", "adaptive"] as const).map((mode) => [
      mode === delivery ? `${mode} (now)` : mode,
      totals[mode].tokens,
      totals[mode].starved.length,
    ]),
  });
}

function showOtherAgents(screen: Screen, { others }: Budget): void {
  for (const { agent, tokens, starved } of others) {
    const lost = starved.length > 0 ? `, with ${counted(starved.length, "starved rule")}` : "";
    screen.say(`For ${agentNamed(agent).title} the total is ${grouped(tokens)} tokens${lost}.`);
  }
}

function showAdaptiveGain(screen: Screen, { totals, delivery, agent }: Budget): void {
  const { fixed, adaptive } = totals;
  const { title, adaptive: possible } = agentNamed(agent);
  if (!possible) return screen.say(`${title} always gets fixed delivery.`);
  const recovered = fixed.starved.length - adaptive.starved.length;
  const saved = Math.floor(100 * (1 - adaptive.tokens / fixed.tokens));
  const gains = [
    saved > 0 && `save ${saved}%`,
    recovered > 0 && `deliver ${counted(recovered, "starved rule")}`,
  ]
    .filter(Boolean);
  if (delivery === "adaptive" || gains.length === 0) return;
  screen.say(`To ${gains.join(" and ")}: bee config set delivery adaptive`, "cyan");
}

function showLeftOut(screen: Screen, { leftOut, typicalWrites }: Budget): void {
  if (!leftOut) return;
  const items = `This leaves out the rules and notes for particular files (${
    grouped(leftOut.items)
  }).`;
  if (!typicalWrites) screen.say(`${items} To count writes:`);
  else {
    const { files, median, most, conversation: { writes, tokens } } = typicalWrites;
    screen.say(
      `${items} The first write to such a file typically adds ${
        grouped(median)
      } tokens, and at most ` +
        `${grouped(most.tokens)} (${counted(files, "file")} tried). With ${writes} such writes, ` +
        `the total is ${grouped(tokens)}. For one file:`,
    );
  }
  const path = leftOut.path ?? typicalWrites?.most.path;
  if (path) screen.line(`  bee budget --path ${shellQuote(path)}`, "cyan");
}
