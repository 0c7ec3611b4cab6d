// The operations on rules, one file a job.
export { type AddedRule, addRule } from "./rules/add.ts";
export { editRule, editRules } from "./rules/edit.ts";
export { type EnableOptions, setRulesEnabled } from "./rules/enable.ts";
export type { RuleFields } from "./rules/fields.ts";
export { type ListOptions, listRules, type RuleList, searchRules } from "./rules/list.ts";
export { removeRules } from "./rules/remove.ts";
export { type ShownRule, showRule } from "./rules/show.ts";
export type { RuleChoice } from "./rules/source.ts";
