// Fills what the stored items have left of a reply with followed rules.
import type { Surface } from "../model/config.ts";
import type { Followed } from "../model/rule_file.ts";
import { followedQueue, type Sources } from "./followed_queue.ts";
import { fileHeading, itemText, type Line, unsentLine } from "./lines.ts";
import type { Draft } from "./reply.ts";

/**
 * Sends the followed rules that fit. The others wait for the next call; those that no call will
 * carry are named by file and lines.
 */
export function sendFollowed(draft: Draft, surface: Surface, sources: Sources): void {
  const { queue, capped } = followedQueue(draft, sources);
  if (queue.length + capped.length === 0) return;
  const { context, limit: { max, measure } } = draft;
  const fitsSomeCall = (one: Followed): boolean =>
    linesFor(one).reduce((sum, { text }) => sum + measure(text) + 1, 0) <=
      sources.agent.limit("write").max;
  const hopeless = queue.filter((one) => !fitsSomeCall(one));
  const sizeOf = (unsent: Followed[]): number =>
    unsent.length > 0 ? measure(unsentLine(unsent.map(({ rule }) => rule)).text) + 1 : 0;
  // Without a context nothing can wait, so the line may have to name any of the rules.
  const reserve = sizeOf([...capped, ...context ? hopeless : queue]) + (context ? 0 : SPARE);
  const { lines, sent } = fill(queue.filter(fitsSomeCall), max - reserve, measure);

  const rest = queue.filter((one) => !sent.includes(one));
  const waiting = context ? rest.filter(fitsSomeCall) : [];
  const lost = [...rest.filter((one) => !waiting.includes(one)), ...capped];
  const named = lost.length > 0 && sizeOf(lost) <= Math.min(reserve, max);
  if (named) lines.push(unsentLine(lost.map(({ rule }) => rule)));
  const unfit = lost.filter((one) => !capped.includes(one));
  draft.followed = { surface, lines, sent, waiting, capped, unfit };

  const keys = (list: Followed[]): string[] => list.map(({ section }) => section.key);
  if (sent.length > 0) {
    draft.tell(["sent", surface, Object.fromEntries(keys(sent).map((key) => [key, 0]))]);
  }
  const added = waiting.filter(({ section }) => !context!.queued.has(section.key));
  for (const [folder, own] of Map.groupBy(added, ({ file }) => file.folder)) {
    draft.tell(["queued", folder, keys(own)]);
  }
  if (named) draft.tell(["capped", "", keys(lost)]);
}

/** Room for the line to name more ranges than it would if all were unsent. */
const SPARE = 200;

/** A file's rules go in their order, so the first that does not fit ends that file's turn. */
function fill(
  queue: readonly Followed[],
  room: number,
  measure: (text: string) => number,
): { lines: Line[]; sent: Followed[] } {
  const lines: Line[] = [];
  const sent: Followed[] = [];
  for (const own of Map.groupBy(queue, ({ file }) => file).values()) {
    for (const [at, one] of own.entries()) {
      const more = linesFor(one).slice(own[at - 1]?.rule.source === one.rule.source ? 1 : 0);
      const size = more.reduce((sum, { text }) => sum + measure(text) + 1, 0);
      if (size > room + 1) break;
      room -= size;
      lines.push(...more);
      sent.push(one);
    }
  }
  return { lines, sent };
}

function linesFor({ rule }: Followed): Line[] {
  return [fileHeading(rule), { component: "rule files", text: itemText(rule.text), id: rule.id }];
}
