import type { JsonObject } from "../base/json.ts";
import type { Env } from "./agent.ts";

/** Something in an agent's settings that keeps hooks from running, or may. */
export interface Trouble {
  /** `note` is for what bee suspects but cannot know. */
  code: "settings_rejected" | "hooks_disabled" | "double_delivery" | "note";
  message: string;
  cure: string;
}

/** Where an agent's hooks are configured, and how. */
export interface Setup {
  /** The user-level config folder. */
  folder(env: Env, userHome: string): string;
  /** The settings file, from that folder. */
  userFile: string;
  /** The settings file, from the repository's root. */
  projectFile: string;
  /** More files that the agent takes hooks or switches from. */
  otherFiles?: { user?: string[]; project?: string[] };
  /** The events to hook, each with its tool matcher or "". */
  events: Record<string, string>;
  /** Where version 0.1 hooked less: its matcher for an event, or null if it lacked the event. */
  formerly: Record<string, string | null>;
  /** The time-out field of a hook, in the agent's unit. */
  timeout: JsonObject;
  /** The keys that the file must have beside `hooks`. */
  required?: JsonObject;
  /** A comment or a trailing comma silently disables the file. */
  strictJson: boolean;
  /** The same command in two places runs only once. */
  mergesTwins: boolean;
  /** What the user must still do after installing. */
  nextStep?: string;
  /** Looks through one settings file; `sibling` reads another file of its folder. */
  inspect(settings: JsonObject, file: string, sibling: (name: string) => string): Trouble[];
}

/** The trouble of `"disableAllHooks": true`. */
export function disableAllHooks(settings: JsonObject, file: string): Trouble[] {
  if (settings.disableAllHooks !== true) return [];
  return [{
    code: "hooks_disabled",
    message: `${file} switches all hooks off.`,
    cure: 'Remove "disableAllHooks" from that file.',
  }];
}
