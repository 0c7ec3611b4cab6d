// Measures whole processes for the benchmark.
import type { Scratch } from "./scratch.ts";

/** The rounds that fill Deno's code cache. */
const WARM_UP = 2;
const MEMORY_RUNS = 5;
export const GNU_TIME = "/usr/bin/time";

/** A process to measure: the `sh` arguments for its nth run. */
export type Subject = (run: number) => string[];

/** A subject, and where it runs. */
interface SubjectInScratch {
  scratch: Scratch;
  subject: Subject;
}

function milliseconds({ scratch, subject }: SubjectInScratch, run: number): number {
  const args = subject(run);
  const start = performance.now();
  scratch.run("sh", args);
  return performance.now() - start;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** The same hook line without its tuning, on a script that does nothing. */
export function emptyScript(scratch: Scratch, line: string): Subject {
  Deno.writeTextFileSync(`${scratch.folder}/empty.js`, "");
  const empty = line.replace(/ -RWE .*? hook run/, ` -RWE '${scratch.folder}/empty.js' hook run`);
  if (empty === line) throw new Error(`Cannot find the script in this hook line: ${line}`);
  return () => scratch.feed(empty.replace(/MALLOC_TOP_PAD_=\d+ /, ""), {}, "empty");
}

export function peakKib(scratch: Scratch, args: string[]): number {
  const file = `${scratch.folder}/peak`;
  try {
    scratch.run(GNU_TIME, ["-f", "%M", "-o", file, "sh", ...args]);
    return Number(Deno.readTextFileSync(file));
  } catch {
    return NaN;
  }
}

/** Each subject's median time in ms. They run in turn, again and again. */
export function medians(scratch: Scratch, subjects: Subject[], runs: number): number[] {
  const rounds = Array.from(
    { length: WARM_UP + runs },
    (_, round) => subjects.map((subject) => milliseconds({ scratch, subject }, round - WARM_UP)),
  ).slice(WARM_UP);
  return subjects.map((_, at) => median(rounds.map((round) => round[at])));
}

/** A cell of time and memory for each subject, as multiples of the first one's. */
export function compare(scratch: Scratch, subjects: Subject[], runs: number): string[] {
  const times = medians(scratch, subjects, runs);
  const peaks = subjects.map((subject) =>
    median(Array.from({ length: MEMORY_RUNS }, (_, run) => peakKib(scratch, subject(runs + run))))
  );
  const ratio = (all: number[], at: number): string => (all[at] / all[0]).toFixed(2);
  const cells = subjects.map((_, at) => `${ratio(times, at)} / ${ratio(peaks, at)}`);
  return [`${times[0].toFixed(0)} ms`, ...cells.slice(1)];
}

/**
 * How much longer `one` takes than `other`, as a percentage of `other`'s time: the median over pairs
 * of runs, with its 95% interval.
 */
export function difference(one: SubjectInScratch, other: SubjectInScratch, runs: number): string {
  const gaps: number[] = [];
  for (let run = -WARM_UP; run < runs; run++) {
    // They take turns to go first, since the second finds the processor's caches warm.
    const order = run % 2 === 0 ? [one, other] : [other, one];
    const times = new Map(order.map((side) => [side, milliseconds(side, run)]));
    if (run >= 0) gaps.push(100 * (times.get(one)! / times.get(other)! - 1));
  }
  gaps.sort((a, b) => a - b);
  // The number of pairs below the true median is binomial.
  const low = Math.max(0, Math.floor(runs / 2 - 0.98 * Math.sqrt(runs)) - 1);
  return `${median(gaps).toFixed(1)} ± ${((gaps[runs - 1 - low] - gaps[low]) / 2).toFixed(1)}`;
}

/** Prints a row of a Markdown table. */
export function row(...cells: string[]): void {
  console.log(`| ${cells.join(" | ")} |`);
}

/** Starts a Markdown table. */
export function head(...cells: string[]): void {
  console.log();
  row(...cells);
  row(...cells.map(() => "---"));
}
