// Decides which rules block a tool call or the end of a turn.
import { hasCheck, modeOf } from "../model/checks.ts";
import type { AnyRule } from "../model/rule_file.ts";
import type { Hit } from "../rules/triggers.ts";
import type { Candidates } from "./collect.ts";
import { hitLines, modeLine, type Purpose } from "./lines.ts";
import { filesOf, firedInput, select, type Selection } from "./select.ts";
import { type ReplyBuilder, wasSent } from "./reply.ts";

/** The attempts that a rule could block. A rule with a check blocks only its violations. */
function attemptsOf(rule: AnyRule, { hits }: Candidates): Hit[] {
  return hits.get(rule)!.filter(({ early, breach }) => !early && (breach || !hasCheck(rule)));
}

/** The rules that would refuse this call. A path-only gate stays open after its first retry. */
export function findBlockingRules(reply: ReplyBuilder, candidates: Candidates): Set<AnyRule> {
  const { context } = reply;
  const closed = new Set<AnyRule>();
  for (const rule of candidates.fired.rules) {
    const mode = modeOf(rule);
    if (mode === "remind" || (mode === "gate" && (!context || context.opened.has(rule.id)))) {
      continue;
    }
    const attempts = attemptsOf(rule, candidates);
    const fresh = attempts.filter((hit) => modeOf(rule) === "deny" || !reply.wasRefused(rule, hit));
    if (fresh.length < attempts.length && !hasCheck(rule)) reply.record(["opened", rule.id]);
    else if (fresh.length > 0) closed.add(rule);
  }
  return closed;
}

/** Counts what the checks catch in this call. A retry that is let through is not a new catch. */
export function countCaught(reply: ReplyBuilder, candidates: Candidates): void {
  const { context } = reply;
  for (const rule of candidates.fired.rules) {
    const mode = modeOf(rule);
    // A rule with only a path catches a write by refusing it, and stops at the first retry.
    const isPathOnly = mode !== "deny" && !hasCheck(rule);
    if (isPathOnly && (mode === "remind" || !context || context.opened.has(rule.id))) continue;
    const attempts = attemptsOf(rule, candidates);
    if (attempts.length === 0) continue;
    const again = attempts.filter((hit) => reply.wasRefused(rule, hit));
    const caught = mode === "deny" || again.length < (isPathOnly ? 1 : attempts.length);
    const afterSent = caught && isInContext(rule, reply, candidates);
    reply.report(rule, "matched", {
      surface: "write",
      catch: { id: rule.id, caught, afterSent, retried: again.length > 0 },
    });
  }
}

/** Whether the context has a rule's text: bee has sent it, or the agent has loaded its file. */
function isInContext(rule: AnyRule, { context }: ReplyBuilder, candidates: Candidates): boolean {
  return !!context && (!!context.lastSent(rule) ||
    candidates.sectionsOf(rule).some((one) =>
      context.loaded.has(one.key) || context.lastSent(one)
    ));
}

/** One message for all the obligations that are unmet at the end of a turn, if any fits. */
export function buildFinishMessage(
  reply: ReplyBuilder,
  candidates: Candidates,
): Selection | undefined {
  const block = buildReasons(reply, candidates, candidates.fired.rules, "finish");
  return block.sent.length > 0 && block.lines.length > 0 ? block : undefined;
}

/**
 * The reason for refusing the call, if there is one. A gate refuses only if it fits under the cap.
 * A denial refuses regardless.
 */
export function buildRefusal(
  reply: ReplyBuilder,
  candidates: Candidates,
  closed: ReadonlySet<AnyRule>,
): Selection | undefined {
  if (closed.size === 0) return undefined;
  const denying = [...closed].filter((rule) => modeOf(rule) === "deny");
  const input = firedInput(reply, candidates, closed);
  const gates = select(input, reply.limit).sent.filter((rule) => closed.has(rule as AnyRule));
  const rules = [...denying, ...gates] as AnyRule[];
  const block = buildReasons(reply, candidates, rules, purposeOf(rules, candidates));
  // A denial will refuse the retry too, so a gate that fires with it has not had its one refusal yet.
  for (
    const rule of (block.sent as AnyRule[]).filter((rule) =>
      modeOf(rule) === "deny" || denying.length === 0
    )
  ) {
    reply.recordRefusal(rule, attemptsOf(rule, candidates));
  }
  return denying.length + block.sent.length > 0 ? block : undefined;
}

function purposeOf(rules: readonly AnyRule[], { hits }: Candidates): Purpose {
  const isDenial = rules.some((rule) => modeOf(rule) === "deny");
  if (rules.every((rule) => hits.get(rule)!.some(({ need }) => need))) {
    return isDenial ? "need that denies" : "need";
  }
  return isDenial ? "denial" : rules.some(hasCheck) ? "breach" : "refusal";
}

/** A block with the rules that refuse the call, each with what it matched or needs. */
function buildReasons(
  reply: ReplyBuilder,
  candidates: Candidates,
  rules: readonly AnyRule[],
  purpose: Purpose,
): Selection {
  const isMixed = purpose !== "finish" &&
    new Set(rules.map((rule) => modeOf(rule) === "deny")).size > 1;
  const remarkOn = (rule: AnyRule): string => {
    const attempts = attemptsOf(rule, candidates).filter((hit) =>
      modeOf(rule) === "deny" || !reply.wasRefused(rule, hit)
    );
    return [
      ...isMixed ? [modeLine(rule)] : [],
      ...modeOf(rule) === "deny" || hasCheck(rule) ? [hitLines(rule.id, attempts)] : [],
    ].join("\n");
  };
  const block = select({
    surface: "write",
    purpose,
    queues: { rules, notes: [] },
    caps: { rules: Infinity, notes: 0 },
    files: filesOf(candidates, rules),
    remarks: new Map(rules.map((rule) => [rule, remarkOn(rule)])),
    footer: [],
  }, reply.limit);
  for (const outcome of block.outcomes.filter(wasSent)) outcome.status = "refused";
  return block;
}
