import { cached } from "../util/cached.ts";
import { hash32 } from "../util/hash.ts";
import { isObject, isStringList } from "../util/json.ts";
import type { Item } from "./item.ts";

/** One thing that happened to a context. */
export type ContextEntry =
  | ["emptied"]
  | ["prompt"]
  | ["session-owed"]
  | ["session-dropped"]
  | ["sent", surface: string, fingerprints: Record<string, number>]
  | ["refused", rule: string, attempts: string[], time?: number]
  | ["opened", rule: string]
  // A rule that is deferred to the result of a write.
  | ["put-by", rule: string, files: string[]]
  // The notes and reminders that could not be sent with a prompt. An empty list clears them.
  | ["postponed", "", ids: string[]]
  | ["place", start: string, subagent: string[]]
  // Sections of rule files are identified by their keys.
  | ["loaded", "", keys: string[]]
  | ["capped", "", keys: string[]]
  | ["queued", folder: string, rules: string[]];

type Sendable = Pick<Item, "id" | "text">;

/** When an item was sent. */
export interface LastSend {
  surface: string;
  fingerprint: number;
  /** How many prompts the context had seen. */
  prompts: number;
  /** Increases with each block that is sent. */
  order: number;
}

/** What one conversation has been sent, built by applying its entries in order. */
export class Context {
  prompts = 0;
  /** The agent accepted no text when the context was emptied, so the session block is still due. */
  isSessionBlockDue = false;
  /**
   * The ids of the path-only, block-once rules that no longer block, because the agent has retried.
   */
  opened = new Set<string>();
  /**
   * The rules to send with the result of a write, each with the hashes of the written files' names.
   */
  deferred = new Map<string, string[]>();
  /** The ids of the last prompt's notes and reminders, if they wait for the next tool result. */
  postponed: readonly string[] = [];
  /** Where the agent was started, and the kind of subagent. */
  place?: { start: string; subagent?: string };
  /** The sections that the agent has loaded by itself, at the start or since. */
  loaded = new Set<string>();
  /** The sections that were listed as unsent, because they were over a limit. */
  capped = new Set<string>();
  /** The followed rules that wait for room, each with the folder of its file. */
  queued = new Map<string, string>();
  private refused = new Map<string, number>();
  private sent = new Map<string, LastSend>();
  private blocks = 0;

  /** An independent copy. */
  copy(): Context {
    return Object.assign(new Context(), this, {
      opened: new Set(this.opened),
      deferred: new Map(this.deferred),
      loaded: new Set(this.loaded),
      capped: new Set(this.capped),
      queued: new Map(this.queued),
      refused: new Map(this.refused),
      sent: new Map(this.sent),
    });
  }

  /** Whether the item's text has changed since it was last sent. */
  hasOtherText(item: Sendable): boolean {
    return this.sent.has(item.id) && !this.lastSent(item);
  }

  /** When the item was last sent, unless its text has changed since. */
  lastSent(item: Sendable): LastSend | undefined {
    const sending = this.sent.get(item.id);
    return sending && sending.fingerprint === fingerprint(item) ? sending : undefined;
  }

  /**
   * When a rule refused this exact attempt: 0 if the time is unknown, undefined if it never did.
   */
  refusedAt(rule: string, attempt: string): number | undefined {
    return this.refused.get(`${rule} ${attempt}`);
  }

  /** Applies one more entry. */
  apply(entry: ContextEntry): void {
    switch (entry[0]) {
      case "emptied":
        return void Object.assign(this, new Context(), { place: undefined });
      case "prompt":
        return void this.prompts++;
      case "session-owed":
        return void (this.isSessionBlockDue = true);
      case "session-dropped":
        for (const [id, { surface }] of this.sent) if (surface === "session") this.sent.delete(id);
        return;
      case "sent": {
        const [, surface, sent] = entry;
        const order = ++this.blocks;
        if (surface === "session") this.isSessionBlockDue = false;
        for (const id in sent) {
          this.sent.set(id, { surface, fingerprint: sent[id], prompts: this.prompts, order });
          this.queued.delete(id);
          this.deferred.delete(id);
        }
        return;
      }
      case "refused":
        return entry[2].forEach((attempt) =>
          this.refused.set(`${entry[1]} ${attempt}`, Number(entry[3]) || 0)
        );
      case "opened":
        return void this.opened.add(entry[1]);
      case "put-by":
        return void this.deferred.set(entry[1], entry[2]);
      case "postponed":
        return void (this.postponed = entry[2]);
      case "place":
        return void (this.place = { start: entry[1], subagent: entry[2][0] });
      case "loaded":
      case "capped":
        return entry[2].forEach((key) => this[entry[0]].add(key));
      case "queued":
        return entry[2].forEach((key) => this.queued.set(key, entry[1]));
    }
  }
}

/** The entry that records that a block was sent. */
export function sentEntry(surface: string, items: readonly Sendable[]): ContextEntry {
  return ["sent", surface, Object.fromEntries(items.map((item) => [item.id, fingerprint(item)]))];
}

/** Whether a parsed value is an entry. */
export function isContextEntry(value: unknown): value is ContextEntry {
  if (!Array.isArray(value)) return false;
  const [type, name, detail] = value;
  if (type === "sent") return typeof name === "string" && isObject(detail);
  if (["refused", "put-by", "postponed", "place", "loaded", "capped", "queued"].includes(type)) {
    return typeof name === "string" && isStringList(detail);
  }
  if (type === "opened") return typeof name === "string";
  return ["emptied", "prompt", "session-owed", "session-dropped"].includes(type);
}

/**
 * A cache, because a rule is looked up several times in a call, and on many calls of a forecast.
 */
const fingerprints = new WeakMap<Sendable, number>();

/** A hash that shows whether a text was edited after it was sent. */
function fingerprint(item: Sendable): number {
  return cached(fingerprints, item, () => hash32(item.text));
}
