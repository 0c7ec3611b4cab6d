// Which files an event touches, and which commands it runs.
import type { HookEvent, ToolCall } from "../agents/agent.ts";
import { Budget } from "../match/budget.ts";
import { addedLines, type Change, mergeChanges, textAfter } from "../match/edits/change.ts";
import { isListing, namedOutside } from "../match/shell/names.ts";
import { type CommandRun, readShell, type ShellStep } from "../match/shell/read.ts";
import { env, userHome, type Workspace } from "../project/workspace.ts";
import type { TouchedFile } from "../rules/triggers.ts";
import { MAX_PATH, resolveGiven, resolvePath } from "../util/paths.ts";
import type { FileView } from "./file_view.ts";

/** An absolute path, and what a call does to it. */
export interface Touch
  extends Pick<TouchedFile, "how" | "tool" | "added" | "text" | "budget" | "by" | "isFolder"> {
  path: string;
  /** It is deleted or moved away. If it is a link, its target stays as it is. */
  deleted?: boolean;
}

/** What an event does. */
export interface Activity {
  touches: Touch[];
  /** What it does to each file that it writes, by absolute path. */
  changes: Change[];
  /** For the content rules. */
  budget: Budget;
  runs: CommandRun[];
  /** Its writes and commands in their order. A call of any tool but the shell is one step. */
  steps: ShellStep[];
  /** The limits that it exceeded, each worded to follow "too many". What lay past them was not seen. */
  exceeded: string[];
}

const MAX_LOOK_UPS = 200;
/** Of one patch. Each file may cost a search for its repository and its rule files. */
const MAX_WRITES = 1000;

/** What an event does. Reads and names count only if rules go out `early`. */
export function activityOf(
  event: HookEvent,
  workspace: Workspace,
  files: FileView,
  early: boolean,
): Activity {
  const call = callOf(event);
  const { isFile, isFolder, read } = files;
  const { reads = [], lists = [], writes = [], shell, foreign } = call;
  const cwd = resolvePath(workspace.cwd, shell?.folder);
  const absolute = (path: string): string => resolveGiven(cwd, path);
  const isPath = (path: string): boolean => path.length <= MAX_PATH;
  const namesIn = (folder: string): string[] =>
    files.entriesIn(folder).map(({ name }) => name).sort();
  const projectFolder = (variable: string): string =>
    resolvePath(workspace.project.root, env(variable));
  const reading = shell &&
    readShell(
      shell.line,
      { cwd, userHome: userHome(), projectFolder, isFolder, namesIn, read },
      shell.dialect,
    );
  const changes = reading?.changes ?? mergeChanges(
    writes.slice(0, MAX_WRITES).filter(({ path }) => isPath(path)).map((change) => ({
      ...change,
      path: absolute(change.path),
    })),
  );
  const budget = new Budget();
  const touches = changes.map((change): Touch => ({
    path: change.path,
    how: "write",
    tool: shell || foreign ? undefined : "write",
    added: linesAddedBy(change, files, budget),
    text: () => textAfter(change, files.read(change.path)),
    budget,
    deleted: change.deleted,
    by: change.by,
    isFolder: change.folder,
  }));
  const text = shell?.line ?? call.text ?? "";
  const folders = [cwd, ...reading?.folders ?? [], ...shell ? [] : [workspace.project.root]];
  const steps = reading?.steps ?? [{ runs: [], writes: changes.map(({ path }) => path) }];
  const runs = steps.flatMap(({ runs }) => runs);
  if (early) {
    const add = (paths: string[], how: Touch["how"], tool?: Touch["tool"]): void =>
      paths.forEach((path) => touches.push({ path, how, tool }));
    // A read that fails loads nothing.
    for (const path of reads.filter(isPath).map(absolute)) {
      add([path], "read", isFile(path) ? "read" : undefined);
    }
    add(lists.filter(isPath).map((folder) => `${absolute(folder)}/*`), "name", "list");
    const printed = reading?.printed.every(isFile) ? reading.printed : [];
    add(printed, "read", "print");
    const named = pathsFrom(folders, namedOutside(text, runs, isListing));
    add(named.filter((path) => !printed.includes(path) && isFile(path)), "name");
  }
  const exceeded = reading?.exceeded ?? (writes.length > MAX_WRITES ? ["written files"] : []);
  return { touches, changes, budget, runs, steps, exceeded };
}

/** An event as a tool call. A prompt may name files, as a tool's arguments may. */
function callOf(event: HookEvent): ToolCall {
  switch (event.type) {
    case "tool":
      // An event that only reports a result does nothing more.
      return event.canRefuse || event.canSend ? event.call : {};
    case "prompt":
      return { text: event.prompt };
    case "session":
    case "reset":
    case "finish":
      return {};
  }
}

/** The paths that some names may mean, from any of some folders. */
function pathsFrom(folders: readonly string[], names: readonly string[]): string[] {
  const paths = names.flatMap((name) => folders.map((folder) => resolveGiven(folder, name)));
  return [...new Set(paths)].slice(0, MAX_LOOK_UPS);
}

function linesAddedBy(change: Change, files: FileView, budget: Budget): () => readonly string[] {
  let lines: string[] | undefined;
  return () => lines ??= addedLines(change, () => files.read(change.path), budget);
}
