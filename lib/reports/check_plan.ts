// What the planned calls withhold, and which of their blocks are too large.
import { grouped } from "../base/text.ts";
import { tokensOf } from "../delivery/lines.ts";
import { linesOf, type Reply } from "../delivery/reply.ts";
import type { Forecast } from "../forecast/forecast.ts";
import { describeShortfall, lastShortfalls, starving } from "../forecast/shortfalls.ts";
import { type Surface, SURFACES } from "../model/config.ts";
import { COLLECTIONS } from "../model/item.ts";
import { KIND } from "../model/log_record.ts";
import type { Followed } from "../model/rule_file.ts";
import type { Catalog } from "../store/catalog.ts";
import { type Call, forSome, plan, subagentStarts } from "./check_calls.ts";
import type {
  CheckedSurface,
  CheckFinding,
  CheckRemark,
  CheckWarning,
  Remarks,
} from "./check_result.ts";
import type { Subject } from "./check_subject.ts";
import type { Survey } from "./survey.ts";

type Oversize = CheckRemark & { code: "over_max_tokens" };

/** What the plan comes to. */
export function checkPlan(
  subject: Subject,
  maxTokens: number,
): { surfaces: CheckedSurface[]; withheld: Remarks; sizes: Remarks[] } {
  const { outcome, calls } = plan(subject);
  const on = (surface: Surface): Call[] => calls.filter((call) => call.surface === surface);
  return {
    surfaces: SURFACES.map((surface) => summarise(surface, on(surface))),
    withheld: {
      findings: starved(outcome),
      warnings: withheldFiles(subject, [...calls, ...subagentStarts(subject)]),
    },
    sizes: SURFACES.map((surface) => overMax(on(surface), maxTokens, subject.survey)),
  };
}

function starved(outcome: Forecast): CheckFinding[] {
  return lastShortfalls(starving(outcome)).map((shortfall) => ({
    code: "rule_starves",
    id: shortfall.id,
    message: `${shortfall.id} would starve: ${describeShortfall(shortfall, outcome)}.`,
    path: shortfall.path,
  }));
}

/** One warning for each followed file and cap: of a start if there is one, since no call makes up for that. */
function withheldFiles({ survey }: Subject, calls: readonly Call[]): CheckWarning[] {
  const losses = calls.toSorted((a, b) => +!!a.path - +!!b.path).flatMap((call) =>
    lostIn(call.reply).map((loss) => ({ ...call, ...loss }))
  );
  const chars = grouped(survey.catalog.config()["caps.files.chars"]);
  const groups = Map.groupBy(losses, ({ one, reason }) => `${reason} ${one.rule.source}`);
  return [...groups.values()].map((own) => {
    const [{ one: { rule: { id, source, line } }, reason, path }] = own;
    const cap = reason === "file-cap" ? `caps.files.chars (${chars})` : "the size limit";
    const message = `Over ${cap} ${path ? "on one write" : "at the start"}` +
      `${forSome(own.filter((loss) => !loss.path === !path), survey.agents)}: rules of ${source}.`;
    return { code: "rule_file_withheld", id, message, path, source, line };
  });
}

function lostIn({ followed }: Reply): { one: Followed; reason: "file-cap" | "size-cap" }[] {
  return [
    ...followed?.capped.map((one) => ({ one, reason: "file-cap" as const })) ?? [],
    ...followed?.unfit.map((one) => ({ one, reason: "size-cap" as const })) ?? [],
  ];
}

/** A finding if the stored items alone are too many on some call, else a warning if all are. */
function overMax(calls: readonly Call[], maxTokens: number, { agents, catalog }: Survey): Remarks {
  const over = (measure: (reply: Reply) => number, cause: string): Oversize[] | undefined => {
    const large = calls.filter(({ reply }) => measure(reply) > maxTokens);
    if (large.length === 0) return undefined;
    const { tokens, path } = costliest(large);
    const message = `The ${large[0].surface} block${path ? ` on ${path}` : ""} is an estimated ` +
      `${grouped(tokens)} tokens${cause}, over the ${grouped(maxTokens)} allowed` +
      `${forSome(large, agents)}.`;
    return [{ code: "over_max_tokens", id: null, message, path }];
  };
  if (maxTokens === Infinity) return {};
  const findings = over((reply) => storedTokens(reply, catalog), "");
  return findings ? { findings } : { warnings: over(allTokens, " with its followed rules") };
}

function allTokens(reply: Reply): number {
  return tokensOf(linesOf(reply));
}

/** Where no stored file is damaged, a damage line is about followed ones. */
function storedTokens({ blocks }: Reply, { damage }: Catalog): number {
  const lines = blocks.flatMap(({ lines }) => lines);
  return tokensOf(
    lines.filter(({ component }) => component !== "damage line" || damage.length > 0),
  );
}

function costliest(calls: readonly Call[]): { tokens: number; path?: string } {
  return calls.map(({ reply, path }) => ({ tokens: allTokens(reply), path }))
    .reduce<{ tokens: number }>((most, one) => one.tokens > most.tokens ? one : most, {
      tokens: 0,
    });
}

function summarise(surface: Surface, calls: readonly Call[]): CheckedSurface {
  const withheld = new Map<string, CheckedSurface["withheld"][number]>();
  for (const { reply } of calls) {
    for (const name of COLLECTIONS) {
      for (const { id, reason } of reply.blocks.flatMap((block) => block.withheld[name])) {
        withheld.set(id, { kind: KIND[name], id, reason });
      }
    }
    for (const { one: { rule: { id } }, reason } of lostIn(reply)) {
      withheld.set(id, { kind: KIND.rules, id, reason });
    }
  }
  return { surface, ...costliest(calls), withheld: [...withheld.values()] };
}
