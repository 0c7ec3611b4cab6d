import assert from "node:assert/strict";
import { agentNamed } from "../../../lib/agents/table.ts";
import { test } from "../../support/sandbox.ts";
import { CLIENTS } from "./support/clients.ts";
import { converse, counts, inLane, install } from "./support/converse.ts";

const RULES = [
  { text: "MARK_SESSION", scope: "session" },
  { text: "MARK_PROMPT", scope: "prompt" },
  { text: "MARK_PATH", paths: ["src/*.ts"] },
  { text: "MARK_SHELL", paths: ["src/*.sh"] },
  { text: "MARK_OTHER", paths: ["docs/**"] },
  { text: "MARK_GATE", paths: ["*.sql"], gate: true },
];
const MARKS = RULES.map(({ text }) => text);

async function prepare(box, agent, ...flags) {
  box.write("src/old.ts", "old\n");
  await box.seed(RULES);
  await install(box, agent, ...flags);
}

for (const [agent, client] of Object.entries(CLIENTS)) {
  test(`${agent} gets each rule exactly once, and a gate before the file exists`, async (box) => {
    await prepare(box, agent);
    const gated = box.path("src/schema.sql");
    const steps = [
      client.write(box.path("src/a.ts")),
      client.shell("cat > src/run.sh <<EOF\necho\nEOF"),
      client.write(gated),
      client.write(gated),
    ];
    const requests = inLane(await converse(box, agent, steps, { watch: [gated] }));
    assert.deepEqual(requests.slice(0, 4).map((request) => counts(request, ...MARKS)), [
      [1, 1, 0, 0, 0, 0],
      [1, 1, 1, 0, 0, 0],
      [1, 1, 1, 1, 0, 0],
      [1, 1, 1, 1, 0, 1],
    ]);
    assert.deepEqual(requests.map(({ existing }) => existing), [[], [], [], [], [gated]]);
    assert.deepEqual((await box.json(["steering"])).failures, []);
    const { findings, notes, hooks } = await box.json(["doctor"]);
    assert.deepEqual([findings, notes.filter(({ message }) => /not called/.test(message))], [
      [],
      [],
    ]);
    assert.ok(Date.parse(hooks[0].lastCall) <= Date.now());
  });

  test(`${agent} is not blocked once bee is deleted`, async (box) => {
    const copy = `${box.folder}/with space/bee.js`;
    box.write(copy, box.read(box.program.at(-1)));
    box.program = box.program.with(-1, copy);
    await prepare(box, agent);
    Deno.removeSync(copy);
    const requests = inLane(await converse(box, agent, [client.write(box.path("src/a.ts"))]));
    assert.deepEqual(counts(requests[1], ...MARKS), [0, 0, 0, 0, 0, 0]);
    assert.equal(box.read("src/a.ts"), "x\n");
  });

  if (client.read && agentNamed(agent).adaptive) {
    test(`${agent} in adaptive mode gets a path rule on a read, and not again`, async (box) => {
      await prepare(box, agent);
      await box.ok(["config", "set", "delivery", "adaptive"]);
      const old = box.path("src/old.ts");
      const edit = {
        calls: [{ tool: "Edit", args: { file_path: old, old_string: "old", new_string: "new" } }],
      };
      const steps = [
        client.read(old),
        agent === "claude" ? edit : client.write(box.path("src/a.ts")),
      ];
      const requests = inLane(await converse(box, agent, steps));
      assert.deepEqual(requests.map((request) => counts(request, "MARK_PATH")), [[0], [1], [1]]);
      assert.match(box.read(agent === "claude" ? old : "src/a.ts"), /^(new|x)\n$/);
    });
  }

  if (client.subagent) {
    test(`${agent}'s subagent gets the session rules and its own path rules`, async (box) => {
      await prepare(box, agent);
      const subagents = { SUBTASK: [client.write(box.path("src/a.ts"))] };
      const requests = await converse(box, agent, [client.subagent("SUBTASK write")], {
        subagents,
      });
      const marks = ["MARK_SESSION", "MARK_PATH", "MARK_OTHER"];
      assert.deepEqual(inLane(requests, "SUBTASK").map((r) => counts(r, ...marks)), [[1, 0, 0], [
        1,
        1,
        0,
      ]]);
      assert.deepEqual(counts(inLane(requests).at(-1), ...marks), [1, 0, 0]);
    });
  }
}

test("gemini gets a rule after a shell line whose long output it cuts", async (box) => {
  await prepare(box, "gemini");
  const steps = [CLIENTS.gemini.shell("seq 20000 | tee src/big.sh")];
  assert.deepEqual(counts(inLane(await converse(box, "gemini", steps))[1], "MARK_SHELL"), [1]);
});

for (const delivery of ["fixed", "adaptive"]) {
  test(`claude gets the rules again after a compaction, in ${delivery} mode`, async (box) => {
    await prepare(box, "claude");
    await box.ok(["config", "set", "delivery", delivery]);
    const { write } = CLIENTS.claude;
    const steps = [write(box.path("src/a.ts")), { text: "done" }, write(box.path("src/b.ts"))];
    const requests = await converse(box, "claude", steps, {
      prompts: ["first", "/compact", "second"],
    });
    const after = inLane(requests.slice(requests.findIndex(({ lane }) => lane === "compact")));
    assert.match(after[0].text, /Scripted summary/);
    assert.deepEqual(counts(after[0], ...MARKS), [1, 1, 0, 0, 0, 0]);
    assert.deepEqual(counts(after[1], ...MARKS), [1, 1, 1, 0, 0, 0]);
  });
}

for (const agent of ["codex", "copilot"]) {
  test(`${agent} gets each rule once with user, project and Claude's lines installed`, async (box) => {
    box.write(`${box.folder}/bin/bee`, `#!/bin/sh\nexec ${box.program.join(" ")} "$@"\n`);
    Deno.chmodSync(`${box.folder}/bin/bee`, 0o755);
    await prepare(box, agent);
    await install(box, agent, "--project");
    await install(box, "claude", "--project");
    const steps = [CLIENTS[agent].write(box.path("src/a.ts"))];
    const requests = inLane(await converse(box, agent, steps, { env: { BEE_HOME: box.beeHome } }));
    assert.deepEqual(counts(requests[1], ...MARKS), [1, 1, 1, 0, 0, 0]);
  });
}

const FOLDER_VARIABLES = {
  claude: "CLAUDE_CONFIG_DIR",
  codex: "CODEX_HOME",
  gemini: "GEMINI_CLI_HOME",
  copilot: "COPILOT_HOME",
  qwen: "QWEN_HOME",
  opencode: "OPENCODE_CONFIG_DIR",
  pi: "PI_CODING_AGENT_DIR",
};

for (const [agent, variable] of Object.entries(FOLDER_VARIABLES)) {
  test(`${agent} finds the hook that was installed under ${variable}`, async (box) => {
    const folder = box.env[variable] = `${box.folder}/elsewhere`;
    const { settings } = CLIENTS[agent];
    const file = `${folder}/${agent === "gemini" ? ".gemini/" : ""}settings.json`;
    if (settings) box.write(file, JSON.stringify(settings));
    await prepare(box, agent);
    const [request] = inLane(await converse(box, agent, [], { env: { [variable]: folder } }));
    assert.deepEqual(counts(request, "MARK_SESSION", "MARK_PROMPT"), [1, 1]);
  });
}
