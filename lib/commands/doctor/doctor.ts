import type { Agent } from "../../agents/agent.ts";
import { installedAt } from "../../agents/install/change.ts";
import { installerFor } from "../../agents/install/install.ts";
import { reinstallCommand, type TriedLine } from "../../agents/install/installer.ts";
import { isPresent, readAgentFiles } from "../../agents/install/places.ts";
import { settingsReader } from "../../agents/native_loading.ts";
import { AGENTS } from "../../agents/table.ts";
import type { Finding } from "../../model/finding.ts";
import type { Workspace } from "../../project/workspace.ts";
import { openRuleSet } from "../../rules/direct_loader.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { Catalog } from "../../store/catalog.ts";
import { lastCall } from "../../store/home.ts";
import { logFile } from "../../store/log.ts";
import { logFiles, readLogs } from "../../store/log_reader.ts";
import { causeOf } from "../../util/errors.ts";
import { removeFile, stat } from "../../util/files.ts";
import { ancestors } from "../../util/paths.ts";
import { parseSince } from "../../util/since.ts";
import { finishGaps } from "../common/obligation_gaps.ts";
import { sparseCheckoutGaps } from "../common/sparse_checkout.ts";
import { countFailures, type HookFailures } from "../common/hook_errors.ts";
import { examineChecks, examineRuleFiles, examineRuleFolders, examineStores } from "./stores.ts";

/** The result of `doctor`. Its failures and skipped checks are those of the last seven days. */
export interface Doctor extends HookFailures {
  /** There is no finding. */
  ok: boolean;
  /** Problems that keep rules from arriving, or lose data. */
  findings: Finding[];
  /** Possible problems that bee cannot confirm. */
  notes: Finding[];
  /** Each line that runs bee. */
  hooks: InstalledLine[];
  /**
   * For each agent with a hook, the agent version on which its native rule file loading was
   * measured.
   */
  measuredOn: Record<string, string>;
  /** For each agent with a hook, and under `all` for every agent, what bee cannot do or see. */
  limits: Record<string, string[]>;
}

const MCP_LIMIT =
  "bee checks an MCP tool only if its name suggests that it writes a file or runs " +
  "a command. Most MCP shell tools report no exit code.";

/** Runs each installed line for real without logging, and checks stores, log and settings. */
export async function doctor(workspace: Workspace): Promise<Doctor> {
  return await examine(openRuleSet(new Catalog(workspace).loadAll()));
}

/**
 * Runs `doctor` on a rule set whose catalog is fully loaded. It writes to disk only with
 * `triesWrites`.
 */
export async function examine(
  ruleSet: RuleSet,
  { triesWrites } = { triesWrites: true },
): Promise<Doctor> {
  const { catalog, workspace } = ruleSet;
  const agents = await Promise.all(AGENTS.map((agent) => examineAgent(workspace, agent)));
  const hooks = agents.flatMap(({ lines }) => lines);
  const all = [
    ...missingHooks(hooks),
    ...withoutRepeats(agents.flatMap(({ findings }) => findings)),
    ...sparseCheckoutGaps(ruleSet),
    ...examineStores(catalog),
    ...examineRuleFiles(ruleSet),
    ...examineRuleFolders(ruleSet),
    ...examineChecks(ruleSet),
    ...finishGaps(catalog, ruleSet.rules()),
    ...triesWrites ? examineHome(workspace) : [],
    ...AGENTS.flatMap((agent) => notCalledWarning(workspace, agent, hooks)),
  ];
  const findings = all.filter(({ code }) => code !== "note");
  const hooked = AGENTS.filter(({ name }) => hooks.some(({ agent }) => agent === name));
  return {
    ok: findings.length === 0,
    findings,
    notes: all.filter(({ code }) => code === "note"),
    hooks,
    measuredOn: Object.fromEntries(
      hooked.map((agent) => [
        agent.name,
        agent.nativeLoading(settingsReader(agent, workspace.project.root, ""), []).measuredOn,
      ]),
    ),
    limits: {
      ...Object.fromEntries(hooked.map(({ name, limits }) => [name, [...limits]])),
      all: hooked.length > 0 ? [MCP_LIMIT] : [],
    },
    ...recentFailures(workspace),
  };
}

/** Drops repeated findings: one setting may disable the hooks of two agents. */
function withoutRepeats(findings: Finding[]): Finding[] {
  return [...Map.groupBy(findings, ({ message }) => message).values()].map(([first]) => first);
}

function missingHooks(hooks: InstalledLine[]): Finding[] {
  if (hooks.length === 0) {
    return [{
      code: "no_hook",
      message:
        "No agent has bee's hook installed. bee init installs it, and also turns on sending rule files.",
      cure: "bee hook install",
    }];
  }
  return AGENTS.filter((agent) => isPresent(agent) && !hooks.some((h) => h.agent === agent.name))
    .map(({ name, title }) => ({
      code: "note",
      agent: name,
      message: `${title} is on this machine, but does not have bee's hook.`,
      cure: reinstallCommand(name, "user"),
    }));
}

function examineHome({ home, project }: Workspace): Finding[] {
  if (!home) {
    const message = "Neither HOME nor BEE_HOME is set, so there is no log and no personal rule.";
    return [{ code: "no_home", message, cure: "Set BEE_HOME to a folder." }];
  }
  const log = logFile(home, project.id);
  const cure = "Free some disk space, or move what is at that path and make its folder writable.";
  const logError = appendError(log);
  if (logError) {
    return [{
      code: "log_unwritable",
      message: `The log ${log} cannot be written: ${logError}.`,
      cure,
    }];
  }
  const contextError = appendError(`${home}/contexts/trial`);
  if (!contextError) return [];
  const message =
    `${home}/contexts cannot be written, so checks that block once cannot block: ${contextError}.`;
  return [{ code: "context_unwritable", message, cure }];
}

/** Why the hook could not append to a file, if it could not. Leaves nothing behind. */
function appendError(file: string): string | undefined {
  const trial = `${ancestors(file).slice(1).find((path) => stat(path))}/.bee-doctor-${Deno.pid}`;
  try {
    if (stat(file)?.isFile) Deno.openSync(file, { read: true, append: true }).close();
    else if (stat(file)) return "it is not a plain file";
    Deno.writeTextFileSync(trial, "trial");
    return undefined;
  } catch (error) {
    return causeOf(error);
  } finally {
    if (stat(trial)) removeFile(trial);
  }
}

function recentFailures(workspace: Workspace): HookFailures {
  const since = parseSince("7d", new Date()).toISOString();
  try {
    return countFailures(readLogs(logFiles(workspace)).records.filter(({ time }) => time >= since));
  } catch {
    // A log that cannot be opened is a finding already.
    return countFailures([]);
  }
}

/** A line that runs bee, whether it answered `doctor`, and whether its agent uses it. */
export interface InstalledLine extends TriedLine {
  /** As in `--agent`. */
  agent: string;
  /** When the agent last really called the hook, in any project; null if no call is recorded. */
  lastCall: string | null;
}

/** Examines one agent. It has findings only if bee is in its settings. */
async function examineAgent(
  workspace: Workspace,
  agent: Agent,
): Promise<{ lines: InstalledLine[]; findings: Finding[] }> {
  const installer = installerFor(workspace, agent);
  const places = readAgentFiles(workspace, agent);
  if (!places.some(({ text }) => installer.containsBee(text))) return { lines: [], findings: [] };
  const { lines, findings } = await installer.examine(places);
  const called = lastCall(workspace.home, agent.name);
  return {
    lines: lines.map((line) => ({ agent: agent.name, ...line, lastCall: called })),
    findings: findings.map((finding) => ({ ...finding, agent: agent.name })),
  };
}

/**
 * Notes an agent that has not called the hook since the install. This catches bad settings that
 * `doctor` cannot see.
 */
function notCalledWarning(
  workspace: Workspace,
  { name, title, setup }: Agent,
  hooks: readonly InstalledLine[],
): Finding[] {
  const waiting = hooks.some(({ agent, file, lastCall }) =>
    agent === name && (lastCall === null || lastCall < (installedAt(workspace, file) ?? ""))
  );
  if (!waiting) return [];
  return [{
    code: "note",
    agent: name,
    message: `${title} has not called the hook since it was installed.`,
    cure: `Start a new ${title} session, send a prompt, and run bee doctor again. ` +
      `If the warning remains, look for ${setup.otherCauses}.`,
  }];
}
