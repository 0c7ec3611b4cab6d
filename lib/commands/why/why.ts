// `bee why`: explains why a rule or note is sent or not, or tests a command or a write.
import { agentNamed } from "../../agents/table.ts";
import { AGENT_FLAG, type Command, defineCommand } from "../../cli/command.ts";
import type { Screen } from "../../cli/screen.ts";
import type { Effect } from "../../forecast/outcomes.ts";
import { SURFACES } from "../../model/config.ts";
import { COLLECTIONS, isRule, type Note } from "../../model/item.ts";
import { KIND, type Kind } from "../../model/log_record.ts";
import type { AnyRule } from "../../model/rule_file.ts";
import type { Workspace } from "../../project/workspace.ts";
import { openRuleSet } from "../../rules/direct_loader.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import { logFiles, readLogs } from "../../store/log_reader.ts";
import { BeeError } from "../../util/errors.ts";
import { findItem, findRule } from "../common/find_by_id.ts";
import { agentsInUse } from "../common/in_use.ts";
import { obligationWarnings } from "../common/obligation_gaps.ts";
import { formatTime, opening } from "../common/phrases.ts";
import { viewRepository } from "../common/repository_view.ts";
import { readErrorWarnings } from "../common/warnings.ts";
import { type Brought, type Question, simulateCalls } from "./call.ts";
import { type Verdict, VerdictBuilder } from "./verdict.ts";

/** What `why` is asked. */
export interface WhyOptions {
  /** A file to write, from the workspace's folder. */
  path?: string;
  /** The lines that the write adds. It needs `path`. */
  content?: string;
  /** A shell line to run. */
  command?: string;
  /** The agent to answer for. By default, each that is in use. */
  agent?: string;
  /** Ignores personal rules and settings, as `check` does with `shared`. */
  shared?: boolean;
}

/** Why an item is or is not sent. */
export interface Why {
  /** Whether it is a rule or a note. */
  kind: Kind;
  /** Its whole id. */
  id: string;
  /** Its text. */
  text: string;
  /** The answer for each surface. */
  surfaces: Verdict[];
  /** The newest recorded send in this project's log. */
  lastSent: { time: string; surface: string; agent: string } | null;
  /** Files that could not be read. */
  warnings: string[];
}

/** Explains the rule or note whose id starts with `id`. */
// deno-lint-ignore require-await -- callers get a promise, and a failure as its rejection
export async function why(
  workspace: Workspace,
  id: string,
  options: WhyOptions = {},
): Promise<Why> {
  const question = readQuestion(workspace, options);
  const { ruleSet, ruleSet: { catalog }, agents } = question;
  const item = findRuleOrNote(ruleSet, id);
  const collection = isRule(item) ? "rules" : "notes";
  const verdicts = new VerdictBuilder(question, item);
  const last = readLogs(logFiles(workspace)).records
    .findLast(({ sent }) => sent[collection].includes(item.id));
  return {
    kind: KIND[collection],
    id: item.id,
    text: item.text,
    surfaces: SURFACES.map((surface) => verdicts.build(surface)),
    lastSent: last ? { time: last.time, surface: last.surface, agent: last.agent } : null,
    warnings: [
      ...isRule(item) ? obligationWarnings(catalog, [item], agents) : [],
      ...readErrorWarnings(catalog),
    ],
  };
}

/** Lists the rules and notes that apply to a write to `path`, or to the shell line `command`. */
// deno-lint-ignore require-await -- callers get a promise, and a failure as its rejection
export async function explainCall(workspace: Workspace, options: WhyOptions): Promise<Brought> {
  const question = readQuestion(workspace, options);
  if (question.path === undefined && question.command === undefined) {
    throw new BeeError(
      "usage",
      "Give an <id>, --path FILE or --command LINE.\nSee: bee why --help",
    );
  }
  return simulateCalls(question);
}

function readQuestion(
  workspace: Workspace,
  { agent: name, shared, ...call }: WhyOptions,
): Question {
  if (call.content !== undefined && call.path === undefined) {
    throw new BeeError("usage", "--content needs the file that gets the text: add --path FILE.");
  }
  const agent = name === undefined ? undefined : agentNamed(name);
  if (shared) {
    const { ruleSet, agents } = viewRepository(workspace, {
      command: "why --shared",
      shared,
      agent,
    });
    return { ...call, ruleSet, agents, agentsInUse: agents, layer: "shared" };
  }
  const ruleSet = openRuleSet(workspace);
  const inUse = agentsInUse(ruleSet.catalog, agent && [agent]);
  return {
    ...call,
    ruleSet,
    agents: agent ? [agent] : inUse,
    agentsInUse: inUse,
    layer: "project",
  };
}

/** Also finds a rule in a file that is not followed, since `check` reports on those. */
function findRuleOrNote(ruleSet: RuleSet, prefix: string): AnyRule | Note {
  const matches = ({ id }: { id: string }): boolean => id.startsWith(prefix.toLowerCase());
  const { all, catalog, following } = ruleSet;
  if ([...all.replaced].some((id) => matches({ id })) || all.rules().some(matches)) {
    return findRule(ruleSet, prefix);
  }
  const isStored = COLLECTIONS.some((collection) => catalog.items(collection).some(matches));
  return !isStored && following.all.rules().some(matches)
    ? findRule(following, prefix)
    : findItem(catalog, COLLECTIONS, prefix);
}

/** `bee why` */
export const whyCommand: Command = defineCommand({
  name: "why",
  summary: "Explain why a rule is sent, or test a command or a write",
  operands: ["[<id>]", 0, 1],
  flags: {
    path: { value: "FILE", help: "the file being written" },
    content: { value: "LINE", help: "a line that the write adds" },
    command: { value: "LINE", help: "the shell line being run" },
    agent: { ...AGENT_FLAG, help: "answer for this agent (default: each in use)" },
    shared: { help: "ignore personal rules and settings, as check --shared does" },
  },
  example: "bee why 7a83 --path src/app.ts",
  async run({ operands: [id], flags: { path, content, command, agent, shared } }, workspace) {
    const options = { path, content, command, agent, shared };
    if (id === undefined) {
      const data = await explainCall(workspace, options);
      return { data, show: (screen) => showCall(screen, data) };
    }
    const data = await why(workspace, id, options);
    return { data, show: (screen) => showWhy(screen, data) };
  },
});

function showWhy(screen: Screen, { kind, id, text, surfaces, lastSent }: Why): void {
  screen.say(`${kind === "rule" ? "Rule" : "Note"} ${id}: ${opening(text)}`, "bold");
  for (const verdict of surfaces) {
    const { surface, sent, message, cure } = verdict;
    const colour = cure ? "yellow" : sent ? "green" : undefined;
    screen.say(`${surface}: ${headline(verdict)}. ${message}`, colour);
    if (cure) screen.line(`  Fix: ${cure}`, "cyan");
  }
  screen.say(
    lastSent
      ? `Last sent ${formatTime(lastSent.time)}, to ${lastSent.agent} (${lastSent.surface}).`
      : "This project's log has no record of it being sent.",
  );
}

function headline({ sent, agents = {} }: Verdict): string {
  if (sent === null) return "it depends";
  return sent ? "sent" : Object.values(agents).includes(true) ? "partly sent" : "not sent";
}

function showCall(screen: Screen, { items, agents }: Brought): void {
  if (items.length === 0) return screen.say("Allowed. No rule applies.");
  const effectsFor = (name: string): string[] => items.map((item) => item.agents[name] ?? "-");
  // Agents with the same effects share a column.
  const columns = [...Map.groupBy(agents, (name) => effectsFor(name).join()).values()];
  screen.table({
    head: ["id", ...columns.length > 1 ? columns.map(String) : ["effect"], "text"],
    rows: items.map(({ id, text }, at) => [
      id,
      ...columns.map(([name]) => effectsFor(name)[at]),
      opening(text, 200),
    ]),
  });
  for (const [effect, meaning] of Object.entries(MEANINGS)) {
    if (agents.some((name) => effectsFor(name).includes(effect))) {
      screen.say(`${effect}: ${meaning}`, "dim");
    }
  }
}

const MEANINGS: Partial<Record<Effect, string>> = {
  refuses: "the call is blocked once, and a retry passes.",
  denies: "the call is always blocked.",
  left: "the agent loads this rule itself.",
  watches: "it depends on the added lines. Try one with --content LINE.",
  obliges: "after this change, what the rule asks for is required.",
  meets: "this does what the rule requires.",
  checks: "the rule stops this command until what it requires is done.",
};
