import type { Screen } from "../../../cli/screen.ts";
import { boxTable } from "../../../cli/table.ts";
import { truncate, widthOf } from "../../../cli/width.ts";
import { showFailures } from "../../common/hook_errors.ts";
import { commandParts, summary } from "../rows.ts";
import type { Steering } from "../steering.ts";
import { outline } from "./outline.ts";

const COLOURS = { good: "green", bad: "red" } as const;

/** Shows the report on a terminal, or in a pipe. */
export function showSteering(screen: Screen, report: Steering): void {
  const columns = screen.columns ?? Infinity;
  outline({
    room: { rows: 6, rules: 4 },
    notice: (sentences) => sentences.forEach((sentence) => screen.say(sentence, "dim")),
    part(title): void {
      screen.gap();
      if (title) screen.say(`${title}:`, "yellow");
    },
    say: (sentence, tone) => screen.say(sentence, tone && COLOURS[tone]),
    table(table): void {
      screen.table(table);
      if (!screen.columns) return;
      const [, head] = boxTable(table, screen.columns, (text) => text);
      const dropped = table.optional?.filter((title) => !head.includes(`│ ${title.slice(0, 4)}`));
      if (dropped?.length) screen.say(`A wider terminal also shows: ${dropped.join(", ")}.`, "dim");
    },
    rules(rows, more): void {
      for (const row of rows) {
        const line = `  ${[row.name, row.project, summary(row)].filter(Boolean).join("  ")}`;
        const detail = row.detail && `  (${row.detail})`;
        const fits = widthOf(line + detail) <= columns;
        screen.line(fits ? line + detail : truncate(line, columns));
        if (!fits && detail) screen.say(`  ${detail}`, "dim");
      }
      if (more) screen.line(`  ${more}`);
    },
    action({ label, command, words }): void {
      if (!command) return screen.say(`    ${label}: ${words}`, "cyan");
      const line = label ? `    ${label}: ${command}` : `  ${command}`;
      const parts = screen.columns ? commandParts(line) : [line];
      parts.forEach((part, at) => screen.line(" ".repeat(at > 0 ? 9 : 0) + part, "cyan"));
      if (words) screen.say(`    ${words}`);
    },
    failures: (title, failures) => showFailures(screen, title, failures),
  }, report);
}
