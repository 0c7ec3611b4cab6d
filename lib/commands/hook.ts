import { installHooks, type InstallOptions, uninstallHooks } from "../agents/install/install.ts";
import { AGENTS } from "../agents/table.ts";
import { AGENT_FLAG, type Command, defineCommand } from "../cli/command.ts";
import type { Flags, Values } from "../cli/flags.ts";

const NAMES = AGENTS.map(({ name }) => name).join(", ");

const FLAGS = {
  agent: { ...AGENT_FLAG, repeats: true, help: `${NAMES} (default: those found)` },
  project: { help: "change the repository's agent settings instead of yours" },
  "dry-run": { help: "only show what would change" },
} as const satisfies Flags;

function installOptions(flags: Values<typeof FLAGS>): InstallOptions {
  return { agents: flags.agent, project: flags.project, dryRun: flags["dry-run"] };
}

const install = defineCommand({
  name: "hook install",
  summary: "Add bee's hooks to your agents' settings",
  flags: FLAGS,
  example: "bee hook install --agent claude --agent codex",
  async run(args, workspace) {
    const data = await installHooks(workspace, installOptions(args.flags));
    return {
      data,
      show(screen) {
        for (const { title, file, changed, command, steps } of data.agents) {
          const done = !changed ? "already installed" : data.dryRun ? "would install" : "installed";
          screen.say(`${title}: ${done} in ${file}`);
          if (data.dryRun) screen.line(`  ${command}`, "dim");
          for (const step of steps) screen.say(`  ${step}`, "yellow");
        }
        if (!data.dryRun) {
          screen.say("Start a new agent session. To test the hooks: bee doctor", "dim");
        }
      },
    };
  },
});

const uninstall = defineCommand({
  name: "hook uninstall",
  summary: "Remove bee's hooks from your agents' settings",
  flags: FLAGS,
  example: "bee hook uninstall --agent gemini",
  async run(args, workspace) {
    const data = await uninstallHooks(workspace, installOptions(args.flags));
    return {
      data,
      show(screen) {
        if (data.agents.length === 0) screen.say("No agent has bee's hook in these settings.");
        for (const { title, file, changed } of data.agents) {
          const done = !changed ? "nothing to remove" : data.dryRun ? "would remove" : "removed";
          screen.say(`${title}: ${done} from ${file}`);
        }
      },
    };
  },
});

/** Listed only for its help: cli.ts starts the hook itself, without loading the other commands. */
const run = defineCommand({
  name: "hook run",
  summary: "Handle one hook event from stdin (agents call this)",
  flags: {
    agent: { ...AGENT_FLAG, help: `${NAMES} (default: ${AGENTS[0].name})` },
    home: { value: "FOLDER", help: "the bee folder, if BEE_HOME is not set" },
    project: { help: "do nothing if the hook in the user's own settings can run" },
  },
  raw: true,
  example: `echo '{"hook_event_name":"SessionStart"}' | bee hook run`,
  run(args) {
    throw args.usageError("hook run must be the first two words.");
  },
});

/** `bee hook …` */
export const hookCommands: Command[] = [install, uninstall, run];
