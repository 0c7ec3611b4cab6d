// The fields of a rule that a user chooses, and their flags in `rule add`, `rule edit` and `replay`.
import { type Args, PATH_FLAG } from "../../cli/command.ts";
import type { Flag, Flags, Values } from "../../cli/flags.ts";
import { compilePattern } from "../../match/regex/pattern.ts";
import {
  CHECK_FIELDS,
  type CheckFields,
  type CheckKey,
  mapChecks,
  REGEX_KEYS,
} from "../../model/checks.ts";
import type { Layer } from "../../model/layers.ts";
import { type Scope, SCOPES } from "../../model/item.ts";
import { patternMistakes } from "../../rules/pattern_mistakes.ts";
import { BeeError } from "../../util/errors.ts";

/** The fields of a rule that a user chooses. In an edit, a list replaces the old one. */
export interface RuleFields extends Partial<CheckFields> {
  /** What the agent is told. */
  text: string;
  /** By default `match` with a check, else `file` if there are paths, else `always`. */
  scope?: Scope;
  /**
   * Globs of the files that the rule is for. With a check, they limit the check to those files or
   * folders.
   */
  paths?: string[];
  /** `project` by default. */
  layer?: Layer;
  /** Under a cap, rules with a higher priority are sent first. Defaults to 0. */
  priority?: number;
  /** Block once. True by default for a rule with a check. */
  gate?: boolean;
  /** Always block. */
  deny?: boolean;
}

/** Throws for a pattern that cannot be compiled or never matches. Reading a stored rule does not check. */
export async function validatePatterns(fields: Partial<RuleFields>): Promise<void> {
  const [mistake] = patternMistakes(fields);
  if (mistake) throw new BeeError("usage", mistake);
  for (const pattern of REGEX_KEYS.flatMap((key) => fields[key] ?? [])) {
    await compilePattern(pattern);
  }
}

type CheckFlag = typeof CHECK_FIELDS[CheckKey]["flag"];

const PATTERN_FLAGS = Object.fromEntries(
  Object.values(CHECK_FIELDS).map((
    field,
  ): [string, Flag] => [field.flag, { ...field, repeats: true }]),
) as Record<CheckFlag, { value: string; repeats: true; help: string }>;

const REMOVE_CHECK_FLAGS = Object.fromEntries(
  Object.values(CHECK_FIELDS).map((
    { flag },
  ) => [`no-${flag}`, { help: `remove every --${flag}` }]),
) as Record<`no-${CheckFlag}`, { help: string }>;

/** The flags that say what a rule watches for, and what it does then. */
export const CHECK_FLAGS = {
  path: PATH_FLAG,
  ...PATTERN_FLAGS,
  gate: { help: "block once, and allow a retry (the default for a check)" },
  "no-gate": { help: "only remind, and never block" },
  deny: { help: "always block" },
} as const satisfies Flags;

/** The flags that set a rule's fields. */
export const FIELD_FLAGS = {
  scope: {
    value: "SCOPE",
    choices: SCOPES,
    help:
      "when to send it: always (default), session, prompt, file (implied by --path) or match (implied by a check)",
  },
  ...CHECK_FLAGS,
  priority: {
    value: "N",
    least: -Infinity,
    help: "with too many rules, higher ones are sent first (default 0)",
  },
} as const satisfies Flags;

/** The flags that remove a field from a rule. */
export const REMOVING_FLAGS = {
  "no-deny": { help: "stop always blocking" },
  "no-path": { help: "remove every --path" },
  ...REMOVE_CHECK_FLAGS,
} as const satisfies Flags;

type Given =
  & Values<typeof CHECK_FLAGS>
  & Partial<Values<typeof FIELD_FLAGS & typeof REMOVING_FLAGS>>;

/** The rule fields that the flags set. A field is undefined if no flag mentions it. */
export function fieldsOf<V extends Given>(args: Args<V>): Omit<RuleFields, "text"> {
  args.exclude("gate", "deny");
  args.exclude("no-gate", "deny");
  const { flags } = args;
  const list = (name: "path" | CheckFlag): string[] | undefined =>
    flags[name].length > 0 || flags[`no-${name}`] ? flags[name] : undefined;
  const choice = (name: "gate" | "deny"): boolean | undefined =>
    flags[name] || flags[`no-${name}`] ? flags[name] : undefined;
  return {
    scope: flags.scope,
    paths: list("path"),
    ...mapChecks((key) => list(CHECK_FIELDS[key].flag)),
    priority: flags.priority,
    gate: choice("gate"),
    deny: choice("deny"),
  };
}
