import { isObject, isStringList } from "../base/json.ts";
import type { Item } from "./item.ts";

/** One thing that happened to a context. */
export type ContextEntry =
  | ["emptied"]
  | ["prompt"]
  | ["session-owed"]
  | ["session-dropped"]
  | ["sent", surface: string, fingerprints: Record<string, number>]
  | ["refused", rule: string, attempts: string[]]
  | ["opened", rule: string];

/** When an item went out. */
export interface Sending {
  surface: string;
  fingerprint: number;
  /** How many prompts the context had seen. */
  prompts: number;
  /** Rises with each block. */
  order: number;
}

/** What one conversation has been sent: the sum of its entries. */
export class Context {
  prompts = 0;
  /** The agent took no text when the context was emptied, so the session block is still due. */
  sessionOwed = false;
  /** The gate rules that a retry has opened. */
  opened = new Set<string>();
  private refused = new Set<string>();
  private sent = new Map<string, Sending>();
  private blocks = 0;

  /** A context that can go on from here without changing this one. */
  copy(): Context {
    return Object.assign(new Context(), this, {
      opened: new Set(this.opened),
      refused: new Set(this.refused),
      sent: new Map(this.sent),
    });
  }

  /** When the item was last sent, unless its text has changed since. */
  lastSent(item: Item): Sending | undefined {
    const sending = this.sent.get(item.id);
    return sending && sending.fingerprint === fingerprint(item) ? sending : undefined;
  }

  /** Whether a gate has refused this very attempt. */
  hasRefused(rule: string, attempt: string): boolean {
    return this.refused.has(`${rule} ${attempt}`);
  }

  /** Takes in one more entry. */
  apply(entry: ContextEntry): void {
    switch (entry[0]) {
      case "emptied":
        return void Object.assign(this, new Context());
      case "prompt":
        return void this.prompts++;
      case "session-owed":
        return void (this.sessionOwed = true);
      case "session-dropped":
        for (const [id, { surface }] of this.sent) if (surface === "session") this.sent.delete(id);
        return;
      case "sent": {
        const [, surface, fingerprints] = entry;
        const order = ++this.blocks;
        if (surface === "session") this.sessionOwed = false;
        for (const id in fingerprints) {
          const fingerprint = fingerprints[id];
          this.sent.set(id, { surface, fingerprint, prompts: this.prompts, order });
        }
        return;
      }
      case "refused":
        return entry[2].forEach((attempt) => this.refused.add(`${entry[1]} ${attempt}`));
      case "opened":
        return void this.opened.add(entry[1]);
    }
  }
}

/** The entry that says that a block went out. */
export function sentEntry(surface: string, items: readonly Item[]): ContextEntry {
  return ["sent", surface, Object.fromEntries(items.map((item) => [item.id, fingerprint(item)]))];
}

/** Whether a parsed value is an entry. */
export function isContextEntry(value: unknown): value is ContextEntry {
  if (!Array.isArray(value)) return false;
  const [type, name, detail] = value;
  if (type === "sent") return typeof name === "string" && isObject(detail);
  if (type === "refused") return typeof name === "string" && isStringList(detail);
  if (type === "opened") return typeof name === "string";
  return ["emptied", "prompt", "session-owed", "session-dropped"].includes(type);
}

/** Tells an edited text from the one that was sent. It stays within V8's small integers. */
function fingerprint({ text }: Item): number {
  let sum = 0;
  for (let at = 0; at < text.length; at++) sum = (sum * 31 + text.charCodeAt(at)) & 0xffffff;
  return sum;
}
