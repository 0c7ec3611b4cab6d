// Which package scripts and make targets a command runs, and whether the repository defines them.
import { parseJsonObject } from "../../../agents/native_loading.ts";
import { baseName, readArguments } from "../../../match/shell/arguments.ts";
import { parsePosix } from "../../../match/shell/posix.ts";
import { newLimits, type Word } from "../../../match/shell/syntax.ts";
import { tryReadUnlessLinkedOut } from "../../../util/files.ts";
import { isObject } from "../../../util/json.ts";
import { withoutBom } from "../../../util/text.ts";

/** A script or a target that nothing defines. */
export interface UndefinedTask {
  kind: "script" | "target";
  name: string;
}

const NAME = /^[a-z][\w:-]*[a-z\d]$/i;
const PLACEHOLDER = /^(?:foo|bar|x+|my-.*|your-.*|some-.*|.*-name|script|target|task|command)$/i;
/** pnpm, Yarn and Bun also run installed programs by name. These names can only be scripts. */
const SCRIPT_NAME = /:|^(?:build|check|dev|format|lint|start|test|type-?check)$/;
const MAKEFILE = /^(?:GNUm|[Mm])akefile|\.(?:mk|make|mak)$/;
/** If the repository has one of these files, some makefiles may be generated or in a submodule. */
const IMPLIES_OTHER_MAKEFILES =
  /^(?:CMakeLists\.txt|configure.*|Makefile\.(?:am|in|PL)|\.gitmodules)$/;

/** The `package.json` files and makefiles of a repository, each read on first use. */
export class Manifests {
  #hasScript?: (name: string) => boolean;
  #hasTarget?: (name: string) => boolean;

  constructor(private readonly root: string, private readonly tracked: readonly string[]) {}

  /** The tasks of a shell line that no manifest defines. In doubt, a task counts as defined. */
  undefinedIn(line: string): UndefinedTask[] {
    if (!/\b(?:p?npm|yarn|bun|make) /.test(line)) return [];
    return parsePosix(line, newLimits()).flatMap(({ words }) => tasksRunBy(words))
      .filter(({ name }) => NAME.test(name) && !PLACEHOLDER.test(name))
      .filter(({ kind, name }) =>
        kind === "script"
          ? !(this.#hasScript ??= scriptTest(this.#read(/^package\.(json5?|yaml)$/)))(name)
          : !(this.#hasTarget ??= targetTest(this.#read(MAKEFILE), this.tracked))(name)
      );
  }

  /** The texts of the tracked files whose name matches. Empty if any of them cannot be read. */
  #read(name: RegExp): string[] {
    const texts = this.tracked.filter((path) => name.test(baseName(path)))
      .map((path) => tryReadUnlessLinkedOut(this.root, `${this.root}/${path}`));
    return texts.includes(undefined) ? [] : texts.map((text) => withoutBom(text!));
  }
}

function tasksRunBy([program, ...rest]: Word[]): UndefinedTask[] {
  if (!/^(?:p?npm|yarn|bun|make)$/.test(program?.text)) return [];
  const { options, operands } = readArguments(program.text, rest);
  const [first, second] = operands.map(({ text }) => text);
  if (program.text === "make") {
    // An option may name another makefile, and more words may be a sentence: "make sure that".
    const targets = operands.filter(({ text }) => !text.includes("="));
    const isPlain = options.length === 0 && targets.length === 1;
    return isPlain ? [{ kind: "target", name: targets[0].text }] : [];
  }
  if (options.some(({ text }) => text === "--if-present")) return [];
  const name = (first === "run" ? second : first) ?? "";
  const isScript = first === "run"
    ? program.text.endsWith("npm") || SCRIPT_NAME.test(name)
    : /^(?:pnpm|yarn)$/.test(program.text) && SCRIPT_NAME.test(name);
  // `env` and `start` work even if no such script is defined.
  return isScript && !/^(?:env|start)$/.test(name) ? [{ kind: "script", name }] : [];
}

function scriptTest(texts: readonly string[]): (name: string) => boolean {
  const manifests = texts.map(parseJsonObject);
  const names = new Set(
    manifests.flatMap(({ scripts }) => isObject(scripts) ? Object.keys(scripts) : []),
  );
  // A manifest that cannot be parsed may still define the script.
  const unparsed = texts.filter((_, at) => Object.keys(manifests[at]).length === 0).join("\n");
  return (name) => names.size === 0 || names.has(name) || unparsed.includes(name);
}

function targetTest(
  texts: readonly string[],
  tracked: readonly string[],
): (name: string) => boolean {
  const text = texts.join("\n").replace(/\\\r?\n/g, " ");
  const wordsAfter = (pattern: RegExp): string[] =>
    [...text.matchAll(pattern)].flatMap(([, words]) => words.match(/\S+/g) ?? []);
  const makefiles = new Set(tracked.map(baseName).filter((name) => MAKEFILE.test(name)));
  const includesOthers = wordsAfter(/^ *[-s]?include +([^#\n]+)/gm)
    .some((path) => !makefiles.has(baseName(path)) && !path.includes(".env"));
  const hasUntracked = tracked.some((path) => IMPLIES_OTHER_MAKEFILES.test(path));
  const targets = wordsAfter(/^([^\t#:=\n][^#:=\n]*):(?!:?=)/gm);
  if (texts.length === 0 || includesOthers || hasUntracked || targets.includes(".DEFAULT")) {
    return () => true;
  }
  const words = new Set(text.match(/[\w-]+/g));
  return (name) =>
    targets.some((target) => {
      const parts = target.replaceAll("\\", "").split(/%|\$[({].*[)}]|\$./);
      if (parts.length === 1) return parts[0] === name;
      // A target that is only a variable has its name somewhere else in the file.
      if (parts.join("") === "" && target !== "%") return words.has(name);
      return name.startsWith(parts[0]) && name.endsWith(parts.at(-1)!);
    }) || name.includes(":");
}
