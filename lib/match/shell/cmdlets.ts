// What PowerShell's own commands do to files and to the current folder.
import { baseName } from "./arguments.ts";
import type { Effects } from "./effects.ts";
import { copyTargets, type Invocation, move, remove, runProgram } from "./programs.ts";
import { knownText, literalText, plainWord, type Word } from "./syntax.ts";

const ALIASES = new Map(Object.entries({
  ac: "add-content",
  cd: "set-location",
  clc: "clear-content",
  copy: "copy-item",
  cp: "copy-item",
  del: "remove-item",
  echo: "write-output",
  erase: "remove-item",
  mi: "move-item",
  move: "move-item",
  mv: "move-item",
  ni: "new-item",
  rd: "remove-item",
  ren: "rename-item",
  ri: "remove-item",
  rm: "remove-item",
  rmdir: "remove-item",
  rni: "rename-item",
  tee: "tee-object",
}));
const SWITCH =
  /^-(append|f|fo|force|nonewline|noclobber|passthru|r|rf|recurse|whatif|verbose|confirm)$/;
const RECURSE = ["-r", "-rf", "-recurse"];
/** With any of these parameters, bee cannot tell which of the named files are affected. */
const FILTERS = ["-include", "-exclude", "-filter"];

/** Records the effects of a cmdlet or a program, and returns its output if that is known. */
export function runCmdlet(run: Invocation, effects: Effects): string | undefined {
  const { disk } = effects;
  const lower = run.program.toLowerCase();
  const name = ALIASES.get(lower) ?? lower;
  const { named, positional } = readParameters(joinLists(run.words));
  if (named.has("-whatif")) return undefined;
  if (name === "write-output") return named.size === 0 ? linesFrom(positional) : undefined;
  const first = named.get("-path") ?? named.get("-literalpath") ?? named.get("-filepath") ??
    positional.shift();
  const value = named.get("-value") ?? named.get("-inputobject") ?? positional[0];
  const text = value ? linesFrom([value]) : run.input;
  const items = (): Word[] => first && !FILTERS.some((key) => named.has(key)) ? itemsOf(first) : [];
  switch (name) {
    case "set-content":
    case "add-content":
    case "out-file":
    case "tee-object":
      effects.send(disk.resolve(first), text, name === "add-content" || named.has("-append"));
      return name === "tee-object" ? text : undefined;
    case "new-item": {
      const leaf = named.get("-name");
      const path = disk.scoped(() => {
        if (leaf && first) disk.cwd = disk.resolve(first);
        return disk.resolve(leaf ?? first);
      });
      const type = named.get("-itemtype") ?? named.get("-type");
      if (/^d/i.test(type?.text ?? "")) disk.made.add(path);
      else effects.send(path, text, false);
      break;
    }
    case "remove-item":
      remove(items(), RECURSE.some((key) => named.has(key)), effects);
      break;
    case "clear-content":
      for (const path of items().flatMap((word) => disk.expand(word))) {
        effects.send(path, undefined, false);
      }
      break;
    case "rename-item": {
      const newName = named.get("-newname") ?? positional[0];
      const source = disk.resolve(first);
      if (!first || !source || !newName) break;
      // The new name is relative to the item's own folder.
      const target = {
        ...newName,
        text: `${source}/../${baseName(newName.text)}`,
        base: undefined,
      };
      move({ options: [], operands: [first, target] }, effects);
      break;
    }
    case "move-item": {
      // Without a destination, it moves to the current folder.
      const target = named.get("-destination") ?? positional[0] ?? plainWord("./");
      move({ options: [], operands: [...items(), target] }, effects);
      break;
    }
    case "copy-item": {
      const target = named.get("-destination") ?? positional[0];
      const operands = first && target ? [...itemsOf(first), target] : [];
      for (const path of copyTargets({ options: [], operands }, disk)) effects.change({ path });
      break;
    }
    case "set-location":
    case "push-location":
    case "pop-location": {
      const program = name === "set-location" ? "cd" : name.replace("-location", "d");
      return runProgram({ program, words: first ? [first] : [], input: undefined }, effects);
    }
    default:
      return runProgram(run, effects);
  }
  return undefined;
}

function readParameters(words: Word[]): { named: Map<string, Word>; positional: Word[] } {
  const named = new Map<string, Word>();
  const positional: Word[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at];
    const name = /^-[a-z]+/i.exec(word.text)?.[0].toLowerCase();
    if (name && word.text[name.length] === ":") {
      named.set(name, { ...word, text: word.text.slice(name.length + 1), expansions: undefined });
    } else if (!name || word.quoted) positional.push(word);
    else named.set(name, SWITCH.test(name) ? word : words[++at] ?? word);
  }
  return { named, positional };
}

/** Joins `a, b` into one word with one item per line, as the parser does for quoted items. */
function joinLists(words: Word[]): Word[] {
  const lists: Word[][] = [];
  words.forEach((word, at) => {
    const before = words[at - 1];
    if (before && !before.quoted && before.text.endsWith(",")) lists.at(-1)!.push(word);
    else lists.push([word]);
  });
  return lists.map((list) =>
    list.length === 1 ? list[0] : {
      text: list.map(({ text }, at) => at < list.length - 1 ? text.slice(0, -1) : text).join("\n"),
      dynamic: list.some(({ dynamic }) => dynamic),
      quoted: false,
    }
  );
}

/** The paths in a word that may be a list. */
function itemsOf(word: Word): Word[] {
  return word.text.split(word.quoted ? "\n" : /[,\n]/).map((text) => ({ ...word, text }));
}

function linesFrom(words: Word[]): string | undefined {
  return knownText(words.map((word) => `${literalText(word)}\n`).join(""), words);
}
