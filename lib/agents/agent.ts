import type { Surface } from "../core/config.ts";
import type { JsonObject } from "../core/json.ts";
import type { SizeLimit } from "../core/select.ts";

/** Looks up an environment variable. */
export type Env = (name: string) => string | undefined;

/** The files that a tool call names, as the agent spelled them, or its shell command. */
export type Touch = { paths: string[] } | { command: string; folder?: string };

/** What a hook call means to bee. */
export type Happening =
  | {
    type: "session";
    /** What the history holds now: nothing, all that was sent, or all but the session block. */
    history: "empty" | "kept" | "kept-but-session";
  }
  /** The history is being emptied, but the agent takes no text now. */
  | { type: "reset" }
  | { type: "prompt"; prompt: string }
  | {
    type: "write" | "read";
    touch: Touch;
    /** The write has not happened, so a gate can stop it. */
    canRefuse: boolean;
    /** Text sent on this event reaches the model. */
    canSend: boolean;
    /** How much of the size limit the tool's own result takes. */
    used?: number;
  };

/** Where a hook call comes from. */
export interface Origin {
  /** Tells one conversation, or one subagent, from the others. */
  conversation?: string;
  /** Where the agent was started, if it says. */
  launchFolder?: string;
}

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

/** All that bee knows about one coding agent. */
export interface Agent {
  /** As in `--agent`, and the name of its program. */
  name: string;
  title: string;
  /** bee can see its subagents and compactions, as adaptive delivery needs. */
  adaptive: boolean;
  /** What a payload means; undefined if it calls for nothing. */
  read(payload: JsonObject, env: Env): Happening | undefined;
  origin(payload: JsonObject, env: Env): Origin;
  /** How much text reaches the model whole. */
  limit(surface: Surface): SizeLimit;
  /** The reply that adds text to the model's context. */
  reply(payload: JsonObject, text: string): JsonObject;
  /** The reply that refuses a tool call, with the reason. */
  refuse(text: string): JsonObject;
  setup: Setup;
}
