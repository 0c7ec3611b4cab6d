import { agentNamed } from "../../agents/table.ts";
import { type Command, defineCommand } from "../../cli/command.ts";
import { escapeCiCommands, type Screen } from "../../cli/screen.ts";
import { truncate } from "../../cli/width.ts";
import { baseName } from "../../match/shell/arguments.ts";
import { counted, escapeControls, grouped, listed } from "../../util/text.ts";
import { formatTime, ruleOpening } from "../common/phrases.ts";
import { status, type StatusReport } from "./status.ts";

/** `bee status` */
export const statusCommand: Command = defineCommand({
  name: "status",
  summary: "Show agents, rule files and checks on one screen",
  example: "bee status",
  writesNothing: true,
  async run(_args, workspace) {
    const data = await status(workspace);
    return { data, show: (screen) => showStatus(screen, data) };
  },
});

/** The output fits a standard 80x25 terminal, even when piped. */
const [MAX_LINES, MAX_COLUMNS] = [25, 80];
const MOST_DETAILS = 3;
const HOOKS = { installed: "installed", broken: "has a problem", missing: "not installed" };
const CATCHES: Record<string, string> = {
  refused: "Blocked",
  sent: "Reminded",
  matched: "Matched",
};
const NO_HISTORY = "This clone lacks git history, so some paths could not be checked.";

type Line = [text: string, style?: Parameters<Screen["line"]>[1]];

/** A line that is always shown, and details that are shown as far as there is room. */
interface Topic {
  headline: Line;
  details: string[];
}

function showStatus(screen: Screen, data: StatusReport): void {
  const { reason, command } = data.next;
  const top: Line[] = [...introduction(data), [""], ...agentTable(data), [""]];
  const bottom: Line[] = [[""], [`Next, ${reason}: ${command}`, "cyan"]];
  const topics = listTopics(data);
  let room = MAX_LINES - top.length - topics.length - bottom.length;
  // Each topic gets its first detail before any gets its second.
  const shown = topics.map(({ headline }) => [headline]);
  for (let turn = 0; turn < MOST_DETAILS; turn++) {
    topics.forEach(({ details }, at) => {
      if (turn < details.length && room-- > 0) shown[at].push([`  ${details[turn]}`]);
    });
  }
  const columns = Math.max(screen.columns ?? 0, MAX_COLUMNS);
  for (const [text, style] of [...top, ...shown.flat(), ...bottom]) {
    // Escapes take room too.
    screen.line(truncate(escapeCiCommands(escapeControls(text)), columns), style);
  }
}

function introduction({ project, counts, foundAgents }: StatusReport): Line[] {
  const parts = [
    counted(counts.ruleFiles, "rule file"),
    ...counts.storedRules > 0 ? [counted(counts.storedRules, "stored rule")] : [],
    ...counts.notes > 0 ? [counted(counts.notes, "note")] : [],
  ];
  return [
    [`${truncate(baseName(project), 30)} has ${parts.join(", ")}.`, "bold"],
    ...foundAgents ? [] : [
      ["No coding agent was found on this machine, so all supported ones are listed."] as Line,
    ],
  ];
}

function agentTable({ agents, counts }: StatusReport): Line[] {
  const rows = [
    ["Agent", "bee's hook", "Rule files", "Rule tokens per session"],
    ...agents.map(({ agent, hook, misses, cutOff, tokens }) => [
      agentNamed(agent).title,
      HOOKS[hook],
      [
        ...misses.length > 0 ? [`${grouped(misses.length)} missed`] : [],
        ...cutOff.length > 0 ? [`${grouped(cutOff.length)} partial`] : [],
      ].join(", ") || (counts.ruleFiles > 0 ? "none missed" : "-"),
      (tokens.own > 0 ? "~" : "") + grouped(tokens.own) +
      (hook === "missing"
        ? ""
        : tokens.bee + misses.length + cutOff.length === 0
        ? " (bee has nothing to add)"
        : ` + ${grouped(tokens.bee)} from bee`),
    ]),
  ];
  const widths = rows[0].map((_, at) => Math.max(...rows.map((row) => row[at].length)));
  return rows.map((row, index) => [
    row.map((cell, at) => cell.padEnd(widths[at])).join("  ").trimEnd(),
    index === 0 ? "dim" : undefined,
  ]);
}

function listTopics(data: StatusReport): Topic[] {
  const { problems, hookErrors, checks, stale, catches, otherWarnings } = data;
  const topic = (headline: string, details: string[] = [], style?: Line[1]): Topic => (
    { headline: [headline, style], details }
  );
  const missed = missedFiles(data);
  const commands = [...new Set(problems.map(({ command }) => `bee ${command}`))].join(", ");
  const staleCount = stale.length > 0 ? `${grouped(stale.length)} (bee check)` : "none found";
  const states = Object.entries(checks).filter(([, count]) => count > 0)
    .map(([state, count]) => `${grouped(count)} ${state}`);
  return [
    problems.length > 0 && topic(
      `Problems: ${grouped(problems.length)} (${commands})`,
      problems.map(({ message }) => message),
      "red",
    ),
    hookErrors.length > 0 &&
    topic("Hook errors in the last 7 days (bee doctor):", hookErrors, "yellow"),
    missed.length > 0 &&
    topic("Missed rule files, for agents started in the top folder (bee files):", missed, "yellow"),
    topic(
      `Stale references (a rule names a deleted path or script): ${staleCount}`,
      [...data.lacksHistory ? [NO_HISTORY] : [], ...stale.map(({ message }) => message)],
      stale.length > 0 ? "yellow" : undefined,
    ),
    otherWarnings > 0 && topic(`Other warnings: ${grouped(otherWarnings)} (bee check)`),
    topic(`Checks: ${states.join(", ") || "none yet, so no rule is enforced"}`),
    (checks.on > 0 || catches.atLeast > 0) && topic(
      `Caught in the last 7 days: ${
        catches.atLeast > 0 ? `${grouped(catches.atLeast)} (bee log --since 7d)` : "nothing"
      }`,
      catches.last.map(({ time, action, id, text, heading }) =>
        `${formatTime(time)}  ${CATCHES[action]}: ` +
        ruleOpening({ text: text ?? `rule ${id}`, heading })
      ),
    ),
  ].filter((one) => one !== false);
}

/** A sentence for each set of files, with the agents that lack them. Files that are cut off come first. */
function missedFiles({ agents }: StatusReport): string[] {
  return (["cutOff", "misses"] as const).flatMap((key) =>
    [...Map.groupBy(agents.filter((one) => one[key].length > 0), (one) => one[key][0]).values()]
      .flatMap((some) => [...Map.groupBy(some, (one) => one[key].length).values()])
      .map((same) => {
        const titles = same.map(({ agent }) => agentNamed(agent).title);
        const who = titles.length > 2 ? `${titles.length} agents` : titles.join(" and ");
        const [one, several] = key === "misses"
          ? ["misses", "miss"]
          : ["gets only part of", "get only part of"];
        return `${who} ${titles.length > 1 ? several : one} ${listed(same[0][key], 1)}.`;
      })
  );
}
