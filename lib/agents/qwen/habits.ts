import type { Habit, Habits } from "../habits.ts";

const MAIN: Habit = { atStart: true, after: [], imports: true };

/** What Qwen Code loads by itself. */
export function habits(): Habits {
  return {
    measuredOn: "0.24.4",
    formats: {
      "QWEN.md": MAIN,
      "AGENTS.md": MAIN,
      ".qwen/rules": {
        atStart: true,
        after: ["read", "write"],
        imports: false,
        rootOnly: true,
        globs: "anchored",
      },
    },
    blindSubagents: [],
  };
}
