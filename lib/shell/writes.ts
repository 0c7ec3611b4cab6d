import type { Folders } from "./expand.ts";
import { readShell } from "./read.ts";

/** The files that a POSIX shell line plainly writes. */
export function shellWrites(
  command: string,
  place: Folders & { cwd: string; home?: string },
): string[] {
  return readShell(command, { ...place, userHome: place.home }).changes.map(({ path }) => path);
}
