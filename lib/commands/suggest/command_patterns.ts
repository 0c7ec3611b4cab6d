// Turns a command that a sentence quotes into a command pattern, if it plainly is a command.
import { baseName } from "../../match/shell/arguments.ts";
import { OFTEN_BEHIND_RUNNER, RUNNERS } from "../../match/shell/runners.ts";

/**
 * Programs whose next word names the task, so the program's name alone does not identify a command.
 */
const LAUNCHERS = new Set([
  ...Object.keys(RUNNERS),
  ...("bazel cargo cmake composer deno dotnet go gradle gradlew just make mix mvn mvnw node npm nx " +
    "php python3 rake sbt swift task turbo zig").split(" "),
]);
/** Known programs. A code span that starts with any other word could be a function or a keyword. */
const PROGRAMS = new Set([
  ...LAUNCHERS,
  ...OFTEN_BEHIND_RUNNER.split(" "),
  ...("apt apt-get awk brew chmod clang-format ctest curl dart flutter gh git gofmt gofumpt " +
    "goimports golangci-lint grep helm kill killall kubectl ninja nox phpstan phpunit pip pip3 " +
    "pkill prek psql rm rustfmt sed sudo swiftlint terraform wget xcodebuild").split(" "),
]);
/** Patterns for the commands that have another common spelling. */
const SPELLINGS = new Map([
  ["git add -A", "git add {-A,--all}"],
  ["git add --all", "git add {-A,--all}"],
  ["npm install", "npm {install,i}"],
  ["pip", "{pip,pip3}"],
  ["pip install", "{pip,pip3} install"],
]);

const PLAIN_WORD = /^[\w@:=+./-]+$/;
const SCRIPT = /^(\.\/|(\.?[\w-]+\/)*(bin|scripts?|tools|hack)\/)[\w./-]*\w$|^[\w./-]+\.sh$/;
/** Runner prefixes to strip, since `needs-run` matches a command behind a runner anyway. */
const RUNNER =
  /^(?:(?:uv|poetry|pipenv|pdm) run(?: --frozen| --locked)?|npx|bunx|uvx|(?:pnpm|bundle) exec|python3? -m|bash|sh) (?!-)/;
/** Checklist commands that do not check anything: they set up, record, or never exit. */
const NO_CHECK =
  /^(git|gh|jj|gt|cd|export|source|echo|cat|ls|rm|cp|grep|rg|curl|docker)\b|[ :](dev|start|serve|watch|--watch|install|changeset)( |$)|^uv sync/;
/** A word that stands for the reader's own file, test or package. */
const PLACEHOLDER =
  /\b(foo|bar|path\/to|(my|your|some)[-_]\w+|[a-z]+[-_]name)\b|\b[A-Z][a-z]+[A-Z]/;

/**
 * The pattern for a forbidden command. With `behindRunners`, `npx prisma …` matches `prisma …`.
 * `shown` is the other code in the rule file; a word that is followed by an option there counts as
 * a program.
 */
export function forbiddenPattern(
  code: string,
  behindRunners: boolean,
  shown: readonly string[],
): string | undefined {
  if (SPELLINGS.has(code)) return SPELLINGS.get(code);
  const [first, ...rest] = code.replace(/ (\.\.\.|…)$/, "").split(" ");
  const words = rest.map((word) => /^<[\w-]+>$/.test(word) ? "*" : word);
  const program = baseName(first);
  const isKnown = PROGRAMS.has(first) || (SCRIPT.test(first) && program !== "test") ||
    (/^[a-z-]+( [a-z-]+)+$/.test(code) &&
      shown.some((one) => /^([a-z-]+)(?: [a-z-]+)* --[a-z]/.exec(one)?.[1] === first));
  const isPlain = words.every((word) => word === "*" || PLAIN_WORD.test(word));
  if (!isKnown || !isPlain || PLACEHOLDER.test(words.join(" "))) return undefined;
  const hasRunner = behindRunners && words.length > 0 &&
    OFTEN_BEHIND_RUNNER.split(" ").includes(program);
  // "Use `python3 x.py`, not `python x.py`" is about the name itself.
  const other = [first === "python" ? "python3" : "python", ...rest].join(" ");
  const isAnyPython = /^python3?$/.test(first) && words.length > 0 && !shown.includes(other);
  return [...hasRunner ? ["..."] : [], isAnyPython ? "{python,python3}" : program, ...words].join(
    " ",
  );
}

/** The pattern of a needed command. Options and paths are left out, so that a narrower run counts. */
export function neededPattern(code: string): string | undefined {
  const [, folder, inFolder] = /^(cd \w[\w./-]* && )([^&]*)$/.exec(code) ?? [];
  if (folder) return neededPattern(inFolder)?.replace(/^/, folder);
  if (NO_CHECK.test(code)) return undefined;
  const [first, ...rest] = code.replace(/^(?:[A-Z_]+=\S+ )+/, "").replace(RUNNER, "").split(" ");
  const isKnown = PROGRAMS.has(first) || SCRIPT.test(first) || RUNNER.test(code) ||
    (/^[a-z][\w-]*$/.test(first) && rest.length > 0);
  if (!isKnown || !PLAIN_WORD.test(first)) return undefined;
  const program = baseName(first);
  const end = rest.findIndex((word) => !/^[:+]?\w[\w:-]*$/.test(word));
  let words = end < 0 ? rest : rest.slice(0, end);
  if (LAUNCHERS.has(program) && /^(run|exec|)$/.test(words.join(" "))) words = rest;
  if (LAUNCHERS.has(program) && words.length === 0 && !/^[mr]ake$/.test(program)) return undefined;
  // A Gradle task may be run in any module.
  const pattern = [first, ...words].join(" ").replace(/ :[a-z]+[-_]name:/g, " *");
  const isPlain = words.every((word) => PLAIN_WORD.test(word)) && !PLACEHOLDER.test(pattern);
  return isPlain ? pattern : undefined;
}
