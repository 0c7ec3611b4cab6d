// Which checkpoints of a past conversation count for an obligation, and which can be judged.
import { eventTraits, type HookEvent } from "../../agents/agent.ts";
import type { ObligationResult } from "../../engine/obligations.ts";
import { TreeChanges } from "../../engine/tree_changes.ts";
import { FINISH } from "../../model/checks.ts";
import type { AnyRule } from "../../model/rule_file.ts";
import type { WorkRecord } from "../../model/work_record.ts";
import { type ChangedFiles, unmetFor } from "../../rules/needs.ts";
import { unhandled } from "../../util/errors.ts";
import type { PastFiles } from "./past_files.ts";

/** Follows the obligations through one conversation. */
export class Occasions {
  /** A program has run that may have written files which the transcript does not show. */
  mayHaveGenerated = false;
  /** The agent ran commands that the transcript does not show. */
  hasUnreadCalls = false;
  /** By rule, the record's order at its last `--before` command. */
  readonly #lastChecked = new Map<AnyRule, number>();
  /** The rules for which the end of this turn has been counted. */
  #atTurnEnd: AnyRule[] = [];

  constructor(
    readonly obligations: readonly AnyRule[],
    readonly record: WorkRecord,
    readonly files: PastFiles,
  ) {}

  /** The obligations for which an event is a checkpoint after a matching change. Record it first. */
  at(
    event: HookEvent,
    { effects, owed }: ObligationResult,
  ): Record<"judged" | "unjudged", AnyRule[]> {
    const found = this.obligations.filter((rule) => {
      const isOwed = owed.some(([other]) => other === rule);
      switch (event.type) {
        case "tool": {
          if (!isOwed && effects.get(rule) !== "checks") return false;
          const since = this.#lastChecked.get(rule);
          this.#lastChecked.set(rule, this.record.order);
          return isOwed || this.#hasChanged(rule, since);
        }
        case "finish":
          return rule.before.includes(FINISH) && this.#hasChanged(rule, this.record.turnStart);
        case "session":
        case "reset":
        case "prompt":
          // A rule that only reminds is sent with the next prompt.
          return isOwed && !this.#atTurnEnd.includes(rule);
        default:
          return unhandled(event);
      }
    });
    const { endsTurn, prompt } = eventTraits(event);
    if (endsTurn) this.#atTurnEnd = found;
    if (prompt !== undefined) this.#atTurnEnd = [];
    const unjudged = found.filter((rule) => this.mayBeMetUnseen(rule) && !this.#isSeenMet(rule));
    return { judged: found.filter((rule) => !unjudged.includes(rule)), unjudged };
  }

  /** Whether a need may be met in a way that the transcript does not show: by an older file, or a generator. */
  mayBeMetUnseen({ needsFile, needsChange }: AnyRule): boolean {
    return this.hasUnreadCalls || needsFile.length > 0 ||
      (needsChange.length > 0 && this.mayHaveGenerated);
  }

  /** Whether the transcript shows that a rule's need is met. */
  #isSeenMet(rule: AnyRule): boolean {
    const changes = this.#changes();
    const since = rule.needsRun.length > 0 ? this.record.lastRun.get(rule.id) : 0;
    const changed: ChangedFiles = (isSettled) => changes.changed(rule.paths, since, isSettled);
    return !!unmetFor(rule, changed, changes.otherFiles()).next().done;
  }

  #hasChanged({ paths }: AnyRule, since?: number): boolean {
    return !this.#changes().changed(paths, since).next().done;
  }

  #changes(): TreeChanges {
    return new TreeChanges(this.record, this.files.project.root, this.files);
  }
}
