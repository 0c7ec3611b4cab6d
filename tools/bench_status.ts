// The benchmark's table for `bee status`, beside the commands that it sums up.
import { median } from "./bench_measure.ts";
import { fillMonorepo } from "./bench_monorepo.ts";
import { Scratch } from "./scratch.ts";

const RUNS = 5;
const COMMANDS = ["status", "files", "check", "doctor", "steering"];

/** Adds commits that each change one file, and a rule that names a file which the last one deletes. */
function addHistory(scratch: Scratch, commits: number): void {
  const data = (text: string): string => `data ${text.length}\n${text}\n`;
  const commit = (change: string): string =>
    `commit refs/heads/long\ncommitter demo <demo@example.com> 0 +0000\n${data("change")}${change}`;
  const stream = Array.from(
    { length: commits },
    (_, at) => commit(`M 644 inline old/${at % 100}.ts\n${data(`${at}`)}`),
  );
  Deno.writeTextFileSync(`${scratch.folder}/history`, stream.join("") + commit("D old\n"));
  scratch.run("sh", ["-c", 'git fast-import --quiet <"$0"', `${scratch.folder}/history`]);
  scratch.run("git", ["symbolic-ref", "HEAD", "refs/heads/long"]);
  Deno.writeTextFileSync(`${scratch.repo}/AGENTS.md`, "\nRead `old/1.ts`.\n", { append: true });
}

function seconds(scratch: Scratch, command: string): number {
  const start = performance.now();
  scratch.bee(command);
  return (performance.now() - start) / 1000;
}

/** The table's head, then its rows. */
export function* statusRows(): Generator<string[]> {
  yield [`5,000 files, 20,000 commits, medians of ${RUNS}`, ...COMMANDS, "The last four together"];
  for (const [packages, globFiles] of [[2, 2], [20, 20]]) {
    using scratch = new Scratch();
    fillMonorepo(scratch, { files: 5000, packages, globFiles, globs: "narrow" });
    addHistory(scratch, 20_000);
    scratch.bee(..."hook install --agent claude --agent codex --agent gemini".split(" "));
    if (!scratch.bee("status").includes("old/1.ts")) throw new Error("The stale path was missed.");
    const rounds = Array.from({ length: RUNS }, () => COMMANDS.map((one) => seconds(scratch, one)));
    const times = COMMANDS.map((_, at) => median(rounds.map((round) => round[at])));
    const together = times.slice(1).reduce((sum, time) => sum + time);
    const name = `${1 + packages + globFiles} rule files, 3 agents`;
    yield [name, ...[...times, together].map((time) => `${time.toFixed(2)} s`)];
  }
}
