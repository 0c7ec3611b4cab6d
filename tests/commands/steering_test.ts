import assert from "node:assert/strict";
import { EMPTY_RECORD, MAX_LOG_BYTES } from "../../lib/model/log_record.ts";
import { paste, Talk } from "../support/dialects.ts";
import { items, numbered, test } from "../support/sandbox.ts";
import { jsonLines } from "../support/steering_scenes.ts";

const records = (box, log) => box.read(log).trimEnd().split("\n").map((line) => JSON.parse(line));

test.inProcess("15 rules and 14 prompts starve three rules, and the fix works", async (box) => {
  const ids = await box.seed([...numbered(15), { text: "Unseen.", paths: ["*.sql"] }]);
  for (let turn = 0; turn < 14; turn++) await box.prompt("a secret prompt");
  const report = await box.json(["steering"]);
  assert.deepEqual(
    report.withheld.map((
      { kind, id, reason, atLeast, surface, starved, text },
    ) => [kind, id, reason, atLeast, surface, starved, text]),
    [12, 13, 14].map((n) => ["rule", ids[n], "rule-cap", 14, "prompt", true, `Rule ${n + 1}.`]),
  );
  assert.deepEqual([
    report.delivered.length,
    report.days.reduce((sum, day) => sum + day.withheld, 0),
  ], [12, 42]);
  assert.deepEqual(report.unseen.map(({ id }) => id), [ids[15]]);
  assert.deepEqual(report.adaptive.cures, ids.slice(12, 15));
  assert.doesNotMatch(box.read(report.log.path), /secret/);

  await box.ok(report.starved[0].cure.split(" ").slice(1));
  await box.prompt();
  assert.deepEqual((await box.json(["steering"])).starved, []);
});

test.inProcess("A fix fits today's rules and settings, and the agent that ran", async (box) => {
  const large = (letter, priority) => ({ text: letter.repeat(3900), priority });
  const ids = await box.seed([large("a", 5), large("b", 5), large("c", 0), "Small."]);
  await box.ok(["config", "set", "caps.prompt.rules", "2"]);
  await box.hook({ hook_event_name: "BeforeAgent" }, { agent: "gemini" });
  const cures = async () => (await box.json(["steering"])).starved.map(({ cure }) => cure);
  assert.deepEqual(await cures(), Array(2).fill("bee config set caps.prompt.rules 4"));
  await box.ok(["rule", "rm", ids[3]]);
  assert.deepEqual(await cures(), ["bee config set caps.prompt.rules 3"]);
  await box.ok(["config", "set", "caps.prompt.rules", "3"]);
  assert.deepEqual((await box.json(["rule", "list"])).overCap, []);
  assert.deepEqual(await cures(), [`bee why ${ids[2]}`]);
  assert.equal((await box.json(["steering"])).adaptive, null);
});

test.inProcess("A fix runs from anywhere, and covers every surface", async (box) => {
  const ids = await box.seed(numbered(14));
  await box.start();
  await box.prompt();
  await box.ok(["rule", "rm", ids[13]]);
  const elsewhere = { cwd: await box.init(`${box.folder}/other`) };
  const [{ cure }, ...more] = (await box.json(["steering", "--all"], elsewhere)).starved;
  assert.deepEqual(more, []);
  await box.must(["sh", "-c", cure.replaceAll("&& bee", `&& ${box.program.join(" ")}`)], elsewhere);
  assert.deepEqual([items(await box.start()).length, items(await box.prompt()).length], [13, 13]);
});

test.inProcess("A rule with no room is fixed by turns, and one that fits no block gets advice in words", async (box) => {
  const ids = await box.seed(["漢".repeat(3900), ...["a", "b", "c"].map((c) => c.repeat(3500))]);
  await box.hook({ hook_event_name: "UserPromptSubmit" }, { agent: "codex" });
  const { starved, adaptive } = await box.json(["steering"]);
  assert.deepEqual(starved.map(({ cure }) => cure), [
    `bee why ${ids[0]}`,
    "bee config set delivery adaptive",
  ]);
  assert.deepEqual(adaptive.cures, [ids[3]]);
  const advice = "The text is too long for Codex CLI: shorten or split it.";
  assert.equal(starved[0].advice, advice);
  for (const words of [[], ["--format", "md"], ["--format", "html"]]) {
    const shown = await box.ok(["steering", ...words]);
    assert.ok(shown.includes(advice) && !/bee (why|rule)/.test(shown), shown);
  }
  const why = await box.ok(["why", ids[0]]);
  assert.ok(why.includes(advice) && !why.includes("bee config set"), why);
  await box.ok(["hook", "install", "--agent", "claude"]);
  assert.match(
    await box.ok(["why", ids[0]]),
    /sent to some agents\..*But not to Codex CLI.*it is over Codex/,
  );
  assert.equal((await box.json(["why", ids[0], "--agent", "codex"])).surfaces[0].sent, false);
});

test.inProcess("A starved rule of a sibling repository or a teammate is named too", async (box) => {
  const cwd = await box.init(`${box.folder}/sibling`);
  const { rule } = await box.json(["rule", "add", "Theirs.", "--path", "*.ts"], { cwd });
  await box.ok(["config", "set", "caps.write.rules", "0"]);
  await box.touch(`${cwd}/a.ts`);
  const { starved, log } = await box.json(["steering"]);
  assert.partialDeepStrictEqual(starved, [{
    id: rule.id,
    cure: "bee config set caps.write.rules 1",
  }]);
  const dashboard = { env: { BEE_HOME: `${box.folder}/empty` } };
  assert.match(
    await box.ok(["steering", "--log", log.path], dashboard),
    /Starved.*\n.*not stored here/,
  );
});

test.inProcess("Every output says lower bounds first, and tells no hook from nothing withheld", async (box) => {
  assert.match(
    await box.ok(["steering"]),
    /^All counts are lower bounds.*not what the model read.\nThe hook has not run/,
  );
  assert.equal((await box.json(["steering"])).lowerBound, true);
  await box.prompt();
  assert.equal((await box.json(["steering"])).log.records, 0);
  for (const words of [[], ["--all"], ["--format", "md"], ["--format", "html"]]) {
    const shown = await box.ok(["steering", ...words]);
    assert.match(shown, /The hook last ran at .* but logged nothing/);
    assert.doesNotMatch(shown, /The hook has not run/);
  }
  const elsewhere = { cwd: await box.init(`${box.folder}/other`) };
  assert.match(await box.ok(["steering"], elsewhere), /The hook has not run/);
  await box.start();
  assert.match(
    await box.ok(["steering"]),
    /^All counts are lower bounds.*\nThe log starts at [^]*Nothing was withheld/,
  );
});

test.inProcess("A long tail of notes is folded, and the log names 20 of them", async (box) => {
  await box.seed([], numbered(40, "Note"));
  await box.start();
  assert.match(await box.ok(["steering"]), /… and 15 more notes.*\nThe log counts 12 more/);
});

test.inProcess("The log names 200 withheld rules, and the report infers the rest if it can", async (box) => {
  const ids = await box.seed(numbered(215));
  await box.prompt();
  const [{ withheld: [group] }] = records(box, await box.stored("log.jsonl"));
  assert.deepEqual([group.ids, group.more], [ids.slice(12, 212), 3]);
  const found = async () => {
    const { withheld, unnamed } = await box.json(["steering"]);
    return [withheld.map(({ id }) => id), unnamed];
  };
  assert.deepEqual(await found(), [ids.slice(12), 0]);

  // Four candidates for three places.
  await box.seed(["An old rule that came with a merge."]);
  assert.deepEqual(await found(), [ids.slice(12, 212), 3]);
  assert.match(await box.ok(["steering"]), /Starved \(at least 200 rules/);
});

for (const delivery of ["fixed", "adaptive"]) {
  test.inProcess(`A rule that was sent once, and in no later ${delivery} session, is starved`, async (box) => {
    await box.ok(["config", "set", "delivery", delivery]);
    const [id] = await box.seed([{ text: "Pushed out.", priority: -1 }]);
    await new Talk(box).start();
    await box.seed(numbered(12));
    const starved = async () => (await box.json(["steering"])).starved;
    await new Talk(box).start();
    // Under adaptive delivery, this conversation's next prompt would still bring it.
    assert.equal((await starved()).length, delivery === "fixed" ? 1 : 0);
    await new Talk(box).start();
    const [rule] = await starved();
    assert.deepEqual([rule.id, rule.cure], [id, "bee config set caps.session.rules 13"]);
    assert.doesNotMatch(await box.ok(["steering", "--format", "html"]), /class="good"/);
    await paste(box, rule.cure);
    await new Talk(box).start();
    assert.deepEqual(await starved(), []);
  });
}

test.inProcess("Catches and starved rules come before rules that only arrived late", async (box) => {
  const ids = await box.seed([...numbered(30), { text: "No.", commands: ["npm i"] }]);
  await box.ok(["config", "set", "delivery", "adaptive"]);
  const talk = new Talk(box);
  await talk.start();
  await talk.prompt();
  await talk.shell("npm i");
  assert.deepEqual((await box.json(["steering"])).starved.map(({ id }) => id), ids.slice(24, 30));
  for (const words of [[], ["--format", "md"]]) {
    assert.match(
      await box.ok(["steering", ...words]),
      /What checks caught[^]*Starved \(6 rules[^]*\n(### )?Withheld:?\n/,
    );
  }
});

test.inProcess("A collected line whose id is not one is skipped", async (box) => {
  const withheld = [{ kind: "rule", reason: "rule-cap", ids: ["aaaaaaaa; touch X #"] }];
  const record = { ...EMPTY_RECORD, time: new Date(), surface: "prompt", withheld };
  const log = box.write("log.jsonl", jsonLines([record]));
  const { starved, log: { skippedLines } } = await box.json(["steering", "--log", log]);
  assert.deepEqual([starved, skippedLines], [[], 1]);
});

test.inProcess("A log seeded with 6,000 records keeps at most 5,000, the newest", async (box) => {
  await box.start();
  const log = await box.stored("log.jsonl");
  for (const count of [6000, 5000]) {
    const seeded = Array.from(
      { length: count },
      (_, n) => ({ ...EMPTY_RECORD, time: new Date(n).toISOString() }),
    );
    box.write(log, jsonLines(seeded));
    await box.start();
    const kept = records(box, log);
    assert.ok(kept.length > 3900 && kept.length <= 4001, `${kept.length}`);
    assert.deepEqual(kept.slice(0, -1), seeded.slice(1 - kept.length));
    assert.equal(kept.at(-1).surface, "session");
  }
});

test.inProcess("A trimmed log holds 1,000 calls that each withheld twenty items", async (box) => {
  const paths = (text) => ({ text, paths: ["*.ts"] });
  await box.seed(numbered(30).map(paths), numbered(13, "Note").map(paths));
  await box.touch("a.ts");
  const log = await box.stored("log.jsonl");
  box.write(log, box.read(log).repeat(3000));
  await box.start();
  assert.ok(records(box, log).length > 1000);
  assert.ok(Deno.statSync(log).size < 0.81 * MAX_LOG_BYTES);
});

test("Parallel hooks across a trim leave a readable log that overstates nothing", async (box) => {
  await box.seed(numbered(13));
  const log = await box.stored("log.jsonl");
  box.write(log, jsonLines(Array(4990).fill(EMPTY_RECORD)));
  await Promise.all(
    Array.from({ length: 30 }, (_, n) => box.prompt("go", { session_id: `s${n}` })),
  );
  const calls = records(box, log).filter(({ surface }) => surface === "prompt").map(({ context }) =>
    context
  );
  assert.equal(new Set(calls).size, calls.length);
  const report = await box.json(["steering"]);
  assert.ok(report.log.records < 4100 && report.withheld[0].atLeast <= 30);
});

test.inProcess("--since, --all and --log choose the records", async (box) => {
  await box.seed(numbered(13).map((text) => ({ text, layer: "global" })));
  await box.prompt();
  const log = await box.stored("log.jsonl");
  const [record] = records(box, log);
  const aged = (days) => ({
    ...record,
    time: new Date(Date.now() - days * 86_400_000).toISOString(),
  });
  box.write(log, jsonLines([aged(20), aged(10), aged(0.25), record]));
  const total = async (...flags) =>
    (await box.json(["steering", ...flags])).withheld.map(({ atLeast }) => atLeast);
  for (const [since, count] of [["30m", 1], ["12h", 2], ["7d", 2], ["2w", 3], ["2020-01-01", 4]]) {
    assert.deepEqual(await total("--since", since), [count]);
  }
  await box.prompt("go", { cwd: await box.init(`${box.folder}/other`) });
  assert.deepEqual(await total("--all"), [2, 1]);

  const copy = box.write(
    "copy.jsonl",
    `\ufeff${box.read(log).replaceAll("\n", "\r\n")}not a record\n`,
  );
  const teammate = box.write("teammate.jsonl", jsonLines([aged(1)]));
  assert.deepEqual(await total("--log", log, "--log", copy, teammate), [3]);
});

test.inProcess("Failed calls are said at the top, and then no zero is green", async (box) => {
  const page = () => box.ok(["steering", "--format", "html"]);
  await box.bee(["hook", "run"], { stdin: "not JSON" });
  const shown = await box.ok(["steering"]);
  assert.match(shown.split("\n")[2], /^Every recorded hook call failed/);
  assert.doesNotMatch(shown, /Nothing was withheld/);
  assert.match(await page(), /id="alert"><p>Every recorded[^]*Starved rules<\/dt><dd>unknown/);
  assert.match(await page(), /Attempts caught<\/dt><dd>unknown/);

  await box.start();
  assert.match(await page(), /id="alert"><p>1 of 2 hook calls failed/);
  assert.doesNotMatch(await page(), /class="good"/);
  Deno.removeSync(await box.stored("log.jsonl"));
  await box.start();
  assert.match(await page(), /class="good"/);
  assert.doesNotMatch(await page(), /id="(alert|caught|starved|withheld|tokens|files)"/);
});

test.inProcess("Rules are ranked by their total over all surfaces", async (box) => {
  const [first, second] = await box.seed(["Both.", "One."]);
  const calls = (count, surface, id) =>
    Array.from({ length: count }, (_, n) => ({
      ...{ ...EMPTY_RECORD, time: new Date(Date.now() - n), agent: "claude", surface },
      withheld: [{ kind: "rule", reason: "rule-cap", ids: [id] }],
    }));
  const all = [
    calls(211, "prompt", second),
    calls(161, "prompt", first),
    calls(107, "session", first),
  ];
  const words = ["steering", "--log", box.write("log.jsonl", jsonLines(all.flat()))];
  const { withheld, starved } = await box.json(words);
  const counts = (rows) => rows.map(({ id, atLeast }) => [id, atLeast]);
  assert.deepEqual(counts(withheld), [[first, 161], [first, 107], [second, 211]]);
  assert.deepEqual(counts(starved), [[first, 268], [second, 211]]);
  assert.match(await box.ok(words), /\t268\tprompt,session\tBoth\.\n.*\t211\tprompt\tOne\.\n/);
});

for (const [size, stem] of [["short", "R"], ["long", "Keep each module small, ".repeat(3)]]) {
  test.inProcess(`Of 300 ${size} rules 288 are starved, and one fix brings them all`, async (box) => {
    await box.seed(numbered(300, stem));
    const converse = async (prompts) => {
      const talk = new Talk(box);
      await talk.start();
      for (let turn = 0; turn < prompts; turn++) await talk.prompt();
    };
    await converse(1);
    const { starved, unseen } = await box.json(["steering"]);
    assert.deepEqual([starved.length, unseen], [288, []]);
    assert.match(await box.ok(["steering"]), /Starved \(288 rules/);
    const cures = new Set(starved.map(({ cure }) => cure));
    assert.equal(cures.size, 1);
    await paste(box, [...cures][0]);
    await converse(size === "short" ? 1 : 24);
    assert.deepEqual((await box.json(["steering"])).starved, []);
  });
}

test.inProcess("A rule that is newer than the last call is not among the unnamed starved", async (box) => {
  await box.seed(numbered(215));
  await box.prompt();
  const { id } = await box.add("Later.");
  const { starved, unseen } = await box.json(["steering"]);
  assert.deepEqual([starved.length, unseen.map((rule) => rule.id)], [203, [id]]);
});

test.inProcess("A record from a clock that is a year ahead leaves the days alone", async (box) => {
  await box.start();
  const log = await box.stored("log.jsonl");
  const [record] = records(box, log);
  const time = new Date(Date.now() + 400 * 86_400_000);
  box.write(log, jsonLines([record, { ...record, time }]));
  assert.deepEqual((await box.json(["steering"])).days, [
    { day: record.time.slice(0, 10), calls: 1, withheld: 0, caught: 0 },
  ]);
  assert.match(await box.ok(["steering"]), /The chart leaves out 1 record dated in the future/);
});

test.inProcess("--all names projects that have only shared rules, and tells two of one name apart", async (box) => {
  for (const owner of ["acme", "other"]) {
    const cwd = await box.init(`${box.folder}/${owner}`, `git@example.com:${owner}/api.git`);
    const rules = [{ id: `${owner === "acme" ? "a" : "b"}1234567`, text: `Of ${owner}.` }];
    box.write(`${cwd}/.bee/rules/${rules[0].id}.json`, JSON.stringify({ version: 1, ...rules[0] }));
    box.write(`${cwd}/.bee/config.json`, JSON.stringify({ "caps.prompt.rules": 0 }));
    await box.prompt("go", { cwd });
  }
  const shown = await box.ok(["steering", "--all"]);
  for (const owner of ["acme", "other"]) {
    assert.ok(shown.includes(`\t${owner}/api\tOf ${owner}.\n`), shown);
    assert.ok(shown.includes(`Fix: cd ${box.folder}/${owner} && bee config set`), shown);
  }

  // Without a checkout there is no line that could be pasted in the wrong place.
  await box.git(["remote", "set-url", "origin", "git@example.com:x/y.git"], `${box.folder}/acme`);
  const { starved, projects } = await box.json(["steering", "--all"]);
  const lost = starved.find(({ project }) => projects[project] === "example.com/acme/api");
  assert.deepEqual([lost.text, lost.cure], [null, `bee why ${lost.id}`]);
  assert.match(lost.advice, /Run bee steering in a checkout/);
});

test.inProcess("A start notes a checkout for --all if the known one is gone, or its note is damaged", async (box) => {
  await box.start();
  const note = await box.stored("checkout.json");
  const rootAfterStartIn = async (cwd) => {
    await box.start("startup", { cwd });
    return JSON.parse(box.read(note)).root;
  };
  const clone = await box.init(`${box.folder}/clone`, "git@example.com:acme/shop.git");
  assert.equal(await rootAfterStartIn(clone), box.repo);
  box.write(note, "null");
  assert.equal(await rootAfterStartIn(clone), clone);
  Deno.removeSync(clone, { recursive: true });
  assert.equal(await rootAfterStartIn(box.repo), box.repo);
});
