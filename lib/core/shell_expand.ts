// What the shell makes of braces and wildcards in a word.
import { compileSegment, fold } from "./glob_segment.ts";
import { parsePattern } from "./glob_syntax.ts";
import { resolvePath } from "./paths.ts";
import type { ShellToken } from "./shell_tokens.ts";

/** What the reader needs to know of the disk. */
export interface Folders {
  isFolder(path: string): boolean;
  namesIn(folder: string): string[];
}

const MAX_WORDS = 64;
/** No more folders are opened for one word, so that `/*` thrice cannot hold the hook up. */
const MAX_FOLDERS = 100;

/** The words that `src/{a,b}.ts` stands for. */
export function expandBraces(word: ShellToken): ShellToken[] {
  if (word.quoted || word.text.length > 512 || !word.text.includes("{")) return [word];
  const texts = [word.text];
  for (let at = 0; at < texts.length && texts.length < MAX_WORDS;) {
    const [, before, choices, after] = /^(.*?)\{([^{},]*,[^{}]*)\}(.*)$/s.exec(texts[at]) ?? [];
    if (!choices) at++;
    else texts.splice(at, 1, ...choices.split(",").map((choice) => before + choice + after));
  }
  return texts.map((text) => ({ ...word, text }));
}

/** The files that an absolute path with wildcards stands for; the path itself if there are none. */
export function expandWildcards(path: string, disk: Folders): string[] {
  if (!/[*?[]/.test(path)) return [path];
  const [root, ...segments] = path.split("/");
  let found = [root];
  let opened = 0;
  for (const segment of segments) {
    const test = nameTest(segment);
    if (!test) found = found.map((folder) => `${folder}/${segment}`);
    else {
      found = found.flatMap((folder) =>
        (++opened > MAX_FOLDERS ? [] : disk.namesIn(folder || "/")).filter(test)
          .map((name) => `${folder}/${name}`)
      );
    }
  }
  // A plain name after a wildcard picks among the folders, since only what exists can match.
  const name = segments.at(-1)!;
  if (!nameTest(name)) {
    found = found.slice(0, MAX_FOLDERS).filter((file) =>
      disk.namesIn(resolvePath(file, "..")).includes(name)
    );
  }
  return found.length > 0 ? found : [path];
}

function nameTest(segment: string): ((name: string) => boolean) | undefined {
  if (!/[*?[]/.test(segment)) return undefined;
  try {
    const test = compileSegment(parsePattern(segment)[0].segments[0]);
    return (name) => (name[0] !== "." || segment[0] === ".") && test(fold(name));
  } catch {
    return undefined;
  }
}

/** The files below a folder, by their paths from it. `*` stands for those that were not looked for. */
export function filesIn(folder: string, disk: Folders): string[] {
  const files: string[] = [];
  const waiting = [""];
  for (const below of waiting) {
    for (const name of disk.namesIn(`${folder}/${below}`.slice(0, -1))) {
      if (files.length + waiting.length > MAX_FOLDERS) return [...files, "*"];
      if (name === ".git") continue;
      if (disk.isFolder(`${folder}/${below}${name}`)) waiting.push(`${below}${name}/`);
      else files.push(below + name);
    }
  }
  return files.length > 0 ? files : ["*"];
}
