// The hook's own plan, for a conversation that is only imagined.
import type { Agent } from "../agents/agent.ts";
import { blockTokens } from "../delivery/block.ts";
import type { Delivery, Surface } from "../model/config.ts";
import { Context } from "../model/context.ts";
import {
  type Candidates,
  promptCandidates,
  sessionCandidates,
  writeCandidates,
} from "../hook/candidates.ts";
import { configFor, type Plan, plan } from "../delivery/plan.ts";
import { touchedFiles } from "../hook/respond.ts";
import type { Catalog } from "../store/catalog.ts";

/** The cost of a whole conversation in one delivery mode. */
export interface Total {
  /** Estimated. */
  tokens: number;
  /** Rules that were withheld and never sent. */
  starved: string[];
}

/** Session start, one prompt and perhaps one written file, as one agent would get them. */
export class Preview {
  private constructor(
    readonly catalog: Catalog,
    readonly agent: Agent,
    readonly candidates: Partial<Record<Surface, Candidates>>,
  ) {}

  /** `path` counts from the workspace's folder. */
  static async of(catalog: Catalog, agent: Agent, prompt = "", path?: string): Promise<Preview> {
    const files = path ? touchedFiles({ paths: [path] }, catalog.workspace.cwd) : undefined;
    return new Preview(catalog, agent, {
      session: sessionCandidates(catalog),
      prompt: await promptCandidates(catalog, prompt),
      ...files && { write: writeCandidates(catalog, files) },
    });
  }

  /** The same conversation with another agent. */
  for(agent: Agent): Preview {
    return new Preview(this.catalog, agent, this.candidates);
  }

  /** The surfaces that can be previewed. */
  get surfaces(): Surface[] {
    return Object.keys(this.candidates) as Surface[];
  }

  /** One block, by default in a new context and for a write that no gate stops. */
  block(
    surface: Surface,
    options: { context?: Context; delivery?: Delivery; canRefuse?: boolean } = {},
  ): Plan {
    const config = this.catalog.config();
    return plan({
      occasion: surface,
      candidates: this.candidates[surface]!,
      config: configFor(this.agent, { ...config, delivery: options.delivery ?? config.delivery }),
      limit: this.agent.limit(surface),
      context: options.context ?? new Context(),
      canRefuse: options.canRefuse,
    });
  }

  /** A session start, then `turns` prompts with `writes` writes spread evenly after them. */
  total(delivery: Delivery, turns: number, writes = 0): Total {
    const context = new Context();
    const sent = new Set<string>();
    const withheld = new Set<string>();
    let tokens = 0;
    const take = (surface: Surface): void => {
      const block = this.block(surface, { context, delivery, canRefuse: surface === "write" });
      tokens += blockTokens(block.lines);
      for (const { id } of block.sent.rules) sent.add(id);
      for (const { id } of block.withheld.rules) withheld.add(id);
      if (block.refused) take(surface);
    };
    take("session");
    let written = 0;
    for (let turn = 1; turn <= Math.max(turns, 1); turn++) {
      if (turn <= turns) take("prompt");
      for (; written < Math.ceil(turn * writes / Math.max(turns, 1)); written++) take("write");
    }
    return { tokens, starved: [...withheld].filter((id) => !sent.has(id)) };
  }
}
