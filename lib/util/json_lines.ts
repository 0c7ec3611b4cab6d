// Streams a JSON Lines file of any size.
import { isObject, type JsonObject } from "./json.ts";

/** A longer line is skipped without being held in memory. */
export const MAX_LINE_BYTES = 16 * 1024 * 1024;
/** Reads start small, since most files are opened only for their first line. */
const [FIRST_READ_BYTES, USUAL_READ_BYTES] = [8 * 1024, 128 * 1024];
const NEWLINE = 10;

const decoder = new TextDecoder();

/**
 * The object on each line of a file, or undefined for a line that holds none or is too long. It
 * reads only as far as it is asked to, and throws if the file cannot be read.
 */
export function* readJsonLines(path: string): Generator<JsonObject | undefined, void> {
  const file = Deno.openSync(path);
  try {
    let buffer = new Uint8Array(FIRST_READ_BYTES);
    /** How many bytes of an unfinished line the buffer starts with. */
    let held = 0;
    let isTooLong = false;
    for (let read; (read = file.readSync(buffer.subarray(held)));) {
      const bytes = buffer.subarray(0, held + read);
      let start = 0;
      for (let end = bytes.indexOf(NEWLINE, held); end >= 0; end = bytes.indexOf(NEWLINE, start)) {
        if (isTooLong) isTooLong = false;
        else if (end - start > 1) yield parseLine(bytes.subarray(start, end));
        start = end + 1;
      }
      held = isTooLong ? 0 : bytes.length - start;
      if (start > 0) buffer.copyWithin(0, start, bytes.length);
      if (held === MAX_LINE_BYTES) {
        [held, isTooLong] = [0, true];
        yield undefined;
      } else if (held === buffer.length || buffer.length < USUAL_READ_BYTES) {
        buffer = new Uint8Array(buffer.length * 2);
        buffer.set(bytes);
      }
    }
    if (held > 1) yield parseLine(buffer.subarray(0, held));
  } finally {
    file.close();
  }
}

function parseLine(bytes: Uint8Array): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(decoder.decode(bytes));
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
