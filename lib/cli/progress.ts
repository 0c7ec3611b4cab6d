import { writeAll } from "../util/files.ts";
import { host } from "../util/host.ts";
import { Screen } from "./screen.ts";

/** Shows a short progress message, which must hold no user text. An empty string clears it. */
export type Progress = (text: string) => void;

const MS_BETWEEN_UPDATES = 100;

/** Runs work. On a terminal, one line shows its progress after `quietMs`, and is cleared at the end. */
export async function withProgress<T>(
  work: (progress: Progress) => T | Promise<T>,
  quietMs = 0,
): Promise<T> {
  const { columns } = Screen.forStdout();
  if (!columns) return await work(() => {});
  let [width, dueAt] = [0, performance.now() + quietMs];
  const replaceLine = (text: string): void => {
    writeAll(host().stdout, new TextEncoder().encode(`\r${text.padEnd(width)}\r`));
    width = text.length;
  };
  try {
    return await work((text) => {
      if (text === "" ? width === 0 : performance.now() < dueAt) return;
      dueAt = performance.now() + MS_BETWEEN_UPDATES;
      // A line that wraps could not be replaced.
      replaceLine(text.slice(0, columns - 1));
    });
  } finally {
    if (width > 0) replaceLine("");
  }
}
