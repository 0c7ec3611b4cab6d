import { Context, type ContextEntry, isContextEntry } from "../model/context.ts";
import {
  isMissing,
  listFolder,
  openToAppend,
  removeFile,
  shareLikeHome,
  stat,
  writeAll,
} from "./files.ts";

const MAX_FILES = 200;
const KEPT_FILES = 150;
const MAX_BYTES = 256 * 1024;

/** The append-only record of one context. Every method throws if the disk does not oblige. */
export class ContextFile {
  readonly #folder: string;
  readonly #path: string;
  #isNew = false;

  constructor(readonly home: string, readonly id: string) {
    this.#folder = `${home}/contexts`;
    this.#path = `${this.#folder}/${id}`;
  }

  /** What the context holds. */
  read(): Context {
    const context = new Context();
    let text = "";
    try {
      text = Deno.readTextFileSync(this.#path);
    } catch (error) {
      if (!isMissing(error)) throw error;
      this.#isNew = true;
    }
    // Forgetting only makes bee send again, so a record that has grown large starts afresh.
    if (text.length > MAX_BYTES) return this.empty();
    for (const line of text.split("\n")) {
      if (line === "") continue;
      const entry: unknown = JSON.parse(line);
      if (!isContextEntry(entry)) throw new SyntaxError("not an entry");
      context.apply(entry);
    }
    return context;
  }

  /** Forgets everything. */
  empty(): Context {
    removeFile(this.#path);
    this.#isNew = true;
    return new Context();
  }

  /** Adds entries in one write. With none, it only proves that the record can be written. */
  append(entries: readonly ContextEntry[]): void {
    const lines = entries.map((entry) => JSON.stringify(entry)).join("\n");
    const file = openToAppend(this.home, this.#folder, this.id);
    try {
      writeAll(file, new TextEncoder().encode(`${lines}\n`));
    } finally {
      file.close();
    }
    if (this.#isNew) shareLikeHome(this.home, this.#path);
  }

  /** After a new record, drops the least recently used ones if there are too many. */
  prune(): void {
    if (!this.#isNew) return;
    const files = listFolder(this.#folder);
    if (files.length <= MAX_FILES) return;
    files.map(({ name }) => `${this.#folder}/${name}`)
      .map((path) => ({ path, used: stat(path)?.mtime?.getTime() ?? 0 }))
      .sort((a, b) => b.used - a.used)
      .slice(KEPT_FILES)
      .forEach(({ path }) => removeFile(path));
  }
}
