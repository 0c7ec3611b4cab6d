import type { Agent } from "../agents/agent.ts";
import { bytes } from "../agents/size_limit.ts";
import { agentNamed } from "../agents/table.ts";
import { BeeError } from "../base/errors.ts";
import { tokensOf } from "../delivery/lines.ts";
import { linesOf } from "../delivery/reply.ts";
import { type Forecast, forecast } from "../forecast/forecast.ts";
import { pathItems, representatives } from "../forecast/sample_files.ts";
import { describeShortfall, lastShortfalls, starving } from "../forecast/shortfalls.ts";
import { type Surface, SURFACES } from "../model/config.ts";
import { COLLECTIONS, type Note, type Rule } from "../model/item.ts";
import { KIND, type Kind } from "../model/log_record.ts";
import type { Reason } from "../model/log_record.ts";
import { Catalog } from "../store/catalog.ts";
import { describeDamage } from "../store/damage.ts";
import { repositoryFiles } from "../store/git.ts";
import type { Workspace } from "../store/workspace.ts";
import { knownAgents } from "./in_use.ts";
import { unmatchedGlobs } from "./warnings.ts";

/** Something that should fail a build. */
export interface CheckFinding {
  code: "rule_starves" | "glob_unmatched" | "damaged_file" | "newer_format" | "over_max_tokens";
  /** The rule or note concerned, if there is one. */
  id: string | null;
  message: string;
  /** An example file, where a write is concerned. */
  path?: string;
}

/** A surface's costliest block, and all that any of its blocks withholds. */
export interface CheckedSurface {
  surface: Surface;
  tokens: number;
  withheld: { kind: Kind; id: string; reason: Reason }[];
  path?: string;
}

/** The result of `check`. */
export interface Check {
  ok: boolean;
  findings: CheckFinding[];
  counts: { rules: number; notes: number; files: number; findings: number };
  surfaces: CheckedSurface[];
}

/** Where no agent is known: the default one, within the strictest agent's limit. */
const ANY_AGENT: Agent = {
  ...agentNamed(),
  title: "the strictest agent",
  limit: () => bytes(10_000),
};

/** Plans session start, a prompt and a write to every tracked file. Needs no log and no home. */
export function check(
  workspace: Workspace,
  { shared = false, maxTokens = Infinity }: { shared?: boolean; maxTokens?: number } = {},
): Check {
  const files = repositoryFiles(workspace, "tracked");
  if (!files) {
    throw new BeeError(
      "no_git",
      "check needs git, and a repository that git can list the files of.",
    );
  }
  const catalog = new Catalog(workspace, shared ? ["shared"] : undefined).loadAll();
  const [rules, notes] = [catalog.items("rules"), catalog.items("notes")];
  const known = knownAgents(catalog);
  const outcome = forecast(
    catalog,
    known.length > 0 ? known : [ANY_AGENT],
    representatives(pathItems(catalog), files),
  );
  const surfaces = SURFACES.map((surface) => summarise(surface, outcome));
  // A global glob is meant for other repositories too.
  const local = [...rules.filter(({ enabled }) => enabled), ...notes]
    .filter((item: Note | Rule) => item.layer !== "global");

  const findings: CheckFinding[] = [
    ...catalog.damage.map(describeDamage).map(({ code, message }) => ({ code, id: null, message })),
    ...lastShortfalls(starving(outcome)).map((shortfall): CheckFinding => ({
      code: "rule_starves",
      id: shortfall.id,
      message: `Rule ${shortfall.id} would starve: it is ${describeShortfall(shortfall, outcome)}.`,
      path: shortfall.path,
    })),
    ...unmatchedGlobs(local, files).map(({ item: { id }, glob }): CheckFinding => ({
      code: "glob_unmatched",
      id,
      message: `The glob '${glob}' of ${id} matches no tracked file.`,
    })),
    ...surfaces.filter(({ tokens }) => tokens > maxTokens).map((
      { surface, tokens, path },
    ): CheckFinding => ({
      code: "over_max_tokens",
      id: null,
      message: `The ${surface} block${path ? ` for ${path}` : ""} is an estimated ${tokens} ` +
        `tokens, over the ${maxTokens} allowed.`,
      path,
    })),
  ];
  return {
    ok: findings.length === 0,
    findings,
    counts: {
      rules: rules.length,
      notes: notes.length,
      files: files.length,
      findings: findings.length,
    },
    surfaces,
  };
}

function summarise(surface: Surface, { replies }: Forecast): CheckedSurface {
  const withheld = new Map<string, CheckedSurface["withheld"][number]>();
  let costliest: { tokens: number; path?: string } = { tokens: 0 };
  for (const { reply, path } of replies.filter((one) => one.surface === surface)) {
    const tokens = tokensOf(linesOf(reply));
    if (tokens > costliest.tokens) costliest = { tokens, path };
    for (const name of COLLECTIONS) {
      for (const { id, reason } of reply.blocks.flatMap((block) => block.withheld[name])) {
        withheld.set(id, { kind: KIND[name], id, reason });
      }
    }
  }
  return { surface, ...costliest, withheld: [...withheld.values()] };
}
