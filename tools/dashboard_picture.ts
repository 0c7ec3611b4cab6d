// Makes docs/dashboard.png from an invented fortnight of a team. Needs a build, and `chromium`.
import { type Catch, EMPTY_RECORD, type LogRecord } from "../lib/model/log_record.ts";
import { Browser } from "./browser.ts";
import { TEAM_RULES } from "./demo_data.ts";
import { Scratch } from "./scratch.ts";

const PICTURE = new URL("../docs/dashboard.png", import.meta.url);
const WIDTH = 1120;
const FIRST_DAY = Date.UTC(2026, 2, 2);
const CALLS_BY_DAY = [64, 92, 118, 85, 71, 9, 0, 88, 131, 104, 122, 79, 14, 6];
/** Each person's log, their agent, and their cap on rules. */
const PEOPLE: [log: string, agent: string, cap: number][] = [
  ["lead.jsonl", "claude", 20],
  ["web.jsonl", "claude", 12],
  ["api.jsonl", "codex", 12],
];
/** Each check, and the number of calls from one of its catches to the next. */
const CHECKS: [flags: string[], every: number][] = [
  [["Lint before you finish.", "--path", "*.ts", "--needs-run", "make lint"], 23],
  [["Use pnpm, not npm.", "--command", "npm install"], 37],
  [["Never force-push.", "--command", "git push --force", "--deny"], 240],
];

using scratch = new Scratch();
const add = (...args: string[]): string =>
  JSON.parse(scratch.bee("rule", "add", ...args, "--shared", "--json")).rule.id;
const rules = TEAM_RULES.map((text) => add(text));
const checks = CHECKS.map(([flags, every]) => ({ id: add(...flags), every }));
const project = JSON.parse(scratch.bee("steering", "--json")).log.path.split("/").at(-2);

const times = CALLS_BY_DAY.flatMap((calls, day) =>
  Array.from({ length: calls }, (_, call) => FIRST_DAY + (day * 1440 + 540 + call * 4) * 60_000)
);
times.forEach((time, at) => {
  const [log, agent, cap] = PEOPLE[at % PEOPLE.length];
  const catches: Catch[] = checks.filter(({ every }) => at % every === 11)
    .map(({ id }) => ({ id, caught: true, afterSent: at % 3 === 0, retried: at % 5 === 0 }));
  // Most of the time, the agent then runs the linter.
  if (at % checks[0].every === 12 && at % 7 > 0) {
    catches.push({ id: checks[0].id, caught: false, afterSent: false, retried: false, met: true });
  }
  // Two more rules came in the second week.
  const due = rules.slice(0, time < FIRST_DAY + 7 * 86_400_000 ? 13 : 15);
  const record: LogRecord = {
    ...{ ...EMPTY_RECORD, time: new Date(time).toISOString(), project, agent },
    ...catches.length > 0 ? { surface: "write", tokens: 45, catches } : {
      surface: "prompt",
      tokens: 138,
      sent: { rules: due.slice(0, cap), notes: [] },
      withheld: [{ kind: "rule", reason: "rule-cap", ids: due.slice(cap) }],
    },
  };
  Deno.writeTextFileSync(`${scratch.repo}/${log}`, `${JSON.stringify(record)}\n`, { append: true });
});
const words = ["--since", "2026-03-02", "--format", "html", "--log", ...PEOPLE.map(([log]) => log)];
const page = `${scratch.folder}/dashboard.html`;
Deno.writeTextFileSync(page, scratch.bee("steering", ...words));

await using browser = await Browser.start();
await browser.open(page, { width: WIDTH });
const bottom = "document.querySelector('#days').getBoundingClientRect().bottom";
await browser.open(page, { width: WIDTH, height: Math.ceil(await browser.evaluate(bottom)) + 15 });
Deno.writeFileSync(PICTURE, await browser.picture());
