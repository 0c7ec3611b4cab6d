// Puts bee's entries into the text of an agent's settings, and takes them out again.
import type { Workspace } from "../../../project/workspace.ts";
import { BeeError } from "../../../util/errors.ts";
import { dig, isObject, type JsonObject } from "../../../util/json.ts";
import { hookEntries, type HookEntry, isOwnCommand } from "../../entries.ts";
import type { SettingsSetup } from "../../setup.ts";
import type { Installer } from "../installer.ts";
import { settingsLine } from "../line.ts";
import { examine, inspectFile, mentionsBee, type SettingsAgent } from "./examine.ts";
import {
  append,
  isBlank,
  type JsonPath,
  nodeAt,
  parseSettings,
  remove,
  replace,
  settingsError,
} from "./text.ts";

/** The installer of an agent that takes shell commands from a JSON file. */
export function settingsInstaller(workspace: Workspace, agent: SettingsAgent): Installer {
  const { setup } = agent;
  return {
    containsBee: mentionsBee,
    hook(level) {
      const command = settingsLine(workspace, agent, level);
      const handler = { type: "command", command, ...setup.fields(level) };
      return Promise.resolve({
        command,
        addTo(file, old) {
          const text = withEntries(file, old ?? "", setup, handler);
          const { findings } = inspectFile(agent, { file, level, text });
          const causes = findings.filter(({ code }) => code === "settings_rejected")
            .map(({ message, cure }) => `${message} ${cure}`);
          if (setup.refusesIgnoredFile && causes.length > 0) {
            throw new BeeError("damaged_file", causes.join("\n"));
          }
          if (old === undefined) return { text, findings, kept: [] };
          const isNew = ownEntries(file, old).length === 0;
          return { text, findings, kept: isNew ? preexisting(setup, old) : undefined };
        },
      });
    },
    remove: (file, text, kept) => withoutEntries(file, text, setup, kept),
    examine: (places) => examine(workspace, agent, places),
  };
}

/** One hook's object in the settings. */
type Handler = JsonObject & { command: string };

/** bee's own entries in a settings text. */
function ownEntries(file: string, text: string): HookEntry[] {
  return hookEntries(parseSettings(file, text)).filter(({ command }) => isOwnCommand(command));
}

/** The empty containers and required keys that a file had before install. Uninstall keeps them. */
function preexisting(setup: SettingsSetup, text: string): string[] {
  const required = Object.keys(setup.required ?? {}).map((key) => [key]);
  const paths = [[], ["hooks"], ...Object.keys(setup.events).map((event) => ["hooks", event])];
  return [
    ...paths.filter((path) => path.length === 0 || isBlank(text, path)),
    ...required.filter((path) => nodeAt(text, path)),
  ].map(pointer);
}

/**
 * The text with exactly one entry of bee's on each event. New ones go last and old ones keep their
 * place, because Codex ties its approval of every hook to its position.
 */
function withEntries(
  file: string,
  original: string,
  setup: SettingsSetup,
  hook: Handler,
): string {
  let text = original.trim() === "" ? "{}\n" : original;
  const settings = parseSettings(file, text);
  for (const [key, value] of Object.entries({ ...setup.required, hooks: {} })) {
    if (!(key in settings)) text = append(text, [], value, key);
  }
  requireType(file, text, ["hooks"], "object");
  for (const [event, matcher] of Object.entries(setup.events)) {
    const path = ["hooks", event];
    const group: JsonObject = {
      ...matcher && { matcher },
      ...setup.flatEntries ? hook : { hooks: [hook] },
    };
    if (!nodeAt(text, path)) text = append(text, ["hooks"], [], event);
    requireType(file, text, path, "array");
    const [first, ...copies] = ownEntries(file, text).filter((entry) => entry.event === event);
    for (const copy of copies.reverse()) text = remove(text, pathToRemove(text, copy));
    const updated = first && updateInPlace(text, first, matcher, hook);
    if (updated) {
      text = updated;
      continue;
    }
    const place = first && pathToRemove(text, first);
    if (place?.length === 3) text = replace(text, place, group);
    else text = append(place ? remove(text, place) : text, path, group);
  }
  return text;
}

/**
 * Replaces only an entry's command and matcher, which keeps the user's other fields, such as a
 * longer time-out. Undefined if the entry's shape does not allow that.
 */
function updateInPlace(
  text: string,
  entry: HookEntry,
  matcher: string,
  hook: Handler,
): string | undefined {
  if ((entry.matcher ?? "") !== matcher) {
    const group = pathToRemove(text, entry);
    if (entry.matcher === undefined || group.length > 3) return undefined;
    text = replace(text, [...group, "matcher"], matcher);
  }
  if (entry.command === hook.command) return text;
  if (nodeAt(text, [...entry.at, "command"])?.value !== entry.command) return undefined;
  for (const [key, value] of Object.entries(hook)) {
    if (!nodeAt(text, [...entry.at, key])) text = append(text, entry.at, value, key);
  }
  return replace(text, [...entry.at, "command"], hook.command);
}

/**
 * The text without bee's entries and the containers that held nothing else, except those named in
 * `keep`. Undefined if nothing is left of the file.
 */
function withoutEntries(
  file: string,
  original: string,
  setup: SettingsSetup,
  keep: readonly string[],
): string | undefined {
  let text = original;
  const entries = ownEntries(file, text);
  if (entries.length === 0) return text;
  const disposable = (path: JsonPath): boolean =>
    isBlank(text, path) && !keep.includes(pointer(path));
  for (const entry of entries.reverse()) {
    text = remove(text, pathToRemove(text, entry));
    if (disposable(["hooks", entry.event])) text = remove(text, ["hooks", entry.event]);
  }
  if (disposable(["hooks"])) text = remove(text, ["hooks"]);
  // In a file that bee made, hooks that someone else has added still need the required keys.
  if (keep.includes(pointer([])) || !nodeAt(text, ["hooks"])) {
    for (const key of Object.keys(setup.required ?? {})) {
      if (nodeAt(text, [key]) && !keep.includes(pointer([key]))) text = remove(text, [key]);
    }
  }
  return disposable([]) && text.trim() === "{}" ? undefined : text;
}

/** The JSON path to remove for an entry: its whole group, unless the group has other hooks too. */
function pathToRemove(text: string, { at }: HookEntry): JsonPath {
  const group = at.slice(0, 3);
  return at.length > 3 && nodeAt(text, [...group, "hooks"])!.children!.length > 1 ? at : group;
}

function requireType(file: string, text: string, path: string[], type: "object" | "array"): void {
  const value = dig(parseSettings(file, text), ...path);
  if (type === "object" ? isObject(value) : Array.isArray(value)) return;
  throw settingsError(
    file,
    text,
    nodeAt(text, path)!.offset,
    `"${path.join(".")}" must be a JSON ${type}.`,
  );
}

function pointer(path: JsonPath): string {
  return `/${path.join("/")}`;
}
