// Finds the problems in an agent's settings files, and in each line in them that runs bee.
import type { Finding } from "../../../model/finding.ts";
import type { Workspace } from "../../../project/workspace.ts";
import { messageOf } from "../../../util/errors.ts";
import { stat, tryReadUnlessLinkedOut } from "../../../util/files.ts";
import type { JsonObject } from "../../../util/json.ts";
import { resolvePath } from "../../../util/paths.ts";
import { parseToml } from "../../../util/toml.ts";
import type { Agent } from "../../agent.ts";
import { hookEntries, type HookEntry, isOwnCommand, runsBee } from "../../entries.ts";
import type { SettingsSetup } from "../../setup.ts";
import { agentNamed } from "../../table.ts";
import { readTomlBeside, userLineRuns } from "../../user_line.ts";
import {
  type Examination,
  isOldLine,
  oldLineNote,
  reinstallCommand,
  type TriedLine,
} from "../installer.ts";
import { settingsLine } from "../line.ts";
import { type AgentFile, settingsFile } from "../places.ts";
import { probe, type ProbeResult, untestedHookNote } from "../probe.ts";
import { isStrictJson, parseSettings } from "./text.ts";

type PlacedEntry = HookEntry & Pick<AgentFile, "file" | "level">;

/** Examines the settings of one agent. */
export async function examine(
  workspace: Workspace,
  agent: SettingsAgent,
  places: readonly AgentFile[],
): Promise<Examination> {
  const findings = inspectSharedFiles(workspace, agent);
  const lines: TriedLine[] = [];
  const entries: PlacedEntry[] = [];
  for (const place of places) {
    const { file, level } = place;
    const inspected = inspectFile(agent, place);
    findings.push(...inspected.findings);
    entries.push(...inspected.entries.map((entry) => ({ ...entry, file, level })));
    for (const command of new Set(inspected.entries.map((entry) => entry.command))) {
      const { works, finding } = await testLine(workspace, agent, { file, level, command });
      lines.push({ level, file, command, works });
      if (finding) findings.push(finding);
    }
  }
  // A project's hook delivers only when the user's hook cannot run, so only one of the two counts.
  const userFile = settingsFile(workspace, agent, "user");
  const isForProject = ({ command }: HookEntry): boolean => / --project\b/.test(command);
  const usesProjectLine = entries.some(isForProject) && !await userLineRuns(agent.setup);
  const live = entries.filter((entry) =>
    usesProjectLine ? entry.file !== userFile : !isForProject(entry)
  );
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

function inspectSharedFiles({ project }: Workspace, agent: SettingsAgent): Finding[] {
  return (agent.setup.sharedSwitchFiles ?? []).flatMap((name) => {
    const file = resolvePath(project.root, name);
    const text = tryReadUnlessLinkedOut(project.root, file) ?? "";
    return inspectFile(agent, { file, level: "project", text }).findings
      .filter(({ code }) => code === "hooks_disabled");
  });
}

function testLine(
  workspace: Workspace,
  agent: SettingsAgent,
  line: Omit<TriedLine, "works">,
): ProbeResult | Promise<ProbeResult> {
  const { name } = agent;
  const { file, level, command } = line;
  const harmless = command === settingsLine(workspace, agent, "project") ||
    /^bee hook run[ \w=-]*$/.test(command);
  if (level === "project" && !harmless) {
    // An old line gets its note in `examine`.
    return { works: false, finding: isOldLine(command) ? undefined : untestedHookNote(name, file) };
  }
  const named = /--agent[ =]['"]?(\w+)/.exec(command)?.[1] ?? agentNamed().name;
  if (named === name) return probe(workspace, agent, line);
  const message = `The hook in ${file} is meant for ${named}.`;
  return {
    works: false,
    finding: { code: "hook_broken", message, cure: reinstallCommand(name, level) },
  };
}

/** One name for an event, which Copilot accepts in two spellings. */
function eventKey(event: string): string {
  return event.toLowerCase().replace(/submitted$/, "submit").replace(/^agentstop$/, "stop");
}

function missingEvents({ name, title, setup }: SettingsAgent, entries: PlacedEntry[]): Finding[] {
  const { events } = setup;
  const isCovered = (wanted: string): boolean =>
    entries.some(({ event, matcher, command }) =>
      // An outdated line already gets its own note, so report only its missing basic events here.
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
    cure: reinstallCommand(name, entries[0].level),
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
    if ((agent.setup.skipsDuplicates ? new Set(commands).size : commands.length) < 2) continue;
    const files = [...new Set(group.map(({ file }) => file))];
    const extra = group.findLast(({ command, file, level }) =>
      !isOwnCommand(command) || file !== settingsFile(workspace, agent, level)
    );
    return [{
      code: "double_delivery",
      message: `${agent.title} runs bee more than once on ${event}, from ${files.join(" and ")}.`,
      cure: extra
        ? `Remove the line that runs bee from ${extra.file}: ${extra.command}`
        : reinstallCommand(agent.name, group.at(-1)!.level),
    }];
  }
  return [];
}

/** An agent that takes shell commands from a JSON file. */
export type SettingsAgent = Agent & { setup: SettingsSetup };

/** Whether some string in a settings text runs bee. The text need not parse. */
export function mentionsBee(text: string): boolean {
  return text.split('"').some(startsHook);
}

/** A file's entries that run bee, and its settings that stop bee's hooks here or in other files. */
export function inspectFile(
  { title, setup }: SettingsAgent,
  { file, level, text }: AgentFile,
): { entries: HookEntry[]; findings: Finding[] } {
  let settings: JsonObject;
  try {
    settings = parseSettings(file, text);
  } catch (error) {
    const [message] = messageOf(error).split("\n");
    const cure = `Fix the file. Until then, ${title} runs no hook in it.`;
    return { entries: [], findings: mentionsBee(text) ? [rejected(message, cure)] : [] };
  }
  const entries = hookEntries(settings).filter(({ command }) => startsHook(command));
  const containsBee = entries.length > 0;
  const findings = setup.inspect({
    file,
    level,
    text,
    settings,
    containsBee,
    toml: parseToml(readTomlBeside(file, setup)),
  });
  if (setup.strictJson && !isStrictJson(text)) {
    const message = `${title} ignores ${file}, because it has a comment or a trailing comma.`;
    findings.push(rejected(message, "Remove them, so that the file is plain JSON."));
  }
  // Disabling hooks matters in any file. Other problems matter only in a file with bee's entries.
  return {
    entries,
    findings: findings.filter(({ code }) => containsBee || code === "hooks_disabled"),
  };
}

function rejected(message: string, cure: string): Finding {
  return { code: "settings_rejected", message, cure };
}

/** Whether a command runs bee, or the `hook.ts` of a checkout, whatever its folder is called. */
function startsHook(command: string): boolean {
  const folder = /(?:^|[\s'"])(\/[^\s'"]*)\/hook\.ts\b/.exec(command)?.[1];
  return runsBee(command) || (folder !== undefined && !!stat(`${folder}/lib/hook/run.ts`));
}
