// Measures whole processes for the benchmark.
import type { Scratch } from "./scratch.ts";

const MEMORY_RUNS = 5;
const GNU_TIME = "/usr/bin/time";

/** A process to measure: the `sh` arguments for its nth run. */
export type Subject = (run: number) => string[];

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** The same shell line, less its V8 tuning, on a script that does nothing. */
export function emptyScript(scratch: Scratch, line: string): Subject {
  Deno.writeTextFileSync(`${scratch.folder}/empty.js`, "");
  const empty = line.replace(/--v8-flags=\S+ /, "").replace(
    /(--allow-env) .*? hook run/,
    `$1 '${scratch.folder}/empty.js' hook run`,
  );
  return () => scratch.feed(empty, {}, "empty");
}

function peakKib(scratch: Scratch, args: string[]): number {
  const file = `${scratch.folder}/peak`;
  try {
    scratch.run(GNU_TIME, ["-f", "%M", "-o", file, "sh", ...args]);
    return Number(Deno.readTextFileSync(file));
  } catch {
    return NaN;
  }
}

/** Runs the subjects in turn, again and again. Gives a cell for each but the first, its baseline. */
export function compare(scratch: Scratch, subjects: Subject[], runs: number): string[] {
  const times = subjects.map((): number[] => []);
  const peaks = subjects.map((): number[] => []);
  // The first two rounds fill Deno's code cache.
  for (let run = -2; run < runs + MEMORY_RUNS; run++) {
    subjects.forEach((subject, index) => {
      const args = subject(run);
      if (run >= runs) return peaks[index].push(peakKib(scratch, args));
      const start = performance.now();
      scratch.run("sh", args);
      if (run >= 0) times[index].push(performance.now() - start);
    });
  }
  const ratio = (all: number[][], index: number): string =>
    (median(all[index]) / median(all[0])).toFixed(2);
  const cells = subjects.map((_, index) => `${ratio(times, index)} / ${ratio(peaks, index)}`);
  return [`${median(times[0]).toFixed(0)} ms`, ...cells.slice(1)];
}
