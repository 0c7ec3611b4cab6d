import { parse } from "@std/jsonc/parse";
import { causeOf } from "../base/errors.ts";
import { isObject, type JsonObject } from "../base/json.ts";
import { isMissing, readInto } from "./files.ts";

/** The format version of every stored JSON file. */
export const FORMAT = 1;

/** A stored file, or a part of one, that could not be read. */
export class Damage extends Error {
  /** @param at The keys that lead to the bad value; none for a syntax error. */
  constructor(
    readonly file: string,
    message: string,
    readonly at?: (string | number)[],
    readonly code: "damaged_file" | "newer_format" = "damaged_file",
  ) {
    super(message);
  }
}

/** Parses JSON as people edit it: with comments, trailing commas, a BOM or CRLF. */
export function parseLoosely(text: string): unknown {
  const bare = text[0] === "\ufeff" ? text.slice(1) : text;
  try {
    return JSON.parse(bare);
  } catch {
    return parse(bare);
  }
}

/** The text of bytes in UTF-8, or in the UTF-16 that Windows editors write. Throws on others. */
export function decodeText(bytes: Uint8Array): string {
  const little = (bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[0] > 0 && bytes[1] === 0);
  const big = (bytes[0] === 0xfe && bytes[1] === 0xff) || (bytes[0] === 0 && bytes[1] > 0);
  const encoding = little ? "utf-16le" : big ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding, { fatal: true }).decode(bytes);
}

/** A shared file holds one item; a larger one must not be able to stall a teammate's hook. */
const MAX_SHARED_BYTES = 128 * 1024;
let sharedBuffer: Uint8Array | undefined;

/** Reads a stored file; undefined if it is missing. Throws `Damage`. */
export function readDocument(file: string, shared = false): JsonObject | undefined {
  let content: string | Uint8Array;
  try {
    content = shared ? readBounded(file) : Deno.readTextFileSync(file);
    // Reading as text is faster, but it hides UTF-16 and bad bytes behind these two characters.
    if (typeof content === "string" && (content.includes("\ufffd") || content[1] === "\0")) {
      content = Deno.readFileSync(file);
    }
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw new Damage(file, `It cannot be read: ${causeOf(error)}.`, []);
  }
  let data: unknown;
  try {
    data = parseLoosely(typeof content === "string" ? content : decodeText(content));
  } catch (error) {
    throw new Damage(file, `It is not valid ${error instanceof TypeError ? "UTF-8" : "JSON"}.`);
  }
  return checkFormat(file, data);
}

/** Checks that parsed data is a file that this version understands. Throws `Damage`. */
export function checkFormat(file: string, data: unknown): JsonObject {
  if (!isObject(data)) throw new Damage(file, "It must hold a JSON object.", []);
  const { version = FORMAT } = data;
  if (version === FORMAT) return data;
  if (typeof version === "number" && version > FORMAT) {
    throw new Damage(
      file,
      `A newer bee wrote it (format ${version}).`,
      ["version"],
      "newer_format",
    );
  }
  throw new Damage(file, `"version" must be ${FORMAT}.`, ["version"]);
}

function readBounded(file: string): Uint8Array {
  const handle = Deno.openSync(file);
  try {
    const buffer = sharedBuffer ??= new Uint8Array(MAX_SHARED_BYTES + 1);
    const length = readInto(handle, buffer);
    if (length > MAX_SHARED_BYTES) throw new Error("it is over 128 KiB");
    return buffer.subarray(0, length);
  } finally {
    handle.close();
  }
}
