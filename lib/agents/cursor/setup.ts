import type { Finding } from "../../model/finding.ts";
import { stat } from "../../util/files.ts";
import { isObject } from "../../util/json.ts";
import { resolvePath } from "../../util/paths.ts";
import { lineAt } from "../../util/text.ts";
import { hookEntries, runsBee } from "../entries.ts";
import type { SettingsFile, SettingsSetup } from "../setup.ts";

/** Every event that Cursor's SDK 1.5.3 accepts in its hooks file. */
export const CURSOR_EVENTS =
  `sessionStart sessionEnd beforeSubmitPrompt preToolUse postToolUse postToolUseFailure stop
  subagentStart subagentStop preCompact beforeShellExecution afterShellExecution beforeMCPExecution
  afterMCPExecution beforeReadFile afterFileEdit afterAgentResponse afterAgentThought
  beforeTabFileRead afterTabFileEdit workspaceOpen`;

const CHECKED_TOOLS = "Shell|Write|Delete|MCP:.*";

/** Where Cursor's hooks are configured, and how. The IDE, the CLI and the SDK share them. */
export const setup: SettingsSetup = {
  kind: "settings",
  folder: (_env, userHome) => `${userHome}/.cursor`,
  userFile: "hooks.json",
  projectFile: ".cursor/hooks.json",
  events: {
    sessionStart: "",
    beforeSubmitPrompt: "",
    preToolUse: `^(${CHECKED_TOOLS})$`,
    // bee sends deferred rules with a search result, since a search is often a subagent's first
    // call.
    postToolUse: `^(Grep|${CHECKED_TOOLS})$`,
    postToolUseFailure: `^(${CHECKED_TOOLS})$`,
    preCompact: "",
    stop: "",
  },
  fields: () => ({ timeout: 10 }),
  required: { version: 1 },
  flatEntries: true,
  plainLine: true,
  refusesIgnoredFile: true,
  strictJson: false,
  skipsDuplicates: false,
  needsJsonReply: { variable: "CURSOR_PROJECT_DIR", payloadKey: "cursor_version" },
  probe: { hook_event_name: "sessionStart", conversation_id: "probe" },
  otherCauses: "an untrusted workspace, or an error in Cursor's Hooks output channel",
  inspect,
};

/** Finds what makes Cursor ignore a whole hooks file, which it does without a message. */
function inspect(source: SettingsFile): Finding[] {
  const { file, level, settings } = source;
  const known = CURSOR_EVENTS.split(/\s+/);
  const unknown = Object.keys(isObject(settings.hooks) ? settings.hooks : {})
    .filter((event) => !known.includes(event));
  // Claude Code's names start with a capital. Any other name may be that of a newer event.
  const isWrong = (event: string): boolean =>
    !/^[a-z][a-zA-Z]+$/.test(event) ||
    known.some((name) => name.toLowerCase() === event.toLowerCase());
  const causes = unknown.filter(isWrong)
    .map((event): Cause => [`"${event}" is not one of its events`, "Rename or remove that event."]);
  if (typeof settings.version !== "number") {
    causes.push(['it has no number under "version"', 'Set "version": 1 in it.']);
  }
  const isLink = (path: string): boolean => !!stat(path, false)?.isSymlink;
  if (level === "project" && [file, resolvePath(file, "..")].some(isLink)) {
    causes.push(["it is behind a symbolic link", "Replace the link with what it points to."]);
  }
  return [
    ...[...causes, ...syntaxCauses(source)].map(([cause, cure]): Finding => ({
      code: "settings_rejected",
      message: `Cursor ignores ${file}, because ${cause}.`,
      cure,
    })),
    ...unknown.filter((event) => !isWrong(event)).map((event): Finding => ({
      code: "note",
      message: `bee does not know the event "${event}" in ${file}. ` +
        "If your Cursor does not know it either, it ignores the whole file.",
      cure: "Check the name in Cursor's documentation.",
    })),
  ];
}

type Cause = [cause: string, cure: string];

/** Cursor removes comments without regard to strings, and parses the rest as strict JSON. */
function syntaxCauses({ text, settings }: SettingsFile): Cause[] {
  const countBee = (parsed: unknown): number =>
    hookEntries(parsed).filter(({ command }) => runsBee(command)).length;
  try {
    const asCursorReadsIt = JSON.parse(text.replace(/\/\/.*/g, "").replace(/\/\*.*?\*\//gs, ""));
    if (countBee(asCursorReadsIt) === countBee(settings)) return [];
  } catch {
    // The cause is worked out below.
  }
  if (text.startsWith("\ufeff")) {
    return [["it starts with a byte order mark", "Save it as UTF-8 without one."]];
  }
  const strings = [...text.matchAll(/\/\/.*|\/\*[^]*?\*\/|"(?:[^"\\]|\\.)*"/g)]
    .filter(([token]) => token.startsWith('"'));
  for (const [mark, escaped] of [["//", "/\\/"], ["/*", "/\\u002a"]]) {
    const string = strings.find(([token]) => token.includes(mark));
    if (!string) continue;
    const cause = `it takes the ${mark} in a string on line ${lineAt(text, string.index)}`;
    return [[`${cause} for a comment`, `Write it as ${escaped}, which means the same in JSON.`]];
  }
  return [["it has a trailing comma", "Remove the comma."]];
}
