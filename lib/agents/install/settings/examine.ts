// What `doctor` checks of an agent's settings files, and of each line in them that runs bee.
import type { Finding } from "../../../model/finding.ts";
import type { Workspace } from "../../../project/workspace.ts";
import { tryReadUnlessLinkedOut } from "../../../util/files.ts";
import { resolvePath } from "../../../util/paths.ts";
import { type HookEntry, isOwn } from "../../entries.ts";
import { agentNamed } from "../../table.ts";
import { userLineRuns } from "../../user_line.ts";
import { hookCalls } from "../calls.ts";
import {
  type Examination,
  isOldLine,
  oldLineNote,
  reinstall,
  type TriedLine,
} from "../installer.ts";
import { hookLine } from "../line.ts";
import { type AgentFile, settingsFile } from "../places.ts";
import { notRun, probe, type Trial } from "../probe.ts";
import { inspectFile, type SettingsAgent } from "./inspect.ts";

type PlacedEntry = HookEntry & Pick<AgentFile, "file" | "level">;

/** Examines the settings of one agent. */
export async function examine(
  workspace: Workspace,
  agent: SettingsAgent,
  places: readonly AgentFile[],
): Promise<Examination> {
  const findings = borrowedSwitches(workspace, agent);
  const lines: TriedLine[] = [];
  const entries: PlacedEntry[] = [];
  for (const { file, level, text } of places) {
    const inspected = inspectFile(agent, file, text);
    findings.push(...inspected.findings);
    entries.push(...inspected.entries.map((entry) => ({ ...entry, file, level })));
    for (const command of new Set(inspected.entries.map((entry) => entry.command))) {
      const { works, finding } = await tryLine(workspace, agent, { file, level, command });
      lines.push({ level, file, command, works });
      if (finding) findings.push(finding);
    }
  }
  // A project's line delivers only when the user's cannot run, so only one of the two counts.
  const userFile = settingsFile(workspace, agent, "user");
  const isForProject = ({ command }: HookEntry): boolean => / --project\b/.test(command);
  const standsIn = entries.some(isForProject) && !await userLineRuns(agent.setup);
  const live = entries.filter((entry) => standsIn ? entry.file !== userFile : !isForProject(entry));
  const old = entries.filter(({ command }) => isOldLine(command));
  findings.push(
    ...missingEvents(agent, live),
    ...[...Map.groupBy(old, ({ file }) => file).values()].map(([line]) =>
      oldLineNote(agent.name, line)
    ),
    ...doubleDeliveries(workspace, agent, live),
  );
  return { lines, findings };
}

function borrowedSwitches({ project }: Workspace, agent: SettingsAgent): Finding[] {
  return (agent.setup.borrowedSwitches ?? []).flatMap((name) => {
    const file = resolvePath(project.root, name);
    return inspectFile(agent, file, tryReadUnlessLinkedOut(project.root, file) ?? "").findings
      .filter(({ code }) => code === "hooks_disabled");
  });
}

function tryLine(
  workspace: Workspace,
  agent: SettingsAgent,
  line: Omit<TriedLine, "works">,
): Trial | Promise<Trial> {
  const { name, setup } = agent;
  const { file, level, command } = line;
  const own = hookLine(
    hookCalls(workspace, name, "project"),
    "project",
    setup.strictGuest?.variable,
  );
  const harmless = command === own ||
    /^bee hook run[ \w=-]*$/.test(command);
  if (level === "project" && !harmless) {
    // An old line gets its note in `examine`.
    return { works: false, finding: isOldLine(command) ? undefined : notRun(name, file) };
  }
  const named = /--agent[ =]['"]?(\w+)/.exec(command)?.[1] ?? agentNamed().name;
  if (named === name) return probe(workspace, agent, line);
  const message = `The line in ${file} is one for ${named}.`;
  return { works: false, finding: { code: "hook_broken", message, cure: reinstall(name, level) } };
}

/** One name for an event, which Copilot accepts in two spellings. */
function eventKey(event: string): string {
  return event.toLowerCase().replace(/submitted$/, "submit").replace(/^agentstop$/, "stop");
}

function missingEvents({ name, title, setup }: SettingsAgent, entries: PlacedEntry[]): Finding[] {
  const { events } = setup;
  const isCovered = (wanted: string): boolean =>
    entries.some(({ event, matcher, command }) =>
      // An old line has a note of its own, so only its lack of a basic event is reported here.
      isOldLine(command)
        ? eventKey(event) === eventKey(wanted) || /^(PostTool|Stop|AfterAgent)/.test(wanted)
        : eventKey(event) === eventKey(wanted) &&
          [undefined, "", "*", events[wanted]].includes(matcher as string)
    );
  const missing = Object.keys(events).filter((event) => !isCovered(event));
  if (entries.length === 0 || missing.length === 0) return [];
  const named = missing.map((event) => event + (events[event] && ` for all of ${events[event]}`));
  return [{
    code: "hook_incomplete",
    message: `${title} does not call bee on ${named.join(", ")}.`,
    cure: reinstall(name, entries[0].level),
  }];
}

function doubleDeliveries(
  workspace: Workspace,
  agent: SettingsAgent,
  entries: PlacedEntry[],
): Finding[] {
  for (const group of Map.groupBy(entries, ({ event }) => eventKey(event)).values()) {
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
        : reinstall(agent.name, group.at(-1)!.level),
    }];
  }
  return [];
}
