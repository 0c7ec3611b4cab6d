// Matches commands against the `needs-run` and `before` patterns of a check.
import { cached } from "../../util/cached.ts";
import { baseName, findOption, programName, readArguments } from "./arguments.ts";
import { type Place, placesOf } from "./folders.ts";
import { gitAction, gitSubcommand } from "./git.ts";
import {
  type Alternative,
  argumentsOf,
  globsOf,
  hasOperands,
  hasOptions,
  hasProgram,
  patternErrorThrower,
  toAlternative,
} from "./pattern.ts";
import type { Glob } from "./pattern_syntax.ts";
import type { CommandRun } from "./read.ts";
import { canonicalName, unwrapRunners } from "./runners.ts";
import { plainWord, type Word } from "./syntax.ts";
import { shellScript, unwrap } from "./wrappers.ts";

type Run = Pick<CommandRun, "words">;
type LocatedRun = Pick<CommandRun, "words" | "folder">;

/** The names in a folder's manifests. */
type PackageNames = (folder: string) => string[];

/** One alternative of a `needs-run` or `before` pattern. */
interface Task extends Alternative {
  /** The command to show. */
  text: string;
  /** The folder and the package filters that the pattern names. */
  places: { kind: Place["kind"]; name: string }[];
}

const names = (text: string): Set<string> => new Set(text.split(" "));

/** Programs that write no file except through a redirection, or as `tee` does. */
const READ_ONLY = names(
  ": [ ag basename bat cat cd cmp column comm command cut date df diff dir dirname du echo egrep " +
    "env exit export false fgrep file grep head hostname id jq kill less ls lsof man md5sum mkdir " +
    "more nl od pgrep pkill popd printenv printf ps pushd pwd read readlink realpath rg seq set " +
    "sha1sum sha256sum shasum sleep stat tac tail tee test tr tree true type uname uniq unset " +
    "wait wc whereis which whoami get-childitem gci get-command get-content gc get-item " +
    "get-location measure-object out-null out-string pop-location push-location select-object " +
    "select-string set-location start-sleep tee-object test-path write-host write-output",
);
/** More programs whose operands are data, never a command to run. */
const TAKES_DATA = names(
  "awk chmod chown code cp curl fd find gh git gsed gt jj killall ln mv nano open rm rmdir sed " +
    "shellcheck sort tar touch vi vim wget",
);
const READ_ONLY_GIT = names(
  "add blame branch cat-file check-ignore commit config describe diff fetch grep log ls-files " +
    "ls-remote ls-tree merge-base push reflog remote rev-list rev-parse shortlog show show-ref " +
    "status symbolic-ref tag",
);
/** git subcommands that write files only when `gitAction` classifies them as `switch`. */
const MAY_SWITCH = names("checkout reset restore stash switch");
const PACKAGE_MANAGERS = names(
  "apk apt apt-get brew bun bundle cargo composer conda deno dnf gem go mise npm pdm pip pipenv " +
    "pipx pixi pnpm poetry rustup uv yarn",
);
/** Package manager subcommands whose operands are package names. */
const INSTALLS = names(
  "add component explain get help i info install list ls outdated pip remove require rm search " +
    "show uninstall up update upgrade view why",
);
/** Package manager subcommands whose operands are paths: `deno fmt test` is not `deno test`. */
const OTHER_TASKS = names("build check fmt lint run vet");
const RUN_IS_OPTIONAL = names("bun mise npm pnpm yarn");
/** Programs that run each of their operands as a target. */
const RUNS_TARGETS = names("gradle just make mvn");

const NO_WORK =
  /^(--(help|collect-only|no-run|list|listTests|showConfig|print-config|dry|dry-?run(=(?!false|none).*)?)|-WhatIf)$/;
const SKIPS_TESTS = /^-D(skipTests|maven\.test\.skip)(=true)?$/;
/** Options that mean a dry run or a listing for one program or subcommand only. */
const NO_WORK_OPTIONS: Readonly<Record<string, string>> = {
  bash: "-n",
  sh: "-n",
  make: "-n -q -t --just-print --recon --question --touch",
  just: "-n -l -s --show --summary",
  ninja: "-n",
  rake: "-n",
  task: "-n",
  pytest: "--co --fixtures -V",
  mypy: "-V",
  tsc: "-v --init",
  eslint: "-v --init",
  "git add": "-n",
  "git clean": "-n",
  "git commit": "--short --porcelain",
  "git push": "-n",
};
/**
 * Short options that take a value, by program. The value may be attached: `make -Iinclude` has no
 * `-n`.
 */
const SHORT_VALUE_OPTIONS: Readonly<Record<string, string>> = {
  make: "-E -I -O -W -o",
  just: "-E -d -f",
  ninja: "-C -d -f -w",
  rake: "-C -I -R -f -r",
  task: "-d -o -t",
  pytest: "-W -c -k -m -o -p",
};
/** Formatters that check files when given `--dry-run`, so such a run does count. */
const CHECKS_BY_DRY_RUN = names("clang-format php-cs-fixer rector");
/** The usual names of programs, subcommands and scripts that check a project. */
const CHECK_COMMAND_NAME =
  /^(tests?|lint|check|type-?check|build|verify|vet|clippy|pytest|vitest|jest|rspec|phpunit|tsc|mypy|pyright|eslint)\b/;
/** A word that makes a test or lint command rewrite files, as in `lint:fix` or `jest -u`. */
const REWRITING = /\b(fix|write|apply|format|fmt|gen|generate|codegen)\b|\bupdate|^-[uw]$/;
/** An unknown runner's arguments precede the program, so search this many words for the program. */
const MAX_RUNNER_WORDS = 32;
const MAX_SEARCHED_WORDS = 256;

const tasks = new Map<string, Task[]>();

/** Throws a `BeeError` if a `needs-run` pattern is malformed. It may name a folder or a filter. */
export function validateTaskPattern(pattern: string): void {
  tasksOf(pattern);
}

/** A pattern with its braces expanded and without a leading `...`, as commands to show. */
export function spellingsOf(pattern: string): string[] {
  return tasksOf(pattern).map(({ text }) => text);
}

/**
 * Whether a command matches a `needs-run` pattern, in any likely spelling: it has the pattern's
 * words in order, and does not merely print, search for or install them. If the pattern names a
 * folder or a package filter, only a command that runs there matches, and `namesPlace` is true.
 */
export function matchTask(
  pattern: string,
  run: LocatedRun,
  packageNames?: PackageNames,
): { namesPlace: boolean } | undefined {
  const matching = tasksOf(pattern).filter((task) =>
    (matchesExactly(task, run) || matchesLoosely(task, run.words)) &&
    runsInPlaces(task, run, packageNames)
  );
  if (matching.length === 0) return undefined;
  return { namesPlace: matching.some(({ places }) => places.length > 0) };
}

/**
 * Whether a command matches a `before` pattern. This is strict, since a false match would block a
 * call.
 */
export function matchesCheckpoint(pattern: string, run: LocatedRun): boolean {
  return tasksOf(pattern).some((task) => matchesExactly(task, run) && runsInPlaces(task, run)) &&
    !doesNoWork(run, pattern);
}

/** Whether a command only prints help or is a dry run. An option that `pattern` names is exempt. */
export function doesNoWork(run: Run, pattern?: string): boolean {
  const wanted = pattern === undefined ? [] : tasksOf(pattern).flatMap(({ options }) => options);
  const isUnwanted = (option: string): boolean => !wanted.some(({ text }) => text === option);
  const words = unwrapRunners(unwrap(run.words).at(-1) ?? run.words).at(-1)!;
  const program = canonicalName(words[0].text);
  const git = gitSubcommand(words);
  const { options, operands } = git?.args ?? argumentsOf(words);
  // A runner's own options count too, and so do those that `npm test -- --help` passes on.
  const given = git ? options : [...options, ...operands, ...run.words.slice(0, -words.length)];
  const last = words.at(-1)!.text;
  // After `tsc -b`, `-v` means verbose.
  const isBuild = program === "tsc" && /^(-b|--build)$/.test(words[1]?.text);
  const key = git ? `git ${git.name}` : isBuild ? "tsc -b" : program;
  const own = Object.hasOwn(NO_WORK_OPTIONS, key) ? NO_WORK_OPTIONS[key].split(" ") : [];
  // The options after a shell's script or a recipe of `just` are passed on to it.
  const ownOptions = /^(ba)?sh$/.test(key)
    ? readArguments("sh", words.slice(1), true).options
    : Object.hasOwn(SHORT_VALUE_OPTIONS, key)
    ? readArguments(key, words.slice(1), key === "just", SHORT_VALUE_OPTIONS[key]).options
    : options;
  return ownOptions.some(({ names }) =>
    names.some((one) => own.includes(one) && isUnwanted(one))
  ) ||
    given.some(({ text }) =>
      isUnwanted(text) &&
      (text === last && (text === "--version" || text === "-h") ||
        text === "-m" && program === "gradle" ||
        SKIPS_TESTS.test(text) && /\b(test|verify)\b/.test(pattern ?? "") ||
        NO_WORK.test(text) && !(text === "--dry-run" && CHECKS_BY_DRY_RUN.has(program)))
    );
}

/**
 * The package names or paths that a command is narrowed to, as written: `web` for
 * `pnpm --filter web...`. Empty if there are none, or if a filter does not name its packages.
 */
export function packageFilters(run: Run): string[] {
  const filters = placesOf(unwrap(run.words).at(-1) ?? run.words)
    .filter(({ kind }) => kind === "filter").map(({ value }) => value);
  // An exclusion, a variable and `[main]` (what has changed) may select any package.
  if (filters.some(({ text, dynamic }) => dynamic || /^!|\[/.test(text))) return [];
  return [...new Set(filters.flatMap(({ text }) => filterNames(text)))];
}

/**
 * False only for a command that is known to leave the work tree's files alone. The targets of
 * redirections and of `tee` are in its step's `writes`.
 */
export function mayWriteFiles(run: CommandRun): boolean {
  const { words } = run;
  if (onlyStartsOthers(words)) return false;
  const git = gitSubcommand(words);
  if (git) {
    return !(READ_ONLY_GIT.has(git.name) || MAY_SWITCH.has(git.name)) ||
      gitAction(run)?.kind === "switch" || !!findOption(git.args, "--output");
  }
  const program = systemProgram(words[0].text);
  const has = (pattern: RegExp): boolean => words.slice(1).some(({ text }) => pattern.test(text));
  switch (program) {
    case "sed":
    case "gsed":
      return has(/^(-[a-zA-Z]*[iI]|--in-place)/);
    case "awk":
      return has(/^-i|^--include|system|print[^;}]{0,200}[>|]/);
    case "sort":
      return has(/^(-[a-zA-Z]*o|--output)/);
    case "find":
      return has(/^-(exec|ok|delete|fprint|fls)/);
    case "gh":
      return has(/^(checkout|co|clone|download|sync|merge)$/);
    default:
      return !READ_ONLY.has(program);
  }
}

/** Whether a command, judging by its name, runs tests, a linter or a build, and so leaves the sources alone. */
export function onlyChecks({ words }: Run): boolean {
  const layers = unwrapRunners(words);
  const command = layers.at(-1)!;
  const names = [command[0], ...argumentsOf(command).operands.slice(0, 2)];
  return names.some(({ text }) => CHECK_COMMAND_NAME.test(baseName(text))) &&
    !onlyMentions(layers) &&
    !words.some(({ text }) => REWRITING.test(baseName(text)));
}

/** A program's name in lower case, or "" for a project's own script, such as `./scripts/test`. */
function systemProgram(word: string): string {
  return word.includes("/") && !/^(\/usr)?\/bin\//.test(word)
    ? ""
    : programName(word).toLowerCase();
}

/**
 * Whether a command only wraps others that `readShell` lists separately, as `sudo` and `sh -c` do.
 */
function onlyStartsOthers(words: Word[]): boolean {
  return unwrap(words).length > 1 ||
    typeof shellScript(programName(words[0].text), words.slice(1)) === "object";
}

function tasksOf(pattern: string): Task[] {
  return cached(tasks, pattern, () => {
    const [, folder, command = pattern] = /^\s*cd\s+([^\s&;|]+)\s*&&\s*(.*)$/s.exec(pattern) ?? [];
    // A script's folder is shown, so that the command can be run as shown, but not matched.
    const [scriptFolder = ""] = /^[\w./-]*\/(?=[\w.-])/.exec(command) ?? [];
    return globsOf(command.slice(scriptFolder.length)).map((globs): Task => {
      const start = Math.max(0, globs.findIndex(({ isEllipsis }) => !isEllipsis));
      const words = globs.map(({ text }) => plainWord(text));
      const found = words.length > start ? placesOf(words.slice(start)) : [];
      const rest = globs.filter((_, at) => !found.some((place) => place.words.includes(words[at])));
      const shown = globs.slice(start).map(({ text }) => text.includes(" ") ? `'${text}'` : text);
      const places = found.map(({ kind, value }) => ({ kind, name: value.text }));
      if (folder) places.unshift({ kind: "folder", name: folder.replace(/['"]/g, "") });
      return {
        ...toAlternative(rest, patternErrorThrower(pattern)),
        text: (folder ? `cd ${folder} && ` : "") + scriptFolder + shown.join(" "),
        places,
      };
    });
  });
}

/** A filter without the marks for dependencies, and a manifest's path without its file name. */
function filterNames(filter: string): string[] {
  return filter.split(",").map((name) =>
    name.replace(/^\.\.\.\^?|\^?\.\.\.$|^[=:{]|\}$/g, "").replace(/(^|\/)Cargo\.toml$/, "") || "."
  );
}

/** A folder matches by the end of its path. A package's name matches its folder, or one of that name. */
function runsInPlaces(
  { places }: Task,
  run: LocatedRun,
  packageNames: PackageNames = () => [],
): boolean {
  if (places.length === 0) return true;
  const clean = (path: string): string => path.replace(/^(\.\.?(\/|$))+|\/+$/g, "");
  const filters = packageFilters(run).map(clean);
  const folder = run.folder ?? "";
  return places.every(({ kind, name: written }) =>
    (kind === "filter" ? filterNames(written) : [written]).map(clean).every((name) =>
      name === "" || `/${folder}`.endsWith(`/${name}`) ||
      filters.some((filter) =>
        baseName(filter) === baseName(name) || packageNames(name).includes(filter)
      ) ||
      (kind === "filter" &&
        (baseName(folder) === baseName(name) || [folder, ...filters].some((one) =>
          packageNames(one).includes(name)
        ) ||
          placesOf(run.words).some(({ value }) => value.text === written)))
    )
  );
}

/** The program and its first operands are the pattern's, directly or behind a known runner. */
function matchesExactly(task: Task, run: Run): boolean {
  return unwrapRunners(run.words).some((layer) => {
    if (!isProgramOf(task, layer[0].text)) return false;
    const program = canonicalName(layer[0].text);
    const [wanted, given] = comparableOperands(task, layer);
    const hasTask = RUNS_TARGETS.has(program)
      ? wanted.concat(...task.later).every(({ test }) => given.some(({ text }) => test(text)))
      : hasOperands({ ...task, operands: wanted }, given);
    return hasTask && hasOptions(task, argumentsOf(layer));
  });
}

/** The pattern's words appear in order anywhere in a command that may run them. */
function matchesLoosely(task: Task, command: Word[]): boolean {
  const layers = unwrapRunners(command);
  const innermost = layers.at(-1)!;
  const hasWordsInOrder = (words: Word[]): boolean => {
    if (!isProgramOf(task, words[0].text) || !hasOptions(task, argumentsOf(words))) return false;
    const [first, given] = comparableOperands(task, words);
    const wanted = first.concat(...task.later);
    const isOtherTask = PACKAGE_MANAGERS.has(canonicalName(words[0].text)) &&
      OTHER_TASKS.has(given[0]?.text) && wanted.length > 0 && !wanted[0].test(given[0].text);
    let found = 0;
    for (const { text } of given) if (wanted[found] && isOperand(wanted[found], text)) found++;
    return found === wanted.length && !isOtherTask;
  };
  const isFound = layers.some(hasWordsInOrder) ||
    innermost.slice(1, MAX_RUNNER_WORDS).some(({ text }, at) =>
      isProgramOf(task, text)
        ? hasWordsInOrder(innermost.slice(at + 1, MAX_SEARCHED_WORDS))
        : /^(-l?c|--run)$/.test(innermost[at].text) &&
          chainedCommands(text).some((words) => unwrapRunners(words).some(hasWordsInOrder))
    );
  return isFound && !onlyStartsOthers(command) && !onlyMentions(layers);
}

/** The commands of a simple script that the reader does not parse, as in `nix-shell --run 'a && b'`. */
function chainedCommands(script: string): Word[][] {
  if (/[;|\n]/.test(script)) return [];
  return script.split("&&", MAX_RUNNER_WORDS)
    .flatMap((part) => unwrap(part.trim().split(/\s+/).map((text) => plainWord(text))));
}

/** Whether a command prints, searches, edits or installs what its operands name. */
function onlyMentions(layers: Word[][]): boolean {
  const program = systemProgram(layers.at(-1)![0].text);
  // In `pnpm test`, the word after the runner is a script, not the program `test`.
  const isScript = RUN_IS_OPTIONAL.has(programName(layers.at(-2)?.[0].text ?? ""));
  if (!isScript && (READ_ONLY.has(program) || TAKES_DATA.has(program))) return true;
  return layers.some((words) => {
    const [first, second] = argumentsOf(words).operands.map(({ text }) => text);
    return PACKAGE_MANAGERS.has(canonicalName(words[0].text)) &&
      INSTALLS.has(first === "tool" || first === "global" ? second : first);
  });
}

function isProgramOf(task: Task, word: string): boolean {
  return hasProgram(task, word) || canonicalName(task.program.text) === canonicalName(word);
}

/**
 * A file may be given by a longer path: `./tools/gen.py` for `gen.py`. Go's `./a/...` stands for the
 * packages in and below `./a`, and for no others.
 */
function isOperand({ text, test }: Glob, word: string): boolean {
  if (test(word)) return true;
  const tree = /^(?:\$\(go list )?(\.\/(?:\S*\/)?)\.\.\.(?![^ |)])/.exec(word)?.[1];
  if (tree) return `${text}/`.startsWith(tree);
  const bare = (path: string): string => path.replace(/^\.\/|\/$/g, "");
  return /[./]/.test(text) && `/${bare(word)}`.endsWith(`/${bare(text)}`);
}

/** The pattern's leading operands and the command's operands, normalised for comparison. */
function comparableOperands(task: Task, words: Word[]): [wanted: Glob[], given: Word[]] {
  const program = canonicalName(words[0].text);
  const placeWords = new Set(placesOf(words).flatMap((place) => place.words));
  let wanted = task.operands;
  let given = argumentsOf(words).operands.filter((word) => !placeWords.has(word));
  if (program === "gradle") {
    // `-x test` leaves that task out, unless the pattern itself asks for that.
    const excludes = (word?: { text: string }): boolean =>
      /^(-x|--exclude-task)$/.test(word?.text ?? "");
    const excluded = task.options.some(excludes)
      ? []
      : words.filter((_, at) => excludes(words[at - 1]));
    given = given.filter(({ text }) => !excluded.some((word) => word.text === text));
    // `:app:test` is the task `test` of one project.
    given = given.flatMap((word) => [word, plainWord(word.text.split(":").at(-1))]);
  } else if (RUN_IS_OPTIONAL.has(program)) {
    const withoutRun = <T extends { text: string }>(all: T[]): T[] =>
      all.length > 1 && /^run(-script)?$/.test(all[0].text) ? all.slice(1) : all;
    if (!hasOperands(task, given)) [wanted, given] = [withoutRun(wanted), withoutRun(given)];
  }
  if (PACKAGE_MANAGERS.has(program) && given[0]?.text === "t" && wanted[0]?.text === "test") {
    given = [plainWord("test"), ...given.slice(1)];
  }
  return [wanted, given];
}
