// What one tool call shows about a work tree, in the order of its shell line.
import { basename } from "@std/path/posix/basename";
import { dirname } from "@std/path/posix/dirname";
import { decidesExitStatus, runsInBackground, startsAfter } from "../../match/shell/flow.ts";
import { type GitAction, gitAction, type GitScope } from "../../match/shell/git.ts";
import type { CommandRun } from "../../match/shell/read.ts";
import { doesNoWork, matchTask, mayWriteFiles, packageFilters } from "../../match/shell/tasks.ts";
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

/** A file that the call plainly writes, from the root of its work tree. */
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

const MOVE = /^(mv|move-item|rename-item)$/i;
const ANYWHERE: RunPlace = { folder: "", filters: [] };

/** See the top of the file. A call of any other tool than a shell is one step with only writes. */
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

  /** Whether something from a command on may write files. What git swaps in counts only with `orSwitch`. */
  mayWrite(from = 0, orSwitch = false): boolean {
    const firstStep = this.commands[from]?.step ?? (from === 0 ? 0 : Infinity);
    const ownStep = this.commands[from - 1]?.step ?? -1;
    return this.writes.some(({ step }) => step >= firstStep && step > ownStep) ||
      this.commands.slice(from).some(({ run, git }) =>
        git?.kind === "switch" ? orSwitch : mayWriteFiles(run)
      );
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
        const isSetAside = switches.some(({ index }) => index < command.index) &&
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

  /** What the line shows of how a needed command will end. */
  outlookOf(
    { run, index }: LineCommand,
  ): Pick<RunStart, "decidesStatus" | "guardsCommit" | "isLastWriter"> {
    return {
      decidesStatus: decidesExitStatus(run),
      guardsCommit: this.commands.slice(index + 1)
        .some((later) => later.git?.kind === "commit" && startsAfter(run, later.run) === "success"),
      isLastWriter: !this.mayWrite(index + 1, true),
    };
  }

  /** Which version of each file a commit takes, and whether the line itself says what is staged. */
  selectionOf(commit: LineCommand): { sideOf: SideOf; isShown: boolean } {
    const { git, project, index } = commit;
    if (git?.kind !== "commit") throw new Error("the command is no commit");
    const adds = this.gitCommands(project!, "add").filter((add) => add.index < index)
      .map((add) => this.#scopeTest(add));
    const own = this.#scopeTest(commit);
    const sideOf: SideOf = (path, { inHead, inIndex }) => {
      const isAdded = adds.some((takes) => takes(path, !!inIndex));
      if (own(path, isAdded || !!(inIndex ?? inHead))) return "disk";
      return !git.includesIndex ? undefined : isAdded ? "disk" : "index";
    };
    return { sideOf, isShown: adds.length > 0 || !git.includesIndex };
  }

  #scopeTest({ git, project }: LineCommand): (path: string, isTracked: boolean) => boolean {
    const { files, pathspecs } = (git as { scope: GitScope }).scope;
    const { root } = project!.workspace.project;
    const tests = pathspecs.map((spec) => pathspecTest(this.projects.files.realPath(spec)));
    return (path, isTracked) =>
      files !== "none" && (files !== "tracked" || isTracked) &&
      (tests.length === 0 || tests.some((test) => test(`${root}/${path}`)));
  }
}

/** A pathspec names a file or a folder. With wildcards, its literal start and end have to do. */
function pathspecTest(spec: string): (path: string) => boolean {
  const parts = spec.split(/[*?]|\[.*\]/);
  return (path) =>
    `${path}/`.startsWith(`${spec}/`) ||
    (parts.length > 1 && path.startsWith(parts[0]) && `${path}/`.includes(`${parts.at(-1)}/`));
}
