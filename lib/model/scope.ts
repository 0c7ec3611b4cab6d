// When a rule is delivered: its scope and its paths.
import { isPlainPattern } from "../match/glob/syntax.ts";
import { FieldError, inField } from "../util/errors.ts";
import { isStringList } from "../util/json.ts";
import {
  CHECK_FIELDS,
  CHECK_KEYS,
  type CheckKey,
  checksMessage,
  hasCheck,
  hasTrigger,
  isObligation,
  MAX_GLOBS,
  modeOf,
  NEEDS,
  readGlobs,
} from "./checks.ts";
import type { Surface } from "./config.ts";
import type { Rule } from "./item.ts";

/** The scopes of a rule. */
export const SCOPES = ["always", "session", "prompt", "file", "match"] as const;
/** When a rule is delivered. */
export type Scope = "always" | "session" | "prompt" | "file" | "match";

/** Whether a rule's scope names a surface. */
export function inScope({ scope }: Pick<Rule, "scope">, surface: Surface): boolean {
  return surface === "write" ? scope === "file" : scope === "always" || scope === surface;
}

/** Validates the globs of `paths`. The hook does so for every stored item, on every call. */
export function readPaths(written: unknown = [], onlyExceptions = false): string[] {
  if (Array.isArray(written) && written.length === 0) return written;
  if (!isStringList(written)) throw new FieldError(["paths"], '"paths" must be a list of globs.');
  if (written.length <= MAX_GLOBS && written.every(isPlainPattern)) return written;
  return inField("paths", () => readGlobs(written, onlyExceptions));
}

/** Throws unless the scope, paths, check and mode are compatible. */
export function checkScope(rule: Rule): void {
  const { scope, paths } = rule;
  if (!SCOPES.includes(scope)) {
    throw new FieldError(["scope"], `The scope must be one of ${SCOPES.join(", ")}.`);
  }
  const besideUse = rule.use.length > 0 &&
    CHECK_KEYS.find((key) =>
      key !== "use" && CHECK_FIELDS[key].role !== "condition" && rule[key].length > 0
    );
  if (besideUse) {
    throw new FieldError(
      [besideUse],
      `A built-in check cannot go with --${CHECK_FIELDS[besideUse].flag}. Make two rules.`,
    );
  }
  if (scope === "match" && !hasCheck(rule)) {
    throw new FieldError(["scope"], "Scope match needs a --command PATTERN or a --content REGEX.");
  }
  if (rule.unless.length > 0 && !hasTrigger(rule) && (paths.length === 0 || isObligation(rule))) {
    throw new FieldError(
      ["unless"],
      "An --unless needs a --command, a --content or a --path, and beside a need a --content.",
    );
  }
  if (rule.branch.length > 0 && paths.length === 0 && !hasCheck(rule)) {
    throw new FieldError(
      ["branch"],
      "A --branch only narrows a check: add a --command, a --content, a --message or a --path.",
    );
  }
  if (checksMessage(rule) && (rule.content.length > 0 || isObligation(rule))) {
    throw new FieldError(
      [rule.message.length > 0 ? "message" : "needsMessage"],
      "A check of a message cannot go with --content or with another need. Make two rules.",
    );
  }
  if (rule.before.length > 0) return checkObligation(rule);
  if (paths.length === 0) {
    if (scope === "file") throw new FieldError(["scope"], "Scope file needs a --path GLOB.");
    const mode = modeOf(rule);
    if (mode !== "remind" && !hasCheck(rule)) {
      const name = mode === "deny" ? "A rule that denies" : "A gate";
      throw new FieldError(
        [mode],
        `${name} needs a --path GLOB, a --command PATTERN or a --content REGEX.`,
      );
    }
  } else if (scope !== "file" && !hasTrigger(rule)) {
    throw new FieldError(
      ["scope"],
      `A path means scope file: leave out the path, or scope ${scope}.`,
    );
  }
}

function checkObligation(rule: Rule): void {
  const [need, other] = NEEDS.filter((key) => rule[key].length > 0);
  const flag = (key: CheckKey): string => `--${CHECK_FIELDS[key].flag}`;
  if (!need) {
    throw new FieldError(
      ["before"],
      "A --before needs a --needs-run, --needs-change or --needs-file.",
    );
  }
  if (other) {
    throw new FieldError(
      [other],
      `A rule has one kind of need: make one rule for ${flag(need)}, and one for ${flag(other)}.`,
    );
  }
  if (rule.commands.length > 0) {
    throw new FieldError(
      [need],
      `${flag(need)} cannot go with --command. To check it at a command, use --before.`,
    );
  }
  if (rule.paths.length === 0) {
    throw new FieldError(
      [need],
      `${flag(need)} needs a --path GLOB, for the files whose change calls for it ('**' for all).`,
    );
  }
}
