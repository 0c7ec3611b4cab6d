// Some facts are missing from a hook's payload, but are at the end of the agent's transcript.
import { readInto, stat } from "../util/files.ts";
import { asString } from "../util/json.ts";

/** How many bytes of the end to search, on each try. A line can hold a command's whole output. */
const TAIL_SIZES = [64 * 1024, 8 * 1024 * 1024];

/**
 * The last record of a JSON Lines file that `isWanted` accepts. Undefined if there is none near the
 * end, or if the file cannot be read.
 */
export function lastRecord(path: unknown, isWanted: (record: unknown) => boolean): unknown {
  const file = asString(path);
  const info = file ? stat(file) : undefined;
  if (!file || !info?.isFile) return undefined;
  for (const size of TAIL_SIZES) {
    for (const line of readFrom(file, Math.max(0, info.size - size), size).split("\n").reverse()) {
      const record = parseLine(line);
      if (isWanted(record)) return record;
    }
    if (size >= info.size) break;
  }
  return undefined;
}

function readFrom(path: string, offset: number, size: number): string {
  let file: Deno.FsFile | undefined;
  try {
    file = Deno.openSync(path);
    file.seekSync(offset, Deno.SeekMode.Start);
    const buffer = new Uint8Array(size);
    return new TextDecoder().decode(buffer.subarray(0, readInto(file, buffer)));
  } catch {
    return "";
  } finally {
    file?.close();
  }
}

/** The first line of a tail is cut, and the last may be half written. */
function parseLine(line: string): unknown {
  try {
    return line ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}
