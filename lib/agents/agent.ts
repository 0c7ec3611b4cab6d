import type { Surface } from "../model/config.ts";
import type { JsonObject } from "../base/json.ts";
import type { Setup } from "./setup.ts";
import type { SizeLimit } from "./size_limit.ts";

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
