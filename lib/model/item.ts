import { BeeError } from "../base/errors.ts";
import { validatePattern } from "../glob/match.ts";
import { isPlainPattern, splitPatterns } from "../glob/syntax.ts";
import { isObject, isStringList, type JsonObject } from "../base/json.ts";
import { grouped } from "../base/text.ts";

/** The scopes of a rule. */
const SCOPES = ["always", "session", "prompt", "file"] as const;
/** When a rule is delivered. */
export type Scope = typeof SCOPES[number];

/** The layers, in their order under a cap. */
export const LAYERS = ["shared", "project", "global"] as const;
/** Where an item is kept, and so who sees it. */
export type Layer = typeof LAYERS[number];

/** What rules and notes have in common. */
export interface Item {
  id: string;
  text: string;
  paths: string[];
  layer: Layer;
  author: string;
  createdAt: string;
}

/** A fact worth remembering. */
export type Note = Item;

/** What an import made of a rule, so that the next one can tell the file's changes from the user's. */
export interface Imported {
  /** A hash of the text that the file gave. */
  text: string;
  /** A hash of the scope, paths and enabled state that the file gave. */
  settings: string;
  /** A hash of the heading that the text stood under. */
  section: string;
  /** The file whose `@file` pulled the source in. */
  via?: string;
}

/** A sentence that a coding agent should follow. */
export interface Rule extends Item {
  scope: Scope;
  enabled: boolean;
  priority: number;
  gate: boolean;
  source?: string;
  imported?: Imported;
}

/** The item type of each collection. */
export interface Items {
  rules: Rule;
  notes: Note;
}
/** The name of a collection, as in file names and cap keys. */
export type Collection = keyof Items;
/** Both collections. */
export const COLLECTIONS: readonly Collection[] = ["rules", "notes"];
/** What one item of each collection is called. */
export const NOUN = { rules: "rule", notes: "note" } as const;

/** How many characters of text an item may have. */
export const MAX_TEXT = 4000;
/** How many items a layer may hold. */
export const MAX_ITEMS: Record<Collection, number> = { rules: 5000, notes: 20000 };
const MAX_PATTERNS = 100;

/** The `createdAt` of a hand-written item that has none. */
const UNDATED = "1970-01-01T00:00:00.000Z";
const ID = /^[0-9a-f]{8}$/;
const CANONICAL_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;

/**
 * Checks stored or user-given fields and fills in the defaults. Commands and files pass through the
 * same checks, so that bee never stores what it could not read back.
 */
export function readItem<C extends Collection>(
  collection: C,
  fields: unknown,
  layer: Layer,
): Items[C] {
  if (!isObject(fields)) throw wrong("An item must be a JSON object.");
  const item = readCommon(fields, layer);
  return (collection === "rules" ? readRule(fields, item) : item) as Items[C];
}

function readCommon(fields: JsonObject, layer: Layer): Item {
  const { id, text, paths = [], author = "", createdAt = UNDATED } = fields;
  if (typeof id !== "string" || !ID.test(id)) {
    throw wrong('"id" must be 8 lower-case hex digits in quotes.');
  }
  if (typeof text !== "string" || text.trim() === "") throw wrong("The text must not be empty.");
  if (text.length > MAX_TEXT && [...text].length > MAX_TEXT) {
    throw new BeeError("limit", `A text may have ${grouped(MAX_TEXT)} characters; split this one.`);
  }
  if (!isStringList(paths)) throw wrong('"paths" must be a list of globs.');
  if (typeof author !== "string") throw wrong('"author" must be a string.');
  const globs = paths.length > 0 ? readPaths(paths) : paths;
  return { id, text, paths: globs, layer, author, createdAt: readTime(createdAt) };
}

function readRule(fields: JsonObject, item: Item): Rule {
  const { id, text, paths, layer, author, createdAt } = item;
  const { enabled = true, priority = 0, gate = false, source, imported } = fields;
  const scope = (fields.scope ?? (paths.length > 0 ? "file" : "always")) as Scope;
  if (!SCOPES.includes(scope)) throw wrong(`The scope must be one of ${SCOPES.join(", ")}.`);
  if (scope === "file" && paths.length === 0) throw wrong("Scope file needs a --path GLOB.");
  if (scope !== "file" && paths.length > 0) {
    throw wrong(`A path means scope file: leave out the path, or scope ${scope}.`);
  }
  if (typeof enabled !== "boolean" || typeof gate !== "boolean") {
    throw wrong('"enabled" and "gate" must be true or false.');
  }
  if (gate && scope !== "file") throw wrong("A gate needs a --path GLOB.");
  if (typeof priority !== "number" || !Number.isSafeInteger(priority)) {
    throw wrong("The priority must be a whole number.");
  }
  const rule: Rule = { id, text, scope, paths, layer, enabled, priority, gate, author, createdAt };
  if (typeof source === "string") rule.source = source;
  if (isObject(imported)) rule.imported = imported as unknown as Imported;
  return rule;
}

function readPaths(written: string[]): string[] {
  if (written.length <= MAX_PATTERNS && written.every(isPlainPattern)) return written;
  // A hand may write `*.ts,*.tsx` into a file too.
  const paths = written.flatMap((glob) => glob.includes(",") ? splitPatterns(glob) : glob);
  if (paths.length > MAX_PATTERNS) {
    throw new BeeError("limit", `An item may have ${MAX_PATTERNS} globs; use wider ones.`);
  }
  paths.forEach(validatePattern);
  if (paths.every((pattern) => pattern[0] === "!")) {
    throw new BeeError("bad_glob", "A ! glob only makes an exception: put a glob before it.");
  }
  return paths;
}

/** Times are kept in one spelling, so that they sort as strings. */
function readTime(value: unknown): string {
  if (typeof value === "string" && CANONICAL_TIME.test(value)) return value;
  const time = typeof value === "string" ? Date.parse(value) : NaN;
  if (Number.isNaN(time)) throw wrong('"createdAt" must be an ISO date.');
  return new Date(time).toISOString();
}

function wrong(message: string): BeeError {
  return new BeeError("usage", message);
}

/**
 * Whether two items with one id are the same item in two layers. A move leaves that if it is cut
 * short, or if another branch still has the shared file.
 */
export function isCopy(a: Item, b: Item): boolean {
  return a.layer !== b.layer && (a.text === b.text || (isDated(a) && a.createdAt === b.createdAt));
}

/** Whether an item has a time, by which its copies are known whatever their text. */
export function isDated({ createdAt }: Item): boolean {
  return createdAt !== UNDATED;
}

/** What makes two items say the same: layer, text, scope and paths. */
export function identity(item: Pick<Item, "layer" | "text" | "paths"> & { scope?: Scope }): string {
  // The order of globs matters only with an exception among them.
  const paths = item.paths.some((glob) => glob[0] === "!") ? item.paths : item.paths.toSorted();
  return JSON.stringify([item.layer, item.text, item.scope, paths]);
}

/** Oldest first. */
function byAge(a: Item, b: Item): number {
  return a.createdAt < b.createdAt ? -1 : a.createdAt > b.createdAt ? 1 : 0;
}

/** Newest first; of two with the same time, the one stored later. */
export function newestFirst(notes: readonly Note[]): Note[] {
  return notes.toSorted(byAge).reverse();
}

/** The order under a cap: priority, layer, the narrower pattern, age. */
export function byRank(a: Rule, b: Rule, literals?: ReadonlyMap<Item, number>): number {
  return b.priority - a.priority ||
    LAYERS.indexOf(a.layer) - LAYERS.indexOf(b.layer) ||
    (literals ? literals.get(b)! - literals.get(a)! : 0) ||
    byAge(a, b);
}
