// Codex's hook payload has no exit code, but its transcript has it by the time the hook runs.
import { readInto, stat } from "../../util/files.ts";
import { asString, dig } from "../../util/json.ts";

/**
 * How many bytes to search at the end of the file, on each attempt. One line can hold a command's
 * whole output.
 */
const TAIL_SIZES = [64 * 1024, 8 * 1024 * 1024];

/** The exit code of a call. Undefined if it is not near the end of the transcript, or that cannot be read. */
export function readExitCode(transcript: unknown, callId: unknown): unknown {
  const file = asString(transcript);
  const info = file ? stat(file) : undefined;
  if (!file || !info?.isFile) return undefined;
  for (const size of TAIL_SIZES) {
    for (const line of readFrom(file, Math.max(0, info.size - size), size).split("\n").reverse()) {
      const item = dig(parseLine(line), "payload", "item");
      if (dig(item, "type") === "CommandExecution" && dig(item, "id") === callId) {
        return dig(item, "exit_code");
      }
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
