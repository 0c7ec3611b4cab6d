// Records every file read and `@file` lookup of the Markdown reader. A cached result stays valid as
// long as repeating those reads and lookups gives the same answers.
import { dirname } from "@std/path/posix/dirname";
import type { Applicability, RuleFile } from "../../model/rule_file.ts";
import { BeeError, causeOf, messageOf } from "../../util/errors.ts";
import { realPath, stat } from "../../util/files.ts";
import { pathInside, resolvePath } from "../../util/paths.ts";
import type { ListedFile } from "./listing.ts";

/** A mebibyte. */
export const MIB = 1024 * 1024;
/** The cost of one disk access, in bytes of text that take as long to handle. */
const DISK_ACCESS_COST = 1024;

/** The file that an `@file` names, or why it names none. */
export type Target = { file: string } | { refusal: string };

/** One file read or `@file` lookup, and its result. The bytes that were read are in `contents`. */
export type Input =
  | { file: string; name: string; answer: string }
  | { reference: string; from: string; bounds: string; answer: string };

/** The bytes of a file. Throws unless it is a regular file of at most `maxMib` MiB. */
export function readBytes(path: string, name: string, maxMib = 1): Uint8Array {
  const info = stat(path);
  if (!info) throw new BeeError("not_found", `There is no file ${name}. Check the path.`);
  if (!info.isFile) throw new BeeError("bad_input", `${name} is not a plain file. Give a file.`);
  if (info.size > maxMib * MIB) {
    throw new BeeError("limit", `${name} is over the limit of ${maxMib} MiB. Split it.`);
  }
  try {
    return Deno.readFileSync(path);
  } catch (error) {
    throw new BeeError("io", `${name} cannot be read: ${causeOf(error)}.`);
  }
}

/**
 * Resolves an `@file` relative to the file that contains it, or else to the folder `bounds`. The
 * result must be inside `bounds`.
 */
export function locate(reference: string, from: string, bounds: string): Target {
  const outside = { refusal: "is outside the repository, so it was not followed" };
  if (reference[0] === "~") return outside;
  const paths = [...new Set([dirname(from), bounds].map((base) => resolvePath(base, reference)))];
  const files = paths.filter((path) => stat(path)?.isFile).map(realPath);
  const file = files.find((path) => pathInside(bounds, path));
  if (file) return { file };
  return pathInside(bounds, files[0] ?? paths[0]) ? { refusal: "was not found" } : outside;
}

/** Accesses the disk for the reader, and records each result. */
export class Inputs {
  readonly asked: Input[] = [];
  /** The work so far, in bytes. */
  cost = 0;
  readonly #contents: Uint8Array[] = [];

  constructor(readonly root: string) {}

  /** Calls `readBytes`, and records the result. */
  read(file: string, name: string): Uint8Array {
    this.cost += DISK_ACCESS_COST;
    try {
      const bytes = readBytes(file, name);
      this.cost += bytes.length;
      this.asked.push({ file, name, answer: `${bytes.length} bytes` });
      this.#contents.push(bytes);
      return bytes;
    } catch (error) {
      this.asked.push({ file, name, answer: messageOf(error) });
      throw error;
    }
  }

  /** Finds the file that an `@file` names inside `bounds`, and records the result. */
  locate(reference: string, from: string, bounds: string): Target {
    this.cost += DISK_ACCESS_COST;
    const target = locate(reference, from, bounds);
    this.asked.push({
      reference,
      from,
      bounds,
      answer: "file" in target ? target.file : target.refusal,
    });
    return target;
  }

  /** The bytes of every file that was read, end to end. */
  contents(): Uint8Array<ArrayBuffer> {
    const all = new Uint8Array(this.#contents.reduce((sum, { length }) => sum + length, 0));
    let at = 0;
    for (const bytes of this.#contents) {
      all.set(bytes, at);
      at += bytes.length;
    }
    return all;
  }

  /** Repeats earlier accesses, and returns whether every result is unchanged. */
  repeat(earlier: readonly Input[]): boolean {
    return earlier.every((input) => {
      try {
        if ("file" in input) this.read(input.file, input.name);
        else this.locate(input.reference, input.from, input.bounds);
      } catch {
        // `read` has recorded the error as its answer.
      }
      return this.asked.at(-1)?.answer === input.answer;
    });
  }
}

/** The work, in bytes, after which no further rule file is read: no repository may stall the hook. */
export const MAX_COST = 4 * MIB;

/** Why a file past `MAX_COST` is not read. */
export const OVER_LIMIT = "the rule files before it are too large";

/** The cost of validating and matching globs or patterns, in the unit of `MAX_COST`. */
export function patternCost(patterns: readonly string[]): number {
  return patterns.reduce((sum, { length }) => sum + 300 + 16 * length, 0);
}

/** A rule file that could not be read. */
export function unreadFile(
  { source, format, folder }: ListedFile,
  error: string,
  bytes = 0,
): RuleFile {
  const applicability: Applicability = { scope: "session", paths: [], enabled: false };
  const nothing = {
    globs: [],
    sections: [],
    checks: [],
    badChecks: [],
    skipped: [],
    refusedGlobs: [],
    warnings: [],
  };
  return { source, format, folder, bytes, applicability, ...nothing, error };
}

/** The `RuleFile` for a file that is not read because `MAX_COST` has been reached. */
export function overLimitFile(found: ListedFile): RuleFile {
  return unreadFile(
    found,
    `${found.source} was not read: ${OVER_LIMIT}.`,
  );
}

/** Whether a file was left unread only because of the files before it. */
export function isOverLimit({ error }: Pick<RuleFile, "error">): boolean {
  return error?.endsWith(`${OVER_LIMIT}.`) ?? false;
}
