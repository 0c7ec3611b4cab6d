import type { HookEvent } from "../agents/agent.ts";
import { isAbsolute } from "../base/paths.ts";
import type { Candidates } from "../delivery/candidates.ts";
import { globPath } from "../glob/match.ts";
import { gather, withAction } from "../hook/gather.ts";
import { type Views, viewsOf } from "../hook/views.ts";
import { rankNotes } from "../search/rank.ts";
import type { Catalog } from "../store/catalog.ts";

/** An imagined hook call: its event, and what the hook would gather for it. */
export interface Moment {
  event: HookEvent;
  candidates: Candidates;
}

/** Makes the moments of imagined conversations about one catalog. */
export class Script {
  readonly #candidates: Candidates;

  constructor(readonly catalog: Catalog) {
    this.#candidates = gather(catalog);
  }

  /** The start of a conversation. */
  start(): Moment {
    return { event: { type: "session", history: "empty" }, candidates: this.#candidates };
  }

  /** A prompt; by default one that no note is relevant to. */
  prompt(prompt = ""): Moment {
    const relevantNotes = prompt ? rankNotes(this.catalog.items("notes"), prompt) : [];
    return {
      event: { type: "prompt", prompt },
      candidates: { ...this.#candidates, relevantNotes },
    };
  }

  /** A write to an absolute path, or to one from the root, which is taken as it is. */
  write(file: string): Moment {
    const views: Views = isAbsolute(file)
      ? viewsOf(this.catalog, [{ path: file, how: "write" }])
      : new Map([[this.catalog, { files: [{ name: file, path: globPath(file), how: "write" }] }]]);
    return {
      event: { type: "tool", call: { writes: [file] }, canRefuse: true, canSend: true },
      candidates: withAction(this.#candidates, views),
    };
  }
}
