// Finds a command's working folder, which may differ from the shell's, and its package filters.
import { ancestors } from "../../util/paths.ts";
import { findOption, programName, readArguments, readOption, valueOptionsOf } from "./arguments.ts";
import type { Disk, NewWorkTree } from "./disk.ts";
import { canonicalName, unwrapRunners } from "./runners.ts";
import { plainWord, type Word } from "./syntax.ts";

/** The options with which a program changes to a folder before it does anything. */
const FOLDER_OPTIONS: Readonly<Record<string, string>> = {
  git: "-C",
  make: "-C --directory",
  npm: "-C --prefix",
  pnpm: "-C --dir",
  yarn: "--cwd",
  bun: "--cwd",
  uv: "--directory",
  poetry: "-C --directory",
  cargo: "-C",
  go: "-C",
};
/** The options that narrow a command to some packages, by name or by path. */
const FILTER_OPTIONS: Readonly<Record<string, string>> = {
  npm: "-w --workspace",
  npx: "-w --workspace",
  pnpm: "-F --filter",
  bun: "-F --filter",
  turbo: "-F --filter",
  lerna: "--scope",
  uv: "--package --project",
  poetry: "-P --project",
  pdm: "-p --project",
  cargo: "-p --package --manifest-path",
  mvn: "-pl --projects",
};
/** Runners that also read the options after the name of the script or program. */
const READS_ALL_OPTIONS = ["npm", "pnpm", "yarn", "bun"];
/** The options of `git init`, `git clone` and `git worktree add` that take a value. */
const NEW_TREE_OPTIONS = "-B -b -c -j -o -u --branch --config --depth --filter --initial-branch " +
  "--jobs --object-format --origin --reason --reference --separate-git-dir --template";

/** The folder that a command works in; undefined if bee cannot tell, or if the line itself creates that work tree. */
export function workingFolderOf(
  command: Word[],
  disk: Disk,
): { folder: string | undefined; newTree?: NewWorkTree } {
  const folder = chosenFolder(command, disk);
  if (disk.newWorkTrees.size === 0) return { folder };
  const newTree = (folder === undefined ? [folder] : ancestors(folder))
    .map((above) => disk.newWorkTrees.get(above)).find(Boolean);
  return newTree ? { folder: undefined, newTree } : { folder };
}

function chosenFolder(command: Word[], disk: Disk): string | undefined {
  return disk.scoped(() => {
    for (const words of wordsByProgram(command)) {
      if (programName(words[0].text) === "git") {
        const args = readArguments("git", words.slice(1), true);
        if (disk.hasGitDirVariable || findOption(args, "--git-dir", "--work-tree")) {
          return undefined;
        }
      }
      for (const { kind, value } of placesIn(words)) {
        if (kind === "folder") disk.cwd = disk.resolve(value);
      }
    }
    return disk.cwd;
  });
}

/** A folder or a package filter that a command names, as in `-C web` or `--filter=web`. */
export interface Place {
  kind: "folder" | "filter";
  value: Word;
  /** The words of the command that name this folder or filter. */
  words: Word[];
}

/** The places that a command and the programs behind its runners name. */
export function placesOf(command: Word[]): Place[] {
  return wordsByProgram(command).flatMap(placesIn);
}

/** Splits a command at its runners, and returns the words that belong to each program. */
function wordsByProgram(command: Word[]): Word[][] {
  return unwrapRunners(command).map((words, at, layers) =>
    READS_ALL_OPTIONS.includes(programName(words[0].text))
      ? words
      : words.slice(0, words.length - (layers[at + 1]?.length ?? 0))
  );
}

function placesIn([program, ...words]: Word[]): Place[] {
  const name = canonicalName(program.text);
  const [folders, filters] = [FOLDER_OPTIONS, FILTER_OPTIONS]
    .map((table) => Object.hasOwn(table, name) ? table[name].split(" ") : []);
  if (folders.length + filters.length === 0) return [];
  const places: Place[] = [];
  // The `-C` of `git commit -C HEAD` is not a folder.
  const end = words.length -
    (name === "git" ? readArguments(name, words, true).operands.length : 0);
  for (let at = 0; at < end && words[at].text !== "--"; at++) {
    const word = words[at];
    if (name === "yarn" && word.text === "workspace" && words[at + 1]) {
      places.push({ kind: "filter", value: words[++at], words: [word, words[at]] });
    }
    if (word.text[0] !== "-") continue;
    const { names, value } = filters.includes(word.text)
      ? { names: [word.text], value: undefined }
      : readOption(word, [...folders, ...filters, ...valueOptionsOf(name)]);
    const option = names.at(-1)!;
    const kind = folders.includes(option) ? "folder" : filters.includes(option) && "filter";
    if (kind && value) places.push({ kind, value, words: [word] });
    else if (kind && words[++at]) places.push({ kind, value: words[at], words: [word, words[at]] });
  }
  return places;
}

/** Whether a word sets a variable that tells git where to work. */
export function setsGitFolder({ text }: Word): boolean {
  return /^GIT_(DIR|WORK_TREE)=/.test(text);
}

/**
 * Records a command's effect on later git commands: exporting `GIT_DIR`, or creating a work tree.
 */
export function noteGitState(command: Word[], disk: Disk): void {
  const [program, ...words] = command;
  const name = programName(program.text);
  if (name === "export") disk.hasGitDirVariable ||= words.some(setsGitFolder);
  const git = name === "git" ? readArguments(name, words, true).operands : [];
  const target = newWorkTree(git);
  if (!target) return;
  disk.scoped(() => {
    disk.cwd = chosenFolder(command, disk);
    const root = disk.resolve(target);
    const isInit = git[0].text === "init";
    if (root === undefined ? !isInit : disk.isWorkTree(root)) return;
    const [source] = readArguments("", git.slice(1), false, NEW_TREE_OPTIONS).operands;
    const isClone = git[0].text === "clone" && !source.dynamic;
    const origin = isInit ? "" : isClone ? source.text : undefined;
    disk.newWorkTrees.set(root, { root, origin });
  });
}

/** The folder in which a git command creates a work tree, if it creates one. */
export function newWorkTree([action, ...words]: Word[]): Word | undefined {
  const [first, second] = readArguments("", words, false, NEW_TREE_OPTIONS).operands;
  switch (action?.text) {
    case "init":
      return first ?? plainWord(".");
    case "worktree":
      return first?.text === "add" ? second : undefined;
    case "clone": {
      const name = first?.text.split(/[/:]/).findLast(Boolean)?.replace(/\.git$/, "");
      return second ?? (name ? { ...first, text: name, base: undefined } : undefined);
    }
  }
}
