// Chooses the globs of a proposed check, from a sentence's words and the repository's files.
import { baseName } from "../../match/shell/arguments.ts";
import { ancestors } from "../../util/paths.ts";

/** The endings of source files, by language. Languages that share their tools share a row. */
const LANGUAGES: readonly { names: RegExp; endings: string[]; tools?: RegExp }[] = [
  ["c|c\\+\\+", "c h cc cpp cxx c++ hh hpp hxx h++ m mm", "clang-format|clang-tidy"],
  ["csharp", "cs fs", "dotnet"],
  ["dart", "dart", "dart|flutter"],
  ["elixir", "ex exs", "mix"],
  ["go", "go", "go|gofmt|golangci-lint"],
  ["java|kotlin|scala", "java kt scala", "gradlew?|mvnw?"],
  [
    "javascript|typescript|js|ts",
    "js jsx mjs cjs ts tsx mts cts vue svelte astro",
    "npm|npx|pnpm|yarn|bunx?|deno|eslint|biome|tsc|jest|vitest",
  ],
  ["php", "php", "composer|phpstan|phpunit"],
  ["python", "py", "uvx?|poetry|hatch|ruff|pytest|mypy|pyright|black|isort|flake8|tox"],
  ["ruby", "rb", "bundle|rubocop|rspec|rails|rake"],
  ["rust", "rs", "cargo|rustfmt"],
  ["swift", "swift", "swift|swiftlint"],
  ["terraform", "tf", "terraform"],
  ["haskell", "hs"],
  ["lua", "lua"],
  ["zig", "zig"],
].map(([names, endings, tools]) => ({
  names: new RegExp(`^(${names})$`, "i"),
  endings: endings.split(" "),
  tools: tools ? new RegExp(`(^|&& )(\\S*/)?(${tools})( |$)`) : undefined,
}));
/** A regular expression for the name of any of those languages. */
export const LANGUAGE_NAMES: string = LANGUAGES.map(({ names }) => names.source.slice(2, -2)).join(
  "|",
);
const SOURCE_ENDINGS = new Set(LANGUAGES.flatMap(({ endings }) => endings));
const OTHER_ENDINGS = /\.(json|ya?ml|toml|lock|md|txt|xml|sql|proto|prisma|sum|mod|snap|css|html)$/;

const LOCK_FILES = {
  pnpm: ["pnpm-lock.yaml"],
  yarn: ["yarn.lock"],
  bun: ["bun.lock", "bun.lockb"],
  npm: ["package-lock.json"],
  uv: ["uv.lock"],
};

/** A language with a smaller share of the source files is not a main one. */
const MAIN_SHARE = 0.05;

/** The files in and below the folder of a rule file. */
export class FolderFiles {
  /** Each file and folder, and whether it is a folder. */
  readonly #paths = new Map<string, boolean>();
  /** The same by their last name. */
  readonly #names = new Map<string, boolean>();
  readonly #endings = new Map<string, number>();

  /** @param files Their paths from that folder. */
  constructor(files: readonly string[]) {
    for (const file of files) {
      for (const path of ancestors(file)) {
        this.#paths.set(path, path !== file);
        this.#names.set(baseName(path), path !== file);
      }
      const ending = endingOf(file);
      this.#endings.set(ending, (this.#endings.get(ending) ?? 0) + 1);
    }
  }

  /** The glob for a path that a sentence quotes; undefined if it may be something else. */
  globOf(code: string): string | undefined {
    if (!/^[\w.*/-]+$/.test(code) || code.includes("..") || !/\w/.test(code)) return undefined;
    const path = code.replace(/^\.?\//, "").replace(/\/\*{0,2}$/, "");
    if (code[0] === "/" && !this.#paths.has(path)) return undefined;
    if (path.includes("*")) return /\/\*{0,2}$/.test(code) ? `${path}/**` : path;
    // As in "the `.proto` files".
    if (/^\.\w+$/.test(path) && !this.#names.has(path) && hasKnownEnding(path)) return `*${path}`;
    const isFolder = this.#paths.get(path) ?? this.#names.get(baseName(path));
    const looksLikePath = /\/|^\.\w/.test(code) || hasKnownEnding(path);
    if (isFolder === undefined && !looksLikePath) return undefined;
    const inside = isFolder ?? /\/\*{0,2}$/.test(code) ? "/**" : "";
    // People often leave out the start of a long path.
    const isDeeper = !this.#paths.has(path) && (path + inside).includes("/") &&
      [...this.#paths.keys()].some((known) => known.endsWith(`/${path}`));
    return `${isDeeper ? "**/" : ""}${path}${inside}`;
  }

  /** Whether a quoted path is a file or a folder here. */
  has(code: string): boolean {
    return this.#paths.has(code.replace(/^\.?\/|\/\**$/g, ""));
  }

  /** The package managers whose lock file is in this folder. */
  packageManagers(): string[] {
    return Object.entries(LOCK_FILES).filter(([, names]) => names.some((name) => this.has(name)))
      .map(([manager]) => manager);
  }

  /** The glob for a language that a sentence names; undefined if it is none. */
  globOfLanguage(name: string): string | undefined {
    const language = LANGUAGES.find(({ names }) => names.test(name));
    return language && this.#globOf([language.endings]);
  }

  /** The glob for the source files that some commands are for. A Rust change needs no `pnpm lint`. */
  mainSources(commands: readonly string[]): string {
    const own = commands.map((code) => LANGUAGES.find(({ tools }) => tools?.test(code))?.endings);
    if (own.every((endings) => endings !== undefined)) return this.#globOf([...new Set(own)]);
    const count = (endings: Iterable<string>): number =>
      [...endings].reduce((sum, ending) => sum + (this.#endings.get(ending) ?? 0), 0);
    const least = Math.max(1, count(SOURCE_ENDINGS) * MAIN_SHARE);
    const main = LANGUAGES.map(({ endings }) => endings).filter((one) => count(one) >= least);
    return main.length > 0 ? this.#globOf(main) : "**";
  }

  /** The glob for those endings of some languages that occur here, or for all if none does. */
  #globOf(languages: readonly string[][]): string {
    const present = languages.flat().filter((ending) => this.#endings.has(ending));
    const endings = present.length > 0 ? present : languages.flat();
    return endings.length === 1 ? `*.${endings[0]}` : `*.{${endings.join(",")}}`;
  }
}

function hasKnownEnding(path: string): boolean {
  return SOURCE_ENDINGS.has(endingOf(path)) || OTHER_ENDINGS.test(path);
}

function endingOf(path: string): string {
  return baseName(path).split(".").slice(1).at(-1) ?? "";
}
