import type { Agent, HookEvent } from "../agents/agent.ts";
import { hookEntries, runsBee } from "../agents/entries.ts";
import { agentNamed } from "../agents/table.ts";
import { causeOf } from "../base/errors.ts";
import { hash } from "../base/hash.ts";
import { asString, type JsonObject } from "../base/json.ts";
import { textOf } from "../delivery/lines.ts";
import { linesOf } from "../delivery/reply.ts";
import { EMPTY_RECORD, type LogRecord } from "../model/log_record.ts";
import { Catalog } from "../store/catalog.ts";
import { ContextFile } from "../store/context_file.ts";
import { parseLoosely } from "../store/document.ts";
import { tryReadText, writeAll } from "../store/files.ts";
import { appendRecord } from "../store/log.ts";
import { findProject, type Project } from "../store/project.ts";
import { absolute, beeHome, env, userHome } from "../store/workspace.ts";
import { readOptions } from "./options.ts";
import { readPayload } from "./payload.ts";
import { recordsOf } from "./records.ts";
import { respond } from "./respond.ts";

/** With this variable set the hook writes no file, and its reply ends in `PROBE_LINE` and its folder. */
export const PROBE_VARIABLE = "BEE_PROBE";
/** The start of the line by which `doctor` knows that the hook ran. */
export const PROBE_LINE = "[bee] probe, reading ";

/** What is known of a call so far, so that a failure at any point can be logged. */
interface Progress {
  probe: boolean;
  failures: string[];
  /** One for each block that went out. */
  records: Partial<LogRecord>[];
  home?: string;
  agent?: string;
  context?: string;
  project?: Project;
}

/** Runs one hook event from stdin. It never throws, and never writes to stderr. */
export async function runHook(args: readonly string[]): Promise<void> {
  const progress: Progress = { probe: false, failures: [], records: [] };
  try {
    await deliver(args, progress);
  } catch (error) {
    // Not the whole message: the path in it may come from a command.
    progress.failures.push(causeOf(error).slice(0, 200));
  }
  try {
    if (!progress.probe) log(progress);
  } catch {
    // There is nowhere left to say so; `doctor` tests the log.
  }
}

async function deliver(args: readonly string[], progress: Progress): Promise<void> {
  const options = readOptions(args);
  progress.probe = env(PROBE_VARIABLE) !== undefined;
  const home = progress.home = beeHome(options.home);
  if (options.unknown) progress.failures.push("the hook line has an unknown flag");
  const payload = readPayload();
  const agent = agentNamed(options.agent);
  progress.agent = agent.name;
  const cwd = absolute(asString(payload.cwd) ?? processFolder());
  const origin = agent.origin(payload, env);
  const locate = (): Project => progress.project = agentProject(home, cwd, origin.launchFolder);

  let event: HookEvent | undefined;
  try {
    event = agent.read(payload, env);
  } catch (error) {
    locate();
    throw error;
  }
  if (!event || (options.project && !progress.probe && installedForUser(agent))) return;

  const catalog = new Catalog({ cwd, home, project: locate() });
  const id = progress.context = origin.conversation && hash(`${agent.name} ${origin.conversation}`);
  const contextFile = home && id && !progress.probe ? new ContextFile(home, id) : undefined;
  const absorb = (failure: string): void => void progress.failures.push(failure);
  const reply = await respond({ agent, event, origin, catalog, contextFile, absorb });
  if (!reply) return;
  for (const { file } of catalog.damage.slice(0, 3)) absorb(`damaged file ${file}`);

  const text = [textOf(linesOf(reply)), progress.probe && `${PROBE_LINE}${home}`]
    .filter(Boolean).join("\n");
  try {
    if (text) print(reply.refused ? agent.refuse(text) : agent.reply(payload, text));
  } catch {
    absorb("stdout was closed, so the block was not sent");
    // The context was told that it has the block.
    return contextFile?.remove();
  }
  progress.records = recordsOf(reply);
  contextFile?.prune();
}

function print(message: JsonObject): void {
  writeAll(Deno.stdout, new TextEncoder().encode(`${JSON.stringify(message)}\n`));
}

/** The project where the agent was started stays its project, wherever it has gone with `cd`. */
function agentProject(home: string | undefined, cwd: string, launchFolder?: string): Project {
  const project = findProject(home, launchFolder ? absolute(launchFolder) : cwd);
  return project.kind === "current" && launchFolder ? findProject(home, cwd) : project;
}

/** The folder that the agent ran the hook line in. The line starts with `cd /`. */
function processFolder(): string {
  const cwd = Deno.cwd();
  return cwd === "/" ? env("OLDPWD") ?? cwd : cwd;
}

function installedForUser({ setup }: Agent): boolean {
  const text = tryReadText(`${setup.folder(env, userHome() ?? "")}/${setup.userFile}`) ?? "";
  try {
    // Settings that the agent rejects deliver nothing, so then the project's line must. `trim` takes a BOM.
    const settings: unknown = setup.strictJson ? JSON.parse(text.trim()) : parseLoosely(text);
    return hookEntries(settings).some(({ command }) => runsBee(command)) &&
      !setup.inspect(settings as JsonObject, "", () => "").some(({ code }) =>
        code === "settings_rejected"
      );
  } catch {
    return false;
  }
}

function log({ home, agent, context, project, records, failures }: Progress): void {
  if (failures.length > 0) records[0] = { ...records[0], failures: [...new Set(failures)] };
  if (!home || records.length === 0) return;
  const common: LogRecord = {
    ...EMPTY_RECORD,
    time: new Date().toISOString(),
    project: (project ?? findProject(home, absolute(processFolder()))).id,
    context: context || EMPTY_RECORD.context,
    agent: agent ?? EMPTY_RECORD.agent,
  };
  for (const record of records) appendRecord(home, { ...common, ...record });
}
