// Suggestions as text.
import type { Screen } from "../../cli/screen.ts";
import { modeOf } from "../../model/checks.ts";
import { describeCheck } from "../../rules/describe.ts";
import { counted } from "../../util/text.ts";
import { formatTime, MODE_WORDS, opening } from "../common/phrases.ts";
import type { Replay } from "../replay/replay.ts";
import type { Candidate, Suggestion } from "./suggest.ts";

const OTHER_RULES = "For your other rules, give your agent the output of: bee suggest --prompt";
const CHECKS_OFF =
  "ruleFiles is off, so they do not run. To run them: bee config set ruleFiles checks";

/** Every suggestion, and what to do next. */
export function showSuggestions(
  screen: Screen,
  candidates: readonly Candidate[],
  past: Replay | undefined,
): void {
  for (const candidate of candidates) {
    showSuggestion(screen, candidate, past);
    screen.gap();
  }
  if (!past) {
    screen.say("bee has no new checks to suggest.");
    screen.say("To write one yourself, put a comment like this under the rule:");
    screen.line('  <!-- bee: command="npm install" -->', "cyan");
  } else {
    screen.say(
      past.sessions === 0
        ? "There are no agent sessions from the last 30 days to try these on."
        : `Tried on ${counted(past.sessions, "session")} from the last 30 days. ` +
          "A catch does not prove that harm was done.",
      "dim",
    );
    if (past.skipped + past.warnings.length > 0) {
      screen.say("Some sessions or calls could not be replayed. For details: bee replay", "dim");
    }
    screen.say("To add them all: bee suggest --write --all");
    screen.say("To choose: bee suggest --write [<id>...]");
  }
  screen.say(OTHER_RULES);
}

/** One suggestion, with what it would have caught if there are past sessions. */
export function showSuggestion(
  screen: Screen,
  { suggestion: { id, source, line, text, codeLine, comment }, check: { settings } }: Candidate,
  past?: Replay,
): void {
  screen.say(`${id} ${source}:${line}`, "bold");
  screen.say(`  ${opening(text, 400)}`);
  if (codeLine) screen.say(`    ${opening(codeLine, 200)}`);
  screen.line(`  ${comment}`, "cyan");
  const meaning = describeCheck({ ...settings, scope: "match" });
  screen.say(`  Check: ${meaning} (${MODE_WORDS[modeOf(settings)]})`);
  const row = past?.sessions ? past.rules.find((rule) => rule.id === id) : undefined;
  if (!row) return;
  const outOf = row.occasions === null ? "" : ` out of ${row.occasions}`;
  if (row.unjudged > 0) {
    screen.say(
      `  bee could not tell ${
        counted(row.unjudged, "time")
      }, because the transcript shows too little.`,
      "dim",
    );
  } else if (row.fired === 0) screen.say("  It would have caught nothing.", "dim");
  if (row.fired === 0) return;
  screen.say(
    `  It would have caught the agent ${counted(row.fired, "time")}${outOf}, in ${
      counted(row.sessions, "session")
    }:`,
    "yellow",
  );
  for (const { time, agent, text } of row.examples) {
    screen.say(`    ${formatTime(time)}, ${agent}: ${text}`);
  }
}

/** What `--write` has written. */
export function showWritten(
  screen: Screen,
  written: readonly Suggestion[],
  runsChecks: boolean,
): void {
  for (const { id, source, comment } of written) screen.line(`${id} ${source}: ${comment}`);
  if (written.length === 0) screen.say("Wrote nothing.");
  else {
    screen.say(`Wrote ${counted(written.length, "check")}.`, "green");
    if (runsChecks) screen.say("To see whether a command is blocked: bee why --command 'LINE'");
    else screen.say(CHECKS_OFF, "yellow");
  }
  screen.say(OTHER_RULES);
}
