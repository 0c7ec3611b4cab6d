import { matchesCommand } from "../shell/pattern.ts";
import { MAX_ATTEMPTS, type Trigger } from "./trigger.ts";

/** `--command`: a simple command of a shell line matches. */
export const commandTrigger: Trigger = {
  patterns: ({ commands }) => commands,
  fire: (rule, { commands }) =>
    commands.filter((command) => rule.commands.some((pattern) => matchesCommand(pattern, command)))
      .slice(0, MAX_ATTEMPTS)
      .map(({ text }) => ({ attempt: text, breach: text, early: false, narrowness: 0 })),
  describe: ({ commands }) => `the command ${commands.join(" or ")}`,
};
