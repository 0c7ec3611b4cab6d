// Times `bee replay` against processes that only parse the same lines.
import { GNU_TIME, median } from "./bench_measure.ts";
import { manyFilesTranscript, transcript } from "./bench_transcripts.ts";
import { Scratch } from "./scratch.ts";

const MEGABYTES = 500;

const CHECKS = [
  ...[
    ...["git push --force", "git stash", "git reset --hard", "git commit --no-verify", "yarn"],
    ...["npm publish", "rm ... .env", "... prisma migrate reset", "cat", "sudo"],
  ].map((pattern) => `command="${pattern}"`),
  ...["console\\.log", ": any\\b", "@ts-ignore", "\\.only\\("].map((pattern) =>
    `path="*.ts" content="${pattern}"`
  ),
  'path="src/gen/**" deny',
  'path="src/part4/**"',
  'path="*.ts" needs-run="npm test"',
  'path="*.ts" needs-run="npm run lint" before="git commit"',
  'path="*.ts" needs-run="tsc" before="git commit" before="finish"',
  'path="src/part1/**" needs-change="CHANGELOG.md"',
];

/** Scripts that parse each line of a folder's files, and do nothing else. The first is the baseline. */
const PARSERS = {
  "a text stream": `
    for (const { name } of Deno.readDirSync(Deno.args[0])) {
      const { readable } = await Deno.open(Deno.args[0] + "/" + name);
      let rest = "";
      for await (const text of readable.pipeThrough(new TextDecoderStream())) {
        const lines = (rest + text).split("\\n");
        rest = lines.pop();
        for (const line of lines) JSON.parse(line);
      }
    }`,
  "bee's line reader": `
    import { readJsonLines } from "${import.meta.resolve("../lib/util/json_lines.ts")}";
    for (const { name } of Deno.readDirSync(Deno.args[0])) {
      for (const line of readJsonLines(Deno.args[0] + "/" + name)) if (!line) Deno.exit(1);
    }`,
};

/** A row's name, Deno's arguments, and the folder to run in. */
type Subject = [name: string, args: string[], cwd: string];

interface Cost {
  seconds: number;
  /** User and system time, which other work on the machine disturbs less. */
  processor: number;
  megabytes: number;
}

function costOf(scratch: Scratch, args: string[], cwd: string): Cost {
  const file = `${scratch.folder}/cost`;
  const timed = [GNU_TIME, "-f", "%e %U %S %M", "-o", file, Deno.execPath(), ...args];
  scratch.run("sh", ["-c", 'cd "$0" && exec "$@"', cwd, ...timed]);
  const [seconds, user, system, kib] = Deno.readTextFileSync(file).split(" ").map(Number);
  return { seconds, processor: user + system, megabytes: kib * 1024 / 1e6 };
}

function writeTranscripts(folder: string, cwd: string): void {
  Deno.mkdirSync(folder, { recursive: true });
  for (let session = 0, bytes = 0; bytes < MEGABYTES * 1e6; session++) {
    const text = transcript(cwd, session);
    Deno.writeTextFileSync(`${folder}/session-${session}.jsonl`, text);
    bytes += text.length;
  }
}

function writeChecks({ repo }: Scratch): void {
  const rules = CHECKS.map((check, at) => `- Rule ${at}.\n  <!-- bee: ${check} -->\n`).join("");
  Deno.writeTextFileSync(`${repo}/AGENTS.md`, rules);
}

/** Prints how the cost of one session grows with its files. The cost per file must not rise. */
export function growthTable(): void {
  using scratch = new Scratch();
  writeChecks(scratch);
  const file = `${scratch.folder}/session.jsonl`;
  console.log("\n| Files written in one session | Processor time | Per 1,000 files |");
  console.log("| --- | --- | --- |");
  for (const files of [5_000, 10_000, 20_000]) {
    Deno.writeTextFileSync(file, manyFilesTranscript(scratch.repo, files));
    const args = [...scratch.beeArgs, "replay", "--transcript", file];
    const { processor } = costOf(scratch, args, scratch.repo);
    console.log(
      `| ${files} | ${processor.toFixed(1)} s | ${(processor / files * 1e6).toFixed(0)} ms |`,
    );
  }
}

/** Prints the table: medians of up to three runs. It needs GNU time. */
export function replayTable(runs: number): void {
  using scratch = new Scratch();
  const folder = `${scratch.folder}/.claude/projects/shop`;
  writeTranscripts(folder, scratch.repo);
  writeChecks(scratch);

  const parsers = Object.entries(PARSERS).map(([name, script], at): Subject => {
    const file = `${scratch.folder}/parse${at}.js`;
    Deno.writeTextFileSync(file, script);
    return [
      `Only parsing, with ${name}`,
      ["run", "-q", "--no-config", "-R", file, folder],
      scratch.repo,
    ];
  });
  const replay = [...scratch.beeArgs, "replay"];
  const other = `${scratch.folder}/other`;
  scratch.run("git", ["init", "--quiet", other]);
  const subjects: Subject[] = [
    ...parsers,
    [`Replay against ${CHECKS.length} checks`, replay, scratch.repo],
    ["Replay in another project", replay, other],
  ];
  const rounds = Array.from(
    { length: Math.min(runs, 3) },
    () => subjects.map(([, args, cwd]) => costOf(scratch, args, cwd)),
  );
  const typical = (index: number, key: keyof Cost): number =>
    median(rounds.map((round) => round[index][key]));
  const time = (index: number, key: keyof Cost): string =>
    `${typical(index, key).toFixed(1)} s (${(typical(index, key) / typical(0, key)).toFixed(2)})`;
  console.log(`\n| ${MEGABYTES} MB of transcripts | Time | Processor time | Peak memory |`);
  console.log("| --- | --- | --- | --- |");
  subjects.forEach(([name], index) => {
    const memory = `${typical(index, "megabytes").toFixed(0)} MB`;
    console.log(
      `| ${name} | ${time(index, "seconds")} | ${time(index, "processor")} | ${memory} |`,
    );
  });
  console.log(`\n${scratch.bee("replay").split("\n")[0]}`);
  growthTable();
}
