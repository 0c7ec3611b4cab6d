import { markdownTable, markdownText } from "../../../cli/markdown.ts";
import { counted, escapeControls } from "../../../util/text.ts";
import { formatTime } from "../../common/phrases.ts";
import { Rows, summary } from "../rows.ts";
import { NO_FILE } from "../sentences.ts";
import type { Steering } from "../steering.ts";
import { outline, TEXT_WIDTH, withoutEmptyColumns, type Writer } from "./outline.ts";

/** The report as lines of Markdown, for a CI job's summary. */
export function jobSummary(report: Steering): string[] {
  const blocks = [["## bee steering"]];
  const out: Writer = {
    room: { rows: 25, rules: 20 },
    notice: (sentences) => blocks.push([`> ${markdownText(sentences.join(" "))}`]),
    part: (title) => title && blocks.push([`### ${title}`]),
    say: (sentence) => blocks.push([markdownText(sentence)]),
    table: ({ head, rows }) => blocks.push(markdownTable(head, rows)),
    rules(rows, more): void {
      const lines = rows.map((row) => {
        const words = [
          row.project && `${row.project}:`,
          summary(row),
          row.detail && `(${row.detail})`,
        ];
        return `- \`${row.name}\` ${markdownText(words.filter(Boolean).join(" "))}`;
      });
      blocks.push(more ? [...lines, `- ${more}`] : lines);
    },
    action({ label, command, words }): void {
      if (!command) return out.say(`${label}: ${words}`);
      if (label) out.say(`${label}:`);
      // One line that starts with a command cannot close the fence.
      blocks.push(["```sh", escapeControls(command), "```"]);
      if (words) out.say(words);
    },
    failures(title, failures): void {
      if (failures.length === 0) return;
      out.part(title);
      out.table({
        head: ["agent", "times", "last", "cause"],
        rows: failures.map((one) => [one.agent, one.atLeast, formatTime(one.last), one.message]),
      });
    },
  };
  outline(out, report);
  tokens(out, report);
  if (report.warnings.length > 0) out.part("Warnings");
  for (const warning of report.warnings) out.say(warning);
  return blocks.flatMap((block) => ["", ...block]).slice(1);
}

function tokens(out: Writer, report: Steering): void {
  if (report.tokens.length === 0) return;
  out.part("Estimated tokens by agent");
  out.table({
    head: ["agent", "tokens", "hook calls"],
    rows: report.tokens.map(({ agent, atLeast, calls }) => [agent, atLeast, calls]),
  });
  if (report.ruleFiles.length === 0) return;
  const rows = new Rows(report, TEXT_WIDTH);
  out.part("Estimated tokens by rule file");
  out.table(withoutEmptyColumns({
    head: ["file", "project", "tokens", "rules sent"],
    rows: report.ruleFiles.slice(0, out.room.rows).map(({ source, project, atLeast, sends }) => [
      source ?? NO_FILE,
      rows.projectName(project),
      atLeast,
      sends,
    ]),
  }));
  const rest = report.ruleFiles.length - out.room.rows;
  if (rest > 0) out.say(`… and ${counted(rest, "more file")} (see --json).`);
}
