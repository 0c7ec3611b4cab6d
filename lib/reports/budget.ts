import { agentNamed } from "../agents/table.ts";
import { blockText, blockTokens, type Component } from "../delivery/block.ts";
import type { Delivery, Surface } from "../model/config.ts";
import { Context } from "../model/context.ts";
import { BeeError } from "../base/errors.ts";
import { type Collection, COLLECTIONS } from "../model/item.ts";
import { KIND, type Kind } from "../model/log_record.ts";
import type { Reason } from "../model/log_record.ts";
import { grouped } from "../base/text.ts";
import { configFor } from "../delivery/plan.ts";
import { Catalog } from "../store/catalog.ts";
import type { Workspace } from "../store/workspace.ts";
import { Preview, type Total } from "./preview.ts";
import { damageWarnings } from "./warnings.ts";

/** What `budget` is asked. */
export interface BudgetOptions {
  /** A file to write, from the workspace's folder. */
  path?: string;
  prompt?: string;
  /** 50 by default. */
  turns?: number;
  /** 20 by default; needs `path`. */
  writes?: number;
  agent?: string;
}

/** One surface's block in a new context. Every token count is an estimate. */
export interface SurfaceBudget {
  surface: Surface;
  text: string;
  chars: number;
  tokens: number;
  components: { name: Component; items: number; tokens: number }[];
  delivered: string[];
  withheld: { kind: Kind; id: string; reason: Reason }[];
  caps: Record<Collection | "size", { used: number; cap: number }>;
  /** The items of the block, dearest first. */
  items: { kind: Kind; id: string; tokens: number; text: string }[];
  /** If this block is a gate's refusal, what the write gets when it is tried again. */
  retry?: SurfaceBudget;
}

/** What the added context costs. */
export interface Budget {
  estimate: true;
  agent: string;
  delivery: Delivery;
  surfaces: SurfaceBudget[];
  totals: { turns: number; writes: number } & Record<Delivery, Total>;
  warnings: string[];
}

/** The estimated tokens of a session start and `turns` prompts, in each mode. */
export interface SessionCost {
  turns: number;
  tokens: Record<Delivery, number>;
}

const DEFAULT_TURNS = 50;
const MAX_TURNS = 10_000;

/** Runs the hook's own code for a new context, and writes nothing. */
export async function budget(workspace: Workspace, options: BudgetOptions = {}): Promise<Budget> {
  const { path, turns = DEFAULT_TURNS, writes = path ? 20 : 0 } = options;
  if (writes > 0 && !path) throw new BeeError("usage", "--writes needs --path FILE.");
  if (
    ![turns, writes].every((count) => Number.isInteger(count) && count >= 0 && count <= MAX_TURNS)
  ) {
    throw new BeeError("usage", `--turns and --writes take 0 to ${grouped(MAX_TURNS)}.`);
  }
  const catalog = new Catalog(workspace);
  const preview = await Preview.of(catalog, agentNamed(options.agent), options.prompt, path);
  return {
    estimate: true,
    agent: preview.agent.name,
    delivery: configFor(preview.agent, catalog.config()).delivery,
    surfaces: preview.surfaces.map((surface) => surfaceBudget(preview, surface)),
    totals: {
      turns,
      writes,
      fixed: preview.total("fixed", turns, writes),
      adaptive: preview.total("adaptive", turns, writes),
    },
    warnings: damageWarnings(catalog),
  };
}

/** What a usual session costs with the default agent. */
export async function sessionCost(catalog: Catalog): Promise<SessionCost> {
  const preview = await Preview.of(catalog, agentNamed());
  const tokens = (delivery: Delivery): number => preview.total(delivery, DEFAULT_TURNS).tokens;
  return { turns: DEFAULT_TURNS, tokens: { fixed: tokens("fixed"), adaptive: tokens("adaptive") } };
}

function surfaceBudget(preview: Preview, surface: Surface, context = new Context()): SurfaceBudget {
  const { lines, sent, withheld, refused } = preview.block(surface, {
    context,
    canRefuse: surface === "write",
  });
  const text = blockText(lines);
  const config = preview.catalog.config();
  const limit = preview.agent.limit(surface);
  const use = (name: Collection): { used: number; cap: number } => ({
    used: sent[name].length,
    cap: config[`caps.${surface}.${name}`],
  });
  const components = Object.entries(Object.groupBy(lines, ({ component }) => component));
  return {
    surface,
    text,
    chars: text.length,
    tokens: blockTokens(lines),
    components: components.map(([name, own]) => ({
      name: name as Component,
      items: own.length,
      tokens: blockTokens(own),
    })),
    delivered: COLLECTIONS.flatMap((name) => sent[name].map(({ id }) => id)),
    withheld: COLLECTIONS.flatMap((name) =>
      withheld[name].map((w) => ({ kind: KIND[name], ...w }))
    ),
    caps: {
      rules: use("rules"),
      notes: use("notes"),
      size: { used: limit.measure(text), cap: limit.max },
    },
    items: COLLECTIONS.flatMap((name) =>
      sent[name].map(({ id, text }) => ({
        kind: KIND[name],
        id,
        tokens: blockTokens(lines.filter((line) => line.id === id)),
        text,
      }))
    ).sort((a, b) => b.tokens - a.tokens),
    retry: refused ? surfaceBudget(preview, surface, context) : undefined,
  };
}
