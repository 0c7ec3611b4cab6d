import type { RuleFile } from "../model/rule_file.ts";
import { MIB } from "./inputs.ts";
import type { Found } from "./listing.ts";

const MAX_MIB = 4;

/** Bounds the work of reading rule files, so that no clone can stall the hook. */
export class Allowance {
  #left = MAX_MIB * MIB;

  /** Counts work that was done, in bytes. */
  spend(cost: number): void {
    this.#left -= cost;
  }

  /** What stands for a file that may not be read; undefined if it may. */
  refuse(found: Found): RuleFile | undefined {
    const spent = `was not read: the rule files before it take up the limit of ${MAX_MIB} MiB`;
    const refusal = found.refusal ?? (this.#left <= 0 ? spent : undefined);
    return refusal === undefined ? undefined : unread(found, `${found.source} ${refusal}.`);
  }
}

/** A rule file that could not be read. */
export function unread({ source, format, folder }: Found, error: string, bytes = 0): RuleFile {
  const reach: RuleFile["reach"] = { scope: "session", paths: [], enabled: false };
  const nothing = { globs: [], sections: [], skipped: [], refusedGlobs: [] };
  return { source, format, folder, bytes, reach, ...nothing, error };
}
