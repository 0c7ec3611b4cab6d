// How to tell bee's entries in an agent's settings from everyone else's.
import { asString, dig, isObject } from "../util/json.ts";

/**
 * How a line for sh alone starts and ends. install/line.ts writes both kinds of line, and bee
 * recognises its own lines by these marks.
 */
export const SH_LINE = { start: "{ : bee; cd /; ", end: "; exit 0; } 2>/dev/null" };

/** The same for a line that runs in both sh and PowerShell. */
export const PORTABLE_LINE = { start: "set \\'' <#'; ", end: "; <#'#>bee" };

/** A plain line has no room for marks. It is Deno or one other program, and the hook's arguments. */
export const PLAIN_LINE =
  /^(MALLOC_TOP_PAD_=\d+ DENO_NO_UPDATE_CHECK=1 |& )?('[^']*'|\\.|[^\s'\\])+( run -q --no-config .*)? hook run --agent cursor --results( --project| --home ('[^']*'|\\.|[^\s'\\;])+)?$/;

/** Older versions marked their lines with this comment at the end. */
const OLD_MARK = " # bee";

/** One command hook in an agent's settings. */
export interface HookEntry {
  event: string;
  command: string;
  matcher: unknown;
  /** Its path in the settings, such as `["hooks", "SessionStart", 0, "hooks", 1]`. */
  at: (string | number)[];
}

/** Every command hook in parsed settings, in groups or, as in Copilot and Cursor, flat. */
export function hookEntries(settings: unknown): HookEntry[] {
  const hooks = dig(settings, "hooks");
  const entries: HookEntry[] = [];
  for (const [event, groups] of Object.entries(isObject(hooks) ? hooks : {})) {
    if (!Array.isArray(groups)) continue;
    groups.forEach((group: unknown, index) => {
      const add = (handler: unknown, ...inGroup: (string | number)[]): void => {
        const program = asString(dig(handler, "command") ?? dig(handler, "bash"));
        if (!program) return;
        const command = [program, dig(handler, "args") ?? []].flat().join(" ");
        const at = ["hooks", event, index, ...inGroup];
        entries.push({ event, command, matcher: dig(group, "matcher"), at });
      };
      const handlers = dig(group, "hooks");
      if (Array.isArray(handlers)) {
        handlers.forEach((handler, place) => add(handler, "hooks", place));
      } else add(group);
    });
  }
  return entries;
}

/** Whether bee may replace or remove a command: it wrote it, or it is a bare `bee hook run`. */
export function isOwn(command: string): boolean {
  return isMarked(command) || /^(\S*\/)?bee hook run( --agent[ =]\w+)?$/.test(command);
}

/** Whether a command runs bee's hook, also inside a line that someone else wrote. */
export function runsBee(command: string): boolean {
  return isMarked(command) ||
    /(^|[\s/'"])bee(\.js|\.exe)?['"]? +hook +run\b|\bbee\/hook\.ts\b/.test(command);
}

/** Whether a line of bee's runs `bee` from PATH when its own program fails. */
export function fallsBackToPath(command: string): boolean {
  return isMarked(command) && /(\|\||fi;) bee hook run /.test(command);
}

/** Whether `hook install` wrote the command. */
export function isMarked(command: string): boolean {
  const hasMarks = command.endsWith(OLD_MARK) ||
    [SH_LINE, PORTABLE_LINE].some(({ start, end }) =>
      command.startsWith(start) && command.endsWith(end)
    );
  return command.includes(" hook run ") && (hasMarks || PLAIN_LINE.test(command));
}
