import { dig } from "../../base/json.ts";
import type { Habit, Habits, SettingsReader } from "../habits.ts";

const OWN: Habit = { atStart: true, after: ["read", "write", "list"], imports: true };

/** What Gemini loads by itself: `GEMINI.md`, and the files that its settings name. */
export function habits({ user, start, json }: SettingsReader): Habits {
  const named = [`${start}/.gemini`, user]
    .map((folder) => dig(json(`${folder}/settings.json`), "context", "fileName")).find(Boolean);
  return {
    measuredOn: "0.72.0",
    formats: Object.fromEntries(["GEMINI.md", named ?? []].flat().map((name) => [name, OWN])),
    blindSubagents: [],
  };
}
