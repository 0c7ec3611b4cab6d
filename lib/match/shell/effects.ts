import { dirname } from "@std/path/posix/dirname";
import { type Change, mergeChanges } from "../edits/change.ts";
import type { Disk } from "./disk.ts";
import type { CommandRun, ShellStep } from "./read.ts";

const MAX_WRITTEN = 1000;
/** Each distinct folder of a written file costs the hook a search for its repository. */
const MAX_WRITTEN_FOLDERS = 100;
/** `tee` can send one text to many files, and each copy is compared with its file. */
export const MAX_TEXT = 32 * 1024 * 1024;
const MAX_ENTERED = 20;

/** What a line has done so far, up to a limit for each kind. */
export class Effects {
  readonly entered = new Set<string>();
  /** The folder that `cd -` returns to, and the stack that `popd` uses. */
  previous: string | undefined;
  readonly pushed: (string | undefined)[] = [];
  /** The command that is running, as it was written. */
  writer = "";
  private all: Change[] = [];
  private ordered: ShellStep[] = [{ runs: [], writes: [] }];
  /** The commands that write each file. */
  private writers = new Map<string, Set<string>>();
  /** The whole text of each written file, where the line shows it. */
  private texts = new Map<string, string | undefined>();
  private folders = new Set<string>();
  private emptied = new Set<string>();
  private textLeft = MAX_TEXT;

  constructor(readonly disk: Disk) {}

  enter(folder: string | undefined): void {
    [this.previous, this.disk.cwd] = [this.disk.cwd, folder];
    if (folder && this.entered.size < MAX_ENTERED) this.entered.add(folder);
  }

  /** Starts a new step, which runs after all earlier ones. */
  startStep(): void {
    const { runs, writes } = this.ordered.at(-1)!;
    if (runs.length + writes.length > 0) this.ordered.push({ runs: [], writes: [] });
  }

  ran(run: CommandRun): void {
    this.ordered.at(-1)!.runs.push(run);
  }

  steps(): ShellStep[] {
    return this.ordered;
  }

  /** Records that output goes to a file. `text` is that output, if it is known. */
  send(path: string | undefined, text: string | undefined, appends: boolean): void {
    if (path === undefined) return;
    if (text === undefined || (this.textLeft -= text.length) < 0) {
      if (text !== undefined) this.disk.exceeded.add("characters");
      if (!appends) this.emptied.add(path);
      this.change({ path });
    } else {
      // The old lines of an emptied file are gone, so appending one of them does not add a line.
      const isFirst = this.emptied.delete(path) || !appends;
      this.change(isFirst ? { path, content: text } : { path, appended: text });
    }
  }

  /** Like `send`, for output that is known in full, without a variable in it. */
  sendWhole(path: string | undefined, text: string, appends: boolean): void {
    const before = appends && path ? this.texts.get(path) : "";
    this.send(path, text, appends);
    if (path && before !== undefined && this.textLeft >= 0) this.texts.set(path, before + text);
  }

  /** A file's text at this point of the line. `before` reads a file that the line has not written. */
  textOf(path: string, before?: (path: string) => string | undefined): string | undefined {
    return this.texts.has(path) ? this.texts.get(path) : before?.(path);
  }

  /** Records that a file, or a folder as a whole, is deleted or moved away. */
  remove(path: string, isFolder: boolean): void {
    this.emptied.add(path);
    this.change(isFolder ? { path, deleted: true, folder: true } : { path, deleted: true });
  }

  change(change: Change): void {
    const { path } = change;
    this.texts.set(path, undefined);
    if (!this.writers.has(path)) {
      if (/^\/dev\/(?!shm\/)/.test(path)) return;
      const folder = dirname(path);
      const hasTooManyFolders = !this.folders.has(folder) &&
        this.folders.size >= MAX_WRITTEN_FOLDERS;
      if (this.writers.size >= MAX_WRITTEN || hasTooManyFolders) {
        this.disk.exceeded.add("written files");
        return;
      }
      this.folders.add(folder);
      this.writers.set(path, new Set());
    }
    this.writers.get(path)!.add(this.writer);
    this.all.push(change);
    this.ordered.at(-1)!.writes.push(path);
  }

  /** One change for each written file. */
  changes(): Change[] {
    return mergeChanges(this.all).map((change) => ({
      ...change,
      by: [...this.writers.get(change.path)!],
    }));
  }
}
