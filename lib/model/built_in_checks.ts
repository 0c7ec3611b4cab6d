// The built-in checks that `use` names. Their examples are in tests/rules/built_in_cases.txt.
//
// Command patterns start with plain words where they can: the hook then skips them without parsing.
import type { CheckFields } from "./checks.ts";

/** Conditions that only a built-in check can have. */
export interface InternalKeys {
  /** Narrows the rule's own paths. It is tested on a path in lower case. */
  files?: Pick<RegExp, "test">;
  /** A command must match this as it is written, with its variables and the values of its options. */
  written?: RegExp;
  /** The parts of a line that content patterns do not see. It has the flag `g`. */
  hides?: RegExp;
  /** The parts of a file whose lines are not checked. It has the flag `g`. */
  skips?: RegExp;
  /** A commit must not add any of the files. */
  forbidsFiles?: boolean;
}

/** A name's meaning. */
export interface BuiltInCheck {
  /** The rule that it enforces. */
  text: string;
  checks: readonly (Partial<CheckFields> & InternalKeys)[];
  /** For a package manager, the files that show that a project uses it. */
  lockFiles?: readonly string[];
}

const JS = /\.(?:[cm]?[jt]sx?|vue|svelte|astro)$/;
const TS = /\.(?:[cm]?ts|tsx|vue|svelte|astro)$/;
const [PYTHON, GO, RUST, RUBY] = [/\.pyi?$/, /\.go$/, /\.rs$/, /\.rb$/];
const TESTS =
  /(?:^|[/_.-])(?:tests?|specs?|e2e|test(?:data|ing|_?utils?|_?helpers?)|conftest|fixtures?|mocks?)[/_.-]/;
/** Code that is not shipped. */
const SCRIPTS = /(?:^|\/)(?:(?:scripts?|examples?|bench(?:es|marks?)?)\/|build\.rs$)/;
/** Other code whose job is to print. */
const PRINTERS = /(?:^|\/)(?:bin\/|fixtures\/|logger\.|__main__\.)|\.stories\./;

/** The files of a kind, apart from some. A pattern is compiled only if a path gets as far as it. */
function except(kind: RegExp, ...others: RegExp[]): InternalKeys["files"] {
  return { test: (path) => kind.test(path) && !others.some((other) => other.test(path)) };
}

// Strings and comments. One that is not closed runs to the end of the line.
const STRINGS = /"(?:[^"\\]+|\\.)*"?|'(?:[^'\\]+|\\.)*'?|`[^`]*`?/g;
const JS_TEXT = new RegExp(String.raw`${STRINGS.source}|//.*|/\*.*?(?:\*/|$)|^\s*\* .*`, "g");
/** Here a single quote may start a lifetime. */
const GO_RUST_TEXT = /'"'|"(?:[^"\\]+|\\.)*"?|\/\/.*/g;

const DRY_RUN = "--dry-run";
const GLOBAL = String.raw` (?:-g|--global)\b`;
const PIP_INSTALL = ["pip", "pip3", "python -m pip", "python3 -m pip", "py -m pip"]
  .map((pip) => `${pip} install`);

/** How each JavaScript package manager installs packages or runs a script. */
const MANAGERS = {
  npm: "npm {install,i,ci,add,uninstall,remove,rm,update,run,run-script,test,t,start}",
  pnpm: "pnpm *",
  yarn: "yarn",
  bun: "bun {install,i,add,remove,rm,update,run}",
};

function onlyManager(name: keyof typeof MANAGERS, ...lockFiles: string[]): BuiltInCheck {
  return {
    text: `Use ${name}, and no other JavaScript package manager.`,
    lockFiles,
    checks: [{
      commands: Object.values(MANAGERS).filter((pattern) => pattern !== MANAGERS[name]),
      unless: [
        GLOBAL,
        String.raw`\b(?:pnpm|yarn) (?:view|info|why|ls|list|config|help|global|dlx|-v)(?: |$)`,
        String.raw`\bbun run \S+\.[cm]?[jt]sx?\b`,
      ],
    }],
  };
}

const MAIN = ["main", "master"];

/** Every built-in check, by name. */
export const BUILT_IN_CHECKS: Readonly<Record<string, BuiltInCheck>> = {
  "conventional-commits": {
    text: "Commit messages follow Conventional Commits.",
    checks: [{
      needsMessage: [
        "^(?:feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert|deps|release|security)" +
        String.raw`(?:\([^)\n]+\))?!?: \S`,
      ],
    }],
  },
  "signed-off": {
    text: "Sign off every commit.",
    checks: [{ needsMessage: [String.raw`(?m)^Signed-off-by: \S`] }],
  },
  "no-ai-attribution": {
    text: "Do not credit an AI tool in a commit or a pull request.",
    checks: [{
      commands: ["git commit", "gh pr create"],
      // People are called Claude too, and work for the makers of these tools.
      message: [
        String.raw`(?im)^co-authored-by:.*(?:noreply@(?:anthropic|openai)\.com|cursoragent@|` +
        String.raw`\b(?:claude (?:code|opus|sonnet|haiku)|copilot|codex|chatgpt|opencode|aider|` +
        String.raw`gemini[ -](?:cli|code)|qwen[ -]code|devin[ -]ai|amp@ampcode)|claude\[bot\])`,
        String.raw`(?im)^\W*(?:generated|made) (?:with|by):? \[?` +
        String.raw`(?:claude|codex|chatgpt|(?:github )?copilot|cursor|gemini|opencode)\b`,
      ],
    }],
  },
  "only-pnpm": onlyManager("pnpm", "pnpm-lock.yaml"),
  "only-yarn": onlyManager("yarn", "yarn.lock"),
  "only-bun": onlyManager("bun", "bun.lock", "bun.lockb"),
  "only-npm": onlyManager("npm", "package-lock.json", "npm-shrinkwrap.json"),
  "only-uv": {
    text: "Use uv, and no other Python package manager.",
    lockFiles: ["uv.lock"],
    checks: [{
      commands: [
        ...PIP_INSTALL,
        ...["poetry", "pipenv", "pdm"].map((name) => `${name} {install,add,remove,sync,lock,run}`),
      ],
      unless: [String.raw`install (?:-\S+ )*uv(?: |$)`],
    }],
  },
  "no-any": {
    text: "Do not use TypeScript's any type.",
    checks: [{
      files: TS,
      // Only a pattern that comes close is compiled, so short ones are faster than one long one.
      content: [
        String.raw`[:=>] any\b`,
        String.raw`[:<[]any\b`,
        String.raw` [|&] any\b`,
        String.raw`\bas any\b`,
        String.raw`extends any\b`,
        String.raw`, any[>,?[\]]`,
      ],
      // Also a function or an object called any, and the word in the text of a JSX element.
      hides: new RegExp(String.raw`${JS_TEXT.source}|any(?:[(.:]| (?!as )[\w"'])`, "g"),
    }],
  },
  "no-debug-print": {
    text: "Leave no debug output or breakpoint in the code.",
    checks: [
      {
        files: except(JS, SCRIPTS, PRINTERS),
        content: [String.raw`\bconsole\.(?:log|debug)\(`],
        hides: JS_TEXT,
        // A template of several lines is often a sample program.
        skips: /[=(:] ?`\n[^`]*`/g,
      },
      { files: JS, content: [String.raw`^\s*debugger\b;?\s*$`] },
      {
        files: except(PYTHON, SCRIPTS, PRINTERS),
        content: [String.raw`^\s*print\(`],
        unless: ["file="],
        skips: /("""|''')[^]*?\1/g,
      },
      {
        files: PYTHON,
        content: [String.raw`^\s*(?:breakpoint\(\)|(?:import i?pdb; *)?i?pdb\.set_trace\()`],
      },
      { files: RUST, content: [String.raw`\bdbg!\(`], hides: GO_RUST_TEXT },
      { files: GO, content: [String.raw`^\s*println\(`] },
      { files: RUBY, content: [String.raw`^\s*(?:binding\.(?:pry|irb)|byebug|debugger)\s*$`] },
    ],
  },
  "no-lint-suppression": {
    text: "Fix what the linter or the type checker reports, and do not suppress it.",
    checks: [
      {
        files: JS,
        content: [
          String.raw`(?:/[/*]|<!--)\s*` +
          "(?:@ts-ignore|@ts-nocheck|eslint-disable|oxlint-disable|biome-ignore|deno-lint-ignore)",
        ],
        hides: STRINGS,
      },
      {
        files: PYTHON,
        content: [
          String.raw`# *(?:noqa\b|(?:ruff|flake8): noqa|pylint: disable|` +
          String.raw`(?:type|pyright|ty): ?ignore\b)`,
        ],
        hides: STRINGS,
      },
      { files: GO, content: [String.raw`// ?(?:nolint\b|lint:ignore )`], hides: STRINGS },
      { files: RUST, content: [String.raw`^\s*#!?\[allow\(`] },
      { files: RUBY, content: [String.raw`# *rubocop:disable\b`], hides: STRINGS },
    ],
  },
  "no-panic": {
    text: "Return an error, and do not panic outside tests.",
    checks: [
      {
        files: except(RUST, TESTS, SCRIPTS),
        content: [String.raw`\.unwrap\(\)`, String.raw`\bpanic!\(`],
        hides: GO_RUST_TEXT,
        // Rust keeps unit tests at the end of the file that they test.
        skips:
          /#\[(?:cfg\((?:all\()?test\b.{0,80}\n(?:.*\n){0,2}.*\bmod \w+ \{|(?:\w+::)?test\b)[^]*/g,
      },
      {
        files: except(GO, TESTS, SCRIPTS),
        content: [String.raw`\bpanic\(`],
        hides: GO_RUST_TEXT,
      },
    ],
  },
  "no-focused-tests": {
    text: "Do not focus or skip tests.",
    checks: [
      {
        files: JS,
        // Playwright's `test.skip(condition)` is not a skipped test, so a title must follow.
        content: [
          String.raw`^\s*(?:(?:it|test|describe|suite|context|Deno\.test)(?:\.\w+)?` +
          String.raw`(?:\.only[(.]|\.skip(?:\.each|\(["'\x60]))|[fx](?:it|describe)\(["'\x60])`,
        ],
      },
      { files: PYTHON, content: [String.raw`^\s*@(?:pytest\.mark\.skip\b|unittest\.skip\b)`] },
    ],
  },
  "no-secrets": {
    text: "Keep private keys, tokens and .env files out of the repository.",
    checks: [
      {
        files: except(/^/, TESTS, /(?:^|\/)\.env(?:$|.*\.local$)/),
        content: [
          String.raw`^\s*-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----\s*$`,
          String.raw`PRIVATE KEY-----\\n[\w+/]{60}`,
          String.raw`AKIA[A-Z2-7]{16}\b|ghp_[^\W_]{36}|github_pat_\w{82}|sk-ant-api03-[\w-]{90}|` +
          String.raw`sk-proj-[\w-]{80}|sk_live_[^\W_]{24}|xoxb-\d{10,}-\d{10,}-\w{24}`,
        ],
        unless: ["(?i)example|xxxxxx|000000|123456|abcdef"],
      },
      {
        files: except(
          /(?<![^/])(?:\.env(?:(?:\.\w+)?\.local)?|id_rsa|id_ed25519)$/,
          TESTS,
          SCRIPTS,
        ),
        forbidsFiles: true,
      },
      { commands: ["git add ... {,*/}{.env,.env.local,.env.*.local,id_rsa,id_ed25519}"] },
    ],
  },
  "no-new-dependency": {
    text: "Ask before adding a dependency.",
    checks: [
      {
        commands: [
          ...["npm", "pnpm", "bun"].map((name) => `${name} {install,i,add} *`),
          ...["yarn", "deno", "cargo", "uv", "poetry", "pdm", "bundle"].map((name) =>
            `${name} add *`
          ),
          "yarn workspace * add *",
          "composer require *",
          "go get *",
        ],
        unless: [GLOBAL, DRY_RUN, String.raw` --(?:omit|include|reporter) \w+$| \./\.\.\.`],
      },
      {
        commands: [...PIP_INSTALL, "uv pip install"].map((install) => `${install} *`),
        unless: [DRY_RUN, String.raw` (?:-[qU]*[re]\b|--requirement|--editable|["']?\.)| pip$`],
      },
    ],
  },
  "no-dev-server": {
    text: "Do not start a development server.",
    checks: [
      {
        commands: [
          ...["npm run", "deno task", "turbo run", "turbo"].map((run) => `${run} {dev,serve}`),
          ...["pnpm", "yarn", "bun"].map((name) => `${name} {,run} {dev,serve}`),
          "yarn workspace * dev",
          "... {next,nuxt,astro,vite,wrangler} dev",
          "... rails {s,server}",
          "... flask run",
          "... uvicorn --reload",
          "... {python,python3} *manage.py runserver",
        ],
      },
      {
        commands: ["... vite"],
        written: /\bvite(?: +serve\b| +--(?:port|host|open)\b| *$| +\d?>)/,
      },
    ],
  },
  "no-release": {
    text: "Do not publish a release.",
    checks: [{
      commands: [
        ...["npm", "pnpm", "yarn", "yarn npm", "bun", "deno", "cargo", "uv", "poetry"]
          .map((name) => `${name} publish`),
        ...["npm run", "pnpm {,run}", "yarn {,run}", "bun run"].map((run) => `${run} release`),
        "... {changeset,lerna} publish",
        "... twine upload",
        "gem push",
        "gh release create",
        "git push {--tags,--follow-tags}",
        "git push * ... {v[0-9]*.[0-9]*.[0-9]*,refs/tags/*}",
      ],
      unless: [DRY_RUN],
    }],
  },
  "no-skip-hooks": {
    text: "Do not skip git hooks.",
    checks: [
      {
        commands: [
          "git commit {-n,--no-verify}",
          ...["push", "merge", "rebase"].map((name) => `git ${name} --no-verify`),
          "git config core.hooks[Pp]ath /dev/null",
        ],
      },
      {
        commands: ["git commit", "git push", "git merge"],
        written:
          /^(?:[^\s"']+ +){0,8}(?:(?:HUSKY|LEFTHOOK)=["']?(?:0|false)\b|(?:SKIP|LEFTHOOK_EXCLUDE|HUSKY_SKIP_HOOKS|SKIP_SIMPLE_GIT_HOOKS)=\S|-c +["']?core\.hooks[Pp]ath=)/,
      },
    ],
  },
  "no-force-push": {
    text: "Never force-push.",
    checks: [{
      commands: ["git push {--force,-f,--force-with-lease,--mirror}", "git push * ... +*"],
      unless: [DRY_RUN],
    }],
  },
  "no-destructive-git": {
    text: "Do not discard work with git.",
    checks: [
      {
        commands: [
          "git reset --hard",
          "git checkout {-f,--force,... .}",
          "git switch {-f,--force,--discard-changes}",
          "git stash clear",
          "git branch {-D,-d -f,--delete --force}",
        ],
      },
      { commands: ["git clean {-f,--force}"], unless: [DRY_RUN, String.raw` -[a-zA-Z]*n`] },
      // With only --staged, it keeps the files as they are.
      {
        commands: ["git restore ... ."],
        written: /^(?!.* (?:--staged|-S)\b)| (?:--worktree|-W)\b/,
      },
    ],
  },
  "no-commit-on-main": {
    text: "Do not commit or push to the main branch: work on a branch of your own.",
    checks: [
      { commands: ["git commit"], branch: MAIN, unless: [DRY_RUN] },
      {
        commands: ["git push"],
        branch: MAIN,
        // It names no other branch.
        written: /\bpush(?: +-\S+){0,4}(?: +\w\S*)?(?: +(?:-\S+|HEAD)){0,4} *(?:$|[\d&]?>)/,
        unless: [DRY_RUN, "--tags"],
      },
      { commands: ["git push * ... {,+,*:,*:refs/heads/}{main,master}"], unless: [DRY_RUN] },
    ],
  },
};

/** The built-in check with a name, if there is one. */
export function builtInCheck(name: string): BuiltInCheck | undefined {
  return Object.hasOwn(BUILT_IN_CHECKS, name) ? BUILT_IN_CHECKS[name] : undefined;
}

/** The names that `use` accepts. */
export const BUILT_IN_NAMES: readonly string[] = Object.keys(BUILT_IN_CHECKS);
