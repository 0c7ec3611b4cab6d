import { counted, grouped, listed } from "../../base/text.ts";
import type { Cure } from "../../reports/starved.ts";
import { type Steering, steering } from "../../reports/steering.ts";
import type { Day } from "../../reports/tally.ts";
import { type Command, defineCommand } from "../command.ts";
import { calls, moment, opening, showFailures } from "../phrases.ts";
import type { Screen } from "../screen.ts";

const SHOWN_NOTES = 5;
const SHOWN_CURES = 20;
const SHOWN_DAYS = 31;
const UNKNOWN = "(not stored here)";

/** `bee steering` */
export const steeringCommand: Command = defineCommand({
  name: "steering",
  summary: "Show what the hook withheld, and which rules starve",
  operands: ["", 0, Infinity],
  flags: {
    since: { value: "WHEN", help: "30m, 12h, 7d (default), 2w, or an ISO date" },
    all: { help: "every project" },
    log: { value: "FILE", repeats: true, help: "read these logs instead, such as a team's" },
  },
  example: "bee steering --since 2w",
  async run(args, workspace) {
    // `--log logs/*.jsonl` arrives as one flag and more words.
    if (args.operands.length > 0 && args.flags.log.length === 0) {
      throw args.wrong(`Unexpected word '${args.operands[0]}'.`);
    }
    const logs = [...args.flags.log, ...args.operands];
    const data = await steering(workspace, {
      since: args.flags.since,
      all: args.flags.all,
      logs,
    });
    return { data, show: (screen) => show(screen, data, logs.length > 0) };
  },
});

function show(screen: Screen, report: Steering, collected: boolean): void {
  const { log, since, withheld } = report;
  screen.say(report.notice, "dim");
  if (log.oldest === null) {
    const cure = "No hook has run here, or none could write its log. To find out: bee doctor";
    screen.say(collected ? "These files hold no record of bee's." : cure);
  } else {
    screen.say(
      `The log reaches back to ${moment(log.oldest)}. It has ${
        counted(log.inPeriod, "hook call")
      } ` +
        `since ${moment(since)}${
          log.records > log.inPeriod ? "; for older ones, use --since" : ""
        }.`,
      "dim",
    );
  }
  if (log.skippedLines > 0) {
    screen.say(`Skipped ${counted(log.skippedLines, "unreadable line")}.`, "dim");
  }
  if (log.inPeriod > 0) {
    screen.gap();
    if (withheld.length === 0) screen.say("Nothing was withheld in the recorded calls.", "green");
    else showWithheld(screen, report);
    showCures(screen, "Starved (withheld, with no recorded send):", report.starved);
    showCures(screen, "Enabled, but in no record:", report.unseen);
    showSwitch(screen, report);
  }
  showFailures(screen, report.failures);
}

function showWithheld(screen: Screen, { withheld, unnamed, projects, days }: Steering): void {
  const firstNote = withheld.findIndex(({ kind }) => kind === "memory");
  const shown = firstNote < 0 ? withheld : withheld.slice(0, firstNote + SHOWN_NOTES);
  const several = new Set(withheld.map(({ project }) => project)).size > 1;
  screen.table({
    head: [
      "what",
      "id",
      "withheld by",
      "at least",
      "surface",
      ...several ? ["project"] : [],
      "text",
    ],
    optional: ["what", "surface"],
    rows: shown.map(({ kind, id, reason, atLeast, surface, project, text }) => [
      kind,
      id,
      reason,
      atLeast,
      surface,
      ...several ? [(projects[project] ?? project).split("/").at(-1)!] : [],
      opening(text ?? UNKNOWN),
    ]),
  });
  const tail = withheld.slice(shown.length);
  if (tail.length > 0) {
    const notes = counted(new Set(tail.map(({ id }) => id)).size, "more note");
    const times = counted(tail.reduce((sum, { atLeast }) => sum + atLeast, 0), "time");
    screen.say(`… and ${notes}, withheld at least ${times} in all (see --json).`);
  }
  if (unnamed > 0) screen.say(`The log counts ${grouped(unnamed)} more without naming the items.`);
  screen.say(sparkline(days.slice(-SHOWN_DAYS)));
}

function sparkline(days: Day[]): string {
  const most = Math.max(1, ...days.map(({ withheld }) => withheld));
  const bars = days.map(({ withheld }) => "·▁▂▃▄▅▆▇█"[Math.ceil(8 * withheld / most)]).join("");
  const last = days.length > 1 ? ` ${days.at(-1)!.day}` : "";
  return `Withheld by day: ${days[0].day} ${bars}${last} (peak: at least ${grouped(most)})`;
}

function showCures(screen: Screen, title: string, rules: Cure[]): void {
  if (rules.length === 0) return;
  screen.gap();
  screen.say(title, "yellow");
  const shown = rules.slice(0, SHOWN_CURES);
  for (const [cure, own] of Object.entries(Object.groupBy(shown, (rule) => rule.cure))) {
    for (const { id, text } of own!) {
      screen.line(`  ${id}  ${opening(text ?? UNKNOWN, (screen.columns ?? 80) - 12)}`);
    }
    const line = `    ${/bee (why|doctor)/.test(cure) ? "Check" : "Cure"}: ${cure}`;
    // The shell reads on after `&&`, so the lines can be pasted as they are.
    const parts = screen.columns ? line.split(/(?<= &&) (?=bee )/) : [line];
    parts.forEach((part, at) =>
      screen.line(at > 0 ? part.padStart(part.length + 10) : part, "cyan")
    );
  }
  const rest = rules.slice(SHOWN_CURES).map(({ id }) => id);
  if (rest.length > 0) screen.say(`  … and ${listed(rest, 5)} (see --json).`);
}

function showSwitch(screen: Screen, { adaptive }: Steering): void {
  if (!adaptive) return;
  const { cures, tokens } = adaptive;
  if (cures.length === 0 && tokens.adaptive >= tokens.fixed) return;
  screen.gap();
  screen.say(
    `Adaptive delivery would ${
      cures.length > 0 ? `cure ${counted(cures.length, "starved rule")}, and ` : ""
    }` +
      `cost an estimated ${grouped(tokens.adaptive)} tokens over ${calls(adaptive)} instead of ` +
      `${grouped(tokens.fixed)}:`,
  );
  screen.line("  bee config set delivery adaptive", "cyan");
}
