// Rules and notes: their fields, validation and order.
import { isPlainPattern, MAX_GLOBS } from "../match/glob/syntax.ts";
import { FieldError, inField } from "../util/errors.ts";
import { isObject, isStringList, type JsonObject } from "../util/json.ts";
import { grouped } from "../util/text.ts";
import {
  CHECK_FIELDS,
  CHECK_KEYS,
  type CheckFields,
  type CheckKey,
  checksMessage,
  hasCheck,
  hasTrigger,
  isObligation,
  modeOf,
  NEEDS,
  readChecks,
  readGlobs,
} from "./checks.ts";
import type { Surface } from "./config.ts";
import { LAYER, type Layer } from "./layers.ts";
import type { AnyItem, AnyRule } from "./rule_file.ts";

/** What rules and notes have in common. */
export interface Item {
  /** Eight hex digits. */
  id: string;
  /** What the agent is sent. */
  text: string;
  /** Globs of the files that the item applies to. */
  paths: string[];
  /** The layer that stores the item. */
  layer: Layer;
  /** git's `user.name` of whoever added the item. */
  author: string;
  /** When the item was added, in ISO 8601 format. */
  createdAt: string;
}

/** A fact worth remembering. */
export type Note = Item;

/** Hashes of a rule as it was imported, so that the next import can tell the file's edits from the user's. */
export interface Imported {
  /** A hash of the imported text. */
  text: string;
  /** A hash of the imported scope, paths and enabled state. */
  settings: string;
  /** A hash of the text's heading. */
  section: string;
  /** The file that included the source with `@file`. */
  via?: string;
  /** For a rule from a `<!-- bee: … -->` comment, that check's id. */
  check?: string;
}

/** A sentence that a coding agent should follow. */
export interface Rule extends Item, CheckFields {
  /** When the rule is sent. */
  scope: Scope;
  /** If false, the rule stays stored but is not used. */
  enabled: boolean;
  /** Under a cap, a higher priority is sent first. */
  priority: number;
  /**
   * The rule blocks the first matching call, so that the agent reads the rule first. See `modeOf`.
   */
  gate: boolean;
  /** The rule blocks every matching call. See `modeOf`. */
  deny: boolean;
  /** The file that the rule was imported from. */
  source?: string;
  /** Hashes of the rule as it was imported. */
  imported?: Imported;
}

/** The item type of each collection. */
export interface Items {
  /** A rule. */
  rules: Rule;
  /** A note. */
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

/** The `createdAt` of a hand-written item that has none. */
export const UNDATED = "1970-01-01T00:00:00.000Z";
const ID = /^[0-9a-f]{8}$/;
const CANONICAL_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;

/**
 * Validates stored or user-given fields and fills in the defaults. Commands and files get the same
 * validation, so that bee never stores what it could not read back.
 */
export function readItem<C extends Collection>(
  collection: C,
  fields: unknown,
  layer: Layer,
): Items[C] {
  if (!isObject(fields)) throw new FieldError([], "An item must be a JSON object.");
  const item = readCommon(fields, layer);
  return (collection === "rules" ? readRule(fields, item) : item) as Items[C];
}

/** Whether an item is a rule, and not a note. */
export function isRule<T extends Pick<Item, "id">>(item: T): item is T & Omit<Rule, "layer"> {
  return "scope" in item;
}

/** Validates an id. */
export function readId(id: unknown): string {
  if (typeof id === "string" && ID.test(id)) return id;
  throw invalidField("id", '"id" must be 8 lower-case hex digits in quotes.');
}

function readCommon(fields: JsonObject, layer: Layer): Item {
  const { text, author = "", createdAt = UNDATED } = fields;
  const id = readId(fields.id);
  if (typeof text !== "string" || text.trim() === "") {
    throw invalidField("text", "The text must not be empty.");
  }
  if (text.length > MAX_TEXT && [...text].length > MAX_TEXT) {
    const message = `A text may have ${grouped(MAX_TEXT)} characters; split this one.`;
    throw new FieldError(["text"], message, "limit");
  }
  if (typeof author !== "string") throw invalidField("author", '"author" must be a string.');
  return {
    id,
    text,
    paths: readPaths(fields.paths, allowsOnlyExceptions(fields)),
    layer,
    author,
    createdAt: readTime(createdAt),
  };
}

/** With commands or a built-in check, `!apps/**` by itself means everywhere else. */
function allowsOnlyExceptions(fields: JsonObject): boolean {
  const { use, commands, message, needsMessage, content, scope } = fields;
  return [use, commands, message, needsMessage].some((patterns) => (patterns as [])?.length) &&
    !(content as [])?.length && scope !== "file";
}

function readRule(fields: JsonObject, { id, text, paths, layer, author, createdAt }: Item): Rule {
  const { priority = 0, source, imported } = fields;
  if (typeof priority !== "number" || !Number.isSafeInteger(priority)) {
    throw invalidField("priority", "The priority must be a whole number.");
  }
  const checks = readChecks(fields);
  const triggered = hasCheck(checks);
  const rule: Rule = {
    id,
    text,
    scope: (fields.scope ?? (triggered ? "match" : paths.length > 0 ? "file" : "always")) as Scope,
    paths,
    layer,
    enabled: readFlag(fields, "enabled", true),
    priority,
    gate: readFlag(fields, "gate", triggered),
    ...checks,
    deny: readFlag(fields, "deny", false),
    author,
    createdAt,
  };
  validateScope(rule);
  if (typeof source === "string") rule.source = source;
  if (isObject(imported)) rule.imported = imported as unknown as Imported;
  return rule;
}

function readFlag(fields: JsonObject, key: string, initial: boolean): boolean {
  const { [key]: value = initial } = fields;
  if (typeof value === "boolean") return value;
  throw invalidField(key, `"${key}" must be true or false.`);
}

/** Times are stored in one format, so that they sort as strings. */
function readTime(value: unknown): string {
  if (typeof value === "string" && CANONICAL_TIME.test(value)) return value;
  const time = typeof value === "string" ? Date.parse(value) : NaN;
  if (Number.isNaN(time)) throw invalidField("createdAt", '"createdAt" must be an ISO date.');
  return new Date(time).toISOString();
}

function invalidField(key: string, message: string): FieldError {
  return new FieldError([key], message);
}

/**
 * Whether two items with one id, kept in two places, are the same item. That happens when a move
 * is interrupted, or when another branch still has the shared file.
 */
export function isCopy(a: Item, b: Item): boolean {
  return a.text === b.text || (isDated(a) && a.createdAt === b.createdAt);
}

/** Whether an item has a `createdAt`, which identifies its copies even if their texts differ. */
export function isDated({ createdAt }: Item): boolean {
  return createdAt !== UNDATED;
}

/** A key that is equal for duplicates: the layer, text, scope, paths and check. */
export function identity(item: Pick<Item, "layer" | "text" | "paths"> & Partial<Rule>): string {
  // The order of globs matters only if one of them is a `!` exception.
  const paths = item.paths.some((glob) => glob[0] === "!") ? item.paths : item.paths.toSorted();
  const checks = CHECK_KEYS.map((key) => item[key]?.toSorted() ?? []);
  return JSON.stringify([item.layer, item.text, item.scope, paths, checks]);
}

/** Oldest first. */
function byAge(a: AnyItem, b: AnyItem): number {
  return a.createdAt < b.createdAt ? -1 : a.createdAt > b.createdAt ? 1 : 0;
}

/** Newest first; of two with the same time, the one stored later. */
export function newestFirst(notes: readonly Note[]): Note[] {
  return notes.toSorted(byAge).reverse();
}

/** The order under a cap: priority, layer, the narrower pattern, age. */
export function byRank(a: AnyRule, b: AnyRule, literals?: ReadonlyMap<AnyItem, number>): number {
  return b.priority - a.priority ||
    capOrder(a) - capOrder(b) ||
    (literals ? literals.get(b)! - literals.get(a)! : 0) ||
    byAge(a, b);
}

/** Sorts the rules that block before those that only remind. */
export function blockingFirst(a: AnyRule, b: AnyRule): number {
  return +(modeOf(b) !== "remind") - +(modeOf(a) !== "remind");
}

/**
 * The rank of a rule's layer under a cap. A check in a rule file is committed, so it ranks as a
 * shared rule.
 */
function capOrder({ layer }: AnyRule): number {
  return LAYER[layer === "file" ? "shared" : layer].capOrder;
}

/** The scopes of a rule. */
export const SCOPES = ["always", "session", "prompt", "file", "match"] as const;
/** When a rule is delivered. */
export type Scope = "always" | "session" | "prompt" | "file" | "match";

/** Whether a rule's scope names a surface. */
export function inScope({ scope }: Pick<Rule, "scope">, surface: Surface): boolean {
  return surface === "write" ? scope === "file" : scope === "always" || scope === surface;
}

/**
 * Validates the globs of `paths`. The hook calls this for every stored item on every call, hence
 * the fast paths.
 */
function readPaths(written: unknown = [], onlyExceptions = false): string[] {
  if (Array.isArray(written) && written.length === 0) return written;
  if (!isStringList(written)) throw new FieldError(["paths"], '"paths" must be a list of globs.');
  if (written.length <= MAX_GLOBS && written.every(isPlainPattern)) return written;
  return inField("paths", () => readGlobs(written, onlyExceptions));
}

/** Throws unless the scope, paths, check and mode are compatible. */
function validateScope(rule: Rule): void {
  const { scope, paths } = rule;
  if (!SCOPES.includes(scope)) {
    throw new FieldError(["scope"], `The scope must be one of ${SCOPES.join(", ")}.`);
  }
  const besideUse = rule.use.length > 0 &&
    CHECK_KEYS.find((key) =>
      key !== "use" && CHECK_FIELDS[key].role !== "condition" && rule[key].length > 0
    );
  if (besideUse) {
    throw new FieldError(
      [besideUse],
      `A built-in check cannot be combined with --${CHECK_FIELDS[besideUse].flag}. Make two rules.`,
    );
  }
  if (scope === "match" && !hasCheck(rule)) {
    throw new FieldError(["scope"], "Scope match needs a --command PATTERN or a --content REGEX.");
  }
  if (rule.unless.length > 0 && !hasTrigger(rule) && (paths.length === 0 || isObligation(rule))) {
    throw new FieldError(
      ["unless"],
      "An --unless needs a --command, a --content or a --path. In an obligation, it needs a --content.",
    );
  }
  if (rule.branch.length > 0 && paths.length === 0 && !hasCheck(rule)) {
    throw new FieldError(
      ["branch"],
      "A --branch only narrows a check: add a --command, a --content, a --message or a --path.",
    );
  }
  if (checksMessage(rule) && (rule.content.length > 0 || isObligation(rule))) {
    throw new FieldError(
      [rule.message.length > 0 ? "message" : "needsMessage"],
      "A message check cannot be combined with --content or with an obligation. Make two rules.",
    );
  }
  if (rule.before.length > 0) return validateObligation(rule);
  if (paths.length === 0) {
    if (scope === "file") throw new FieldError(["scope"], "Scope file needs a --path GLOB.");
    const mode = modeOf(rule);
    if (mode !== "remind" && !hasCheck(rule)) {
      const name = mode === "deny" ? "A rule that always blocks" : "A rule that blocks once";
      throw new FieldError(
        [mode],
        `${name} needs a --path GLOB, a --command PATTERN or a --content REGEX.`,
      );
    }
  } else if (scope !== "file" && !hasTrigger(rule)) {
    throw new FieldError(
      ["scope"],
      `A rule with a path has scope file: remove the path, or remove scope ${scope}.`,
    );
  }
}

function validateObligation(rule: Rule): void {
  const [need, other] = NEEDS.filter((key) => rule[key].length > 0);
  const flag = (key: CheckKey): string => `--${CHECK_FIELDS[key].flag}`;
  if (!need) {
    throw new FieldError(
      ["before"],
      "A --before needs a --needs-run, --needs-pass, --needs-change or --needs-file.",
    );
  }
  if (other) {
    throw new FieldError(
      [other],
      `A rule can have only one kind of requirement: make one rule for ${flag(need)}, and one for ${
        flag(other)
      }.`,
    );
  }
  if (rule.commands.length > 0) {
    throw new FieldError(
      [need],
      `${flag(need)} cannot be combined with --command. To check it at a command, use --before.`,
    );
  }
  if (rule.paths.length === 0) {
    throw new FieldError(
      [need],
      `${flag(need)} needs a --path GLOB, to say which changes require it ('**' for all).`,
    );
  }
}
