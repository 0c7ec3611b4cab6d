import { agentNamed, AGENTS } from "../agents/table.ts";
import { type Surface, SURFACES } from "../model/config.ts";
import { COLLECTIONS, type Note, type Rule } from "../model/item.ts";
import { inScope } from "../delivery/queue.ts";
import { KIND, type Kind } from "../model/log_record.ts";
import type { Reason } from "../model/log_record.ts";
import { shellQuote } from "../base/text.ts";
import { Catalog } from "../store/catalog.ts";
import { findItem } from "../store/find_item.ts";
import { logFiles, readLogs } from "../store/log_reader.ts";
import type { Workspace } from "../store/workspace.ts";
import { tooLongFor } from "./coverage.ts";
import { shorten } from "./cures.ts";
import { Preview } from "./preview.ts";
import { damageWarnings } from "./warnings.ts";

/** Whether an item would go out on one surface in a new context. */
export interface Verdict {
  surface: Surface;
  /** null where that depends on the prompt, or on a file that was not given. */
  sent: boolean | null;
  reason?: Reason | "disabled" | "scope" | "no-match" | "needs-path" | "needs-prompt";
  /** Its place in the queue, from 1, and the cap. */
  place?: number;
  cap?: number;
  message: string;
  cure?: string;
}

/** What `why` is asked. */
export interface WhyOptions {
  /** A file to write, from the workspace's folder. */
  path?: string;
  /** Whose size limit applies. Without one, Claude Code's, and a tighter one is mentioned. */
  agent?: string;
}

/** Why an item does or does not go out. */
export interface Why {
  kind: Kind;
  id: string;
  text: string;
  surfaces: Verdict[];
  /** The newest recorded send in this project's log. */
  lastSent: { time: string; surface: string; agent: string } | null;
  warnings: string[];
}

/** Explains the rule or note whose id starts with `id`. */
export async function why(
  workspace: Workspace,
  id: string,
  { path, agent }: WhyOptions = {},
): Promise<Why> {
  const catalog = new Catalog(workspace);
  const item = findItem(catalog, COLLECTIONS, id);
  const name = "scope" in item ? "rules" : "notes";
  const preview = await Preview.of(catalog, agentNamed(agent), "", path);
  const others = agent ? [] : AGENTS.slice(1).map((other) => preview.for(other));
  const answer = (surface: Surface): Answer => {
    const own = queued(preview, item, surface, path);
    const tighter = own.sent && others.find((other) => !queued(other, item, surface, path).sent);
    if (!tighter) return own;
    const { message, cure } = queued(tighter, item, surface, path);
    return {
      ...own,
      message: `${own.message} But not to ${tighter.agent.title}. ${message}`,
      cure,
    };
  };
  const last = readLogs(logFiles(workspace)).records
    .findLast(({ sent }) => sent[name].includes(item.id));
  return {
    kind: KIND[name],
    id: item.id,
    text: item.text,
    surfaces: SURFACES.map((surface) => ({
      surface,
      ...ruledOut(item, surface, path) ?? answer(surface),
    })),
    lastSent: last ? { time: last.time, surface: last.surface, agent: last.agent } : null,
    warnings: damageWarnings(catalog),
  };
}

/** How far ahead to look for the turn that sends a withheld rule. */
const MAX_TURNS = 200;

type Answer = Omit<Verdict, "surface">;

function ruledOut(item: Note | Rule, surface: Surface, path?: string): Answer | undefined {
  const no = (message: string): Answer => ({ sent: false, reason: "scope", message });
  if ("scope" in item) {
    if (!item.enabled) {
      return { ...no("It is disabled."), reason: "disabled", cure: `bee rule enable ${item.id}` };
    }
    if (!inScope(item, surface)) return no(`Its scope is ${item.scope}.`);
  } else if (surface === "prompt") {
    const message =
      "It goes out once a context, if it is among the notes most relevant to a prompt.";
    return { sent: null, reason: "needs-prompt", message };
  } else if ((surface === "write") !== (item.paths.length > 0)) {
    return no(surface === "write" ? "It has no path." : "It has a path.");
  }
  if (surface !== "write" || path) return undefined;
  return {
    sent: null,
    reason: "needs-path",
    message: `It needs a file that matches ${item.paths.join(", ")}. Name one with --path FILE.`,
  };
}

function queued(preview: Preview, item: Note | Rule, surface: Surface, path?: string): Answer {
  const name = "scope" in item ? "rules" : "notes";
  const config = preview.catalog.config();
  const block = preview.block(surface);
  const queue = block.queues[name];
  const place = queue.findIndex(({ id }) => id === item.id) + 1;
  if (place === 0) {
    const message = `${path} does not match ${item.paths.map(shellQuote).join(", ")}.`;
    return { sent: false, reason: "no-match", message };
  }
  const cap = config[`caps.${surface}.${name}`];
  const position = `number ${place} of ${queue.length} in the queue, and the cap is ${cap}`;
  const reason = block.withheld[name].find(({ id }) => id === item.id)?.reason;
  if (!reason) {
    const gate = "gate" in item && item.gate ? " As a gate, it refuses the first such write." : "";
    return { sent: true, place, cap, message: `It is ${position}.${gate}` };
  }
  const turns = Math.min(queue.length, MAX_TURNS);
  const later = config.delivery === "adaptive" && name === "rules" &&
    !preview.total("adaptive", turns, path ? turns : 0).starved.includes(item.id);
  const tooLong = tooLongFor(item, [preview.agent]);
  const limit = `${preview.agent.title}'s limit`;
  const message = reason === "size-cap"
    ? `Withheld by size-cap: ${
      tooLong ? "it is over" : `the ${place - 1} before it leave no room in`
    } ${limit}.`
    : `Withheld by ${reason}: it is ${position}.`;
  if (later) {
    return { sent: false, reason, place, cap, message: `${message} A later turn sends it.` };
  }
  const first = queue[0] as Note | Rule;
  const cure = reason !== "size-cap"
    ? `bee config set caps.${surface}.${name} ${place}`
    : "priority" in first && !tooLong
    ? `bee rule edit ${item.id} --priority ${first.priority + 1}`
    : shorten(item);
  return { sent: false, reason, place, cap, message, cure };
}
