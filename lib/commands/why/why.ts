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
import { listAgents } from "../../forecast/forecast.ts";
import { capitalize, formatTime, LIMIT_WORDS, opening, SURFACE_WORDS } from "../common/phrases.ts";
import { viewRepository } from "../common/repository_view.ts";
import { readErrorWarnings } from "../common/warnings.ts";
import { type Brought, type Question, simulateCalls } from "./call.ts";
import { type Verdict, VerdictBuilder } from "./verdict.ts";

/** The options of `why`. */
export interface WhyOptions {
  /** A file to simulate a write to, relative to the workspace's folder. */
  path?: string;
  /** The lines that the write adds. It needs `path`. */
  content?: string;
  /** A shell line to run. */
  command?: string;
  /** The agent to answer for. Defaults to every agent in use. */
  agent?: string;
  /** Ignores personal rules and settings, as `check` does with `shared`. */
  shared?: boolean;
}

/** Why an item is or is not sent. */
export interface Why {
  /** Whether the item is a rule or a note. */
  kind: Kind;
  /** The item's full id. */
  id: string;
  /** The item's text. */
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
    throw new BeeError("usage", "--content needs --path FILE, the file that the line is added to.");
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
    path: { value: "FILE", help: "test a write to this file" },
    content: { value: "LINE", help: "with --path, a line that the write adds" },
    command: { value: "LINE", help: "test this shell command; it is not run" },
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
  // Hide the surfaces that are outside the rule's scope, unless all of them are.
  const relevant = surfaces.filter(({ reason, agents }) => reason !== "scope" || agents);
  for (const verdict of relevant.length > 0 ? relevant : surfaces) {
    const { surface, sent, message, cure } = verdict;
    const colour = cure ? "yellow" : sent ? "green" : undefined;
    screen.say(`${capitalize(SURFACE_WORDS[surface])}: ${headline(verdict)}${message}`, colour);
    if (cure) screen.line(`  Fix: ${cure}`, "cyan");
  }
  screen.say(
    lastSent
      ? `Last sent to ${lastSent.agent} on ${formatTime(lastSent.time)}.`
      : "This project's log has no record of it being sent.",
  );
}

function headline({ sent, reason, agents = {} }: Verdict): string {
  if (sent === null || reason === "left-to-agent") return "";
  if (sent) return "sent. ";
  return Object.values(agents).includes(true) ? "sent to some agents. " : "not sent. ";
}

/** The heading over the rules with each effect, the most important first. */
const HEADINGS: Record<Effect, string> = {
  denies: "Always blocked by",
  refuses: "Blocked once, and allowed on a retry, by",
  checks: "Depends on what the agent has changed and run before",
  watches: "Depends on the added lines (try one with --content LINE)",
  obliges: "This change adds a requirement",
  meets: "This meets the requirement of",
  sent: "bee sends the agent",
  left: "The agent itself loads",
  "rule-cap": `Withheld, over ${LIMIT_WORDS["rule-cap"]}`,
  "memory-cap": `Withheld, over ${LIMIT_WORDS["memory-cap"]}`,
  "file-cap": `Withheld, over ${LIMIT_WORDS["file-cap"]}`,
  "size-cap": `Withheld, over ${LIMIT_WORDS["size-cap"]}`,
};

const MAY_BLOCK: readonly Effect[] = ["denies", "refuses", "checks", "watches"];

function showCall(screen: Screen, { items, agents }: Brought): void {
  if (items.length === 0) return screen.say("Allowed. No rule applies.");
  const effects = items.flatMap((item) => Object.values(item.agents));
  if (!effects.some((effect) => MAY_BLOCK.includes(effect))) screen.say("Allowed.", "green");
  for (const [effect, heading] of Object.entries(HEADINGS)) {
    const byAgents = Map.groupBy(
      items,
      (item) => listAgents(agents.filter((name) => item.agents[name] === effect).map(agentNamed)),
    );
    byAgents.delete("");
    for (const [names, own] of byAgents) {
      const isForAll = names === listAgents(agents.map(agentNamed));
      screen.say(`${heading}${isForAll ? "" : ` (${names})`}:`, "bold");
      for (const { id, text, requirement } of own) {
        screen.say(`  ${id}  ${opening(text, (screen.columns ?? 212) - 12)}`);
        if (requirement) screen.say(`            ${capitalize(requirement)}.`, "dim");
      }
    }
  }
}
