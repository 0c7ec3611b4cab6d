// What has run in one work tree, whichever conversation ran it. So it survives a clear or a fork.
import { cached } from "../util/cached.ts";
import { unhandled } from "../util/errors.ts";

/** The content of a work tree: a commit, and the ids of the files that differ. null is a missing file. */
export interface Snapshot {
  head?: string;
  files: [path: string, content: string | null][];
}

/** Where a command runs: a folder relative to the root, and the packages that it is narrowed to. */
export interface RunPlace {
  folder: string;
  filters: string[];
}

/** A needed command, as its line shows it. */
export interface RunStart extends RunPlace {
  /** The key of its call, and the hash of the pattern that it matches. */
  call: string;
  need: string;
  /** The line's exit status is its own. */
  decidesStatus: boolean;
  /** A later `git commit` of the line starts only if it succeeds. */
  guardsCommit: boolean;
  /**
   * Whether a failure of the line is its own. That is `likely` if another command may have failed
   * instead, and `unclear` if that is a later test, linter or build, or a `grep` in its pipe.
   */
  blame: "certain" | "likely" | "unclear";
  /** Nothing earlier in the line can write, so it saw the content that the line found. */
  isFirstWriter: boolean;
  /** Nothing later in the line can write, so it saw the content that the line leaves. */
  isLastWriter: boolean;
  /** It counts only once the agent has reported its end. */
  awaitsResult: boolean;
  inBackground?: boolean;
}

/** How a line with needed commands ended. */
export interface LineEnd {
  /** `unavailable` means that the agent reports no exit status at all. */
  status: "success" | "failure" | "unknown" | "unavailable";
  hasCommitted: boolean;
  /** Missing where git gave no answer. */
  snapshot?: Snapshot;
  /** The files that other calls wrote while it ran. */
  meanwhile: string[];
}

/** A needed command, with what is known of its line by now. */
export interface Run extends RunStart {
  order: number;
  before?: Snapshot;
  end?: LineEnd;
}

/** A call's write of a file, with the version that the file had before. */
export interface TreeWrite {
  conversation: string;
  call: string;
  time: number;
  order: number;
  before: string;
}

/** A change that `git commit` has made to a file. */
export type Reformatting = [path: string, from: string | null, to: string | null];

/** One thing that happened in a work tree. */
export type TreeEntry =
  | ["wrote", by: Pick<TreeWrite, "conversation" | "call" | "time">, files: [string, string][]]
  | ["started", run: RunStart]
  /** The content at the start of a call. It follows the call's runs. */
  | ["before", call: string, snapshot: Snapshot]
  | ["backgrounded", call: string]
  | ["ended", call: string, end: LineEnd]
  /** `git commit` has changed these files, as a formatting git hook does. */
  | ["reformatted", files: Reformatting[]]
  /** These forbidden lines have been reported to the agent. */
  | ["seen", lineKeys: string[]];

/** The state of a work tree, built by applying its entries in order. */
export class TreeRecord {
  /** The oldest first. */
  readonly runs: Run[] = [];
  readonly writes = new Map<string, TreeWrite[]>();
  readonly snapshots = new Map<string, Snapshot>();
  readonly seen = new Set<string>();
  readonly #unfinished = new Map<string, Run[]>();
  readonly #reformatted = new Map<string, string | null>();
  #order = 0;

  /** The runs of a call that has not ended. */
  runsOf(call: string): readonly Run[] {
    return this.#unfinished.get(call) ?? [];
  }

  /** The writes of a file since an entry, the oldest first. */
  writesAfter(path: string, order: number): TreeWrite[] {
    const writes = this.writes.get(path) ?? [];
    return writes.slice(writes.findLastIndex((write) => write.order <= order) + 1);
  }

  /** A file's content, and what it was before each formatting by `git commit`. */
  equivalents(path: string, content: string | null): Set<string | null> {
    const all = new Set([content]);
    for (const one of all) {
      const earlier = this.#reformatted.get(`${one} ${path}`);
      if (earlier !== undefined) all.add(earlier);
    }
    return all;
  }

  /** Applies one more entry. */
  apply(entry: TreeEntry): void {
    const order = ++this.#order;
    switch (entry[0]) {
      case "wrote":
        // There are thousands of these, and array destructuring is slow in V8's interpreter.
        return entry[2].forEach(({ 0: path, 1: before }) =>
          cached(this.writes, path, (): TreeWrite[] => []).push({ ...entry[1], order, before })
        );
      case "started": {
        const run = { ...entry[1], order };
        this.runs.push(run);
        return void cached(this.#unfinished, run.call, (): Run[] => []).push(run);
      }
      case "before":
        this.snapshots.set(entry[1], entry[2]);
        return this.runsOf(entry[1]).forEach((run) => run.before = entry[2]);
      case "backgrounded":
        return this.runsOf(entry[1]).forEach((run) => run.inBackground = run.awaitsResult = true);
      case "ended":
        for (const run of this.runsOf(entry[1])) run.end = entry[2];
        return void this.#unfinished.delete(entry[1]);
      case "reformatted":
        return entry[1].forEach(([path, from, to]) => this.#reformatted.set(`${to} ${path}`, from));
      case "seen":
        return entry[1].forEach((key) => this.seen.add(key));
      default:
        unhandled(entry);
    }
  }
}

/** The commands and events that some checks wait for: enough to tell whether a call affects them. */
export interface Interests {
  /** The patterns of their needed commands, and their `before` values. */
  needs: string[];
  before: string[];
  hasContent: boolean;
  /** One of them only reminds. */
  reminds: boolean;
}

/** The folders below the root whose rule files have such checks. A call at the root would not read them. */
export interface NestedChecks {
  /** When git was last asked for the rule files, in ms. */
  searchedAt: number;
  folders: [folder: string, interests: Interests][];
}
