// Turns a reply into log records.
import { tokensOf } from "../engine/lines.ts";
import { isWithheldOrWaiting, type Outcome, type Reply, wasSent } from "../engine/reply.ts";
import { SURFACES } from "../model/config.ts";
import { type Collection, COLLECTIONS } from "../model/item.ts";
import {
  type Catch,
  KIND,
  type LogRecord,
  ruleFileId,
  type WithheldGroup,
} from "../model/log_record.ts";

const MAX_LOGGED_IDS: Record<Collection, number> = { rules: 200, notes: 20 };

/**
 * One record for each surface on which the reply sent, withheld or caught something. A session
 * start always gets a record.
 */
export function recordsOf({ blocks, outcomes, delivery, refused }: Reply): Partial<LogRecord>[] {
  return SURFACES.flatMap((surface) => {
    const ownBlocks = blocks.filter((block) => block.surface === surface);
    const lines = ownBlocks.flatMap((block) => block.lines);
    const sent: LogRecord["sent"] = { rules: [], notes: [] };
    const held: Record<Collection, Outcome[]> = { rules: [], notes: [] };
    const catches: Catch[] = [];
    for (const outcome of outcomes) {
      if (outcome.surface !== surface) continue;
      if (isWithheldOrWaiting(outcome)) held[outcome.collection].push(outcome);
      else if (wasSent(outcome)) sent[outcome.collection].push(outcome.item.id);
      else if (outcome.catch) catches.push({ ...outcome.catch, file: ruleFileIdOf(outcome) });
    }
    const withheld = COLLECTIONS.flatMap((name) => groupWithheld(name, held[name]));
    const isStart = surface === "session" && ownBlocks.length > 0;
    if (!isStart && catches.length + lines.length + withheld.length === 0) return [];
    const tokens = lines.map((line) => tokensOf([line]));
    const followed = lines.flatMap(({ id, component }, at) =>
      component === "rule files" ? [[id, tokens[at]]] : []
    );
    return [{
      surface,
      delivery,
      tokens: tokens.reduce((sum, one) => sum + one, 0),
      followedTokens: followed.length > 0 ? Object.fromEntries(followed) : undefined,
      sent,
      withheld,
      refused: refused || undefined,
      catches: catches.length > 0 ? catches : undefined,
    }];
  });
}

function ruleFileIdOf({ item }: Outcome): string | undefined {
  return item.layer === "file" ? ruleFileId(item.source) : undefined;
}

function groupWithheld(name: Collection, held: readonly Outcome[]): WithheldGroup[] {
  const groups: WithheldGroup[] = [];
  let group: WithheldGroup | undefined;
  held.forEach(({ item, reason, status }, index) => {
    const waiting = status === "waiting" || undefined;
    // There may be thousands of items, and neighbours usually share a reason, so try the last group
    // first.
    if (!group || group.reason !== reason || group.waiting !== waiting) {
      group = groups.find((one) => one.reason === reason && one.waiting === waiting);
      if (!group) groups.push(group = { kind: KIND[name], reason: reason!, ids: [], waiting });
    }
    if (index < MAX_LOGGED_IDS[name]) group.ids.push(item.id);
    else group.more = (group.more ?? 0) + 1;
  });
  return groups;
}
