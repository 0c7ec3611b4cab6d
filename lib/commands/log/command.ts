import { AGENTS } from "../../agents/table.ts";
import { type Command, defineCommand } from "../../cli/command.ts";
import type { Screen } from "../../cli/screen.ts";
import { counted, grouped } from "../../util/text.ts";
import { formatTime, MODE_WORDS, ruleOpening, SURFACE_WORDS } from "../common/phrases.ts";
import { log, type LogEvent, type LogReport } from "./log.ts";

/** `bee log` */
export const logCommand: Command = defineCommand({
  name: "log",
  summary: "Show what bee just did, and which rule blocked the agent",
  flags: {
    since: { value: "WHEN", help: "all conversations since 30m, 12h, 7d, 2w or an ISO date" },
  },
  example: "bee log --since 2h",
  run(args, workspace) {
    const data = log(workspace, { since: args.flags.since });
    return { data, show: (screen) => showLog(screen, data) };
  },
});

const INDENT = " ".repeat("00:00:00  ".length);
/** How many of the rules and notes that one call sent or withheld are named. */
const MOST_NAMED = 3;

/** The events of one kind from one hook call, and how many of the following calls repeated them. */
interface Entry {
  events: LogEvent[];
  repeats: number;
}

function showLog(screen: Screen, { since, lastCall, events }: LogReport): void {
  if (!lastCall) {
    const period = since ? `since ${formatTime(since)}` : "yet";
    screen.say(`bee has recorded nothing for this project ${period}.`);
    return screen.say("To see whether the hooks are installed and run: bee doctor", "cyan");
  }
  const period = since ? `Since ${formatTime(since)}` : "The latest conversation";
  if (events.length > 0) screen.say(`${period}, oldest first. Times are in UTC.`, "dim");
  else screen.say(`The hook ran at ${formatTime(lastCall)}, and has had nothing to send or block.`);
  let lastTitle = "";
  for (const entry of toEntries(events)) {
    const [{ time, agent }] = entry.events;
    const title = `${AGENTS.find(({ name }) => name === agent)?.title ?? "An agent"}, ${
      time.slice(0, 10)
    }`;
    if (title !== lastTitle) {
      screen.gap();
      screen.say(lastTitle = title, "bold");
    }
    showEntry(screen, entry);
  }
  screen.gap();
  // Someone who was just blocked should not have to scroll.
  const blocked = events.findLast(({ action }) => action === "refused");
  if (blocked && blocked.time !== events.at(-1)!.time) {
    const at = blocked.time.slice(11, 19);
    screen.say(`Last blocked at ${at} by ${placeOf(blocked)}: ${textOf(blocked, 80)}`);
  }
  const withheld = events.findLast(({ action, id }) => action === "withheld" && id);
  if (withheld) screen.say(`To see why something was withheld: bee why ${withheld.id}`, "cyan");
  if (!since) screen.say("To include other conversations: bee log --since 1d", "cyan");
}

function toEntries(all: readonly LogEvent[]): Entry[] {
  const kindOf = ({ agent, surface, action, caught }: LogEvent): string =>
    `${agent} ${surface} ${action} ${caught}`;
  const contentOf = (events: LogEvent[] = []): string =>
    events.map((event) => `${kindOf(event)} ${event.id ?? event.text}`).join();
  const entries: Entry[] = [];
  /** The entries of the last call that did something new. */
  let previous: Entry[] = [];
  for (const call of Map.groupBy(all, ({ time, agent }) => time + agent).values()) {
    const isRoutine = call.every(({ action, caught }) => action !== "refused" && !caught);
    const groups = [...Map.groupBy(call, kindOf).values()];
    if (isRoutine && contentOf(groups.flat()) === contentOf(previous.flatMap((e) => e.events))) {
      for (const entry of previous) entry.repeats++;
    } else entries.push(...previous = groups.map((events) => ({ events, repeats: 0 })));
  }
  return entries;
}

function showEntry(screen: Screen, { events, repeats }: Entry): void {
  const [{ time, action, caught }] = events;
  const again = repeats > 0 ? `, and ${counted(repeats, "more time")}` : "";
  const colour = action === "refused" || action === "failed" ? "red" : undefined;
  screen.say(`${time.slice(11, 19)}  ${headline(events)}${again}:`, colour);
  if (action === "refused" || caught) return events.forEach((one) => showInFull(screen, one));
  if (action === "failed" || action === "skipped") {
    return events.forEach(({ text }) => screen.say(INDENT + text));
  }
  const named = events.filter(({ id }) => id).slice(0, MOST_NAMED);
  for (const event of named) {
    const place = ` (${placeOf(event)})`;
    const room = Math.max(24, (screen.columns ?? 80) - INDENT.length - place.length);
    screen.say(INDENT + textOf(event, room) + place);
  }
  const rest = countOf(events) - named.length;
  if (rest > 0) screen.say(`${INDENT}and ${grouped(rest)} more`, "dim");
}

function headline(events: readonly LogEvent[]): string {
  const [{ action, surface, caught }] = events;
  const when = surface === "error" ? "" : ` ${SURFACE_WORDS[surface]}`;
  const items = ([["rule", "rule"], ["memory", "note"]] as const).flatMap(([kind, noun]) => {
    const count = countOf(events.filter((event) => event.kind === kind));
    return count > 0 ? counted(count, noun) : [];
  }).join(" and ");
  switch (action) {
    case "sent":
      return caught ? "Reminded the agent, and let it go on" : `Sent ${items}${when}`;
    case "withheld":
      return `Withheld ${items}${when}, over a limit`;
    case "refused":
      return "Blocked the agent";
    case "matched":
      return "The call broke this check, but its rule was not sent this time";
    case "allowed":
      return "Allowed a retry, because this check blocks only once";
    case "satisfied":
      return "The agent did what this check asked for";
    case "skipped":
      return "Skipped a check";
    case "failed":
      return "The hook had an error";
  }
}

function showInFull(screen: Screen, event: LogEvent): void {
  screen.say(INDENT + textOf(event, 400), "bold");
  const { id, text, source, check, mode } = event;
  // A rule that is gone may have been in a file that is gone too.
  // The line of a check is that of its comment, and not of its sentence.
  const from = `, from ${event.line && check ? "the comment at " : ""}${placeOf(event)}`;
  screen.say(`${INDENT}Rule:  id ${id}${source ? from : text === null ? "" : ", stored in bee"}`);
  if (check) screen.say(`${INDENT}Check: ${check} (${MODE_WORDS[mode!]})`);
}

function textOf({ text, heading }: LogEvent, columns: number): string {
  return text === null ? "[changed or removed since]" : ruleOpening({ text, heading }, columns);
}

function placeOf({ id, source, line }: LogEvent): string {
  return source ? `${source}${line ? `:${line}` : ""}` : id!;
}

function countOf(events: readonly LogEvent[]): number {
  return events.reduce((sum, { count = 1 }) => sum + count, 0);
}
