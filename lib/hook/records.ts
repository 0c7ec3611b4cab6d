// What the log says of a reply.
import { tokensOf } from "../delivery/lines.ts";
import type { Block, Reply } from "../delivery/reply.ts";
import { type Collection, COLLECTIONS } from "../model/item.ts";
import { KIND, type LogRecord, type Reason, type WithheldGroup } from "../model/log_record.ts";

const MAX_NAMED: Record<Collection, number> = { rules: 200, notes: 20 };

/** A record for a session block, and for each other block that sent or withheld something. */
export function recordsOf({ blocks, delivery, refused }: Reply): Partial<LogRecord>[] {
  return blocks
    .filter(({ surface, lines, withheld }) =>
      surface === "session" || lines.length + withheld.rules.length + withheld.notes.length > 0
    )
    .map((block) => ({
      surface: block.surface,
      delivery,
      tokens: tokensOf(block.lines),
      sent: {
        rules: block.sent.rules.map(({ id }) => id),
        notes: block.sent.notes.map(({ id }) => id),
      },
      withheld: COLLECTIONS.flatMap((name) => groupsOf(name, block.withheld[name])),
      refused: refused || undefined,
    }));
}

function groupsOf(name: Collection, withheld: Block["withheld"][Collection]): WithheldGroup[] {
  const byReason: Partial<Record<Reason, WithheldGroup>> = {};
  withheld.forEach(({ id, reason }, index) => {
    const group = byReason[reason] ??= { kind: KIND[name], reason, ids: [] };
    if (index < MAX_NAMED[name]) group.ids.push(id);
    else group.more = (group.more ?? 0) + 1;
  });
  return Object.values(byReason);
}
