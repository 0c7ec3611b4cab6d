import type { Agent, Happening } from "../agents/agent.ts";
import { hookEntries, runsBee } from "../agents/entries.ts";
import { agentNamed } from "../agents/table.ts";
import { blockText, blockTokens } from "../delivery/block.ts";
import { causeOf } from "../base/errors.ts";
import { hash } from "../base/hash.ts";
import { asString, type JsonObject } from "../base/json.ts";
import { EMPTY_RECORD, type LogRecord } from "../model/log_record.ts";
import { outcome } from "../delivery/select.ts";
import { Catalog } from "../store/catalog.ts";
import { ContextFile } from "../store/context_file.ts";
import { parseLoosely } from "../store/document.ts";
import { tryReadText, writeAll } from "../store/files.ts";
import { appendRecord } from "../store/log.ts";
import { findProject, type Project } from "../store/project.ts";
import { absolute, beeHome, env, userHome } from "../store/workspace.ts";
import { readOptions } from "./options.ts";
import { readPayload } from "./payload.ts";
import type { Plan } from "../delivery/plan.ts";
import { respond, touchedFiles } from "./respond.ts";

/** With this variable set the hook writes no file, and its reply ends in `PROBE_LINE` and its folder. */
export const PROBE_VARIABLE = "BEE_PROBE";
/** The start of the line by which `doctor` knows that the hook ran. */
export const PROBE_LINE = "[bee] probe, reading ";

/** What is known of a call so far, so that a failure at any point can be logged. */
interface Progress {
  probe: boolean;
  failures: string[];
  /** The blocks that went out. */
  plans: Plan[];
  home?: string;
  agent?: string;
  context?: string;
  project?: Project;
}

/** Runs one hook event from stdin. It never throws, and never writes to stderr. */
export async function runHook(args: readonly string[]): Promise<void> {
  const progress: Progress = { probe: false, failures: [], plans: [] };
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
  const { conversation, launchFolder } = agent.origin(payload, env);
  const locate = (): Project => progress.project = agentProject(home, cwd, launchFolder);

  let files: string[] = [];
  let happening: Happening | undefined;
  try {
    happening = agent.read(payload, env);
    if (happening && "touch" in happening) files = touchedFiles(happening.touch, cwd);
  } catch (error) {
    locate();
    throw error;
  }
  if (!happening || ("touch" in happening && files.length === 0)) return;
  if (options.project && !progress.probe && installedForUser(agent)) return;

  const catalog = new Catalog({ cwd, home, project: locate() });
  const context = progress.context = conversation && hash(`${agent.name} ${conversation}`);
  const record = home && context && !progress.probe ? new ContextFile(home, context) : undefined;
  const absorb = (failure: string): void => void progress.failures.push(failure);
  const plans = await respond({ agent, happening, catalog, files, record, absorb });
  for (const { file } of catalog.damage.slice(0, 3)) absorb(`damaged file ${file}`);

  const blocks = plans.map(({ lines }) => blockText(lines));
  if (progress.probe) blocks.push(`${PROBE_LINE}${home}`);
  const text = blocks.filter(Boolean).join("\n");
  if (text) reply(plans[0]?.refused ? agent.refuse(text) : agent.reply(payload, text));
  progress.plans = plans;

  try {
    const entries = plans.flatMap(({ after }) => after);
    if (entries.length > 0) record?.append(entries);
    record?.prune();
  } catch {
    absorb("a context record could not be written");
  }
}

function reply(message: JsonObject): void {
  try {
    writeAll(Deno.stdout, new TextEncoder().encode(`${JSON.stringify(message)}\n`));
  } catch {
    throw new Error("stdout was closed, so the block was not sent");
  }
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

function log({ home, agent, context, project, plans, failures }: Progress): void {
  const records: Partial<LogRecord>[] = plans
    .filter(({ surface, lines, withheld }) =>
      surface === "session" || lines.length + withheld.rules.length + withheld.notes.length > 0
    )
    .map((plan) => ({
      surface: plan.surface,
      delivery: plan.delivery,
      tokens: blockTokens(plan.lines),
      ...outcome(plan),
      refused: plan.refused || undefined,
    }));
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
