import assert from "node:assert/strict";
import { ContextFile } from "../../lib/store/context_file.ts";
import { items, numbered, test } from "../support/sandbox.ts";

const adaptive = (box) => box.ok(["config", "set", "delivery", "adaptive"]);

test.inProcess("Adaptive sends 30 rules by the second prompt for 70% fewer tokens, as budget says", async (box) => {
  const rules = numbered(30, "Keep the shop's code simple and tested, point");
  await box.seed(rules);
  const { totals } = await box.json(["budget"]);
  const blocks = {};
  for (const mode of ["fixed", "adaptive"]) {
    await box.ok(["config", "set", "delivery", mode]);
    blocks[mode] = [await box.start()];
    for (let turn = 0; turn < 50; turn++) blocks[mode].push(await box.prompt());
  }
  assert.deepEqual([...new Set(blocks.fixed.flatMap(items))], rules.slice(0, 12));
  assert.deepEqual(blocks.adaptive.slice(0, 3).flatMap(items), rules);
  assert.deepEqual(blocks.adaptive.slice(3, 10), Array(7).fill(""));
  const log = box.read(await box.stored("log.jsonl")).trimEnd().split("\n").map((line) =>
    JSON.parse(line)
  );
  const spent = (mode) =>
    log.filter(({ delivery }) => delivery === mode).reduce((sum, r) => sum + r.tokens, 0);
  assert.deepEqual([totals.fixed.tokens, totals.adaptive.tokens], [
    spent("fixed"),
    spent("adaptive"),
  ]);
  console.log(`adaptive: ${spent("adaptive")} tokens; fixed: ${spent("fixed")}`);
  assert.ok(spent("adaptive") <= 0.3 * spent("fixed"));
  assert.deepEqual(
    [await box.start("compact"), await box.prompt(), await box.prompt()],
    blocks.adaptive.slice(0, 3),
  );
});

test.inProcess("Prompt rules go first, then the never sent, then the least recent", async (box) => {
  await box.seed(["a", "b", { text: "late", scope: "session" }, { text: "each", scope: "prompt" }]);
  await adaptive(box);
  for (const setting of ["caps.session.rules 1", "caps.prompt.rules 2", "repeatEvery 1"]) {
    await box.ok(["config", "set", ...setting.split(" ")]);
  }
  const sent = [items(await box.start())];
  for (let turn = 0; turn < 4; turn++) sent.push(items(await box.prompt()));
  assert.deepEqual(sent.map(String), ["a", "each,b", "each,late", "each,a", "each,b"]);
});

test.inProcess("A read brings a path rule early; an edited rule and a subagent get it afresh", async (box) => {
  const [id] = await box.seed([{ text: "Path.", paths: ["*.ts"] }], [{
    text: "Note.",
    paths: ["*.ts"],
  }]);
  await adaptive(box);
  const read = async (more?) =>
    (await box.tool("Read", { file_path: box.path("a.ts") }, more)).text;
  assert.equal(await read(), "[bee] Rules for changing a.ts:\n- Path.");
  assert.deepEqual(items((await box.touch("a.ts")).text), ["Note."]);
  assert.deepEqual(items(await read({ agent_id: "sub" })), ["Path."]);
  await box.start("compact", { agent_id: "sub" });
  assert.equal(await read(), "");
  await box.ok(["rule", "edit", id, "--text", "Changed."]);
  assert.deepEqual(items(await read()), ["Changed."]);
  assert.deepEqual((await box.json(["steering"])).withheld, []);
});

for (const mode of ["fixed", "adaptive"]) {
  test.inProcess(`A gate refuses each file until one is tried again, in ${mode} mode`, async (box) => {
    await box.seed([{ text: "Plain.", paths: ["*.sql"] }, {
      text: "Gate.",
      paths: ["*.sql"],
      gate: true,
    }]);
    await box.ok(["config", "set", "delivery", mode]);
    const first = await box.touch("a.sql");
    assert.equal(first.reply.hookSpecificOutput.permissionDecision, "deny");
    assert.match(
      first.text,
      /a\.sql\. If the write breaks one, change course\. If not, repeat .*:\n- Gate\.$/,
    );
    assert.ok((await box.tool("Bash", { command: "echo > b.sql" })).refused);
    const retry = await box.touch("a.sql");
    assert.deepEqual([retry.refused, items(retry.text).at(-1)], [false, "Plain."]);
    for (const file of ["b.sql", "c.sql"]) assert.ok(!(await box.touch(file)).refused);
    assert.ok((await box.touch("c.sql", { agent_id: "sub" })).refused);
    await box.start("compact");
    assert.ok((await box.touch("c.sql")).refused);
  });
}

test("Parallel writes are all refused, and a gate that does not fit refuses nothing", async (box) => {
  await box.seed([{ text: "Gate.", paths: ["*.sql"], gate: true }]);
  const replies = await Promise.all(numbered(8).map((name) => box.touch(`${name}sql`)));
  assert.deepEqual(replies.map(({ refused }) => refused), Array(8).fill(true));
  await box.ok(["config", "set", "caps.write.rules", "0"]);
  assert.ok(!(await box.touch("new.sql")).refused);
});

test.inProcess("A rule is due again after exactly repeatEvery prompts", async (box) => {
  await box.seed(["a"]);
  await adaptive(box);
  await box.ok(["config", "set", "repeatEvery", "3"]);
  const sent = [await box.start()];
  for (let turn = 0; turn < 6; turn++) sent.push(await box.prompt());
  assert.deepEqual(sent.map((text) => items(text).length), [1, 0, 0, 1, 0, 0, 1]);
});

test.inProcess("A rule in an owed session block keeps its slot in the prompt block", async (box) => {
  const ids = await box.seed(["a", "b", { text: "late", scope: "prompt" }]);
  await box.ok(["config", "set", "caps.prompt.rules", "2"]);
  const send = (hook_event_name) => box.hook({ hook_event_name }, { agent: "copilot" });
  await send("PreCompact");
  const { text } = await send("UserPromptSubmit");
  assert.deepEqual([items(text), text.endsWith(`budget: ${ids[2]}`)], [["a", "b"], true]);
});

test("Hooks that run at the same moment send a rule once", async (box) => {
  const rules = numbered(30).map((text) => ({ text, paths: ["*.ts"] }));
  await box.seed(rules);
  await adaptive(box);
  await box.ok(["config", "set", "caps.write.rules", "3"]);
  const replies = await Promise.all(numbered(10).map(() => box.touch("a.ts")));
  assert.deepEqual(replies.flatMap(({ text }) => items(text)).sort(), numbered(30).sort());
});

test.inProcess("Of two hooks that read a context together, only the first may add to it", async (box) => {
  const [first, second] = [1, 2].map(() => new ContextFile(box.beeHome, "c"));
  for (const file of [first, second]) await file.read();
  assert.deepEqual([first, second].map((file) => file.append([["prompt"]])), [true, false]);
  assert.deepEqual([second.read().prompts, second.append([["prompt"]])], [1, true]);
  assert.equal(first.read().prompts, 2);
});

test.inProcess("A torn line in a context record is skipped, and swallows nothing", async (box) => {
  await box.seed(["Always.", { text: "Gate.", paths: ["*.sql"], gate: true }]);
  await adaptive(box);
  await box.start();
  const [file] = Object.keys(box.snapshot(`${box.beeHome}/contexts`));
  box.write(file, `${box.read(file)}["sent","pro`);
  const refusals = [(await box.touch("a.sql")).refused, (await box.touch("a.sql")).refused];
  assert.deepEqual([refusals, await box.prompt()], [[true, false], ""]);
});

const FAULTS = {
  "a folder": (box, file) => (Deno.removeSync(file), box.write(`${file}/inside`)),
  "in no folder": (box) => {
    Deno.removeSync(`${box.beeHome}/contexts`, { recursive: true });
    box.write(`${box.beeHome}/contexts`);
  },
};

for (const [fault, cause] of Object.entries(FAULTS)) {
  test.inProcess(`With a context record that is ${fault}, all is sent and nothing refused`, async (box) => {
    await box.seed(["Always.", { text: "Gate.", paths: ["*.sql"], gate: true }], ["Redis note."]);
    await adaptive(box);
    await box.start();
    cause(box, Object.keys(box.snapshot(`${box.beeHome}/contexts`))[0]);
    for (let turn = 0; turn < 2; turn++) {
      assert.deepEqual(items(await box.prompt("redis")), ["Always.", "Redis note."]);
      const { refused, text } = await box.touch("a.sql");
      assert.deepEqual([refused, items(text)], [false, ["Gate."]]);
    }
    assert.match((await box.json(["steering"])).failures[0].message, /context record/);
  });
}

test.inProcess("A thousand finished conversations leave a bounded number of files", async (box) => {
  for (let n = 0; n < 1000; n++) {
    const record = new ContextFile(box.beeHome, `c${n}`);
    record.append([["emptied"], ["prompt"]]);
    if (n < 900) record.prune();
  }
  const count = () => Object.keys(box.snapshot(`${box.beeHome}/contexts`)).length;
  assert.ok(count() > 200 && count() <= 300);
  await box.seed([], ["A note."]);
  await box.start();
  assert.ok(count() <= 200);
  assert.equal(await box.start("resume"), "");
});

test.inProcess("An edit of two letters is sent again during a conversation", async (box) => {
  await adaptive(box);
  const { id } = await box.add("Use bucket Aa.");
  assert.deepEqual([items(await box.start()), await box.prompt()], [["Use bucket Aa."], ""]);
  await box.ok(["rule", "edit", id, "--text", "Use bucket BB."]);
  assert.deepEqual(items(await box.prompt()), ["Use bucket BB."]);
});
