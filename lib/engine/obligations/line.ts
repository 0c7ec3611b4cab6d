// What one tool call shows about a work tree, in the order of its shell line.
import { basename } from "@std/path/posix/basename";
import { dirname } from "@std/path/posix/dirname";
import { globPath, matchPatterns } from "../../match/glob/match.ts";
import { decidesExitStatus, runsInBackground, startsAfter } from "../../match/shell/flow.ts";
import { type GitAction, gitAction } from "../../match/shell/git.ts";
import type { CommandRun } from "../../match/shell/read.ts";
import {
  doesNoWork,
  matchTask,
  mayWriteFiles,
  onlyChecks,
  packageFilters,
} from "../../match/shell/tasks.ts";
import { isInSkippedFolder } from "../../model/formats.ts";
import type { RunPlace, RunStart } from "../../model/tree_record.ts";
import type { RunFlaw } from "../../model/work_record.ts";
import type { SideOf } from "../../project/git_tree.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { pathInside, resolvePath } from "../../util/paths.ts";
import type { Activity, Projects } from "../activity.ts";
import { Heads } from "../heads.ts";

/** One command of the line. */
export interface LineCommand {
  run: CommandRun;
  /** The number of its pipeline, and its own. */
  step: number;
  index: number;
  git?: GitAction;
  /** Its real folder and the project there, if they are known. */
  folder?: string;
  project?: RuleSet;
}

/** A file that the call plainly writes, relative to the root of its work tree. */
export interface LineWrite {
  project: RuleSet;
  path: string;
  step: number;
  isDeleted: boolean;
  isMoved: boolean;
  /** The lines that the call visibly adds to it. */
  added?(): readonly string[];
}

/** A command of the line that matches a need. */
export interface NeededCommand extends LineCommand {
  pattern: string;
  /** Undefined if it runs in another work tree. */
  place?: RunPlace;
  flaw?: RunFlaw;
}

type Outlook = Pick<
  RunStart,
  "decidesStatus" | "guardsCommit" | "blame" | "isFirstWriter" | "isLastWriter"
>;

/** A line of `.gitignore` that means the same as a glob of bee's. */
const PLAIN_IGNORE = /^!?\/?(\.?[\w*-][\w*.-]*\/?)$|^!?\/?([\w-][\w.-]*\/)+\.?[\w*-][\w*.-]*\/?$/;
/** Under `pipefail`, these can fail a pipeline whose first command did nothing wrong. */
const FAILS_IN_PIPE = /^(e?grep|rg|head)$/;
const MOVE = /^(mv|move-item|rename-item)$/i;
const ANYWHERE: RunPlace = { folder: "", filters: [] };

/** The commands and writes of a tool call. For a tool that is no shell, it has one step of writes. */
export class Line {
  readonly commands: LineCommand[] = [];
  readonly writes: LineWrite[] = [];
  readonly heads: Heads;

  constructor({ steps, changes, touches }: Activity, private readonly projects: Projects) {
    this.heads = new Heads(projects, steps);
    const added = new Map(touches.flatMap(({ path, added }) => added ? [[path, added]] : []));
    const { files } = projects;
    const byPath = new Map(changes.map((change) => [change.path, change]));
    const lastSteps = new Map(
      steps.flatMap(({ writes }, step) => writes.map((one) => [one, step])),
    );
    steps.forEach(({ runs, writes }, step) => {
      const commands = runs.map((run, at): LineCommand => {
        const folder = run.folder && files.realPath(run.folder);
        // A folder that the line itself makes may become another repository.
        const project = folder && files.isFolder(folder) ? projects.rulesAt(folder) : undefined;
        return {
          run,
          step,
          index: this.commands.length + at,
          git: gitAction(run),
          folder,
          project,
        };
      });
      this.commands.push(...commands);
      // What `git restore` or `git checkout` puts into a file is nobody's change.
      if (commands.some(({ git }) => git?.kind === "switch")) return;
      const moves = runs.some(({ command }) =>
        command.words.slice(0, 2).some((word) => MOVE.test(word))
      );
      for (const written of new Set(writes)) {
        const { deleted, movedFrom } = byPath.get(written) ?? {};
        const isDeleted = !!deleted && lastSteps.get(written) === step;
        const real = isDeleted
          ? resolvePath(files.realPath(dirname(written)), basename(written))
          : files.realPath(written);
        const project = projects.rulesAt(dirname(real));
        const path = project && pathInside(project.workspace.project.root, real);
        if (!path || isInSkippedFolder(path)) continue;
        const isMoved = moves || !!movedFrom;
        this.writes.push({ project, path, step, isDeleted, isMoved, added: added.get(written) });
      }
    });
  }

  /** Whether it starts a program that may write any file at all, such as a build. */
  get runsPrograms(): boolean {
    return this.commands.some(({ run, git }) => git?.kind !== "switch" && mayWriteFiles(run));
  }

  /** Whether it may edit sources before a step, or anywhere. What git swaps in does not count. */
  mayWrite(end = Infinity): boolean {
    return this.writes.some(({ step }) => step < end) ||
      this.commands.some(({ run, step, git }) =>
        step < end && git?.kind !== "switch" && mayEditSources(run)
      );
  }

  /** The writes to a project that come before a command. */
  writesBefore(command: LineCommand, project: RuleSet): LineWrite[] {
    return this.writes.filter((write) => write.project === project && write.step < command.step);
  }

  /** The commands that do something to the repository of a project. */
  gitCommands(project: RuleSet, kind: GitAction["kind"]): LineCommand[] {
    return this.commands.filter((one) => one.git?.kind === kind && one.project === project);
  }

  /** The commands before `end` that match some needs, with what speaks against each for a project. */
  needed(patterns: readonly string[], project: RuleSet, end = Infinity): NeededCommand[] {
    const commands = this.commands.slice(0, end);
    return commands.flatMap((command) =>
      patterns.flatMap((pattern): NeededCommand[] => {
        const match = matchTask(pattern, command.run);
        if (!match) return [];
        const switches = commands.filter(({ git }) => git?.kind === "switch");
        // Changes that a `git restore` has discarded do not come back.
        const isSetAside = switches.some(({ index, git }) =>
          index < command.index && !git!.scope
        ) &&
          switches.some(({ index }) => index > command.index);
        const flaw = doesNoWork(command.run, pattern)
          ? "no work"
          : runsInBackground(command.run)
          ? "background"
          : isSetAside
          ? "other content"
          : undefined;
        return [{
          ...command,
          pattern,
          flaw,
          place: this.#place(command, project, match.namesPlace),
        }];
      })
    );
  }

  #place({ run, folder }: LineCommand, target: RuleSet, namesPlace: boolean): RunPlace | undefined {
    if (folder === undefined) return ANYWHERE;
    const { root, id } = target.workspace.project;
    const holder = this.projects.rulesAt(folder)?.workspace.project;
    if (holder?.root === root) {
      const place = { folder: pathInside(root, folder) ?? "", filters: packageFilters(run) };
      return namesPlace ? ANYWHERE : place;
    }
    // A run in a superproject counts for its submodules, but one in a checkout not for its worktrees.
    return holder?.id !== id && (namesPlace || pathInside(folder, root)) ? ANYWHERE : undefined;
  }

  /** What the line shows of how a needed command will end, and of the content that it will see. */
  outlookOf({ run, index, step }: LineCommand): Outlook {
    const earlier = this.commands.filter((one) => one.step < step);
    const later = this.commands.slice(index + 1);
    const isAlone = later.every((one) => one.step === step) &&
      !earlier.some((one) => mayWriteFiles(one.run));
    const hasRival = later.some((one) =>
      one.step > step ? onlyChecks(one.run) : FAILS_IN_PIPE.test(one.run.command.words[0])
    );
    return {
      decidesStatus: decidesExitStatus(run),
      guardsCommit: later.some((one) =>
        one.git?.kind === "commit" && startsAfter(run, one.run) === "success"
      ),
      blame: hasRival ? "unclear" : isAlone ? "certain" : "likely",
      isFirstWriter: !this.writes.some((write) => write.step < step) &&
        !earlier.some((one) => mayEditSources(one.run)),
      isLastWriter: !this.writes.some((write) => write.step > step) &&
        !later.some((one) => mayEditSources(one.run)),
    };
  }

  /** Which version of each file a commit takes, and whether the line itself says what is staged. */
  selectionOf(commit: LineCommand): { sideOf: SideOf; isShown: boolean } {
    const { git, project, index } = commit;
    if (git?.kind !== "commit") throw new Error("the command is no commit");
    const staging = this.commands.slice(0, index).flatMap((command) => {
      const { git } = command;
      if (command.project !== project || !git?.scope || git.kind === "commit") return [];
      // Where the line does not show which files, all are taken to be staged and none to be dropped.
      if (git.kind !== "add" && git.scope.files === "unknown") return [];
      return { git, step: command.step, covers: this.#scopeTest(command) };
    });
    const lastWrites = new Map(this.writesBefore(commit, project!).map((one) => [one.path, one]));
    const takesFromDisk = this.#scopeTest(commit);
    const sideOf: SideOf = (path, { inHead, inIndex, isIntendedToAdd }) => {
      // What the index and the work tree hold after each command. Undefined is the version in `HEAD`.
      let staged: ReturnType<SideOf> = "index";
      let onDisk: ReturnType<SideOf> = "disk";
      const isTracked = (): boolean =>
        !!inHead || staged === "disk" || (staged === "index" && !!(inIndex ?? isIntendedToAdd));
      for (const { git, step, covers } of staging) {
        if (!covers(path, isTracked())) continue;
        if (git.kind === "add") staged = onDisk;
        else if (git.kind === "unstage" || git.unstages) staged = undefined;
        const isRewritten = (lastWrites.get(path)?.step ?? -1) > step;
        if (git.kind === "switch" && isTracked() && !isRewritten) onDisk = staged;
      }
      if (takesFromDisk(path, isTracked())) return onDisk;
      return git.includesIndex ? staged : undefined;
    };
    return { sideOf, isShown: staging.some(({ git }) => git.kind === "add") || !git.includesIndex };
  }

  /** A test of whether a git command applies to a file. */
  #scopeTest(command: LineCommand): (path: string, isTracked: boolean) => boolean {
    const { files, pathspecs, excluded = [] } = command.git!.scope!;
    const { root } = command.project!.workspace.project;
    const [includes, excludes] = [pathspecs, excluded].map((specs) =>
      specs.map((spec) => pathspecTest(this.projects.files.realPath(spec)))
    );
    // git has not yet seen what the line adds to `.gitignore`.
    const ignored = this.writesBefore(command, command.project!)
      .flatMap(({ path, added }) => path === ".gitignore" && added?.() || [])
      .filter((line) => PLAIN_IGNORE.test(line));
    return (path, isTracked) =>
      files !== "none" &&
      (isTracked ||
        (files !== "tracked" && matchPatterns(ignored, globPath(path)) === undefined)) &&
      (includes.length === 0 || includes.some((test) => test(`${root}/${path}`))) &&
      !excludes.some((test) => test(`${root}/${path}`));
  }
}

function mayEditSources(run: CommandRun): boolean {
  return mayWriteFiles(run) && !onlyChecks(run);
}

/** A pathspec names a file or a folder. With wildcards, its literal start and end have to do. */
function pathspecTest(spec: string): (path: string) => boolean {
  const parts = spec.split(/[*?]|\[.*\]/);
  return (path) =>
    `${path}/`.startsWith(`${spec}/`) ||
    (parts.length > 1 && path.startsWith(parts[0]) && `${path}/`.includes(`${parts.at(-1)}/`));
}
