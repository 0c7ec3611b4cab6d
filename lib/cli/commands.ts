import type { Command } from "./command.ts";
import { budgetCommand } from "./commands/budget.ts";
import { checkCommand } from "./commands/check.ts";
import { completionsCommand } from "./commands/completions.ts";
import { configCommand } from "./commands/config.ts";
import { doctorCommand } from "./commands/doctor.ts";
import { exportCommand } from "./commands/export.ts";
import { filesCommand } from "./commands/files.ts";
import { hookCommands } from "./commands/hook.ts";
import { importCommand } from "./commands/import.ts";
import { initCommand } from "./commands/init.ts";
import { memoryCommands } from "./commands/memory.ts";
import { ruleCommands } from "./commands/rule.ts";
import { steeringCommand } from "./commands/steering.ts";
import { whyCommand } from "./commands/why.ts";

/** Every command, in the order of the help. */
export const COMMANDS: readonly Command[] = [
  initCommand,
  filesCommand,
  ...ruleCommands,
  ...memoryCommands,
  ...hookCommands,
  steeringCommand,
  budgetCommand,
  whyCommand,
  doctorCommand,
  importCommand,
  exportCommand,
  checkCommand,
  configCommand,
  completionsCommand(() => COMMANDS),
];
