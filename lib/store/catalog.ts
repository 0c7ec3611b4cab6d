import { type Config, type ConfigKey, DEFAULTS, readSettings } from "../model/config.ts";
import { messageOf } from "../base/errors.ts";
import {
  type Collection,
  isCopy,
  type Item,
  type Items,
  type Layer,
  readItem,
  type Rule,
} from "../model/item.ts";
import { Damage, readDocument } from "./document.ts";
import { listFolder } from "./files.ts";
import { mayExist, notPlain, personalFiles, sharedPath } from "./layout.ts";
import type { Workspace } from "./workspace.ts";

/** The reading order. Of two items with one id the first counts, so a clone cannot hide yours. */
const ALL_LAYERS: readonly Layer[] = ["project", "global", "shared"];
/** Later layers override earlier ones. */
const CONFIG_ORDER: readonly Layer[] = ["shared", "global", "project"];

/** Everything stored for a workspace, read on first use. What cannot be read goes to `damage`. */
export class Catalog {
  readonly damage: Damage[] = [];
  readonly #items: { [C in Collection]?: Items[C][] } = {};
  /** For each collection, its files and the items that they gave, copies included. */
  readonly #files: Record<Collection, Map<string, Item[]>> = { rules: new Map(), notes: new Map() };
  readonly #settings: Partial<Record<Layer, Partial<Config>>> = {};

  /** The layers to read that have a folder. Each missing file costs the hook an exception. */
  readonly #layers: readonly Layer[];

  #base?: Catalog;
  #onTop: Partial<Config> = {};

  /** @param layers The layers to read. */
  constructor(readonly workspace: Workspace, readonly layers: readonly Layer[] = ALL_LAYERS) {
    this.#layers = layers.filter((layer) => mayExist(workspace, layer));
  }

  /** A copy with these settings on top and these rules in place of the stored ones. */
  with({ config, rules }: { config?: Partial<Config>; rules?: Rule[] }): Catalog {
    const copy = Object.assign(new Catalog(this.workspace, []), {
      layers: this.layers,
      damage: this.damage,
    });
    copy.#base = this;
    copy.#onTop = { ...this.#onTop, ...config };
    copy.#items.rules = rules;
    return copy;
  }

  /** The rules or notes of every layer, in the order stored. */
  items<C extends Collection>(collection: C): Items[C][] {
    return (this.#items[collection] as Items[C][] | undefined) ??= this.#base?.items(collection) ??
      this.#load(collection);
  }

  /** Stands in items for the stored ones, to preview a change. */
  assume<C extends Collection>(collection: C, items: Items[C][]): void {
    (this.#items[collection] as Items[C][]) = items;
  }

  /** The files that hold each item, the one that counts first. */
  filesById(collection: Collection): Map<string, string[]> {
    if (this.#base) return this.#base.filesById(collection);
    this.items(collection);
    const files = new Map<string, string[]>();
    for (const [file, items] of this.#files[collection]) {
      for (const { id } of items) files.set(id, [...files.get(id) ?? [], file]);
    }
    return files;
  }

  /** The settings in force. */
  config(): Config {
    return Object.assign(
      {},
      DEFAULTS,
      ...CONFIG_ORDER.map((layer) => this.settings(layer)),
      this.#onTop,
    );
  }

  /** The layer that decides a setting. */
  sourceOf(key: ConfigKey): Layer | "default" {
    return CONFIG_ORDER.findLast((layer) => key in this.settings(layer)) ?? "default";
  }

  /** What one layer sets. */
  settings(layer: Layer): Partial<Config> {
    if (this.#base) return this.#base.settings(layer);
    if (this.#settings[layer] || !this.#layers.includes(layer)) return this.#settings[layer] ?? {};
    const settings = this.#settings[layer] = {};
    const read = (file: string): void =>
      this.#guard(file, [], () => {
        Object.assign(settings, readSettings(readDocument(file, layer === "shared") ?? {}));
      });
    if (layer !== "shared") personalFiles(this.workspace, layer, "config").forEach(read);
    else this.#readShared("config.json", read);
    return settings;
  }

  /** Reads everything, so that `damage` is complete. */
  loadAll(): this {
    this.items("rules");
    this.items("notes");
    this.layers.forEach((layer) => this.settings(layer));
    return this;
  }

  #load<C extends Collection>(collection: C): Items[C][] {
    const byId = new Map<string, Items[C]>();
    const take = (file: string, layer: Layer, entries: unknown[]): void => {
      const items: Items[C][] = [];
      this.#files[collection].set(file, items);
      for (let index = 0; index < entries.length; index++) {
        try {
          const item = readItem(collection, entries[index], layer);
          const first = byId.get(item.id);
          if (!first) byId.set(item.id, item);
          else if (!isCopy(first, item)) {
            throw new Error(`The id ${item.id} is used twice.`);
          }
          items.push(item);
        } catch (error) {
          this.#report(file, layer === "shared" ? [] : [collection, index], error);
        }
      }
    };
    for (const layer of this.#layers) {
      if (layer === "shared") {
        this.#readShared(collection, (folder) => this.#readSharedItems(folder, take));
        continue;
      }
      for (const file of personalFiles(this.workspace, layer, collection)) {
        this.#guard(file, [collection], () => {
          const { [collection]: entries } = readDocument(file) ?? { [collection]: [] };
          if (!Array.isArray(entries)) throw new Error(`"${collection}" must be a list.`);
          take(file, layer, entries);
        });
      }
    }
    return [...byId.values()];
  }

  #readShared(name: Collection | "config.json", read: (path: string) => void): void {
    this.#guard(`${this.workspace.project.root}/.bee/${name}`, [], () => {
      const { path, exists } = sharedPath(this.workspace, name);
      if (exists) read(path);
    });
  }

  #readSharedItems(
    folder: string,
    take: (file: string, layer: Layer, entries: unknown[]) => void,
  ): void {
    for (const { name, isFile } of listFolder(folder)) {
      if (!name.endsWith(".json") || name[0] === ".") continue;
      const file = `${folder}/${name}`;
      this.#guard(file, [], () => {
        if (!isFile) throw notPlain(file, "file");
        const data = readDocument(file, true);
        if (data) take(file, "shared", [data]);
      });
    }
  }

  #guard(file: string, at: string[], read: () => void): void {
    try {
      read();
    } catch (error) {
      this.#report(file, at, error);
    }
  }

  /** Keeps the first damage of each file. */
  #report(file: string, at: (string | number)[], error: unknown): void {
    const damage = error instanceof Damage ? error : new Damage(file, messageOf(error), at);
    if (!this.damage.some((known) => known.file === damage.file)) this.damage.push(damage);
  }
}
