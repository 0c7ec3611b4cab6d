// Wording that several commands share.
import type { Screen } from "../../cli/screen.ts";
import { truncate } from "../../cli/width.ts";
import type { Item } from "../../model/item.ts";
import { LAYER, type Layer } from "../../model/layers.ts";
import type { Workspace } from "../../project/workspace.ts";
import { counted } from "../../util/text.ts";

/** What a check does to a call that breaks it. */
export const MODE_WORDS = {
  deny: "always blocks",
  gate: "blocks once",
  remind: "reminds",
} as const;

/** When the hook runs, as the end of a sentence. */
export const SURFACE_WORDS = {
  session: "at session start",
  prompt: "on a prompt",
  write: "on a tool call",
} as const;

/** The limit behind each reason to withhold something. */
export const LIMIT_WORDS = {
  "rule-cap": "the limit on rules",
  "memory-cap": "the limit on notes",
  "file-cap": "the limit caps.files.chars",
  "size-cap": "the agent's size limit",
} as const;

/** Who will see an item in a layer. */
export function audience(layer: Layer, { project }: Workspace): string {
  return LAYER[layer].audience(project.name);
}

/** A phrase as the start of a sentence. */
export function capitalize(phrase: string): string {
  return phrase[0].toUpperCase() + phrase.slice(1);
}

/** The start of a text, on one line. */
export function opening(text: string, columns = 60): string {
  return truncate(text.slice(0, 8 * columns).replace(/[ \r\n\t]+/g, " "), columns);
}

/**
 * The start of a rule's text, on one line. A followed rule begins with its headings, of which only
 * the last is kept.
 */
export function ruleOpening(
  { text, heading }: { text: string; heading?: string },
  columns?: number,
): string {
  // A heading may itself contain " > ". With no text under them, the headings are the rule.
  const title = text.slice(0, text.indexOf("\n") + 1);
  const at = heading ? title.lastIndexOf(` > ${heading}`) : -1;
  return opening(at < 0 ? text : text.slice(at + " > ".length), columns);
}

/** The calls of a session, as in "50 prompts and 20 writes". */
export function calls({ turns, writes }: { turns: number; writes: number }): string {
  return counted(turns, "prompt") + (writes > 0 ? ` and ${counted(writes, "write")}` : "");
}

/** A time to the minute, in UTC. */
export function formatTime(iso: string): string {
  return `${iso.slice(0, 16).replace("T", " ")} UTC`;
}

/** Prints one line for each item, starting with what was done to it. */
export function showEach(
  screen: Screen,
  done: string,
  items: readonly Pick<Item, "id" | "text">[],
): void {
  for (const item of items) screen.say(`${done} ${item.id}: ${ruleOpening(item, 50)}`);
}

/** Reminds the user to commit, if any of these items is shared. */
export function showIfShared(screen: Screen, items: readonly { layer: Layer | "file" }[]): void {
  if (items.some(({ layer }) => layer !== "file" && LAYER[layer].committed)) showShared(screen);
}

/** Reminds the user to commit the .bee folder. */
export function showShared(screen: Screen): void {
  screen.say("This changed the repository's .bee folder. Commit it to share the change.");
}
