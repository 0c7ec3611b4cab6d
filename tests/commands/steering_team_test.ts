// `bee steering` over several people's logs, and over several agents.
import assert from "node:assert/strict";
import { paste, Talk } from "../support/dialects.ts";
import { numbered, test, texts } from "../support/sandbox.ts";
import { follow, longFile, team } from "../support/steering_scenes.ts";

/** The first command in the page's section on starved rules, as a browser would show it. */
const fixIn = (page) =>
  /id="starved"[^]*?<textarea.*?>([^]*?)<\/textarea>/.exec(page)[1]
    .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));

test("The page's fix, pasted, committed and pulled, brings the rules to three homes", async (box) => {
  const { people, lead, steering, rollOut } = await team(box);
  const words = await steering();
  const { starved } = await box.json(words, lead.options);
  assert.deepEqual(texts(starved), ["Rule 13.", "Rule 14."]);
  assert.deepEqual(starved[0].starvedFor, [
    { agent: "claude", log: `${box.folder}/logs/web.jsonl` },
    { agent: "codex", log: `${box.folder}/logs/api.jsonl` },
  ]);
  const page = await box.ok([...words, "--format", "html"], lead.options);
  assert.match(page, /missed by Claude Code in web.jsonl; Codex CLI in api.jsonl/);

  await rollOut(fixIn(page));
  assert.match((await box.json(words, lead.options)).starved[0].advice, /need to pull/);
  for (const person of people) {
    assert.deepEqual(await person.converse(), [numbered(14), numbered(14)], person.name);
  }
  assert.deepEqual((await box.json(await steering(), lead.options)).starved, []);
});

test.inProcess("A rule that Claude gets and Codex never does is starved for Codex", async (box) => {
  const ids = await box.seed([..."абв"].map((letter) => letter.repeat(2080)));
  for (const agent of ["claude", "codex"]) await new Talk(box, agent).prompt();
  const { starved } = await box.json(["steering"]);
  assert.partialDeepStrictEqual(starved, [
    { id: ids[2], starvedFor: [{ agent: "codex", log: null }], layer: "project" },
  ]);
  assert.match(await box.ok(["steering"]), /\(missed by Codex CLI\)/);

  await paste(box, starved[0].cure);
  const talk = new Talk(box, "codex");
  await talk.prompt();
  await talk.prompt();
  assert.deepEqual((await box.json(["steering"])).starved, []);
});

test.inProcess("Each rule of a collected log is fixed in a layer that its readers have", async (box) => {
  await box.seed([
    ...numbered(13).map((text) => ({ text, layer: "shared" })),
    { text: "Mine.", layer: "global" },
    { text: "Mine, and in no record.", paths: ["*.sql"] },
  ]);
  box.write("CLAUDE.md", longFile(5));
  box.write(".bee/config.json", JSON.stringify({ "caps.files.chars": 4100 }));
  await follow(box);
  await new Talk(box, "codex").start();
  const words = ["steering", "--log", await box.stored("log.jsonl")];
  const cures = ({ starved }) => starved.map(({ cure, advice }) => advice ?? cure).sort();
  const shared = [
    "bee config set caps.files.chars 5000 --shared",
    "bee config set caps.session.rules 13 --shared",
  ];
  const mine = await box.json(words);
  assert.deepEqual(cures(mine), [...shared, "bee config set caps.session.rules 14"]);
  assert.deepEqual([mine.unseen, mine.adaptive.command], [
    [],
    "bee config set delivery adaptive --shared",
  ]);

  // CI has no personal rule, nor the personal setting by which the files are followed.
  const inCi = cures(await box.json(words, { env: { BEE_HOME: `${box.folder}/empty` } }));
  assert.match(inCi[0], /someone's personal rule/);
  assert.deepEqual(inCi.slice(1), shared);
});

test.inProcess("An old copy of a log starves nothing, and a log without calls is named", async (box) => {
  await box.seed(numbered(13).map((text) => ({ text, layer: "shared" })));
  await box.prompt();
  const log = await box.stored("log.jsonl");
  const old = box.write(`${box.folder}/old/projects/log.jsonl`, box.read(log));
  const empty = box.write(`${box.folder}/empty/projects/log.jsonl`);
  assert.match(await box.ok(["steering", "--log", old, empty]), /in old\/…\/log.jsonl\)/);

  await box.ok(["config", "set", "caps.prompt.rules", "13"]);
  await box.prompt();
  const words = ["steering", "--log", old, log, empty];
  assert.deepEqual((await box.json(words)).starved, []);
  const page = await box.ok([...words, "--format", "html"]);
  assert.match(page, /id="alert"><p>There are no calls from this period in empty\/…\/log.jsonl/);
  assert.doesNotMatch(page, /class="good"/);
});

for (const [size, stem] of [["short", "R"], ["long", "Keep each module small, ".repeat(30)]]) {
  test.inProcess(`300 ${size} rules under adaptive delivery: all who miss the last ones are named`, async (box) => {
    const ids = await box.seed(numbered(300, stem).map((text) => ({ text, layer: "shared" })));
    await box.ok(["config", "set", "delivery", "adaptive", "--shared"]);
    const agents = ["claude", "codex"];
    const converse = async (prompts) => {
      for (const agent of agents) {
        const talk = new Talk(box, agent);
        await talk.start();
        for (let turn = 0; turn < prompts; turn++) await talk.prompt();
      }
    };
    await converse(3);
    const words = ["steering", "--log", await box.stored("log.jsonl")];
    const { starved, withheld, unseen } = await box.json(words);
    assert.deepEqual(starved.map(({ id }) => id), ids.slice(48));
    assert.deepEqual([withheld[0].id, unseen], [ids[48], []]);
    for (const { atLeast, starvedFor } of starved) {
      assert.deepEqual([atLeast, starvedFor.map(({ agent }) => agent)], [8, agents]);
    }
    if (size === "long") return assert.match(starved.at(-1).advice, /conversations end before/);
    await paste(box, starved.at(-1).cure);
    await converse(0);
    assert.deepEqual((await box.json(words)).starved, []);
  });
}

test.inProcess("Markdown and HTML hide a personal note, and with --log a personal rule", async (box) => {
  const [, , , note] = await box.seed([
    "Private rule.",
    { text: "Private check.", commands: ["private-tool"], layer: "global" },
    { text: "Team rule.", layer: "shared" },
  ], ["Private note.", { text: "Team note.", layer: "shared" }]);
  box.write(`${box.home}/mine/a.md`, `Private folder.\n<!-- bee: command="private-cli" -->`);
  box.write("CLAUDE.local.md", `Private file.\n<!-- bee: command="private-a" -->`);
  box.write(
    ".cursor/rules/ignored.mdc",
    `---\nalwaysApply: true\n---\nPrivate too.\n<!-- bee: command="private-b" -->`,
  );
  box.write(".gitignore", "ignored.mdc");
  await box.ok(["config", "set", "ruleFolders", "~/mine", "--global"]);
  await follow(box);
  for (const kind of ["rules", "notes"]) {
    await box.ok(["config", "set", `caps.session.${kind}`, "0"]);
  }
  const talk = new Talk(box);
  await talk.start();
  await talk.shell("private-tool; private-cli; private-a");
  const log = ["--log", await box.stored("log.jsonl")];
  assert.match(await box.ok(["steering", ...log]), /Private folder[^]*Private note/);
  assert.match(await box.ok(["steering", ...log]), /Private file[^]*Private too/);
  for (const format of ["md", "html"]) {
    const own = await box.ok(["steering", "--format", format]);
    assert.ok(own.includes(note) && own.includes("Private rule") && !own.includes("Private note"));
    const shared = await box.ok(["steering", "--format", format, ...log]);
    assert.match(shared, /Team rule[^]*Team note/);
    assert.doesNotMatch(shared, /private|mine\/a\.md/i);
  }
});
