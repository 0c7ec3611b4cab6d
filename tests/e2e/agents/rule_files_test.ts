// Followed rule files: what stands in the model's requests, whether the client or bee put it there.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { test } from "../../support/sandbox.ts";
import { CLIENTS } from "./support/clients.ts";
import { converse, inLane } from "./support/converse.ts";
import { EDITS } from "./support/edits.ts";
import { longText } from "./support/long_text.ts";
import { arrivals, headed, init, marks, sorted } from "./support/project.ts";

const { claude, codex, copilot } = CLIENTS;
const DONE = { text: "done" };

/** A folder with two nested main files, and a rule for it in each rules folder. */
const area = (name) => ({
  [`${name}/CLAUDE.md`]: `M_${name}_nested`,
  [`${name}/src/AGENTS.md`]: `M_${name}_deep`,
  [`${name}/src/a.ts`]: "old\n",
  [`.claude/rules/${name}.md`]: headed("paths", [`${name}/**/*.ts`], `M_${name}_claude`),
  [`.cursor/rules/${name}.mdc`]: headed("globs", `${name}/**/*.ts`, `M_${name}_cursor`),
  [`.github/instructions/${name}.instructions.md`]: headed(
    "applyTo",
    `${name}/**/*.ts`,
    `M_${name}_github`,
  ),
});
const of = (...names) =>
  sorted(...names.map((name) => "nested deep claude cursor github".replace(/\w+/g, `${name}_$&`)));

const REPOSITORY = {
  "CLAUDE.md": "M_claude",
  "AGENTS.md": "M_agents",
  "GEMINI.md": "M_gemini",
  "QWEN.md": "M_qwen",
  ".github/copilot-instructions.md": "M_copilot",
  ".claude/rules/all.md": "M_all_claude",
  ".cursor/rules/all.mdc": headed("alwaysApply", true, "M_all_cursor"),
  ".cursor/rules/manual.mdc": headed("alwaysApply", false, "M_manual"),
  ".github/instructions/all.instructions.md": headed("applyTo", "**", "M_all_github"),
  ...Object.assign({}, ...["read", "made", "shell", "untouched"].map(area)),
};
const FOR_ALL = "all_claude all_cursor all_github";
/** The root's main files that each agent gets: its own, and no other. */
const MAIN = {
  claude: "claude",
  codex: "agents",
  gemini: "gemini",
  copilot: "agents claude copilot gemini",
  qwen: "agents qwen",
  opencode: "agents",
  pi: "agents",
};

function read(box, agent, file) {
  const { read, shell } = CLIENTS[agent];
  return read ? read(box.path(file)) : shell(`cat ${box.path(file)}`);
}

function subagent(subagent_type, prompt) {
  const [call] = claude.subagent(prompt).calls;
  return { calls: [{ ...call, args: { ...call.args, subagent_type } }] };
}

for (const [agent, { write, shell }] of Object.entries(CLIENTS)) {
  test(`${agent} gets each rule that applies once, on a read, a write and a shell write`, async (box) => {
    await init(box, agent, REPOSITORY);
    const requests = await converse(box, agent, [
      read(box, agent, "read/src/a.ts"),
      write(box.path("made/src/b.ts")),
      shell("echo new > shell/src/b.ts"),
      EDITS[agent].edit(box.path("read/src/a.ts"), "old", "new"),
      shell("echo new | tee read/src/b.ts made/src/c.ts shell/src/c.ts"),
    ]);
    assert.deepEqual(arrivals(inLane(requests)), [
      sorted(MAIN[agent], FOR_ALL),
      ...[of("read"), of("made"), of("shell"), "", ""],
    ]);
    assert.equal(box.read("read/src/a.ts") + box.read("shell/src/c.ts"), "new\nnew\n");
    const { withheld, failures } = await box.json(["steering"]);
    assert.deepEqual([withheld, failures], [[], []]);
  });

  test(`${agent} started in a subfolder gets that folder's rules and the root's once`, async (box) => {
    await init(box, agent, REPOSITORY);
    const steps = [read(box, agent, "read/src/a.ts"), shell("echo new > src/b.ts")];
    assert.deepEqual(
      arrivals(inLane(await converse(box, agent, steps, { cwd: box.path("read") }))),
      [
        sorted(MAIN[agent], FOR_ALL, "read_nested"),
        "read_claude read_cursor read_deep read_github",
        "",
      ],
    );
  });
}

test("claude gets each rule once from batched reads, in its subagents and after a compaction", async (box) => {
  await init(box, "claude", { ...REPOSITORY, "read/src/b.ts": "", "read/src/c.ts": "" });
  const files = ["read/src/a.ts", "read/src/b.ts", "made/src/a.ts", "read/src/c.ts"];
  const batch = { calls: files.flatMap((file) => read(box, "claude", file).calls) };
  const one = read(box, "claude", "read/src/a.ts");
  const shellWrite = claude.shell("echo new > shell/src/a.ts");
  const requests = await converse(box, "claude", [
    ...[batch, subagent("Explore", "EXPLORING"), subagent("general-purpose", "WORKING")],
    ...[shellWrite, read(box, "claude", "shell/src/a.ts"), DONE],
    ...[claude.shell("echo new > made/src/b.ts"), one],
  ], {
    prompts: ["first", "/compact", "second"],
    subagents: { EXPLORING: [one], WORKING: [shellWrite] },
  });
  const start = sorted("claude", FOR_ALL);
  const compaction = requests.findIndex(({ lane }) => lane === "compact");
  assert.deepEqual(arrivals(inLane(requests.slice(0, compaction))), [
    ...[start, of("read", "made"), "", "", of("shell")],
    // The one double: Claude Code loads its own files on a read, though bee sent them on the write.
    "shell_claude shell_nested",
  ]);
  assert.deepEqual(arrivals(inLane(requests, "EXPLORING")), [start, of("read")]);
  assert.deepEqual(arrivals(inLane(requests, "WORKING")), [start, of("shell")]);
  assert.deepEqual(arrivals(inLane(requests.slice(compaction))), [start, of("made"), of("read")]);
});

test("copilot's explore and general-purpose subagents get each rule once", async (box) => {
  await init(box, "copilot", REPOSITORY);
  const [call] = copilot.subagent("EXPLORING").calls;
  const explore = { calls: [{ ...call, args: { ...call.args, agent_type: "explore" } }] };
  const one = read(box, "copilot", "read/src/a.ts");
  const requests = await converse(box, "copilot", [explore, copilot.subagent("WORKING")], {
    subagents: { EXPLORING: [one], WORKING: [one] },
  });
  for (const lane of ["EXPLORING", "WORKING"]) {
    assert.deepEqual(
      arrivals(inLane(requests, lane)),
      [sorted(MAIN.copilot, FOR_ALL), of("read")],
      lane,
    );
  }
});

test("claude gets no text from bee where it loads every file itself", async (box) => {
  const own = Object.entries(REPOSITORY).filter(([file]) => /CLAUDE|\.claude|\.ts$/.test(file));
  await init(box, "claude", Object.fromEntries(own));
  const edit = (file) => EDITS.claude.edit(box.path(file), "old", "new");
  const requests = await converse(box, "claude", [
    ...[read(box, "claude", "read/src/a.ts"), edit("read/src/a.ts"), DONE],
    ...[
      claude.write(box.path("made/src/b.ts")),
      claude.shell("wc shell/src/a.ts"),
      edit("shell/src/a.ts"),
    ],
  ], { prompts: ["fix read/src/a.ts", "now look at untouched/src/a.ts"] });
  assert.deepEqual(requests.filter(({ text }) => text.includes("[bee]")), []);
  assert.equal(
    marks(requests.at(-1)).join(" "),
    "all_claude claude made_claude made_nested read_claude read_nested shell_claude shell_nested",
  );
  assert.ok((await box.json(["doctor"])).hooks[0].lastCall);
});

const idle = ({ shell }) => Array.from({ length: 4 }, () => shell("true"));

test("codex gets all of a 30 KB CLAUDE.md by its fourth call", async (box) => {
  const { text, names } = longText("long", 30_000);
  await init(box, "codex", { "CLAUDE.md": text });
  assert.deepEqual(marks(inLane(await converse(box, "codex", idle(codex)))[4]), names);
});

test("codex gets what it cuts off a 40 KB AGENTS.md, from the start of the section that it cuts", async (box) => {
  const { text, names } = longText("long", 40_000);
  await init(box, "codex", { "AGENTS.md": text });
  const kept = Buffer.from(text).subarray(0, 32_768).toString();
  const twice = marks({ text: kept.slice(kept.lastIndexOf("## Part")) });
  const requests = inLane(await converse(box, "codex", idle(codex)));
  assert.deepEqual(marks(requests[4]), [...names, ...twice].sort());
});

test("claude and its subagents get all of a 30 KB Cursor rule without a heading by their fourth call", async (box) => {
  const { text, names } = longText("long", 30_000, { headings: false });
  await init(box, "claude", { ".cursor/rules/long.mdc": headed("alwaysApply", true, text) });
  const steps = [
    ...idle(claude),
    subagent("Explore", "EXPLORING"),
    subagent("general-purpose", "WORKING"),
  ];
  const requests = await converse(box, "claude", steps, {
    subagents: { EXPLORING: idle(claude), WORKING: idle(claude) },
  });
  for (const lane of ["main", "EXPLORING", "WORKING"]) {
    assert.deepEqual(marks(inLane(requests, lane)[4]), names, lane);
  }
});
