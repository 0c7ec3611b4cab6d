/**
 * bee as a library: the operations of the command line, each giving what its `--json` prints.
 *
 * ```ts
 * import { addRule, budget, openWorkspace } from "bee-hooks";
 *
 * const workspace = openWorkspace({ cwd: "." });
 * await addRule(workspace, { text: "Use the logger.", paths: ["src/"] });
 * const { surfaces } = await budget(workspace, { path: "src/a.ts" });
 * ```
 *
 * @module
 */

export { BeeError, type ErrorCode } from "./lib/base/errors.ts";
export { type Export, exportAll, toMarkdown } from "./lib/importing/export.ts";
export { type Import, importFiles, type ImportOptions } from "./lib/importing/import.ts";
export {
  type Installation,
  type Installed,
  installHooks,
  type InstallOptions,
  uninstallHooks,
} from "./lib/installing/install.ts";
export type { Config, ConfigKey, Delivery, Surface } from "./lib/model/config.ts";
export type { Imported, Item, Layer, Note, Rule, Scope } from "./lib/model/item.ts";
export type { Catch, Kind, LogRecord, Reason, WithheldGroup } from "./lib/model/log_record.ts";
export { getConfig, setConfig, type Setting, type Settings } from "./lib/operations/config.ts";
export { type Init, init, type InitOptions, type InitSetting } from "./lib/operations/init.ts";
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
  editRules,
  listRules,
  removeRules,
  type RuleFields,
  searchRules,
  setRulesEnabled,
  showRule,
} from "./lib/operations/rules.ts";
export type { AddedRule } from "./lib/operations/rules/add.ts";
export type { EnableOptions } from "./lib/operations/rules/enable.ts";
export type { ListOptions, RuleList } from "./lib/operations/rules/list.ts";
export type { ShownRule } from "./lib/operations/rules/show.ts";
export { type Brought, brought, type BroughtItem, type Effect } from "./lib/reports/brought.ts";
export {
  type Budget,
  budget,
  type BudgetOptions,
  type SurfaceBudget,
} from "./lib/reports/budget.ts";
export { type Check, check } from "./lib/reports/check.ts";
export type {
  CheckCounts,
  CheckedSurface,
  CheckFinding,
  CheckRemark,
  CheckWarning,
} from "./lib/reports/check_result.ts";
export { type Doctor, doctor } from "./lib/reports/doctor.ts";
export {
  type FileRow,
  type Files,
  files,
  type FileState,
  type Share,
} from "./lib/reports/files.ts";
export { type Steering, steering, type SteeringOptions } from "./lib/reports/steering.ts";
export { type Why, why, type WhyOptions } from "./lib/reports/why.ts";
export { openWorkspace, type Workspace } from "./lib/store/workspace.ts";
