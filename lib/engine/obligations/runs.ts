// Whether a needed command has run for a changed file, and if not, why its runs do not count.
import { dirname } from "@std/path/posix/dirname";
import { startsAfter } from "../../match/shell/flow.ts";
import type { AnyRule } from "../../model/rule_file.ts";
import type { Run, RunPlace, Snapshot } from "../../model/tree_record.ts";
import { GitError } from "../../project/git.ts";
import { neededCommands, type RunProblem } from "../../rules/needs.ts";
import { cached } from "../../util/cached.ts";
import { hash } from "../../util/hash.ts";
import type { Loading } from "../../util/loading.ts";
import { ancestors, resolvePath } from "../../util/paths.ts";
import type { Line, LineCommand } from "./line.ts";
import type { Change, WatchedTree } from "./watched_tree.ts";

/** A `before` command, and the line that it stands in. */
export interface AtCommand {
  line: Line;
  command: LineCommand;
}

/** The files that make a folder a package. */
const MANIFESTS = ("package.json deno.json deno.jsonc Cargo.toml go.mod pyproject.toml setup.py " +
  "pom.xml build.gradle build.gradle.kts Gemfile composer.json mix.exs pubspec.yaml Package.swift")
  .split(" ");
/** Older runs are not looked at. Each other commit among them costs a question to git. */
const MAX_RUNS = 50;
const MAX_COMMITS = 4;

/** The changed files that no run of a rule's needed commands covers, each with the reason. */
export function* uncovered(
  tree: WatchedTree,
  rule: AnyRule,
  changes: readonly Change[],
  at?: AtCommand,
): Loading<Map<Change, RunProblem>> {
  const patterns = neededCommands(rule);
  const needsPass = rule.needsPass.length > 0;
  const packages = new Packages(tree);
  const open = new Set(changes);
  const problems = new Map<Change, RunProblem>();
  /** The latest run that comes close says what is wrong. */
  const note = (files: Iterable<Change>, problem: RunProblem): void => {
    for (const file of files) cached(problems, file, () => problem);
  };
  const inPackage = (place: RunPlace): Change[] => {
    const { inside = [], outside = [] } = Object.groupBy(
      open,
      ({ path }) => packages.reaches(place, path) ? "inside" : "outside",
    );
    note(outside.filter(({ step }) => at || step === undefined), "other package");
    return inside;
  };

  for (const needed of at?.line.needed(patterns, tree.ruleSet, at.command.index).reverse() ?? []) {
    const order = startsAfter(needed.run, at!.command.run);
    const problem = needed.flaw ??
      (!needed.place
        ? "other tree"
        : order === "failure" || (order === "either" && needsPass && seesResults(tree))
        ? "not required"
        : undefined);
    if (problem) note(open, problem);
    else {for (const file of inPackage(needed.place!)) {
        if ((file.step ?? -1) <= needed.step) open.delete(file);
        else note([file], "not run");
      }}
  }

  const needs = patterns.map(hash);
  const { tried } = tree.call.work.records.conversation();
  const [last] = needs.flatMap((need) => tried.get(need) ?? []).sort((a, b) => b.order - a.order);
  if (last && (last.flaw || last.root !== tree.root)) note(open, last.flaw ?? "other tree");
  const failed = new Set<Change>();
  const commits = new Set<string | undefined>();
  for (
    const run of tree.record.runs.filter(({ need }) => needs.includes(need)).slice(-MAX_RUNS)
      .reverse()
  ) {
    if (open.size === 0) break;
    const files = inPackage(run).filter(({ step }) => step === undefined);
    if (run.awaitsResult && !run.end) {
      note(files, run.inBackground ? "background" : "not started");
      continue;
    }
    if (files.length === 0) continue;
    if (commits.add(run.end?.snapshot?.head).size > MAX_COMMITS) break;
    const seen = yield* seenBy(run, files, tree);
    const result = resultOf(run);
    if (needsPass && result !== "success" && result !== "failure") note(seen, result);
    else {for (const file of seen) {
        open.delete(file);
        if (result === "failure") failed.add(file);
      }}
    note(files, "not run");
  }
  return new Map(
    changes.flatMap((file): [Change, RunProblem][] =>
      failed.has(file)
        ? [[file, "failed"]]
        : open.has(file)
        ? [[file, problems.get(file) ?? "not run"]]
        : []
    ),
  );
}

/** Without results, as under an older hook line, `needs-pass` acts as `needs-run`. */
function seesResults({ call: { work }, git }: WatchedTree): boolean {
  return work.getsResults || work.records.conversation().hasResults || !!git;
}

/** Where bee cannot get results at all, a run is taken to have passed. */
function resultOf(
  { end, decidesStatus, guardsCommit }: Run,
): "success" | "failure" | "result hidden" | "no result" {
  if (!end || end.status === "unavailable" || (guardsCommit && end.hasCommitted)) return "success";
  return !decidesStatus ? "result hidden" : end.status === "unknown" ? "no result" : end.status;
}

/** Those of the files whose present content a run saw. */
function* seenBy(run: Run, files: readonly Change[], tree: WatchedTree): Loading<Change[]> {
  const { git, record } = tree;
  const { end, before } = run;
  if (!git || !end?.snapshot) {
    return files.filter(({ path }) => {
      const next = record.writes.get(path)?.find(({ order }) => order > run.order);
      return !next || next.before === tree.versionOf(path);
    });
  }
  const paths = files.map(({ path }) => path);
  const now = yield* git.contents(paths);
  const atEnd = yield* contentsIn(end.snapshot, paths, tree);
  const atStart = before && (yield* contentsIn(before, paths, tree));
  const isLast = run.isLastWriter || !atStart;
  const meanwhile = new Set(end.meanwhile);
  return files.filter(({ path }) => {
    const same = record.equivalents(path, now.get(path) ?? null);
    const had = (contents?: Map<string, string | null>): boolean =>
      !!contents?.has(path) && same.has(contents.get(path)!);
    return had(atEnd) && ((isLast && !meanwhile.has(path)) || had(atStart));
  });
}

/** The content of some files in a snapshot. It has none of those whose commit is gone. */
export function* contentsIn(
  { head, files }: Snapshot,
  paths: readonly string[],
  { git }: WatchedTree,
): Loading<Map<string, string | null>> {
  const contents = new Map(files);
  try {
    const blobs = yield* git!.blobsAt(head, paths.filter((path) => !contents.has(path)));
    for (const [path, blob] of blobs) contents.set(path, blob ?? null);
  } catch (error) {
    if (!(error instanceof GitError && error.detail)) throw error;
  }
  return contents;
}

/** Which folders of a work tree are packages. */
class Packages {
  readonly #manifests = new Map<string, string[]>();

  constructor(private readonly tree: WatchedTree) {}

  /** Whether a run is at or above a file's package. */
  reaches({ folder, filters }: RunPlace, path: string): boolean {
    if (folder === "" && filters.length === 0) return true;
    const around = ancestors(dirname(path)).filter((one) => one !== "." && one !== "");
    if (filters.length > 0) {
      // Where no manifest can be seen, as in a replay, a filter may name any package.
      return filters.some((filter) => around.some((one) => this.#isNamed(one, filter, folder))) ||
        [...around, ""].every((one) => this.#manifestsIn(one).length === 0);
    }
    const holder = ancestors(folder).find((one) => one && this.#manifestsIn(one).length > 0);
    return !holder || around.includes(holder);
  }

  /** A filter names a package by its path, its folder's name or the name in its manifest. */
  #isNamed(folder: string, filter: string, from: string): boolean {
    const { root, call: { projects: { files } } } = this.tree;
    const names = [...this.#manifestsIn(folder), "project.json"].flatMap((name) =>
      /^\s*\{?\s*"?name"?\s*[:=]\s*["']?([^"'\s,]+)/m.exec(
        files.read(`${root}/${folder}/${name}`) ?? "",
      )?.[1] ?? []
    );
    const [start, ...rest] = (filter[0] === "." ? resolvePath(`/${from}`, filter).slice(1) : filter)
      .replace(/\/$/, "").split("*");
    return [folder, ...names].flatMap((name) => [name, name.slice(name.lastIndexOf("/") + 1)]).some(
      (name) =>
        rest.length > 0 ? name.startsWith(start) && name.endsWith(rest.at(-1)!) : name === start,
    );
  }

  #manifestsIn(folder: string): string[] {
    const { root, call: { projects: { files } } } = this.tree;
    return cached(
      this.#manifests,
      folder,
      () =>
        files.entriesIn(resolvePath(root, folder)).map(({ name }) => name)
          .filter((name) => MANIFESTS.includes(name) || name.endsWith(".csproj")),
    );
  }
}
