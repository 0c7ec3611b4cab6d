import type { Note } from "./item.ts";
import { isObject, isStringList } from "../base/json.ts";

/** One line of a context's record. */
export type ContextEntry =
  | ["prompt"]
  | ["session-owed"]
  | ["session-dropped"]
  | ["sent", surface: string, fingerprints: Record<string, number>]
  | ["refused", rule: string, files: string[]]
  | ["opened", rule: string];

interface Sending {
  surface: string;
  fingerprint: number;
  /** How many prompts the context had seen. */
  prompts: number;
  /** Rises with each block. */
  order: number;
}

/** What one conversation has been sent: the sum of its record's entries. */
export class Context {
  prompts = 0;
  /** The agent took no text when the context was emptied, so the session block is still due. */
  sessionOwed = false;
  /** For each gate rule, the files that it refused. */
  readonly refused = new Map<string, Set<string>>();
  /** The gate rules that a retry has opened. */
  readonly opened = new Set<string>();
  readonly #sent = new Map<string, Sending>();
  #blocks = 0;

  /** When the item was last sent, unless its text has changed since. */
  lastSent(item: Note): Sending | undefined {
    const sending = this.#sent.get(item.id);
    return sending && sending.fingerprint === fingerprint(item) ? sending : undefined;
  }

  /** Takes in one more entry. */
  apply(entry: ContextEntry): void {
    switch (entry[0]) {
      case "prompt":
        this.prompts++;
        return;
      case "session-owed":
        this.sessionOwed = true;
        return;
      case "session-dropped":
        for (const [id, { surface }] of this.#sent) {
          if (surface === "session") this.#sent.delete(id);
        }
        return;
      case "sent": {
        const [, surface, fingerprints] = entry;
        const order = ++this.#blocks;
        if (surface === "session") this.sessionOwed = false;
        for (const id in fingerprints) {
          const fingerprint = fingerprints[id];
          this.#sent.set(id, { surface, fingerprint, prompts: this.prompts, order });
        }
        return;
      }
      case "refused":
        this.refused.set(entry[1], new Set([...this.refused.get(entry[1]) ?? [], ...entry[2]]));
        return;
      case "opened":
        this.opened.add(entry[1]);
    }
  }
}

/** The entry that records a block. */
export function sentEntry(surface: string, items: readonly Note[]): ContextEntry {
  return ["sent", surface, Object.fromEntries(items.map((item) => [item.id, fingerprint(item)]))];
}

/** Whether a parsed line is an entry. */
export function isContextEntry(value: unknown): value is ContextEntry {
  if (!Array.isArray(value)) return false;
  const [type, name, detail] = value;
  if (type === "sent") return typeof name === "string" && isObject(detail);
  if (type === "refused") return typeof name === "string" && isStringList(detail);
  if (type === "opened") return typeof name === "string";
  return type === "prompt" || type === "session-owed" || type === "session-dropped";
}

/** Tells an edited text from the one that was sent. It stays within V8's small integers. */
function fingerprint({ text }: Note): number {
  let sum = 0;
  for (let at = 0; at < text.length; at++) sum = (sum * 31 + text.charCodeAt(at)) & 0xffffff;
  return sum;
}
