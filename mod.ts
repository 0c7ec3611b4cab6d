/**
 * bee as a library: the operations of the command line, each giving what its `--json` prints.
 *
 * ```ts
 * import { addRule, budget, openWorkspace } from "./mod.ts";
 *
 * const workspace = openWorkspace({ cwd: "." });
 * await addRule(workspace, { text: "Use the logger.", paths: ["src/"] });
 * const { surfaces } = await budget(workspace, { path: "src/a.ts" });
 * ```
 *
 * @module
 */

export type { Config, ConfigKey, Delivery, Surface } from "./lib/model/config.ts";
export { BeeError, type ErrorCode } from "./lib/base/errors.ts";
export type { Layer, Note, Rule, Scope } from "./lib/model/item.ts";
export type { Kind, LogRecord } from "./lib/model/log_record.ts";
export type { Reason } from "./lib/model/log_record.ts";
export { type Export, exportAll, toMarkdown } from "./lib/importing/export.ts";
export { type Import, importFiles, type ImportOptions } from "./lib/importing/import.ts";
export {
  type Installed,
  installHooks,
  type InstallOptions,
  uninstallHooks,
} from "./lib/installing/install.ts";
export { getConfig, setConfig, type Setting, type Settings } from "./lib/operations/config.ts";
export {
  addNote,
  editNote,
  listNotes,
  type NoteFields,
  removeNotes,
  searchNotes,
} from "./lib/operations/notes.ts";
export {
  addRule,
  editRule,
  listRules,
  removeRules,
  type RuleFields,
  setRulesEnabled,
  showRule,
} from "./lib/operations/rules.ts";
export { type Budget, budget, type BudgetOptions } from "./lib/reports/budget.ts";
export { type Check, check } from "./lib/reports/check.ts";
export { type Doctor, doctor } from "./lib/reports/doctor.ts";
export { type Steering, steering, type SteeringOptions } from "./lib/reports/steering.ts";
export { type Why, why, type WhyOptions } from "./lib/reports/why.ts";
export { openWorkspace, type Workspace } from "./lib/store/workspace.ts";
