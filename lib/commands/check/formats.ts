// The result of `check` for a terminal, for a CI job summary, and as GitHub's annotations.
import { markdownTable, markdownText } from "../../cli/markdown.ts";
import type { Screen } from "../../cli/screen.ts";
import type { Table } from "../../cli/table.ts";
import { wrap } from "../../cli/width.ts";
import { escapeControls, shellQuote } from "../../util/text.ts";
import { SURFACE_WORDS } from "../common/phrases.ts";
import { ABOUT_PATH, firstGroups, groupAlike, type Remark, summaryOf } from "./groups.ts";
import type { Check, CheckOptions } from "./result.ts";

/** How many groups of one code are shown. */
const MOST = { findings: 8, warnings: 4, inMarkdown: 25 };
/**
 * The limit for errors, and separately for warnings. GitHub shows only the first ten beside the
 * code, and the rest in the log.
 */
const MOST_ANNOTATIONS = 100;

/** Prints the result for a terminal. */
export function showText(screen: Screen, data: Check, options: CheckOptions): void {
  if (options.maxTokens !== undefined || isOverCap(data)) screen.table(surfaceTable(data));
  const lists = [["findings", "Findings", "red"], ["warnings", "Warnings", "yellow"]] as const;
  for (const [key, title, colour] of lists) {
    if (data[key].length === 0) continue;
    screen.gap();
    screen.say(`${title}:`, "bold");
    for (const { code, message, places } of firstGroups(data[key], MOST[key], key)) {
      const text = escapeControls(`${code}: ${message}`);
      const lines = screen.columns ? wrap(text, screen.columns - 2) : [text];
      lines.forEach((line, at) => screen.line(at > 0 ? `  ${line}` : line, colour));
      for (const place of places) screen.line(`    ${place}`);
    }
  }
  if (data.findings.length + data.warnings.length > 0) screen.gap();
  for (const step of nextSteps(data, options)) screen.say(step, "cyan");
  screen.say(summaryOf(data), data.ok ? "green" : undefined);
}

/** Prints the result as Markdown, for a CI job summary. */
export function showMarkdown(screen: Screen, data: Check, options: CheckOptions): void {
  const section = (title: string, remarks: readonly Remark[]): string[] => {
    const rows = firstGroups(remarks, MOST.inMarkdown, title.toLowerCase()).flatMap((
      { code, message, places },
    ) => [
      `- \`${code}\`: ${markdownText(message)}`,
      ...places.map((place) => `  - ${markdownText(place)}`),
    ]);
    return rows.length > 0 ? [`### ${title}`, "", ...rows] : [];
  };
  const { head, rows } = surfaceTable(data);
  const blocks = [
    [`## bee check ${data.ok ? "passed" : "failed"}`],
    [summaryOf(data)],
    section("Findings", data.findings),
    section("Warnings", data.warnings),
    ...nextSteps(data, options).map((step) => [markdownText(step)]),
    ...options.maxTokens !== undefined || isOverCap(data) ? [markdownTable(head, rows)] : [],
  ];
  for (const lines of blocks) {
    screen.gap();
    for (const line of lines) screen.line(line);
  }
}

/** Prints the result as GitHub Actions workflow commands. */
export function showAnnotations(screen: Screen, data: Check): void {
  for (const [level, remarks] of [["error", data.findings], ["warning", data.warnings]] as const) {
    const all = groupAlike(remarks).flatMap(({ code, message, members }) =>
      ABOUT_PATH.includes(code) ? members : [{ ...members[0], message }]
    );
    for (const remark of interleaveByRule(all).slice(0, MOST_ANNOTATIONS)) {
      screen.ciCommand(annotation(level, remark));
    }
    const rest = all.length - MOST_ANNOTATIONS;
    if (rest > 0) screen.line(`And ${rest} more, which --json lists.`);
  }
  screen.line(summaryOf(data));
}

/**
 * Orders remarks round-robin: one per broken rule, then one per other code, then the second of
 * each, and so on.
 */
function interleaveByRule(remarks: readonly Remark[]): Remark[] {
  const isBroken = ({ code }: Remark): number => code === "rule_broken" ? 1 : 0;
  const kinds = Map.groupBy(remarks, (one) => isBroken(one) ? one.id : one.code);
  return [...kinds.values()].flatMap((own) => own.map((remark, turn) => ({ remark, turn })))
    .sort((a, b) => a.turn - b.turn || isBroken(b.remark) - isBroken(a.remark))
    .map(({ remark }) => remark);
}

function annotation(level: string, { code, message, path, source, line = 1 }: Remark): string {
  const file = ABOUT_PATH.includes(code) ? path : source;
  const place = file ? `file=${file.replace(/[%\r\n:,]/g, encodeURIComponent)},line=${line},` : "";
  return `::${level} ${place}title=bee ${code}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`;
}

/** Whether a cap withholds a rule. The table of the surfaces is shown only then, or for `--max-tokens`. */
function isOverCap({ surfaces, warnings }: Check): boolean {
  return surfaces.some(({ withheld }) => withheld.some(({ kind }) => kind === "rule")) ||
    warnings.some(({ code }) => code === "rule_file_withheld");
}

function surfaceTable({ surfaces }: Check): Table {
  return {
    head: ["when", "estimated tokens", "withheld"],
    rows: surfaces.map((
      { surface, tokens, withheld },
    ) => [SURFACE_WORDS[surface], tokens, withheld.length]),
  };
}

function nextSteps({ findings, warnings }: Check, { shared }: CheckOptions): string[] {
  const starved = findings.find(({ code }) => code === "rule_starves") ??
    warnings.find(({ code }) => code === "rule_file_withheld");
  const broken = findings.find(({ code, line }) => code === "rule_broken" && line);
  const path = starved?.path ? ` --path ${shellQuote(starved.path)}` : "";
  return [
    starved &&
    `To see the rule and a fix, run in the top folder: bee why ${starved.id}${path}${
      shared ? " --shared" : ""
    }`,
    broken && `To allow a line, name the rule in a comment on it: bee-allow ${broken.id}`,
  ].filter((step) => step !== undefined);
}
