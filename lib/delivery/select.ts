import type { SizeLimit } from "../agents/size_limit.ts";
import type { LogRecord, Reason, WithheldGroup } from "../model/log_record.ts";
import { KIND } from "../model/log_record.ts";
import {
  blockText,
  damageLine,
  heading,
  itemText,
  type Line,
  type Occasion,
  overflowLine,
} from "./block.ts";
import { type Collection, COLLECTIONS, type Note } from "../model/item.ts";

/** The candidates for one block, each list in the order in which it takes slots. */
export interface Offer {
  occasion: Occasion;
  queues: Record<Collection, readonly Note[]>;
  caps: Record<Collection, number>;
  limit: SizeLimit;
  /** The files concerned, for the heading. */
  files: string[];
  /** Stored files that could not be read. */
  damaged: string[];
}

/** A block, and what became of each candidate. */
export interface Selection {
  lines: Line[];
  sent: Record<Collection, Note[]>;
  withheld: Record<Collection, { id: string; reason: Reason }[]>;
}

/** Fills a block under the caps and the size limit. Items go whole or not at all. */
export function select(offer: Offer): Selection {
  const { max, measure } = offer.limit;
  const fits = ({ lines }: Selection): boolean => measure(blockText(lines)) <= max;
  // Most blocks fit, and then no room need be set aside for overflow lines.
  const whole = fill(offer, max + 1);
  if (fits(whole)) return whole;
  const frame = COLLECTIONS.filter((name) => offer.queues[name].length > 0).flatMap((name) => [
    heading(name, offer.occasion, offer.files),
    overflowLine(name, offer.queues[name].map((item) => item.id)),
  ]);
  if (offer.damaged.length > 0) frame.push(damageLine(offer.damaged));
  const cut = fill(offer, max - measure(blockText(frame)));
  return fits(cut) ? cut : { ...cut, lines: [] };
}

/** Gives each item in turn a slot, if its line fits what is left of `room`. */
function fill(offer: Offer, room: number): Selection {
  const { lines, sent, withheld }: Selection = {
    lines: [],
    sent: { rules: [], notes: [] },
    withheld: { rules: [], notes: [] },
  };
  for (const name of COLLECTIONS) {
    if (offer.queues[name].length === 0) continue;
    lines.push(heading(name, offer.occasion, offer.files));
    const overCap = name === "rules" ? "rule-cap" : "memory-cap";
    for (const item of offer.queues[name]) {
      const { id } = item;
      if (sent[name].length >= offer.caps[name]) {
        withheld[name].push({ id, reason: overCap });
        continue;
      }
      const text = itemText(item.text);
      const size = offer.limit.measure(text) + 1;
      if (size > room) {
        withheld[name].push({ id, reason: "size-cap" });
        continue;
      }
      room -= size;
      sent[name].push(item);
      lines.push({ component: name === "rules" ? `${item.layer} rules` : "notes", text, id });
    }
    const ids = withheld[name].map(({ id }) => id);
    if (ids.length > 0) lines.push(overflowLine(name, ids));
  }
  if (offer.damaged.length > 0) lines.push(damageLine(offer.damaged));
  return { lines, sent, withheld };
}

const MAX_NAMED: Record<Collection, number> = { rules: 200, notes: 20 };

/** The part of a record that says what became of each candidate. */
export function outcome({ sent, withheld }: Selection): Pick<LogRecord, "sent" | "withheld"> {
  const groups: WithheldGroup[] = [];
  for (const name of COLLECTIONS) {
    const byReason: Partial<Record<Reason, WithheldGroup>> = {};
    withheld[name].forEach(({ id, reason }, index) => {
      const group = byReason[reason] ??= { kind: KIND[name], reason, ids: [] };
      if (index < MAX_NAMED[name]) group.ids.push(id);
      else group.more = (group.more ?? 0) + 1;
    });
    groups.push(...Object.values(byReason));
  }
  const ids = (name: Collection): string[] => sent[name].map(({ id }) => id);
  return { sent: { rules: ids("rules"), notes: ids("notes") }, withheld: groups };
}
