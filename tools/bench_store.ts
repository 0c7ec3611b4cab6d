// Fills a scratch store for the benchmark, through bee's own import.
import type { Scratch } from "./scratch.ts";

const NOUNS = `cart order invoice payment refund customer session token cache queue worker schema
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
function sentence(number: number): string {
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
  const file = `${scratch.folder}/store.json`;
  Deno.writeTextFileSync(
    file,
    JSON.stringify({
      rules: Array.from({ length: rules }, (_, n) => item(n, n % 2 === 1)),
      notes: Array.from({ length: notes }, (_, n) => item(rules + n, n % 10 === 0)),
    }),
  );
  scratch.bee("import", file, "--json");
}

/** Repeats the log's last record until the log has that many bytes. */
export function fillLog(scratch: Scratch, bytes: number): void {
  const { path } = JSON.parse(scratch.bee("steering", "--json")).log;
  const record = `${Deno.readTextFileSync(path).trimEnd().split("\n").at(-1)}\n`;
  Deno.writeTextFileSync(path, record.repeat(Math.floor(bytes / record.length)));
}
