// What the shell makes of braces and wildcards in a word.
import { cached } from "../../util/cached.ts";
import { compileSegment, fold } from "../glob/segment.ts";
import { parsePattern } from "../glob/syntax.ts";
import type { Word } from "./syntax.ts";

/** What the reader needs to know of the disk. */
export interface Folders {
  isFolder(path: string): boolean;
  namesIn(folder: string): string[];
}

/** The expansions of one line, and its looks at the disk. */
export interface Expander extends Folders {
  /** The words that `src/{a,b}.ts` stands for. */
  braces(word: Word): Word[];
  /** The files that an absolute path with wildcards stands for; the path itself if there are none. */
  wildcards(path: string): string[];
  /** The files below a folder, by their paths from it. `*` stands for those not looked for. */
  filesIn(folder: string): string[];
}

/** How many steps of each kind a whole line may take, so that none can hold the hook up. */
const MAX_STEPS = 200;
const MAX_BRACED_WORD = 512;

/** Expands the words of one line. Past a limit, a word stays as it is, and `exceeded` names the limit. */
export function expander(disk: Folders, exceeded: Set<string>): Expander {
  const counter = (limit: string): () => boolean => {
    let left = MAX_STEPS;
    return () => {
      if (left <= 0) exceeded.add(limit);
      return left-- > 0;
    };
  };
  const mayExpand = counter("brace expansions");
  const mayList = counter("folders to list");
  const mayMatch = counter("wildcards");
  const mayCopy = counter("files in a copied folder");
  const mayTest = counter("paths to look up");
  const listings = new Map<string, string[]>();
  const namesIn = (folder: string): string[] =>
    listings.has(folder) || mayList()
      ? cached(listings, folder, () => disk.namesIn(folder || "/"))
      : [];
  return {
    namesIn,
    isFolder: (path) => mayTest() && disk.isFolder(path),

    braces(word) {
      if (word.quoted || !word.text.includes("{")) return [word];
      if (word.text.length > MAX_BRACED_WORD) {
        exceeded.add("brace expansions");
        return [word];
      }
      const texts = [word.text];
      for (let at = 0; at < texts.length && mayExpand();) {
        const [, before, choices, after] = /^(.*?)\{([^{},]*,[^{}]*)\}(.*)$/s.exec(texts[at]) ?? [];
        if (!choices) at++;
        else texts.splice(at, 1, ...choices.split(",").map((choice) => before + choice + after));
      }
      return texts.map((text) => ({ ...word, text }));
    },

    wildcards(path) {
      // Each wildcard is matched against a whole listing, so it counts even if that is cached.
      if (!/[*?[]/.test(path) || !mayMatch()) return [path];
      const [root, ...segments] = path.split("/");
      let found = [root];
      segments.forEach((segment, at) => {
        // Only what exists can match, so the last name is looked for even if it is plain.
        const isLast = at === segments.length - 1;
        const test = nameTest(segment) ?? (isLast ? (name: string) => name === segment : undefined);
        found = found.flatMap((folder) =>
          (test ? namesIn(folder).filter(test) : [segment]).map((name) => `${folder}/${name}`)
        );
      });
      return found.length > 0 ? found : [path];
    },

    filesIn(folder) {
      const files: string[] = [];
      const waiting = [""];
      for (const below of waiting) {
        for (const name of namesIn(`${folder}/${below}`.slice(0, -1))) {
          if (!mayCopy()) return [...files, "*"];
          if (name === ".git") continue;
          if (disk.isFolder(`${folder}/${below}${name}`)) waiting.push(`${below}${name}/`);
          else files.push(below + name);
        }
      }
      return files.length > 0 ? files : ["*"];
    },
  };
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
