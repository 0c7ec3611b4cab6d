import type { Config } from "../model/config.ts";
import type { Item, Note, Rule } from "../model/item.ts";
import type { Hit } from "../triggers/trigger.ts";

/** What could go out on one event, each list in the order in which it takes slots. */
export interface Candidates {
  config: Config;
  /** The enabled `always`, `session` and `prompt` rules. */
  standing(): readonly Rule[];
  /** The notes that have no path. */
  startNotes(): readonly Note[];
  /** The notes that are relevant to the prompt. */
  relevantNotes: readonly Note[];
  /** The rules that the event fires, and the notes of the files that it writes. */
  fired: { rules: readonly Rule[]; notes: readonly Note[] };
  /** How the event fires each of those. */
  hits: ReadonlyMap<Item, readonly Hit[]>;
  /** The event writes some file. */
  writes: boolean;
  /** Stored files that could not be read. */
  damaged(): string[];
}
