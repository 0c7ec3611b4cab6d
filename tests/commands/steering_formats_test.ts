// `bee steering` on a screen, as Markdown and as HTML. tests/e2e/browser opens the page.
import assert from "node:assert/strict";
import { marked } from "marked";
import { Screen } from "../../lib/cli/screen.ts";
import { showSteering } from "../../lib/commands/steering/text/terminal.ts";
import { test } from "../support/sandbox.ts";
import { busyProject, HOSTILE_SHOWN, hostileLog } from "../support/steering_scenes.ts";

test.inProcess("With 200 rules the report fits a screen, and every rule is accounted for", async (box) => {
  await busyProject(box);
  const report = await box.json(["steering"]);
  const { delivered, starved, unseen, quietTriggers } = report;
  const ids = [delivered, starved, unseen, quietTriggers].flat().map(({ id }) => id);
  assert.equal(new Set(ids).size, 200);

  const screen = new Screen(80);
  showSteering(screen, report);
  const lines = screen.toString().trimEnd().split("\n");
  assert.ok(lines.length <= 55 && lines.every((line) => line.length <= 80), String(screen));
  assert.match(String(screen), /│ 34 rules │ too much text,.* CLAUDE.md, from/);
  assert.match(String(screen), /\nbee did not need to send 88 rules \(apps\/app0/);
});

test.inProcess("The chart of what was withheld is drawn only for several days", async (box) => {
  await busyProject(box);
  const report = await box.json(["steering"]);
  const shown = (...counts) => {
    const days = counts.map((withheld, at) => ({ day: `2026-01-0${at + 1}`, calls: 1, withheld }));
    const screen = new Screen(200);
    showSteering(screen, { ...report, days });
    return String(screen);
  };
  assert.doesNotMatch(shown(8), /per day/);
  assert.match(shown(4, 0, 8), /per day: 2026-01-01 ▄·█ 2026-01-03 \(the tallest is at least 8\)/);
});

test.inProcess("Each format starts with the notice, also when empty, and none goes with --json", async (box) => {
  assert.match(
    await box.ok(["steering", "--format", "md"]),
    /^## bee steering\n\n> All counts are lower bounds.*The hook has not run.*\n$/,
  );
  assert.match(
    await box.ok(["steering", "--format", "html", "--all"]),
    /<main>\n<aside id="notice"><b>All counts are lower bounds.*\n.*The hook has not run/,
  );
  const { error, exit } = await box.json(["steering", "--format", "md"]);
  assert.deepEqual([error.code, exit], ["usage", 2]);
  assert.match(error.message, /--json or --format/);
});

test.inProcess("Stored text and a collected log stay text in every format", async (box) => {
  const words = ["steering", "--log", await hostileLog(box)];
  const { tokens, unnamed, caught } = await box.json(words);
  assert.deepEqual([tokens[0].atLeast, unnamed, caught[0].atLeast], [0, 0, 1]);
  assert.ok((await box.ok(words)).includes(`\t${HOSTILE_SHOWN}\t`));

  const [kinds, cells] = [new Set(), []];
  marked.walkTokens(marked.lexer(await box.ok([...words, "--format", "md"])), (token) => {
    kinds.add(token.type);
    for (const { tokens } of token.rows?.flat() ?? []) {
      cells.push(tokens.map(({ text }) => text).join(""));
    }
  });
  assert.deepEqual(["html", "link", "image", "strong"].filter((kind) => kinds.has(kind)), []);
  assert.ok(cells.includes(HOSTILE_SHOWN));

  const page = await box.ok([...words, "--format", "html"]);
  assert.doesNotMatch(page, /<img|\u202e/);
  assert.match(page, /<h2>Warnings[^]*notes.json[^]*<\/html>\n$/);
});
