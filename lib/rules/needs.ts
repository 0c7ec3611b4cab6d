// Whether an obligation's need is met, and how to say what it needs. The hook judges a conversation's
// changes by this, and `check --base` those of a branch.
import { escapeGlob, globPath, matchPatterns, samplePaths } from "../match/glob/match.ts";
import { plainWord } from "../match/shell/syntax.ts";
import { matchesCheckpoint, spellingsOf } from "../match/shell/tasks.ts";
import { type CheckFields, fillTemplate, FINISH } from "../model/checks.ts";

/** A changed file that matches an obligation's paths, from the root. */
export interface ChangedFile {
  path: string;
  /** It is new, and still exists. */
  created: boolean;
}

/** Gives the changed files. Those that `isSettled` picks are left out, before any look at the disk. */
export type ChangedFiles = (isSettled?: (path: string) => boolean) => Iterable<ChangedFile>;

/** Stand-ins for a template's placeholders, which no path holds. */
const [DIR, NAME] = ["\x01", "\x02"];
/** From this many alternatives on, `samplePaths` gives only some. */
const MOST_SPELLED = 16;

/** What is known of the other files of the work tree. In doubt, each answer is yes. */
export interface OtherFiles {
  /** Whether a file that matches these globs was modified. */
  wasModified(globs: readonly string[]): boolean;
  /** Whether a file that matches one of these globs exists. */
  exists(globs: readonly string[]): boolean;
  /** Whether there is a file or folder with this very path. It is far quicker than `exists`. */
  has(path: string): boolean;
}

/**
 * The changed files for which a rule's need is not met. For `--needs-run`, give only the files that
 * changed after its last run.
 */
export function* unmetFor(
  rule: CheckFields,
  changed: ChangedFiles,
  others: OtherFiles,
): Generator<string> {
  if (rule.needsFile.length > 0) return yield* withoutNeededFile(rule, changed, others);
  let isModified: boolean | undefined;
  for (const { path } of changed()) {
    if (rule.needsChange.length > 0 && (isModified ??= others.wasModified(rule.needsChange))) {
      return;
    }
    yield path;
  }
}

function* withoutNeededFile(
  rule: CheckFields,
  changed: ChangedFiles,
  others: OtherFiles,
): Generator<string> {
  // Most templates spell out a few paths, so that no glob need be made and searched for each file.
  const spelled = rule.needsFile.flatMap((template) =>
    samplePaths(fillTemplate(template, DIR, NAME))
  );
  const needsSearch = spelled.length >= MOST_SPELLED ||
    rule.needsFile.some((one) => /[*?[]|^[^/]*\/?$/.test(one));
  const anyName = needsSearch
    ? rule.needsFile.map((template) => fillTemplate(template, "**", "*"))
    : spelled.map((one) => `/${escapeGlob(one).replaceAll(DIR, "**").replaceAll(NAME, "*")}`);
  const hasSpelled = (path: string): boolean => {
    const { dir, name } = partsOf(path);
    return spelled.some((one) =>
      others.has(
        (dir ? one.split(DIR).join(dir) : one.split(`${DIR}/`).join("")).split(NAME).join(name),
      )
    );
  };
  for (const { path, created } of changed(hasSpelled)) {
    // A test needs no test of its own.
    if (!created || matchPatterns(anyName, globPath(path)) !== undefined) continue;
    if (!needsSearch || !others.exists(neededFiles(rule, path, escapeGlob))) yield path;
  }
}

/** A file's folder, and its name without the last extension. */
function partsOf(path: string): { dir: string; name: string } {
  const slash = path.lastIndexOf("/");
  const dot = path.lastIndexOf(".");
  return {
    dir: path.slice(0, Math.max(0, slash)),
    name: path.slice(slash + 1, dot > slash + 1 ? dot : undefined),
  };
}

/** A rule's `--needs-file` patterns for one new file. */
function neededFiles(rule: CheckFields, path: string, escape: (text: string) => string): string[] {
  const { dir, name } = partsOf(path);
  return rule.needsFile.map((template) => fillTemplate(template, escape(dir), escape(name)));
}

/** The files of which one must change, in words. A leading `/` would read as an absolute path. */
export function neededChanges({ needsChange }: CheckFields): string {
  return needsChange.map((glob) => glob.replace(/^\//, "")).join(" or ");
}

/** The commands of which one must run. */
export function neededCommands({ needsRun }: CheckFields): readonly string[] {
  return needsRun;
}

/** Whether one of a rule's `before` values is `git commit`. */
export function isCheckedAtCommit({ before }: CheckFields): boolean {
  const commit = { words: [plainWord("git"), plainWord("commit")], folder: undefined };
  return before.some((pattern) => matchesCheckpoint(pattern, commit));
}

/** What a changed file lacks, as a thing to do. */
export function describeMissing(rule: CheckFields, path: string): string {
  return rule.needsChange.length > 0
    ? `change ${neededChanges(rule)} too`
    : describeUnmet(rule, [path])!;
}

const MOST_FILES = 5;
const MOST_COMMANDS = 4;

/** What to do about an unmet need, for the model. It takes only the files that it names. */
export function describeUnmet(rule: CheckFields, unmet: Iterable<string>): string | undefined {
  const paths: string[] = [];
  for (const path of unmet) if (paths.push(path) > MOST_FILES) break;
  if (paths.length === 0) return undefined;
  const shown = paths.slice(0, MOST_FILES);
  const more = paths.length > MOST_FILES ? " and more" : "";
  if (rule.needsFile.length > 0) {
    const pairs = shown.map((path) => {
      const needed = neededFiles(rule, path, (text) => text).map((glob) => glob.replace(/^\//, ""));
      return `${needed.join(" or ")} for the new ${path}`;
    });
    return `create ${pairs.join("; ")}${more}`;
  }
  const files = shown.join(", ") + more;
  if (rule.needsChange.length > 0) {
    return `update ${neededChanges(rule)}, which has not changed along with ${files}`;
  }
  const commands = rule.needsRun.flatMap((pattern) =>
    /^\w[\w :-]*$/.test(pattern) ? pattern : spellingsOf(pattern)
  ).slice(0, MOST_COMMANDS);
  return `run ${
    commands.map((text) => `\`${text}\``).join(" or ")
  }, which has not run since the last change to ${files}`;
}

/** An obligation's need and its moments, as in "run make lint before git commit". */
export function describeNeed(
  rule: CheckFields,
  quote: (pattern: string) => string = (text) => text,
): string {
  const anyOf = (patterns: string[]): string => patterns.map(quote).join(" or ");
  const need = rule.needsRun.length > 0
    ? `run ${anyOf(rule.needsRun)}`
    : rule.needsChange.length > 0
    ? `change ${anyOf(rule.needsChange)}`
    : `give each new file its ${anyOf(rule.needsFile)}`;
  const moments = rule.before.map((moment) =>
    moment === FINISH ? "the end of the turn" : quote(moment)
  );
  return `${need} before ${moments.join(" and ")}`;
}

/** The same with the files that it is about. */
export function describeObligation(rule: CheckFields & { paths: string[] }): string {
  return `after a change to ${rule.paths.join(", ")}, the agent must ${describeNeed(rule)}`;
}
