// Which rule files an agent loads by itself, and when. Each adapter has its own table.
import type { Format } from "../model/formats.ts";
import type { NativeTool } from "../model/rule_file.ts";
import { absolute, env, userHome } from "../project/workspace.ts";
import { parseLoosely } from "../store/document.ts";
import { stat, tryReadText, tryReadUnlessLinkedOut } from "../util/files.ts";
import { dig, isObject, type JsonObject } from "../util/json.ts";
import { pathInside, resolvePath } from "../util/paths.ts";
import type { Agent } from "./agent.ts";

/** How an agent treats one kind of rule file. */
export interface NativeFormat {
  /** At startup the agent loads these files from the root down to its start folder. */
  atStart: boolean;
  /**
   * The agent loads a nested file, or a file with globs, after one of these tools touches a path
   * that the file covers.
   */
  after: readonly NativeTool[];
  /** The agent expands `@file` imports. */
  imports: boolean;
  /** The agent ignores the file if the same folder has a file in one of these formats. */
  yieldsTo?: readonly Format[];
  /**
   * A `yieldsTo` file in or above the start folder makes the agent ignore this format in every
   * folder, either only at the start or always.
   */
  yieldsEverywhere?: "at start" | "for good";
  /** The agent loads this format only from the repository's root. */
  rootOnly?: boolean;
  /** The globs that the agent treats as no glob at all, such as `**`. */
  everything?: readonly string[];
  /** Globs are relative to the root even in a package; `anchored` ones never match in a subfolder. */
  globs?: "from root" | "anchored";
}

/** What an agent does with rule files. */
export interface NativeLoading {
  /** The version of the client that this was measured on. */
  measuredOn: string;
  formats: Partial<Record<Format, NativeFormat>>;
  /** The agent rereads the startup files for each request. */
  rereads?: boolean;
  /** The kinds of subagent that get none of the startup files. */
  blindSubagents: readonly string[];
  /** A file that a prompt gives as `@path` counts as read. */
  readsMentions?: boolean;
  /** The agent truncates the startup files when their total exceeds this many bytes. */
  maxBytes?: number;
  /** Whether the agent's settings keep it from loading a file, given relative to the root. */
  excludes?(source: string): boolean;
  /**
   * Whether the agent's settings make it load a file at the start, regardless of format and globs.
   */
  alsoLoads?(source: string): boolean;
}

/** Reads an agent's settings. A file that cannot be read is empty. */
export interface SettingsReader {
  /**
   * The absolute paths of the agent's user-level config folder, the work tree, and the start
   * folder.
   */
  user: string;
  root: string;
  start: string;
  text(path: string): string;
  json(path: string): JsonObject;
}

/** The reader of an agent's settings when it is started in some folder of a work tree. */
export function settingsReader(agent: Agent, root: string, start: string): SettingsReader {
  const user = agentFolder(agent);
  // A cloned repository must not make bee read a file elsewhere.
  const text = (path: string): string => {
    if (!stat(path)) return "";
    return (pathInside(user, path) ? tryReadText(path) : tryReadUnlessLinkedOut(root, path)) ?? "";
  };
  const json = (path: string): JsonObject => parseJsonObject(text(path));
  return { user, root, start: resolvePath(root, start), text, json };
}

/** An agent's user-level config folder. */
export function agentFolder({ setup }: Agent): string {
  return absolute(setup.folder(env, userHome() ?? "/nonexistent"));
}

/** The settings in a file's text; empty if it is not a JSON object. */
export function parseJsonObject(text: string): JsonObject {
  try {
    const data = parseLoosely(text || "{}");
    return isObject(data) ? data : {};
  } catch {
    return {};
  }
}

/** The main files that `context.fileName` lists in Gemini's or Qwen's settings. The project's list wins. */
export function contextFileNames({ user, start, json }: SettingsReader, folder: string): string[] {
  const named = [`${start}/${folder}`, user]
    .map((place) => dig(json(`${place}/settings.json`), "context", "fileName")).find(Boolean);
  return [named].flat().filter((name) => typeof name === "string");
}
