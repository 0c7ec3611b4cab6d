// Fills a scratch store for the benchmark, through bee's own import.
import type { Scratch } from "./scratch.ts";

export const NOUNS =
  `cart order invoice payment refund customer session token cache queue worker schema
  migration index webhook retry timeout logger metric alert deploy staging replica backup search
  catalog price coupon tax shipment address locale currency report export upload image email
  template gateway ledger audit tenant quota cursor batch socket cookie header router`.split(/\s+/);
const VERBS = "validates stores rebuilds limits signs caches retries merges expires logs".split(
  " ",
);

/** About a third of the notes share a word with this prompt. */
export const PROMPT =
  "The refund webhook keeps timing out on staging, can you look at the retries?";

/** The worst case for ranking: every note shares a word with it. */
export const BROAD_PROMPT = `${PROMPT} It is the billing service.`;

/** The same sentence for the same number, of about 110 characters. */
export function sentence(number: number): string {
  let state = number + 1;
  const pick = (words: string[]): string =>
    words[(state = state * 48271 % 2147483647) % words.length];
  return `The ${pick(NOUNS)} service ${pick(VERBS)} each ${pick(NOUNS)} before the ${
    pick(NOUNS)
  } ` +
    `job runs, so keep ${pick(NOUNS)}_id stable (case ${number}).`;
}

function glob(number: number): string {
  const noun = NOUNS[number % NOUNS.length];
  return [
    `src/**/*.{ts,tsx}`,
    `packages/${noun}${number}/**`,
    `*${noun}*.sql`,
    `src/${noun}/*.ts`,
  ][number % 4];
}

/** Half the rules and a tenth of the notes have a path. */
export function fillStore(scratch: Scratch, rules: number, notes: number, layer: string): void {
  const item = (number: number, hasPath: boolean): object => ({
    id: (0x10000000 + number).toString(16),
    text: sentence(number),
    paths: hasPath ? [glob(number >> 1)] : [],
    layer,
    author: "demo",
    createdAt: new Date(Date.UTC(2026, 0, 1) + number * 1000).toISOString(),
  });
  importStore(scratch, {
    rules: Array.from({ length: rules }, (_, n) => item(n, n % 2 === 1)),
    notes: Array.from({ length: notes }, (_, n) => item(rules + n, n % 10 === 0)),
  });
}

/** Rules that each watch for a command, or for an added line. */
export function addTriggers(scratch: Scratch, commands: number, content: number): void {
  const rule = (number: number): object => ({
    id: (0x20000000 + number).toString(16),
    text: sentence(number),
    ...number < commands
      ? { commands: [`${["git", "npm", "docker"][number % 3]} ${NOUNS[number]} --force`] }
      : { content: [`${NOUNS[number]}\\.debug\\(\\w+`], paths: ["src/"] },
  });
  const rules = Array.from({ length: commands + content }, (_, number) => rule(number));
  importStore(scratch, { version: 2, rules, notes: [] });
}

/** A line that the first content rule of `addTriggers` catches, if it comes after 5 for commands. */
export const BREACH = `${NOUNS[5]}.debug(total);`;

/** Three needed commands, a needed change and a needed file, all for the files under `src/`. */
export function addObligations(scratch: Scratch): void {
  const rules = [
    { needsRun: ["npm run lint"], before: ["git commit", "finish"] },
    { needsRun: ["npm test", "vitest"] },
    { needsRun: ["prettier --write"] },
    { needsChange: ["/CHANGELOG.md"] },
    { needsFile: ["{dir}/{name}.{test,spec}.ts"] },
  ].map((need, number) => ({
    id: (0x30000000 + number).toString(16),
    text: sentence(number),
    paths: ["src/**/*.ts"],
    ...need,
  }));
  importStore(scratch, { version: 3, rules, notes: [] });
}

/** Writes an AGENTS.md and Cursor's rules, of about 1 KB each. All but the first few have a glob. */
export function addRuleFiles(scratch: Scratch, count: number): void {
  const body = (file: number): string =>
    [0, 4].map((start) =>
      `## ${NOUNS[file + start]}\n\n` +
      [0, 1, 2, 3].map((line) => `- ${sentence(100_000 + file * 8 + start + line)}\n`).join("")
    ).join("\n");
  Deno.writeTextFileSync(`${scratch.repo}/AGENTS.md`, body(0));
  Deno.mkdirSync(`${scratch.repo}/.cursor/rules`, { recursive: true });
  for (let file = 1; file < count; file++) {
    const reach = file < 3 ? "alwaysApply: true" : `globs: ${glob(file)}`;
    const path = `${scratch.repo}/.cursor/rules/${NOUNS[file]}.mdc`;
    Deno.writeTextFileSync(path, `---\n${reach}\n---\n${body(file)}`);
  }
}

export function importStore(scratch: Scratch, store: object): void {
  const file = `${scratch.folder}/store.json`;
  Deno.writeTextFileSync(file, JSON.stringify(store));
  scratch.bee("import", file, "--json");
}

/** Repeats the log's last record until the log has that many bytes. */
export function fillLog(scratch: Scratch, bytes: number): void {
  const { path } = JSON.parse(scratch.bee("steering", "--json")).log;
  const record = `${Deno.readTextFileSync(path).trimEnd().split("\n").at(-1)}\n`;
  Deno.writeTextFileSync(path, record.repeat(Math.floor(bytes / record.length)));
}

/** Ten built-in checks, each with what a person might write in its place. */
export const CHECK_PAIRS: Readonly<Record<string, string>> = {
  "conventional-commits": String.raw`needs-message="^(feat|fix|docs|test|chore)(\(.+\))?!?: "`,
  "only-pnpm": 'command="npm {install,i,ci,run}" command="yarn"',
  "no-any": String.raw`path="*.ts" content=":\s*any\b" content="\bas any\b"`,
  "no-debug-print": String.raw`path="*.ts" content="console\.log\("`,
  "no-lint-suppression": 'path="*.ts" content="@ts-ignore|eslint-disable"',
  "no-secrets": 'content="BEGIN [A-Z ]*PRIVATE KEY"',
  "no-release": 'command="{npm,pnpm} publish" command="git push --tags"',
  "no-skip-hooks": 'command="git {commit,push} --no-verify"',
  "no-force-push": 'command="git push {--force,-f}"',
  "no-destructive-git": 'command="git reset --hard" command="git clean -f"',
};
