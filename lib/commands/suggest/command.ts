import { type Command, defineCommand, type Result } from "../../cli/command.ts";
import { Screen } from "../../cli/screen.ts";
import { readItem } from "../../model/item.ts";
import type { Workspace } from "../../project/workspace.ts";
import { Catalog } from "../../store/catalog.ts";
import { writeAll } from "../../util/files.ts";
import { host } from "../../util/host.ts";
import { type Replay, replay } from "../replay/replay.ts";
import { SUGGEST_PROMPT } from "./prompt.ts";
import { type Candidate, findCandidates, writeCandidates } from "./suggest.ts";
import { showSuggestion, showSuggestions, showWritten } from "./terminal.ts";

/** `bee suggest` */
export const suggestCommand: Command = defineCommand({
  name: "suggest",
  summary: "Propose checks for the rules in your rule files",
  operands: ["[<id>]...", 0, Infinity],
  flags: {
    write: { help: "add the checks with these ids to the files, or ask about each" },
    all: { help: "with --write, write every one without asking" },
    prompt: { help: "print a prompt that asks your agent to write the other checks" },
  },
  example: "bee suggest --write --all",
  async run(args, workspace): Promise<Result> {
    const { operands: ids, flags: { write, all, prompt, json } } = args;
    args.exclude("prompt", "write");
    if (all && !write) throw args.usageError("--all needs --write.");
    if (ids.length > 0 && (all || prompt)) {
      throw args.usageError(`Give ids or --${all ? "all" : "prompt"}, not both.`);
    }
    if (prompt) return { data: { prompt: SUGGEST_PROMPT }, show: showPrompt };
    const asks = write && !all && ids.length === 0;
    if (asks && (json || !host().stdin.isTerminal() || !host().stdout.isTerminal())) {
      throw args.usageError("--write needs ids or --all when it cannot ask on a terminal.");
    }

    const { candidates, warnings } = findCandidates(workspace, ids);
    if (write && candidates.length > 0) {
      const chosen = asks
        ? askAbout(candidates, await replayOf(workspace, candidates))
        : candidates;
      const suggestions = writeCandidates(workspace, chosen).map(({ suggestion }) => suggestion);
      const data = { suggestions, warnings };
      const runsChecks = new Catalog(workspace).config().ruleFiles !== "off";
      return { data, show: (screen) => showWritten(screen, suggestions, runsChecks) };
    }
    const suggestions = candidates.map(({ suggestion }) => suggestion);
    const data = { suggestions, warnings };
    const past = json ? undefined : await replayOf(workspace, candidates);
    return { data, show: (screen) => showSuggestions(screen, candidates, past) };
  },
});

function showPrompt(screen: Screen): void {
  for (const line of SUGGEST_PROMPT.trimEnd().split("\n")) screen.line(line);
}

/** What the checks would have caught; undefined if there are none, so that no session is read. */
async function replayOf(
  workspace: Workspace,
  candidates: readonly Candidate[],
): Promise<Replay | undefined> {
  const rules = candidates.map(({ check: { id, text, settings } }) => ({
    ...readItem("rules", { ...settings, id, text }, "project"),
    // `readItem` would refuse this scope for a check that has only a path.
    scope: "match" as const,
  }));
  return rules.length > 0 ? await replay(workspace, { rules }) : undefined;
}

function askAbout(candidates: readonly Candidate[], past: Replay | undefined): Candidate[] {
  return candidates.filter((candidate) => {
    if (candidate.skipReason) return false;
    const screen = Screen.forStdout();
    showSuggestion(screen, candidate, past);
    writeAll(host().stdout, new TextEncoder().encode(`\n${screen}`));
    return confirm("Write it?");
  });
}
