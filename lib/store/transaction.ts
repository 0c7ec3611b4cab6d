import { type ConfigKey, readSetting, writeSetting } from "../model/config.ts";
import { BeeError } from "../base/errors.ts";
import {
  type Collection,
  COLLECTIONS,
  isDated,
  type Item,
  type Layer,
  MAX_ITEMS,
  NOUN,
} from "../model/item.ts";
import { isStringList, type JsonObject } from "../base/json.ts";
import { pathInside } from "../base/paths.ts";
import { counted, safeJson } from "../base/text.ts";
import { replaceFiles } from "./atomic.ts";
import { Catalog } from "./catalog.ts";
import { requireWhole } from "./damage.ts";
import { Damage, decodeText, FORMAT, readDocument } from "./document.ts";
import { stat } from "./files.ts";
import { isIgnored } from "./git.ts";
import { personalFiles, sharedPath } from "./layout.ts";
import { runChange } from "./lock.ts";
import { lostInRewrite } from "./lost_in_rewrite.ts";
import { projectFolder } from "./project.ts";
import { requireHome, type Workspace } from "./workspace.ts";

/** What a change has to tell its user, beside its result. */
export interface Warned {
  warnings: string[];
}

/** A file being changed. Items keep their raw fields, so that unknown ones survive. */
interface Draft {
  data: JsonObject;
  items?: { collection: Collection; byId: Map<string, JsonObject>; shared: boolean };
  /** It gains an item, so it is written before those that lose one: a cut move loses nothing. */
  gains: boolean;
  /** An item leaves it for another layer, so its comments still matter. */
  moves?: boolean;
}

/** Makes a change under the lock: all of it is stored, or none. A dry run writes nothing at all. */
export async function transact<T>(
  workspace: Workspace,
  change: (transaction: Transaction) => T,
  dryRun = false,
): Promise<T & Warned> {
  return await runChange(requireHome(workspace), dryRun, () => {
    const transaction = new Transaction(workspace);
    return { ...change(transaction), warnings: dryRun ? [] : transaction.commit() };
  });
}

/** The pending changes to the stores. `catalog` shows the state before them. */
export class Transaction {
  readonly catalog: Catalog;
  readonly #drafts = new Map<string, Draft>();
  readonly #files: Record<Collection, Map<string, string[]>>;
  readonly #outcome: Record<Collection, Map<string, Item>> = { rules: new Map(), notes: new Map() };
  readonly #counts = new Map<string, number>();
  #latest = 0;
  #touchesProject = false;

  constructor(readonly workspace: Workspace) {
    const catalog = this.catalog = new Catalog(workspace).loadAll();
    this.#files = { rules: catalog.filesById("rules"), notes: catalog.filesById("notes") };
    const soon = new Date(Date.now() + 60_000).toISOString();
    for (const collection of COLLECTIONS) {
      for (const item of catalog.items(collection)) {
        const { id, layer, createdAt } = item;
        this.#outcome[collection].set(id, item);
        this.#count(collection, layer, 1);
        if (createdAt < soon) this.#latest = Math.max(this.#latest, Date.parse(createdAt) || 0);
      }
    }
  }

  /** A fresh id, and a time later than any other item's, so that age gives the order added. */
  stamp(): { id: string; createdAt: string } {
    const id = crypto.randomUUID().slice(0, 8);
    if (COLLECTIONS.some((name) => this.#files[name].has(id))) return this.stamp();
    this.#latest = Math.max(Date.now(), this.#latest + 1);
    return { id, createdAt: new Date(this.#latest).toISOString() };
  }

  /** Stores an item, new or changed, in the layer that it names. */
  put(collection: Collection, item: Item, unknownFields: JsonObject = {}): void {
    const { id, layer } = item;
    const old = this.#files[collection].get(id) ?? [];
    const stays = old.length > 0 && this.#outcome[collection].get(id)?.layer === layer;
    if (!stays && this.#count(collection, layer, 1) > MAX_ITEMS[collection]) {
      const most = counted(MAX_ITEMS[collection], NOUN[collection]);
      throw new BeeError("limit", `The ${layer} layer may hold ${most}; remove some first.`);
    }
    const file = stays ? old[0] : this.#newFile(collection, layer, id);
    const before = old.length > 0 ? this.#items(collection, old[0]).get(id) : unknownFields;
    const keepsCopies = stays && isDated(item);
    for (const other of keepsCopies ? [] : old.filter((other) => other !== file)) {
      this.#items(collection, other).delete(id);
      this.#drafts.get(other)!.moves = true;
    }
    this.#items(collection, file).set(id, { ...before, ...item, layer: undefined });
    this.#outcome[collection].set(id, item);
    this.#drafts.get(file)!.gains = true;
    if (!keepsCopies) this.#files[collection].set(id, [file]);
    this.#touchesProject ||= layer === "project";
  }

  /** Removes an item. */
  remove(collection: Collection, { id, layer }: Item): void {
    for (const file of this.#files[collection].get(id)!) this.#items(collection, file).delete(id);
    this.#count(collection, layer, -1);
    this.#outcome[collection].delete(id);
  }

  /** Sets a setting in one layer; undefined unsets it. */
  set(layer: Layer, key: ConfigKey, value: unknown): void {
    const files = layer === "shared"
      ? [this.#sharedPath("config.json")]
      : personalFiles(this.workspace, layer, "config");
    for (const file of value === undefined ? files.filter((file) => stat(file)) : files.slice(-1)) {
      writeSetting(
        this.#draft(file).data,
        key,
        value === undefined ? value : readSetting(key, value),
      );
    }
    this.#touchesProject ||= layer === "project";
  }

  /** A catalog with the items as they will be after the commit. */
  outcome(): Catalog {
    const catalog = new Catalog(this.workspace);
    for (const name of COLLECTIONS) catalog.assume(name, [...this.#outcome[name].values()]);
    return catalog;
  }

  /** Writes the changes, and gives the warnings for the user. */
  commit(): string[] {
    const home = requireHome(this.workspace);
    const texts = new Map<string, string | undefined>();
    const warnings: string[] = [];
    if (this.#touchesProject && this.#drafts.size > 0) this.#describeProject(home);
    const drafts = [...this.#drafts].sort(([, a], [, b]) => Number(b.gains) - Number(a.gains));
    for (const [file, draft] of drafts) {
      const data = finish(draft);
      const old = (data || draft.moves) && stat(file) ? decodeText(Deno.readFileSync(file)) : "";
      const lost = lostInRewrite(old);
      if (lost) {
        const copy = `${file}.${Date.now()}.bak`;
        texts.set(copy, old);
        warnings.push(`${file} had ${lost}, which bee cannot keep. The file as it was: ${copy}`);
      }
      texts.set(file, data && `${safeJson(data, 2)}\n`);
    }
    replaceFiles(home, texts);
    const shared = drafts.find(([file]) => this.#isShared(file))?.[0];
    if (shared && isIgnored(this.workspace, shared)) {
      warnings.push(
        "git ignores .bee here, so the team will not get this. Add !.bee to .gitignore.",
      );
    }
    return warnings;
  }

  /** project.json says what a folder's hash stands for, and where the project was last seen. */
  #describeProject(home: string): void {
    const { id, name, root } = this.workspace.project;
    const file = `${projectFolder(home, id)}/project.json`;
    try {
      const data = readDocument(file) ?? { version: FORMAT, name };
      const roots = isStringList(data.roots) ? data.roots : [];
      if (roots.includes(root)) return;
      this.#drafts.set(file, {
        data: { ...data, roots: [...roots.slice(-19), root] },
        gains: true,
      });
    } catch {
      // It only labels the folder, so its damage must not stop the change.
    }
  }

  #count(collection: Collection, layer: Layer, change: number): number {
    const key = `${collection} ${layer}`;
    return this.#counts.set(key, (this.#counts.get(key) ?? 0) + change).get(key)!;
  }

  #newFile(collection: Collection, layer: Layer, id: string): string {
    if (layer !== "shared") return personalFiles(this.workspace, layer, collection).at(-1)!;
    const file = `${this.#sharedPath(collection)}/${id}.json`;
    if (stat(file, false) && !this.#files[collection].get(id)?.includes(file)) {
      throw new Damage(file, `It does not hold the ${NOUN[collection]} ${id}.`, []);
    }
    return file;
  }

  #sharedPath(name: Collection | "config.json"): string {
    if (this.workspace.project.kind === "git") return sharedPath(this.workspace, name).path;
    throw new BeeError("no_git", "The shared layer lives in a git repository: run git init first.");
  }

  /** A repository at the user's home has the bee folder itself at `.bee`. */
  #isShared(file: string): boolean {
    const path = pathInside(this.workspace.project.root, file) ?? "";
    return /^\.bee\/(rules\/|notes\/|config\.json$)/.test(path);
  }

  #draft(file: string): Draft {
    let draft = this.#drafts.get(file);
    if (!draft) {
      requireWhole(this.catalog.damage.filter((damage) => damage.file === file));
      draft = { data: { version: FORMAT, ...readDocument(file) }, gains: false };
      this.#drafts.set(file, draft);
    }
    return draft;
  }

  #items(collection: Collection, file: string): Map<string, JsonObject> {
    const draft = this.#draft(file);
    if (!draft.items) {
      const shared = this.#isShared(file);
      const own = "id" in draft.data ? [draft.data] : [];
      const entries = (shared ? own : draft.data[collection] ?? []) as JsonObject[];
      const byId = new Map(entries.map((entry) => [entry.id as string, entry]));
      draft.items = { collection, shared, byId };
    }
    return draft.items.byId;
  }
}

/** A draft's new content; undefined for a shared file that has lost its item. */
function finish({ data, items }: Draft): JsonObject | undefined {
  if (!items) return data;
  const entries = [...items.byId.values()];
  if (!items.shared) return { ...data, [items.collection]: entries };
  return entries[0] && Object.assign({ version: FORMAT }, entries[0], { version: FORMAT });
}
