// What the commands predict is what the hook then does.
import assert from "node:assert/strict";
import { DIALECTS, paste, Talk } from "../support/dialects.ts";
import { Random } from "../support/random.ts";
import { items, numbered, test } from "../support/sandbox.ts";

const use = (box, ...agents) =>
  box.ok(["hook", "install", ...agents.flatMap((agent) => ["--agent", agent])]);
const set = (box, ...words) => box.ok(["config", "set", ...words]);
const verdict = async (box, id, surface, ...flags) =>
  (await box.json(["why", id, ...flags])).surfaces.find((one) => one.surface === surface);

test.inProcess("list, check and why all say that Gemini never gets rule 13 in adaptive mode", async (box) => {
  const last = (await box.seed(numbered(13))).at(-1);
  await set(box, "delivery", "adaptive");
  assert.deepEqual((await box.json(["rule", "list"])).overCap, []);
  assert.match((await verdict(box, last, "prompt")).message, /sent on a later turn/);

  await new Talk(box, "gemini").prompt();
  assert.match(await box.ok(["rule", "list"]), /over cap[^]*Gemini CLI/);
  const { findings } = await box.json(["check"]);
  assert.match(findings[0].message, new RegExp(`${last} would be starved.*for Gemini CLI`));
  const { sent, message } = await verdict(box, last, "prompt");
  assert.equal(sent, false);
  assert.match(message, /Gemini CLI stays on fixed delivery, so no later turn sends it/);

  await use(box, "claude");
  assert.match(await box.ok(["rule", "list"]), /over cap \(gemini\)/);
  assert.match(await box.ok(["why", last]), /Claude Code: .*sent on a later turn. Gemini CLI: /);
  assert.match(await box.ok(["budget"]), /Gemini CLI.* 1 starved rule/);
});

test.inProcess("add and list say what Codex will really get", async (box) => {
  await use(box, "codex");
  await box.seed(["а", "б"].map((letter) => letter.repeat(2080)));
  const { rule, warnings } = await box.json(["rule", "add", "в".repeat(2080)]);
  assert.match(
    warnings[0],
    new RegExp(`size limit per session start for Codex CLI\\): ${rule.id}`),
  );
  assert.partialDeepStrictEqual((await box.json(["rule", "list"])).overCap, [
    { id: rule.id, surface: "session", reason: "size-cap", agents: ["codex"] },
  ]);
});

test.inProcess("check keeps to 10,000 bytes unless the team names its agents", async (box) => {
  const ids = await box.seed(
    ["а", "б", "в"].map((c) => ({ text: c.repeat(2080), layer: "shared" })),
  );
  await use(box, "claude");
  const starved = async (...flags) =>
    (await box.json(["check", ...flags])).findings.map(({ id }) => id);
  assert.deepEqual([await starved(), await starved("--shared")], [[], [ids[2]]]);
  await set(box, "agents", "gemini", "--shared");
  assert.deepEqual(await starved("--shared"), []);
  await set(box, "agents", "gemini,codex", "--shared");
  assert.deepEqual(await starved("--shared"), [ids[2]]);
});

test.inProcess("why offers no cap that the size limit would undo", async (box) => {
  const texts = numbered(70, "x".repeat(495));
  const last = (await box.seed(texts.map((text) => ({ text, scope: "session" })))).at(-1);
  const { cure } = await verdict(box, last, "session");
  assert.equal(cure, "bee config set delivery adaptive");
  await use(box, "claude", "gemini");
  assert.equal(
    (await verdict(box, last, "session")).cure,
    `${cure} && bee config set caps.session.rules 70`,
  );
});

test.inProcess("No cure is offered at another rule's cost", async (box) => {
  const ids = await box.seed([..."abc"].map((c) => ({ text: c.repeat(3900), scope: "prompt" })));
  const { cure, message } = await verdict(box, ids[2], "prompt");
  assert.equal(cure, undefined);
  assert.match(message, /no setting that makes room .*: shorten some rules/);
});

test.inProcess("budget says that its total leaves path rules out, and import counts writes", async (box) => {
  box.write(".cursor/rules/a.mdc", "---\nglobs: src/*.ts\n---\nUse the logger.");
  const { outlook } = await box.json(["import"]);
  assert.ok(outlook.writes === 20 && outlook.tokens.fixed > outlook.tokens.adaptive);
  const [, line] = /for particular files .1..*\n *(bee budget --path \S+)/.exec(
    await box.ok(["budget"]),
  );
  const { totals, leftOut } = JSON.parse(await paste(box, `${line} --json`));
  assert.deepEqual([totals.fixed.tokens, leftOut], [outlook.tokens.fixed, null]);
});

const FILE = "src/a.ts";

/** The rules that an agent gets on each surface, talking and writing for as long as more come. */
async function arrivals(box, agent, adaptive) {
  const names = (text) => items(text).map((item) => item.slice(0, 8));
  const talk = new Talk(box, agent);
  const repeat = async (call) => {
    const got = new Set();
    let before;
    do {
      before = got.size;
      for (const id of names(await call())) got.add(id);
    } while (adaptive && got.size > before);
    return [...got];
  };
  const session = names(await talk.start());
  const prompt = await repeat(async () =>
    `${await talk.prompt()}\n${adaptive ? (await talk.shell("ls")).text : ""}`
  );
  const write = await repeat(async () => {
    const first = await talk.write(FILE);
    return first.refused ? `${first.text}\n${(await talk.write(FILE)).text}` : first.text;
  });
  const all = [...session, ...prompt, ...write];
  // In adaptive mode one send serves the whole context.
  return adaptive ? { session: all, prompt: all, write: all } : { session, prompt, write };
}

const SURFACES = { always: ["session", "prompt"], file: ["write"] };

/** What the hook never sends, as `id surface agent`. */
async function reallyMissed(box, rules, agents) {
  const { value: delivery } = await box.json(["config", "get", "delivery"]);
  const missed = await Promise.all(agents.map(async (agent) => {
    const got = await arrivals(box, agent, delivery === "adaptive" && agent !== "gemini");
    return rules.flatMap(({ id, scope }) =>
      (SURFACES[scope] ?? [scope]).filter((surface) => !got[surface].includes(id))
        .map((surface) => `${id} ${surface} ${agent}`)
    );
  }));
  return missed.flat().sort();
}

const ALL = Object.keys(DIALECTS);

for (let seed = 0; seed < 2 * ALL.length; seed++) {
  test.inProcess(`What is predicted for random store ${seed} is what hooks send, and cures cure`, async (box) => {
    const random = new Random(7919 * seed + 1);
    const rules = Array.from({ length: 12 + random.below(3) }, (_, n) => {
      const id = (0xb0000000 + n).toString(16);
      // More `prompt` rules than slots, so that something is missed in either mode.
      const scope = n % 4 === 3
        ? "prompt"
        : random.pick(["always", "session", "prompt", "file", "file"]);
      const filler = random.pick(["x", "я", "<", "漢"]).repeat(random.pick([5, 5, 1500, 3900]));
      return {
        ...{ id, scope, text: `${id} ${filler}`, priority: random.below(2) },
        layer: random.pick(["project", "shared", "global"]),
        ...scope === "file" && { paths: [random.pick(["*.ts", "src/"])], gate: !random.below(3) },
      };
    });
    const caps = ["session", "prompt", "write"].map((
      name,
    ) => [name, { rules: 1 + random.below(name === "prompt" ? 2 : 4) }]);
    const delivery = seed < ALL.length ? "fixed" : "adaptive";
    const config = { project: { delivery, caps: Object.fromEntries(caps) } };
    await box.ok(["import", box.write(`${box.folder}/s.json`, JSON.stringify({ rules, config }))]);
    box.write(FILE);
    await box.commit();
    const agents = [...new Set([ALL[seed % ALL.length], random.pick(ALL)])];
    await use(box, ...agents);

    const { overCap } = await box.json(["rule", "list"]);
    const { findings } = await box.json(["check"]);
    const { surfaces } = await box.json(["budget", "--path", FILE, "--agent", agents[0]]);
    const missed = await reallyMissed(box, rules, agents);
    assert.ok(missed.length > 0, "a store where all arrives would prove little");
    assert.deepEqual(
      overCap.flatMap(({ id, surface, agents }) => agents.map((a) => `${id} ${surface} ${a}`))
        .sort(),
      missed,
    );
    const starves = ({ id, scope }) =>
      agents.some((agent) =>
        (SURFACES[scope] ?? [scope]).every((on) => missed.includes(`${id} ${on} ${agent}`))
      );
    assert.deepEqual(
      findings.map(({ id }) => id).sort(),
      rules.filter(starves).map(({ id }) => id),
    );
    const fresh = () => new Talk(box, agents[0]);
    assert.deepEqual(surfaces.map(({ text }) => text), [
      await fresh().start(),
      await fresh().prompt(),
      (await fresh().write(FILE)).text,
    ]);

    const cures = [];
    for (const { id, scope } of [...new Set([...rules.filter(starves).slice(0, 2), rules[0]])]) {
      for (const said of (await box.json(["why", id, "--path", FILE])).surfaces) {
        if (!(SURFACES[scope] ?? [scope]).includes(said.surface)) continue;
        const own = missed.filter((miss) => miss.startsWith(`${id} ${said.surface}`));
        assert.equal(said.arrives, own.length === 0, said.message);
        assert.ok(said.arrives || !said.sent);
        if (said.cure) cures.push({ cure: said.cure, own });
      }
    }
    if (cures.length === 0) return;
    const { cure, own } = random.pick(cures);
    await paste(box, cure);
    const left = await reallyMissed(box, rules, agents);
    assert.deepEqual(left.filter((miss) => own.includes(miss) || !missed.includes(miss)), [], cure);
  });
}

test.inProcess("why agrees with the hook about an agent's own folder", async (box) => {
  const { id } = await box.add("No Markdown.", "--global", "--path", "*.md", "--deny");
  await box.add("No TODO.", "--global", "--content", "TODO");
  for (const [folder, isCovered] of [[".claude/plans", false], ["notes", true]]) {
    const path = `${box.home}/${folder}/p.md`;
    assert.equal((await box.touch(path)).refused, isCovered);
    const effects = (await box.json(["why", "--path", path])).items.map((one) => one.agents.claude);
    assert.deepEqual(effects, isCovered ? ["denies", "watches"] : []);
    const [, , write] = (await box.json(["why", id, "--path", path])).surfaces;
    assert.equal(write.sent, isCovered);
    assert.equal(/Claude Code's own folder/.test(write.message), !isCovered);
  }
  const forCodex = await box.json([
    "why",
    "--path",
    `${box.home}/.claude/p.md`,
    "--agent",
    "codex",
  ]);
  assert.equal(forCodex.items[0].agents.codex, "denies");
});

test.inProcess("A higher caps.files.chars is no cure if it costs a rule that arrives today", async (box) => {
  const ruleFile = (name, text) =>
    box.write(`.cursor/rules/${name}.mdc`, `---\nglobs: *.ts\n---\n${text}\n`);
  // Qwen takes 10,000 characters with a write, and an angle bracket counts as four. The large rule
  // fits only if the block's last line is short. That line names at most ten unsent files.
  // Today those are the ten that are over the cap. With a higher cap they are the five that fit no
  // block, whose long names take the large rule's room.
  const large = ruleFile("large", `M_large ${"<>".repeat(1150)}`);
  for (let n = 0; n < 10; n++) ruleFile(n, `M_capped${n} ${"x".repeat(2500)}`);
  for (let n = 0; n < 5; n++) ruleFile(`${"long-name-".repeat(18)}${n}`, n + "<>".repeat(1400));
  box.write(".bee/config.json", JSON.stringify({ ruleFiles: "follow", "caps.files.chars": 2400 }));
  const marks = (text) => text.match(/\bM_\w+/g) ?? [];
  await box.ok(["hook", "install", "--agent", "qwen"]);
  const cure = async () => (await box.json(["files"])).cure;
  /** What writes bring, until one brings nothing. */
  const sent = async () => {
    const [talk, all] = [new Talk(box, "qwen"), []];
    for (let more; (more = marks((await talk.write("a.ts")).text)).length > 0;) all.push(...more);
    return all;
  };
  assert.deepEqual(await sent(), ["M_large"]);
  assert.equal(await cure(), null);

  // Without that rule there is nothing to lose, and the cure is offered.
  const text = box.read(large);
  Deno.removeSync(large);
  assert.match(await cure(), /^bee config set caps\.files\.chars \d+$/);

  box.write(large, text);
  await box.ok(["config", "set", "caps.files.chars", "100000"]);
  assert.deepEqual(await sent(), Array.from({ length: 10 }, (_, n) => `M_capped${n}`));
});

test.inProcess("With only nested rule files, budget says what typical writes bring", async (box) => {
  const packages = { a: 1, b: 10, c: 100 };
  for (const [name, times] of Object.entries(packages)) {
    box.write(`${name}/AGENTS.md`, `Keep ${name} tidy. `.repeat(times));
  }
  await box.ok(["config", "set", "ruleFiles", "follow"]);
  const budget = (...flags) => box.json(["budget", "--agent", "codex", ...flags]);
  const { totals, typicalWrites: { files, median, most, conversation } } = await budget();
  const each = [];
  for (const name of Object.keys(packages)) {
    each.push((await budget("--path", `${name}/x`)).surfaces[2].tokens);
  }
  assert.deepEqual([totals.fixed.tokens, files, median, most.tokens], [0, 3, each[1], each[2]]);
  assert.equal(conversation.tokens, each[0] + each[1] + each[2]);
  assert.match(
    await box.ok(["budget", "--agent", "codex"]),
    RegExp(`typically adds ${median} tokens`),
  );
});
