// The report as a screen or two of text. The terminal and Markdown each supply a `Writer`.
import type { Table } from "../../../cli/table.ts";
import { counted, grouped } from "../../../util/text.ts";
import type { Failure } from "../../common/hook_errors.ts";
import {
  type Card,
  CATCH_COLUMNS,
  catchCounts,
  NOT_MEASURED,
  type Row,
  Rows,
  summary,
} from "../rows.ts";
import {
  aboutAdaptiveDelivery,
  aboutLog,
  aboutUnnamed,
  alerts,
  disabledChecksTitle,
  quietChecksTitle,
  unusedRules,
  withheldNothing,
} from "../sentences.ts";
import type { Steering } from "../steering.ts";
import type { Day } from "../tally.ts";
import type { QuietTrigger } from "../unrecorded.ts";
import { total } from "../withheld.ts";

/** How a format writes each part of the outline. It escapes all text. */
export interface Writer {
  /** How many table rows, or list entries, the format has room for. */
  room: { rows: number; rules: number };
  notice(sentences: string[]): void;
  /** Starts a part, with a title or without. */
  part(title?: string): void;
  say(sentence: string, tone?: "good" | "bad"): void;
  table(table: Table): void;
  /** Writes a list of rules, followed by the line `more` if some did not fit. */
  rules(rows: Row[], more: string): void;
  /** What to do about the rules above. */
  action(card: Partial<Card>): void;
  failures(title: string, failures: Failure[]): void;
}

/** The columns that the start of a text may take. */
export const TEXT_WIDTH = 60;
const SHOWN_NOTES = 5;
const SHOWN_CARDS = 4;
const SHOWN_LOGS = 5;
const SHOWN_DAYS = 31;

/** Writes the report. */
export function outline(out: Writer, report: Steering): void {
  const rows = new Rows(report, TEXT_WIDTH);
  out.notice([report.notice, ...aboutLog(report)]);
  for (const sentence of alerts(rows, SHOWN_LOGS)) out.say(sentence, "bad");
  caught(out, rows);
  checks(out, rows, disabledChecksTitle(report), report.disabledChecks);
  if (report.log.inPeriod === 0) return;
  const starved = (report.unnamedRules > 0 ? "at least " : "") +
    counted(report.starved.length, "rule");
  cards(out, rows, `Starved (${starved} withheld, and not sent since)`, rows.starved());
  withheld(out, rows);
  checks(out, rows, quietChecksTitle(report), report.quietTriggers);
  cards(out, rows, "Enabled, but not in the log", rows.unseen());
  out.part();
  for (const { sentence } of unusedRules(report)) out.say(sentence);
  for (const sentence of aboutAdaptiveDelivery(report)) {
    out.part();
    out.say(sentence);
    out.action({ command: report.adaptive!.command });
  }
  out.failures("Hook errors", report.failures);
  out.failures("Skipped checks", report.skippedChecks);
}

function withheld(out: Writer, rows: Rows): void {
  const { report } = rows;
  if (withheldNothing(report)) {
    out.part();
    out.say("Nothing was withheld in the recorded calls.", "good");
  }
  if (report.withheld.length + report.unnamed === 0) return;
  out.part("Withheld");
  const { rule: rules = [], note: notes = [] } = Object.groupBy(
    rows.withheld(),
    ({ kind }) => kind,
  );
  const shown = [...rules.splice(0, out.room.rows), ...notes.splice(0, SHOWN_NOTES)];
  if (shown.length > 0) {
    out.table(withoutEmptyColumns({
      head: ["kind", "id", "reason", "times", "when", "project", "text"],
      optional: ["kind", "when"],
      rows: shown.map((row) => {
        const { kind, name, reasons, atLeast, surfaces, project } = row;
        return [kind, name, reasons.join(), atLeast, surfaces.join(), project, summary(row)];
      }),
    }));
  }
  for (const [noun, tail] of [["rule", rules], ["note", notes]] as const) {
    if (tail.length === 0) continue;
    const times = counted(total(tail), "time");
    out.say(`${andMore(tail, noun)}, withheld at least ${times} in all (see --json).`);
  }
  for (const sentence of aboutUnnamed(report)) out.say(sentence);
  // A chart of one day would only repeat the table.
  if (report.days.length > 1) out.say(sparkline(report.days.slice(-SHOWN_DAYS)));
}

function sparkline(days: Day[]): string {
  const most = Math.max(0, ...days.map(({ withheld }) => withheld));
  const bars = days.map(({ withheld }) => "·▁▂▃▄▅▆▇█"[Math.ceil(8 * withheld / (most || 1))]);
  const chart = `${days[0].day} ${bars.join("")} ${days.at(-1)!.day}`;
  return `Times withheld, one bar per day: ${chart} (the tallest is at least ${grouped(most)})`;
}

function cards(out: Writer, rows: Rows, title: string, all: Card[]): void {
  if (all.length === 0) return;
  out.part(title);
  const shown = all.slice(0, SHOWN_CARDS);
  for (const card of shown) {
    list(out, rows.byFile(card.rules), Math.ceil(out.room.rules / shown.length));
    out.action(card);
  }
  const rest = all.slice(SHOWN_CARDS).flatMap(({ rules }) => rules).length;
  if (rest > 0) out.say(`… and ${counted(rest, "more rule")} (see --json).`);
}

function checks(out: Writer, rows: Rows, title: string, all: QuietTrigger[]): void {
  if (all.length === 0) return;
  out.part(title);
  list(out, all.map((check) => rows.of(check)), out.room.rules);
}

function list(out: Writer, rows: Row[], room: number): void {
  out.rules(
    rows.slice(0, room),
    rows.length > room ? `${andMore(rows.slice(room), "rule")} (see --json)` : "",
  );
}

function caught(out: Writer, rows: Rows): void {
  const { caught } = rows.report;
  if (caught.length === 0) return;
  const shown = caught.slice(0, out.room.rows);
  const [, alreadyHad, retried, complied] = CATCH_COLUMNS;
  const hasObligation = shown.some(({ obligation }) => obligation);
  out.part("What checks caught");
  out.table(withoutEmptyColumns({
    head: ["id", ...CATCH_COLUMNS, "project", "check", "text"],
    optional: [...hasObligation ? [] : [complied], alreadyHad, retried],
    wide: "check",
    rows: shown.map((one) => {
      const row = rows.of(one);
      const text = one.changed ? summary(row) : row.text;
      return [one.id, ...catchCounts(one), row.project, row.detail || NOT_MEASURED, text];
    }),
  }));
  const rest = caught.length - shown.length;
  if (rest > 0) out.say(`… and ${counted(rest, "more check")} (see --json).`);
  out.say(`"${alreadyHad}" counts catches after the agent was given the rule.`);
}

function andMore(rows: readonly Row[], noun: string): string {
  const items = new Set(
    rows.flatMap(({ items }) => items.map((one) => `${one.id} ${one.project}`)),
  );
  return `… and ${counted(items.size, `more ${noun}`)}`;
}

/** A table without the columns in which every cell is "". */
export function withoutEmptyColumns(table: Table): Table {
  const isUsed = table.head.map((_, at) => table.rows.some((row) => row[at] !== ""));
  const head = table.head.filter((_, at) => isUsed[at]);
  return {
    ...table,
    head,
    rows: table.rows.map((row) => row.filter((_, at) => isUsed[at])),
    optional: table.optional?.filter((title) => head.includes(title)),
  };
}
