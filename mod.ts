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
export type { Component } from "./lib/delivery/lines.ts";
export type { SessionCost, Total } from "./lib/forecast/cost.ts";
export type { Occasion } from "./lib/forecast/fates.ts";
export type { Shortfall } from "./lib/forecast/shortfalls.ts";
export type { Skipped } from "./lib/importing/drafts.ts";
export { type Export, exportAll, toMarkdown } from "./lib/importing/export.ts";
export { type Import, importFiles, type ImportOptions } from "./lib/importing/import.ts";
export type { Changes, Loss } from "./lib/importing/merge.ts";
export {
  type Installation,
  type Installed,
  installHooks,
  type InstallOptions,
  uninstallHooks,
} from "./lib/installing/install.ts";
export type { TriedLine } from "./lib/installing/installer.ts";
export type { Config, ConfigKey, Delivery, Surface } from "./lib/model/config.ts";
export type { Finding } from "./lib/model/finding.ts";
export type {
  Collection,
  Imported,
  Item,
  Items,
  Layer,
  Note,
  Rule,
  Scope,
} from "./lib/model/item.ts";
export type { Catch, Kind, LogRecord, Reason, WithheldGroup } from "./lib/model/log_record.ts";
export type { Override } from "./lib/model/override.ts";
export type { FollowedRule } from "./lib/model/rule_file.ts";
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
export type { RuleChoice } from "./lib/operations/rules/source.ts";
export type { AgentTokens } from "./lib/reports/agent_tokens.ts";
export type { Arrival, Arrivals } from "./lib/reports/arrivals.ts";
export { type Brought, brought, type BroughtItem, type Effect } from "./lib/reports/brought.ts";
export {
  type Budget,
  budget,
  type BudgetOptions,
  type SurfaceBudget,
} from "./lib/reports/budget.ts";
export type { Caught } from "./lib/reports/caught.ts";
export type { ChangedRule } from "./lib/reports/changed_rules.ts";
export { type Check, check } from "./lib/reports/check.ts";
export type {
  CheckCounts,
  CheckedSurface,
  CheckFinding,
  CheckOptions,
  CheckRemark,
  CheckWarning,
} from "./lib/reports/check_result.ts";
export { type Doctor, doctor } from "./lib/reports/doctor.ts";
export type { InstalledLine } from "./lib/reports/doctor_agent.ts";
export {
  type FileRow,
  type Files,
  files,
  type FileState,
  type Share,
} from "./lib/reports/files.ts";
export type { Described } from "./lib/reports/logged_items.ts";
export type { MatchingLines } from "./lib/reports/matching_lines.ts";
export type { Outlook } from "./lib/reports/outlook.ts";
export type { AdaptiveOffer, Cure } from "./lib/reports/starved.ts";
export { type Steering, steering, type SteeringOptions } from "./lib/reports/steering.ts";
export type { AnyRule } from "./lib/reports/survey.ts";
export type { Day, Delivered, Failure, Withholding } from "./lib/reports/tally.ts";
export type { LeftToAgent, Unrecorded, Unseen } from "./lib/reports/unrecorded.ts";
export type { Verdict } from "./lib/reports/verdict.ts";
export { type Why, why, type WhyOptions } from "./lib/reports/why.ts";
export type { Project } from "./lib/store/project.ts";
export type { Warned } from "./lib/store/transaction.ts";
export { openWorkspace, type Workspace } from "./lib/store/workspace.ts";
