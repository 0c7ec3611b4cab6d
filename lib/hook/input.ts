import { RESULTS_FLAG } from "../agents/setup.ts";
import { readInto } from "../util/files.ts";
import { host } from "../util/host.ts";
import { isObject, type JsonObject } from "../util/json.ts";

/** The flags of `hook run`. */
export interface HookOptions {
  agent?: string;
  /** The bee folder where `$BEE_HOME` is not set: the one that `hook install` was run with. */
  home?: string;
  /** The line is a project-level one. */
  project: boolean;
  /** The line is also installed on the events after shell tools. */
  results: boolean;
  /** Some word was not understood. */
  unknown: boolean;
}

/** Reads the flags by hand: the hook refuses nothing, and loads no argument parser. */
export function readOptions(args: readonly string[]): HookOptions {
  const options: HookOptions = { project: false, results: false, unknown: false };
  for (let i = 0; i < args.length; i++) {
    const [flag, ...inline] = args[i].split("=");
    if (flag === "--agent" || flag === "--home") {
      options[flag === "--agent" ? "agent" : "home"] = inline.join("=") || args[++i];
    } else if (flag === "--project") options.project = true;
    else if (flag === RESULTS_FLAG) options.results = true;
    else options.unknown = true;
  }
  return options;
}

const MIB = 1024 * 1024;
const MAX_BYTES = 32 * MIB;
/** An oversized payload is read to its end, up to here, so that its writer meets no closed pipe. */
const MAX_DRAINED = 512 * MIB;

/** Reads the hook's payload from stdin. No error quotes it, since errors go to the log. */
export function readPayload(): JsonObject {
  let buffer = new Uint8Array(64 * 1024);
  let length = readInto(host().stdin, buffer);
  if (length === buffer.length) {
    // Pages that are never filled cost no memory.
    const start = buffer;
    buffer = new Uint8Array(MAX_BYTES + 1);
    buffer.set(start);
    length += readInto(host().stdin, buffer.subarray(length));
  }
  if (length > MAX_BYTES) {
    while (length < MAX_DRAINED && readInto(host().stdin, buffer) > 0) length += buffer.length;
    throw new Error("the payload was over 32 MiB");
  }
  if (length === 0) throw new Error("stdin was empty");
  let payload: unknown;
  try {
    // `trimStart` also removes byte order marks. On Windows, Cursor's CLI sends two.
    payload = JSON.parse(new TextDecoder().decode(buffer.subarray(0, length)).trimStart());
  } catch {
    throw new Error("stdin was not JSON");
  }
  if (!isObject(payload)) throw new Error("stdin was not a JSON object");
  return payload;
}
