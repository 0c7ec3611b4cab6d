// The rows that every format shows. Rules from the same file share a row, and rules with the same
// fix share a card.
import { AGENTS } from "../../agents/table.ts";
import type { Reason } from "../../model/log_record.ts";
import { LAYER } from "../../model/layers.ts";
import { counted, listed } from "../../util/text.ts";
import { MODE_WORDS, ruleOpening } from "../common/phrases.ts";
import type { DescribedCheck } from "../common/logged_items.ts";
import type { Cure, Starved } from "./starved.ts";
import type { Steering } from "./steering.ts";
import type { Caught } from "./tally.ts";
import { total } from "./withheld.ts";

type Item = DescribedCheck & Partial<Pick<Starved, "starvedFor">> & { id: string; project: string };

/** One item, or several rules of one file. */
export interface Row<T extends Item = Item> {
  items: T[];
  /** The item's id, or how many rules there are. */
  name: string;
  /** The file and line, or "" for an item that has none. */
  place: string;
  /** The start of the item's text; "" for several. */
  text: string;
  /** The short name of the item's project; "" if the report is about one project. */
  project: string;
  /** For a starved rule, who is missing it. For a check, its mode and patterns. Else "". */
  detail: string;
  /** The full text and detail, if `text` or `detail` is shortened. */
  inFull: string[];
}

/** What was withheld of one row, on every surface and for every reason. */
export interface WithheldRow extends Row {
  kind: "rule" | "note";
  reasons: string[];
  surfaces: string[];
  atLeast: number;
}

/** Rules that need the same action: a command, a sentence, or both. */
export interface Card {
  label: string;
  command?: string;
  words?: string;
  rules: Cure[];
}

/** A collected log may have a reason that this version does not know. */
const REASONS: Record<Reason, string> = {
  "rule-cap": "too many rules",
  "memory-cap": "too many notes",
  "file-cap": "caps.files.chars",
  "size-cap": "too much text",
};

/** How many logs a row names for one agent. */
const SHOWN_LOGS = 5;

/** What a table shows for a count that bee does not measure. */
export const NOT_MEASURED = "–";
/** The headings of `catchCounts`. */
export const CATCH_COLUMNS = ["caught", "already had the rule", "retried", "then complied"];

/**
 * A check's counts. "retried" does not apply to a reminder, and "then complied" applies only to an
 * obligation.
 */
export function catchCounts(check: Caught & DescribedCheck): (number | string)[] {
  const { atLeast, afterSent, retried, met, mode, obligation } = check;
  return [
    atLeast,
    afterSent,
    mode === "remind" && retried === 0 ? NOT_MEASURED : retried,
    obligation || met > 0 ? met : NOT_MEASURED,
  ];
}

/** Builds the rows of one report. */
export class Rows {
  readonly #projects: Map<string, string>;
  readonly #logs: Map<string, string>;

  /** @param width The columns that the start of a text may take. */
  constructor(readonly report: Steering, readonly width: number) {
    const { withheld, delivered, caught, unseen, quietTriggers, log } = report;
    const ids = new Set(
      [withheld, delivered, caught, unseen, quietTriggers].flat().map(({ project }) => project),
    );
    const known = new Map(Object.entries(report.projects));
    this.#projects = shortNames(ids.size > 1 ? [...ids] : [], (id) => known.get(id) ?? id);
    this.#logs = shortNames(log.collected.map(({ path }) => path));
  }

  /** A project's short name; "" if the report is about one project. */
  projectName(id: string): string {
    return this.#projects.get(id) ?? "";
  }

  /** A collected log's short name. */
  logName(path: string): string {
    return this.#logs.get(path)!;
  }

  /** The row of one item. */
  of<T extends Item>(item: T): Row<T> {
    return this.#row([item]);
  }

  /** Puts the rules of a file together, in the order given, unless their details differ. */
  byFile<T extends Item>(items: readonly T[]): Row<T>[] {
    const keyOf = (item: T): string =>
      `${item.project} ${item.source ?? item.id} ${this.#detail(item, Infinity)}`;
    return [...Map.groupBy(items, keyOf).values()].map((own) => this.#row(own));
  }

  /** What was withheld: rules before notes, and the highest total first. */
  withheld(): WithheldRow[] {
    const byFile = Map.groupBy(
      this.report.withheld,
      ({ project, source, id }) => `${project} ${source ?? id}`,
    );
    return [...byFile.values()].map((own): WithheldRow => ({
      ...this.#row(own.map((item) => ({ ...item, starvedFor: [] }))),
      kind: own[0].kind === "rule" ? "rule" : "note",
      reasons: distinct(own.map(({ reason }) => REASONS[reason] ?? reason)),
      surfaces: distinct(own.map(({ surface }) => surface)),
      atLeast: total(own),
    })).sort((a, b) => +(b.kind === "rule") - +(a.kind === "rule") || b.atLeast - a.atLeast);
  }

  /** A card for each fix, then one for each piece of advice. */
  starved(): Card[] {
    const rules = this.report.starved.toSorted((a, b) => +!!a.advice - +!!b.advice);
    return [...Map.groupBy(rules, ({ advice, cure }) => advice ?? cure).values()].map((own) => {
      const [{ advice, cure, layer }] = own;
      if (advice) return { label: "Advice", words: advice, rules: own };
      const words = LAYER[layer!].committed
        ? "Then commit the .bee folder: the others get it with their next pull."
        : this.#logs.size > 0
        ? "These are personal rules, so the command is only for the person who made this report."
        : undefined;
      return { label: "Fix", command: cure, words, rules: own };
    });
  }

  /** One card for the rules that should have been sent but are not in the log, if there are any. */
  unseen(): Card[] {
    const rules = this.report.unseen.filter(({ paths }) => paths.length === 0);
    if (rules.length === 0) return [];
    return [{
      label: rules.length > 1 ? "To see why, for example" : "To see why",
      command: rules[0].cure,
      rules,
    }];
  }

  #row<T extends Item>(all: T[]): Row<T> {
    const items = [...new Map(all.map((item) => [item.id, item])).values()];
    const [first] = items;
    const isSingle = items.length === 1;
    const line = Math.min(...items.map(({ line = Infinity }) => line));
    const at = line === Infinity ? "" : isSingle ? `:${line}` : `, from line ${line}`;
    const text = isSingle ? this.#text(first) : "";
    const [detail, wholeDetail] = [SHOWN_LOGS, Infinity].map((most) => this.#detail(first, most));
    return {
      items,
      name: isSingle ? first.id : counted(items.length, "rule"),
      place: (first.source ?? "") + at,
      text,
      project: this.projectName(first.project),
      detail,
      inFull: [
        ...text.endsWith("…") ? [first.text!] : [],
        ...detail === wholeDetail ? [] : [wholeDetail],
      ],
    };
  }

  #text(item: Item): string {
    if (item.text !== null) return ruleOpening({ ...item, text: item.text }, this.width);
    return item.hidden ? "(personal)" : item.changed ? "(since changed)" : "(not stored here)";
  }

  #detail({ starvedFor = [], check, mode }: Item, mostLogs: number): string {
    if (mode) return `${MODE_WORDS[mode]}: ${check}`;
    const byAgent = [...Map.groupBy(starvedFor, ({ agent }) => agent)].map(([agent, own]) => {
      const logs = own.flatMap(({ log }) => log === null ? [] : this.logName(log)).sort();
      return agentTitle(agent) + (logs.length > 0 ? ` in ${listed(logs, mostLogs)}` : "");
    });
    return byAgent.length > 0 ? `missed by ${byAgent.sort().join("; ")}` : "";
  }
}

/** A row's place and text, as one cell. */
export function summary({ place, text }: Row): string {
  return `${place} ${text}`.trim();
}

/** Splits a command after each `&&`. The parts can be pasted as separate lines. */
export function commandParts(line: string): string[] {
  return line.split(/(?<= &&) (?=bee )/);
}

/** What to call an agent. A collected log may name one that this bee does not know. */
export function agentTitle(agent: string): string {
  return AGENTS.find(({ name }) => name === agent)?.title ?? agent;
}

/**
 * For each key, the shortest end of its path that is unique: `acme/api`. Folders in the middle are
 * left out if the names stay unique: `ann/…/log.jsonl`.
 */
function shortNames(keys: readonly string[], pathOf = (key: string) => key): Map<string, string> {
  const paths = keys.map((key) => pathOf(key).split("/"));
  const ends = paths.map((path) => {
    const isShared = (count: number): boolean =>
      paths.some((other) => other !== path && `${other.slice(-count)}` === `${path.slice(-count)}`);
    let count = 1;
    while (count < path.length && isShared(count)) count++;
    return path.slice(-count);
  });
  const elided = ends.map((end) => (end.length > 2 ? [end[0], "…", end.at(-1)] : end).join("/"));
  const names = distinct(elided).length === keys.length ? elided : ends.map((end) => end.join("/"));
  return new Map(keys.map((key, at) => [key, names[at]]));
}

function distinct<T>(values: readonly T[]): T[] {
  return [...new Set(values)];
}
