// What `doctor` checks of one agent: its settings files, and each line in them that runs bee.
import type { Agent } from "../agents/agent.ts";
import { hookEntries, type HookEntry, isOwn, runsBee } from "../agents/entries.ts";
import { agentNamed } from "../agents/table.ts";
import { messageOf } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { hookLine } from "../installing/line.ts";
import { type Level, settingsFile, settingsFiles, siblingOf } from "../installing/places.ts";
import { probe } from "../installing/probe.ts";
import { isStrictJson, parseSettings } from "../installing/settings_text.ts";
import { stat, tryReadText } from "../store/files.ts";
import type { Workspace } from "../store/workspace.ts";
import type { Finding } from "./finding.ts";

/** A line that runs bee, and whether it answered when `doctor` ran it. */
export interface InstalledLine {
  agent: string;
  level: Level;
  file: string;
  command: string;
  works: boolean;
}

interface Source {
  file: string;
  level: Level;
  entries: HookEntry[];
}

type Call = HookEntry & Pick<Source, "file" | "level">;

/** Examines one agent. It has findings only if bee is in its settings. */
export async function examineAgent(
  workspace: Workspace,
  agent: Agent,
): Promise<{ lines: InstalledLine[]; findings: Finding[] }> {
  const findings: Finding[] = [];
  const lines: InstalledLine[] = [];
  const sources: Source[] = [];
  for (const { file, level } of settingsFiles(workspace, agent)) {
    const text = tryReadText(file);
    if (text === undefined) continue;
    const { settings, troubles } = examineFile(agent, file, text);
    const entries = hookEntries(settings).filter(({ command }) =>
      runsBee(command) || runsSources(command)
    );
    const holdsBee = settings ? entries.length > 0 : text.split('"').some(runsBee);
    if (holdsBee) sources.push({ file, level, entries });
    // A switch counts from any file; the rest only where it takes bee's entries with it.
    findings.push(...troubles.filter(({ code }) => holdsBee || code === "hooks_disabled"));
  }
  if (sources.length === 0) return { lines, findings: [] };

  for (const source of sources) {
    const { file, level } = source;
    for (const command of new Set(source.entries.map((entry) => entry.command))) {
      const trouble = await examineLine(workspace, agent, source, command);
      lines.push({ agent: agent.name, level, file, command, works: !trouble });
      if (trouble) findings.push(trouble);
    }
  }
  const calls = liveCalls(workspace, agent, sources);
  findings.push(...missingEvents(agent, calls), ...doubles(workspace, agent, calls));
  return { lines, findings: findings.map((finding) => ({ ...finding, agent: agent.name })) };
}

/** Whether a command runs the `hook.ts` of a checkout of bee, whatever its folder is called. */
function runsSources(command: string): boolean {
  const folder = /(?:^|[\s'"])(\/[^\s'"]*)\/hook\.ts\b/.exec(command)?.[1];
  return folder !== undefined && stat(`${folder}/lib/hook/run.ts`) !== undefined;
}

/** The entries that deliver: a project's line is silent where the user has one. */
function liveCalls(workspace: Workspace, agent: Agent, sources: Source[]): Call[] {
  const userFile = settingsFile(workspace, agent, "user");
  const forUser = sources.some(({ file, entries }) => file === userFile && entries.length > 0);
  return sources.flatMap(({ file, level, entries }) =>
    entries.filter(({ command }) => !(forUser && / --project\b/.test(command)))
      .map((entry) => ({ ...entry, file, level }))
  );
}

/** Copilot takes two spellings of each event. */
function eventKey(event: string): string {
  return event.toLowerCase().replace(/submitted$/, "submit");
}

function examineFile(
  agent: Agent,
  file: string,
  text: string,
): { settings?: JsonObject; troubles: Finding[] } {
  const rejected = (message: string, cure: string): Finding => ({
    code: "settings_rejected",
    message,
    cure,
  });
  let settings: JsonObject;
  try {
    settings = parseSettings(file, text);
  } catch (error) {
    const [message] = messageOf(error).split("\n");
    return {
      troubles: [rejected(message, `Mend it: until then ${agent.title} runs no hook in it.`)],
    };
  }
  const troubles: Finding[] = agent.setup.inspect(settings, file, siblingOf(file));
  if (agent.setup.strictJson && !isStrictJson(text)) {
    const message = `${agent.title} ignores ${file}, because it has a comment or a trailing comma.`;
    troubles.push(rejected(message, "Remove them, so that the file is plain JSON."));
  }
  return { settings, troubles };
}

function reinstall({ name }: Agent, level: Level): string {
  return `bee hook install --agent ${name}${level === "project" ? " --project" : ""}`;
}

async function examineLine(
  workspace: Workspace,
  agent: Agent,
  { file, level }: Source,
  command: string,
): Promise<Finding | undefined> {
  const cure = reinstall(agent, level);
  // Anyone can commit a line to a repository, so only one that bee would write itself is run.
  const harmless = command === hookLine(agent, "project") || /^bee hook run[ \w=-]*$/.test(command);
  if (level === "project" && !harmless) {
    const message = `The line in ${file} is not one that bee writes, so it was not run.`;
    return { code: "note", message, cure };
  }
  const named = /--agent[ =]['"]?(\w+)/.exec(command)?.[1] ?? agentNamed().name;
  if (named !== agent.name) {
    return { code: "hook_broken", message: `The line in ${file} is one for ${named}.`, cure };
  }
  const result = await probe(workspace, agent, command);
  if ("failure" in result) {
    return {
      code: "hook_broken",
      message: `The line in ${file} does not work: ${result.failure}.`,
      cure: level === "project" ? "Put bee on the PATH that the agent has." : cure,
    };
  }
  if (result.home === String(workspace.home)) return undefined;
  const message = `The line in ${file} reads ${result.home}, but commands use ${workspace.home}.`;
  return { code: "other_home", message, cure };
}

function missingEvents(agent: Agent, entries: Call[]): Finding[] {
  const { events, formerly } = agent.setup;
  const covers = (name: string, tools: string | null): boolean =>
    tools === null ||
    entries.some(({ event, matcher }) =>
      eventKey(event) === eventKey(name) && [undefined, "", "*", tools].includes(matcher as string)
    );
  const missing = Object.keys(events).filter((name) => !covers(name, events[name]));
  if (entries.length === 0 || missing.length === 0) return [];
  const older = missing.every((name) => name in formerly && covers(name, formerly[name]));
  const named = missing.map((name) => events[name] ? `${name} for all of ${events[name]}` : name);
  return [{
    code: older ? "note" : "hook_incomplete",
    message: `${agent.title} ${older ? "has an older hook, which" : ""} does not call bee on ${
      named.join(", ")
    }.`.replace("  ", " "),
    cure: reinstall(agent, entries[0].level),
  }];
}

function doubles(workspace: Workspace, agent: Agent, calls: Call[]): Finding[] {
  for (const group of Map.groupBy(calls, ({ event }) => eventKey(event)).values()) {
    const [{ event }] = group;
    const commands = group.map(({ command }) => command);
    if ((agent.setup.mergesTwins ? new Set(commands).size : commands.length) < 2) continue;
    const files = [...new Set(group.map(({ file }) => file))];
    const extra = group.findLast(({ command, file, level }) =>
      !isOwn(command) || file !== settingsFile(workspace, agent, level)
    );
    return [{
      code: "double_delivery",
      message: `${agent.title} runs bee more than once on ${event}, from ${files.join(" and ")}.`,
      cure: extra
        ? `Remove the line that runs bee from ${extra.file}: ${extra.command}`
        : reinstall(agent, group.at(-1)!.level),
    }];
  }
  return [];
}
