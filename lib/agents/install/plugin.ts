import type { Finding } from "../../model/finding.ts";
import type { Workspace } from "../../project/workspace.ts";
import { BeeError } from "../../util/errors.ts";
import { isStringList } from "../../util/json.ts";
import { safeJson } from "../../util/text.ts";
import type { Agent } from "../agent.ts";
import type { CommandLine, Level, PluginSetup } from "../setup.ts";
import {
  type Examination,
  type Installer,
  isOldLine,
  oldLineNote,
  reinstallCommand,
} from "./installer.ts";
import { hookCalls, hookLine } from "./line.ts";
import { type AgentFile, settingsFile } from "./places.ts";
import { probe, untestedHookNote } from "./probe.ts";

type PluginAgent = Agent & { setup: PluginSetup };

/** The first line of the plugin, by which bee recognises it. */
const HEADING = "// Written by `bee hook install`, which replaces this file.";
/** A second comment repeats the script's calls, so that `doctor` need not run it to learn them. */
const CALLS = "// Calls: ";

/** The installer of an agent that loads a script. */
export function pluginInstaller(workspace: Workspace, agent: PluginAgent): Installer {
  const { emptyScript } = agent.setup;
  return {
    containsBee,
    async hook(level) {
      const calls = hookCalls(workspace, agent.name, level);
      const text = await pluginText(agent, calls, level);
      return {
        command: hookLine(calls, level),
        addTo(file, old = "") {
          if (containsBee(old)) return { text: isSame(old, text) ? old : text, findings: [] };
          if (["", emptyScript.trim()].includes(old.trim())) {
            return { text, findings: [], kept: [] };
          }
          throw new BeeError(
            "bad_input",
            `${file} is not bee's plugin, so it was left alone. Rename it and try again.`,
          );
        },
      };
    },
    remove(_file, text, kept) {
      if (!containsBee(text)) return text;
      return kept.includes("/") ? emptyScript : undefined;
    },
    async examine(places) {
      const own = places.filter(({ text }) => containsBee(text));
      const each = await Promise.all(own.map((place) => examinePlugin(workspace, agent, place)));
      return {
        lines: each.flatMap(({ lines }) => lines),
        findings: [
          ...each.flatMap(({ findings }) => findings),
          ...duplicatePluginFindings(workspace, agent, own),
        ],
      };
    },
  };
}

function containsBee(text: string): boolean {
  return text.includes(HEADING);
}

/** Ignores CRLF line endings, which git may have added. */
function isSame(text: string, written: string): boolean {
  return text.replaceAll("\r\n", "\n") === written;
}

async function pluginText(
  { setup }: PluginAgent,
  calls: readonly CommandLine[],
  level: Level,
): Promise<string> {
  return `${HEADING}\n${CALLS}${safeJson(calls)}\n${await setup.script(calls, level)}`;
}

async function examinePlugin(
  workspace: Workspace,
  agent: PluginAgent,
  { file, level, text }: AgentFile,
): Promise<Examination> {
  const cure = reinstallCommand(agent.name, level);
  const calls = level === "project" ? hookCalls(workspace, agent.name, level) : callsIn(text);
  const line = { level, file, command: calls ? hookLine(calls, level) : "" };
  const isCurrent = calls && isSame(text, await pluginText(agent, calls, level));
  const fails = (finding: Finding): Examination => ({
    lines: [{ ...line, works: false }],
    findings: [finding],
  });
  if (!calls || !(isCurrent || isValidScript(text))) {
    const message = `${file} is damaged, and ${agent.title} ${agent.setup.whenDamaged}.`;
    return fails({ code: "hook_broken", message, cure });
  }
  const isOld = isOldLine(callsIn(text)?.flat().join(" ") ?? "");
  if (!isCurrent && level === "project") {
    return fails(isOld ? oldLineNote(agent.name, line) : untestedHookNote(agent.name, file));
  }
  const { works, finding } = await probe(workspace, agent, line);
  const findings = finding ? [finding] : [];
  if (isOld) findings.push(oldLineNote(agent.name, line));
  else if (!isCurrent) {
    const message = `${file} was edited, or written by another version of bee.`;
    findings.push({ code: "note", message, cure });
  }
  return { lines: [{ ...line, works }], findings };
}

function callsIn(text: string): CommandLine[] | undefined {
  try {
    const calls: unknown = JSON.parse(text.split(CALLS)[1].split("\n")[0]);
    return Array.isArray(calls) && calls.every(isStringList) ? calls : undefined;
  } catch {
    return undefined;
  }
}

/** Compiles the script as a function's body, and runs none of it. */
function isValidScript(script: string): boolean {
  try {
    new Function(script.replace(/^import .*|^export (default )?/gm, ""));
    return /^export /m.test(script);
  } catch {
    return false;
  }
}

/**
 * The agent loads every file of its plugin folders. Only the user-level and the project-level
 * plugin that bee installs avoid running twice.
 */
function duplicatePluginFindings(
  workspace: Workspace,
  agent: Agent,
  own: readonly AgentFile[],
): Finding[] {
  const extra = own.findLast(({ file, level }) => file !== settingsFile(workspace, agent, level));
  if (!extra || own.length < 2) return [];
  const files = own.map(({ file }) => file).join(" and ");
  return [{
    code: "double_delivery",
    message: `${agent.title} runs bee more than once, from ${files}.`,
    cure: `Delete ${extra.file}.`,
  }];
}
