// Times whole hook processes, through the line that `hook install` writes, against an empty script
// on the same Deno. Arguments: the number of runs (default 41), then the tables wanted (default all).
import { LOG_CEILING } from "../lib/model/log_record.ts";
import { BROAD_PROMPT, fillLog, fillStore, PROMPT } from "./bench_store.ts";
import { BEE, Scratch } from "./scratch.ts";

const RUNS = Number(Deno.args[0] ?? 41);
const MEMORY_RUNS = 5;
const GNU_TIME = "/usr/bin/time";

/** A process to measure: the `sh` arguments for its nth run. */
type Subject = (run: number) => string[];

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** The same shell line, less its V8 tuning, on a script that does nothing. */
function emptyScript(scratch: Scratch, line: string): Subject {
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
function compare(scratch: Scratch, subjects: Subject[], runs = RUNS): string[] {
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

function write(scratch: Scratch, content = ""): object {
  const tool_input = { file_path: `${scratch.repo}/src/cart.ts`, content };
  return { hook_event_name: "PreToolUse", tool_name: "Write", tool_input };
}

/** Each run is a new conversation, so every surface has something to send in both modes. */
function surfaces(scratch: Scratch, line: string, mode: string): Subject[] {
  return [
    { hook_event_name: "SessionStart", source: "startup" },
    { hook_event_name: "UserPromptSubmit", prompt: PROMPT },
    write(scratch),
    { hook_event_name: "UserPromptSubmit", prompt: BROAD_PROMPT, agent_id: "another" },
  ].map((payload) => (run) => scratch.feed(line, { ...payload, session_id: `${mode}${run}` }));
}

function prepare(scratch: Scratch, rules: number, notes: number, layer = "project"): string {
  fillStore(scratch, rules, notes, layer);
  const line = scratch.installHook();
  if (!scratch.run("sh", scratch.feed(line, write(scratch))).includes("[bee] Rules")) {
    throw new Error("The hook delivered nothing, so there is nothing to measure.");
  }
  return line;
}

function row(...cells: string[]): void {
  console.log(`| ${cells.join(" | ")} |`);
}

function head(...cells: string[]): void {
  console.log();
  row(...cells);
  row(...cells.map(() => "---"));
}

function stores(sizes: [rules: number, notes: number, layer: string][]): void {
  head("Rules, notes", "Delivery", "Empty script", "Session", "Prompt", "Write", "Broad prompt");
  for (const [rules, notes, layer] of sizes) {
    using scratch = new Scratch();
    const line = prepare(scratch, rules, notes, layer);
    for (const mode of ["fixed", "adaptive"]) {
      scratch.bee("config", "set", "delivery", mode);
      fillLog(scratch, 0.9 * LOG_CEILING);
      const cells = compare(scratch, [
        emptyScript(scratch, line),
        ...surfaces(scratch, line, mode),
      ]);
      row(`${rules}, ${notes}${layer === "shared" ? " shared" : ""}`, mode, ...cells);
    }
  }
}

function large(): void {
  using scratch = new Scratch();
  const line = prepare(scratch, 50, 200);
  fillLog(scratch, 0.99 * LOG_CEILING);
  const steering = ["-c", '"$0" "$@"', Deno.execPath(), ...BEE, "steering"];
  const payloads = [5, 10, 20].map((mb) =>
    scratch.feed(line, write(scratch, "const line = 1234;\n".repeat(mb * 50_000)), `${mb}mb`)
  );
  head("Empty script", "5 MB payload", "10 MB", "20 MB", "`steering`, full log");
  const subjects = [...payloads, steering].map((args) => () => args);
  row(...compare(scratch, [emptyScript(scratch, line), ...subjects], Math.min(RUNS, 11)));
}

const TABLES: Record<string, () => void> = {
  targets: () => stores([[50, 200, "project"], [500, 2000, "project"]]),
  limits: () => stores([[5000, 20000, "project"], [50, 200, "shared"], [500, 2000, "shared"]]),
  large,
};

console.log(
  `Deno ${Deno.version.deno}, ${navigator.hardwareConcurrency} cores, medians of ${RUNS} runs.`,
);
console.log(
  `Each cell is time / peak memory, as multiples of the empty script's. Memory needs GNU time.`,
);
for (const name of Deno.args.length > 1 ? Deno.args.slice(1) : Object.keys(TABLES)) TABLES[name]();
