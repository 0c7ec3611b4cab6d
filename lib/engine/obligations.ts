// Obligations on one call: what it adds to the conversation's record, and what is owed at that moment.
import { dirname } from "@std/path/posix/dirname";
import type { HookEvent, ToolEvent } from "../agents/agent.ts";
import { globPath, matchPatterns } from "../match/glob/match.ts";
import type { CommandRun } from "../match/shell/read.ts";
import { matchesCheckpoint, matchTask } from "../match/shell/tasks.ts";
import { FINISH, isObligation, modeOf } from "../model/checks.ts";
import { isPassedOver } from "../model/formats.ts";
import type { AnyRule } from "../model/rule_file.ts";
import { type Stamp, type WorkEntry, WorkRecord } from "../model/work_record.ts";
import { describeUnmet, unmetFor } from "../rules/needs.ts";
import type { RuleSet } from "../rules/rule_set.ts";
import type { Hit } from "../rules/triggers.ts";
import { cached } from "../util/cached.ts";
import { unhandled } from "../util/errors.ts";
import { pathInside } from "../util/paths.ts";
import type { Actions, Projects } from "./actions.ts";
import type { Reach } from "./reach.ts";
import type { Activity } from "./touches.ts";
import { removedBy, stampOf, TreeChanges } from "./tree_changes.ts";

/** What one call comes to for the obligations. */
export interface ObligationResult {
  /** The rules whose need is unmet at this moment, each with what is owed. */
  owed: [AnyRule, Hit][];
  /** What the record gains, unless the call is refused. */
  entries: WorkEntry[];
  /** The rules that bee had raised, and whose need is now met. */
  met: AnyRule[];
  /** For `why`: how the call bears on each rule, whatever is owed now. */
  effects: Map<AnyRule, ObligationEffect>;
}

/** A call `obliges` by changing a rule's files, `meets` its need, or is a moment that `checks` it. */
export type ObligationEffect = "obliges" | "meets" | "checks";

/** The obligations of one work tree, and the conversation's changes there. */
interface Tree {
  rules: readonly AnyRule[];
  changes: TreeChanges;
}

/** With these options a `--before` command only tells what it would do. */
const DOES_NOTHING = ["--help", "--dry-run"];

/** The result of a call that no obligation concerns. */
export const NO_OBLIGATIONS: ObligationResult = {
  owed: [],
  entries: [],
  met: [],
  effects: new Map(),
};

/** Where the obligations of one call come from: the projects that it touches, and their rule files. */
export interface ObligationSources extends Pick<Reach, "checks"> {
  projects: Projects;
  actions: Actions;
}

/** Judges one call. It may change `record`, which is undefined if there is none or it was not read. */
export function judgeObligations(
  sources: ObligationSources,
  record: WorkRecord | undefined,
  activity: Activity,
  event: HookEvent,
): ObligationResult {
  const hasAny = [...sources.actions.keys()].some((one) => obligationsOf(one, sources).length > 0);
  if (!hasAny && !record) return NO_OBLIGATIONS;
  const judge = new Judge(sources, record ?? new WorkRecord());
  switch (event.type) {
    case "session":
    case "reset":
      // `--needs-change` counts from the time of the first entry.
      if (!record) judge.add(["turn"]);
      break;
    case "prompt":
      if (!event.automatic) judge.startTurn();
      break;
    case "tool":
      judge.toolCall(activity, event);
      break;
    case "finish":
      judge.endTurn((rule) => modeOf(rule) !== "remind" && event.canHold && !record?.held);
      // The user edits between turns. Written files are left for the prompt, since they are many.
      judge.forgetUnchanged("named");
      break;
    default:
      unhandled(event);
  }
  return judge;
}

function obligationsOf(ruleSet: RuleSet, { checks }: ObligationSources): readonly AnyRule[] {
  return [...ruleSet.obligations(), ...checks.get(ruleSet)?.filter(isObligation) ?? []];
}

class Judge implements ObligationResult {
  readonly owed: [AnyRule, Hit][] = [];
  readonly entries: WorkEntry[] = [];
  readonly met: AnyRule[] = [];
  readonly effects = new Map<AnyRule, ObligationEffect>();
  readonly #trees = new Map<RuleSet, Tree>();

  readonly projects: Projects;

  constructor(readonly sources: ObligationSources, readonly record: WorkRecord) {
    this.projects = sources.projects;
  }

  add(entry: WorkEntry): void {
    this.entries.push(entry);
    this.record.apply(entry);
  }

  /** A rule that holds no turn comes with the next prompt instead. Then the turn before is closed. */
  startTurn(): void {
    this.endTurn((rule) => modeOf(rule) === "remind");
    this.forgetUnchanged("all");
    this.add(["turn"]);
  }

  /** From here on, a change to a file that this turn has left as it was is someone else's. */
  forgetUnchanged(which: "all" | "named"): void {
    for (const { changes } of this.#changedTrees()) {
      const unchanged = changes.unchangedInTurn(which);
      if (unchanged.length > 0) this.add(["unchanged", changes.root, unchanged]);
    }
  }

  /** Finds what this turn has left unmet, of the rules that may be raised now. */
  endTurn(mayRaise: (rule: AnyRule) => boolean): void {
    const { record } = this;
    for (const { rules, changes } of this.#changedTrees()) {
      for (const rule of rules) {
        if (record.raised.has(rule.id)) this.#noteIfMet(rule);
        if (
          record.raised.get(rule.id)?.atFinish || !rule.before.includes(FINISH) || !mayRaise(rule)
        ) continue;
        if (changes.changed(rule.paths, record.turnStart).next().done) continue;
        this.#raise(rule, changes, () => [FINISH]);
      }
    }
  }

  /** Reads a call in order. Some agents call twice, and only the call before the tool is recorded. */
  toolCall({ steps, named }: Activity, { canRefuse }: ToolEvent): void {
    // Names come first, so that a formatter's own changes are not taken for later ones.
    if (canRefuse) this.#touch(named(), false);
    for (const { runs, writes } of steps) {
      for (const run of runs) this.#checkAt(run, canRefuse);
      if (!canRefuse) continue;
      this.#touch(writes, true);
      for (const run of runs) {
        this.#run(run);
        for (const path of removedBy(run.command, run.folder).map(this.projects.files.realPath)) {
          for (const { changes } of this.#changedTrees()) changes.assumeRemoved(path);
        }
      }
    }
  }

  /** Notes the stamps of the files that some obligation is about. */
  #touch(paths: readonly string[], areWritten: boolean): void {
    const { files } = this.projects;
    const byTree = new Map<Tree, [string, Stamp][]>();
    for (const real of new Set(paths.map(files.realPath))) {
      const tree = this.#treeAt(dirname(real));
      const path = tree && pathInside(tree.changes.root, real);
      if (!tree || !path || isPassedOver(path)) continue;
      const forGlobs = globPath(path);
      const concerned = tree.rules.filter((rule) => {
        const effect = matchPatterns(rule.paths, forGlobs) !== undefined
          ? "obliges"
          : matchPatterns(rule.needsChange, forGlobs) !== undefined && "meets";
        if (effect && areWritten) this.effects.set(rule, effect);
        return effect;
      });
      if (concerned.length > 0) {
        cached(byTree, tree, (): [string, Stamp][] => []).push([path, stampOf(files, real)]);
      }
      if (areWritten) tree.changes.assumeWritten(path);
    }
    for (const [{ changes }, touched] of byTree) {
      this.add([areWritten ? "touched" : "named", changes.root, touched]);
    }
  }

  /** A needed command counts wherever it runs. */
  #run(run: CommandRun): void {
    for (const { rules } of new Set([this.#treeOf(this.projects.own), ...this.#changedTrees()])) {
      for (
        const rule of rules.filter(({ needsRun }) => needsRun.some((one) => matchTask(one, run)))
      ) {
        this.effects.set(rule, "meets");
        this.add(["ran", rule.id]);
        if (this.record.raised.has(rule.id)) this.#noteIfMet(rule);
      }
    }
  }

  /** A `--before` command counts only in the work tree of the changed files. */
  #checkAt(run: CommandRun, canRefuse: boolean): void {
    const { command, folder } = run;
    const { files } = this.projects;
    // A folder that the line itself makes may become another repository.
    const tree = folder && files.isFolder(folder) && this.#treeAt(files.realPath(folder));
    if (!tree || command.words.some((word) => DOES_NOTHING.includes(word))) return;
    for (const rule of tree.rules.filter((rule) => canRefuse || modeOf(rule) === "remind")) {
      const moment = rule.before.find((one) => one !== FINISH && matchesCheckpoint(one, run));
      if (moment === undefined || this.owed.some(([other]) => other === rule)) continue;
      this.effects.set(rule, "checks");
      // With `--before 'make *'`, the needed `make lint` must still be able to run.
      if (rule.needsRun.some((one) => matchTask(one, run))) continue;
      if (this.record.raised.has(rule.id)) this.#noteIfMet(rule);
      // A gate refuses again only after a further change, so the latest change is part of the attempt.
      this.#raise(
        rule,
        tree.changes,
        () => this.#latestChange(rule, tree.changes).map((change) => `${moment} ${change}`),
      );
    }
  }

  #raise(rule: AnyRule, changes: TreeChanges, attemptsOf: () => string[]): void {
    const owed = describeUnmet(rule, this.#unmet(rule, changes));
    if (owed === undefined) return;
    const { root } = this.projects.own.workspace.project;
    const where = changes.root === root
      ? ""
      : ` (in ${pathInside(root, changes.root) ?? changes.root})`;
    const [attempt, ...covers] = attemptsOf().map((one) => one + where);
    this.owed.push([rule, {
      attempt,
      covers,
      breach: attempt,
      owed: owed + where,
      early: false,
      narrowness: 0,
    }]);
  }

  /**
   * The line being judged is not in the record if it is refused, so its own writes count by name. The
   * second value leaves them out, for a retry without them.
   */
  #latestChange(rule: AnyRule, changes: TreeChanges): string[] {
    const changed = [...changes.changed(rule.paths)];
    const recorded = changed.filter(({ order }) =>
      order <= this.record.order - this.entries.length
    );
    const inLine = changed.filter((file) => !recorded.includes(file)).map(({ path }) => path);
    const latest = recorded.reduce((most, { order }) => Math.max(most, order), 0);
    return [...new Set([[latest, ...inLine].join(" "), `${latest}`])];
  }

  #unmet(rule: AnyRule, changes: TreeChanges): Generator<string> {
    const since = rule.needsRun.length > 0 ? this.record.lastRun.get(rule.id) : 0;
    return unmetFor(
      rule,
      (isSettled) => changes.changed(rule.paths, since, isSettled),
      changes.otherFiles(),
    );
  }

  #noteIfMet(rule: AnyRule): void {
    const isUnmet = this.#changedTrees().some(({ rules, changes }) =>
      rules.some(({ id }) => id === rule.id) && !this.#unmet(rule, changes).next().done
    );
    if (isUnmet) return;
    this.add(["met", rule.id]);
    this.met.push(rule);
  }

  #changedTrees(): Tree[] {
    return [...this.record.trees.keys()].flatMap((root) => {
      const tree = this.#treeAt(root);
      // A worktree may have been removed since.
      return tree?.changes.root === root ? [tree] : [];
    });
  }

  #treeAt(folder: string): Tree | undefined {
    const ruleSet = this.projects.rulesAt(folder);
    return ruleSet && this.#treeOf(ruleSet);
  }

  #treeOf(ruleSet: RuleSet): Tree {
    return cached(this.#trees, ruleSet, () => ({
      rules: obligationsOf(ruleSet, this.sources),
      changes: new TreeChanges(this.record, ruleSet.workspace.project.root, this.projects.files),
    }));
  }
}
