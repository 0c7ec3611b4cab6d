import { agentNamed } from "../../agents/table.ts";
import { AGENT_FLAG, type Command, defineCommand } from "../../cli/command.ts";
import type { Screen } from "../../cli/screen.ts";
import type { Table } from "../../cli/table.ts";
import { widthOf } from "../../cli/width.ts";
import type { Occasion } from "../../forecast/forecast.ts";
import type { FileState } from "../../forecast/outcomes.ts";
import { counted, grouped, listed, shellQuote } from "../../util/text.ts";
import type { NotRead } from "../common/rule_file_warnings.ts";
import { describeBadChecks } from "../common/warnings.ts";
import { type FileRow, type Files, files } from "./files.ts";

const MEANINGS: Record<FileState, string> = {
  agent: "the agent loads it itself, and bee adds nothing",
  bee: "bee sends it",
  both: "the agent loads it, and bee fills the gaps",
  own_file: "the agent has another main file there",
  off: "nobody sends it",
};
const GAPS: Record<Occasion, string> = {
  start: "what it leaves out at the start",
  subagent: "subagents that get no rule file",
  read: "reads",
  write: "writes",
  "shell write": "shell writes",
};
const SHOWN_LACKS = 5;
const SHOWN_NAMES = 10;
const READABLE = 24;

/** `bee files` */
export const filesCommand: Command = defineCommand({
  name: "files",
  summary: "Show each rule file, and who gives it to each agent",
  flags: {
    agent: { ...AGENT_FLAG, repeats: true, help: "the columns (default: the agents in use)" },
  },
  example: "bee files --agent claude --agent codex",
  run(args, workspace) {
    const data = files(workspace, { agents: args.flags.agent });
    return { data, show: (screen) => showFiles(screen, data) };
  },
});

/** The table, what its words mean, and what an agent lacks. */
function showFiles(screen: Screen, report: Files): void {
  const { files, agents, followed } = report;
  if (files.length === 0) {
    showReasons(screen, report);
    const found = report.notRead.length > 0 ? "No rule file is read" : "No rule file";
    return screen.say(`${found} here. Write one, such as AGENTS.md, or: bee rule add "<text>"`);
  }
  const table = tableOf(files, agents, screen.columns);
  screen.table(table);
  showMeanings(screen, report, table);
  showReasons(screen, report);
  showLacks(screen, files);
  if (report.cure) screen.say(`To send what is over the cap: ${report.cure}`, "cyan");
  for (const { error } of files) if (error) screen.say(error, "yellow");
  showChecks(screen, report);
  if (followed) screen.say("To switch a file off: bee rule disable --source FILE", "dim");
  else {screen.say(
      "These files are not followed, so bee sends none of their text. To send it: bee init",
      "yellow",
    );}
}

/** Why files are off or not read, and likely mistakes in them. */
function showReasons(screen: Screen, { files, notRead }: Files): void {
  const say = (label: string, rows: NotRead[]): void => {
    for (const [reason, own] of Map.groupBy(rows, ({ reason }) => reason)) {
      const names = listed(own.map(({ source }) => source), SHOWN_NAMES);
      screen.say(`${label}: ${names}. ${reason}`);
    }
  };
  say("Off", files.flatMap(({ source, offReason: reason }) => reason ? { source, reason } : []));
  say("Not read", notRead);
  const messages = files.flatMap(({ warnings }) => warnings).map(({ message }) => message);
  for (const message of new Set(messages)) screen.say(message, "yellow");
}

function showChecks(screen: Screen, { files, runsChecks }: Files): void {
  const say = (label: string, countOf: (row: FileRow) => number): void => {
    const counts = files.filter(countOf).map((row) => `${countOf(row)} in ${row.source}`);
    if (counts.length > 0) screen.say(`${label}: ${listed(counts, 5)}.`);
  };
  say(
    runsChecks
      ? "Checks, which run for every agent"
      : "Checks, which do not run (ruleFiles is off)",
    (row) => row.checks - row.checksOff,
  );
  say("Checks that are switched off", (row) => row.checksOff);
  for (const { message } of describeBadChecks(files)) screen.say(message, "yellow");
}

/** With many agents, the count columns are dropped to leave room for the file names. */
function tableOf(files: readonly FileRow[], agents: string[], columns = Infinity): Table {
  const counts = ["rules", "tokens"] as const;
  const longest = files.reduce((most, { source }) => Math.max(most, widthOf(source)), 4);
  let [shown, ownFile, room] = [[...counts], "own_file", 0];
  const stateOf = (row: FileRow, name: string): string =>
    row.agents[name].replace("own_file", ownFile);
  while (true) {
    const widths = agents.map((name) =>
      Math.max(name.length, ...files.map((row) => stateOf(row, name).length))
    );
    room = [...shown.map(({ length }) => length), ...widths].reduce(
      (left, width) => left - width - 3,
      columns - 4,
    );
    if (room >= Math.min(longest, READABLE) || shown.length === 0) break;
    if (ownFile === "own") shown = shown.slice(1);
    ownFile = "own";
  }
  return {
    head: ["file", ...shown, ...agents],
    rows: files.map((row) => [
      // The end of a path says more than its start.
      row.source.length > room && room > 1 ? `…${row.source.slice(1 - room)}` : row.source,
      ...shown.map((name) => row[name]),
      ...agents.map((name) => stateOf(row, name)),
    ]),
  };
}

function showMeanings(screen: Screen, { files, agents }: Files, { rows }: Table): void {
  const used = new Set(rows.flatMap((row) => row.slice(1)));
  for (const [state, meaning] of Object.entries(MEANINGS)) {
    const word = [state, state.replace("_file", "")].find((spelling) => used.has(spelling));
    if (word) screen.say(`${word}: ${meaning}.`, "dim");
    for (const name of state === "both" ? agents : []) {
      const fills = new Set(files.flatMap((row) => row.fills[name] ?? []));
      const gaps = Object.entries(GAPS).filter(([key]) => fills.has(key as Occasion));
      if (gaps.length > 0) {
        screen.say(`  ${name}: ${gaps.map(([, gap]) => gap).join(", ")}.`, "dim");
      }
    }
  }
}

function showLacks(screen: Screen, files: readonly FileRow[]): void {
  const lacking = files.flatMap(({ source, lacks }) =>
    [...Map.groupBy(Object.entries(lacks), ([, lack]) => JSON.stringify(lack)).values()]
      .map((own) => ({ source, ...own[0][1], names: own.map(([name]) => agentNamed(name).title) }))
  ).sort((a, b) => b.tokens - a.tokens);
  if (lacking.length > 0) screen.gap();
  for (const { source, rules, tokens, reason, names } of lacking.slice(0, SHOWN_LACKS)) {
    const lack = `${listed(names, 6)} ${names.length > 1 ? "lack" : "lacks"}`;
    const what = `${counted(rules, "rule")} (${grouped(tokens)} tokens) of ${source}`;
    if (reason !== "own_file") screen.say(`${lack} ${what}, withheld by ${reason}.`, "yellow");
    else {
      screen.say(`${lack} ${what}. To send it anyway:`, "yellow");
      screen.line(`  bee rule enable --source ${shellQuote(source)}`, "cyan");
    }
  }
  const rest = lacking.length - SHOWN_LACKS;
  if (rest > 0) screen.say(`… and ${rest} more like this: bee files --json`, "yellow");
}
