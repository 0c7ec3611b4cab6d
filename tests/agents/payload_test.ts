// The payloads that real clients sent, fed to the hook.
import assert from "node:assert/strict";
import { items, readReply, ROOT, test } from "../support/sandbox.ts";

const FOLDER = `${ROOT}/tests/fixtures/payloads`;
const MULTI = "lib/moved.js, src/a.js, src/b.js, src/new file.js, src/old.js";
const MOVED = "src/moved.js, src/n.js, src/old.js";

// What each payload must bring: a surface, or the files written. Every other one gets no reply.
const EXPECTED = {
  claude: {
    "session-start.*|subagent-start": "session",
    "user-prompt-submit.*": "prompt",
    "pre-tool-use.write": "src/new.ts",
    "pre-tool-use.write.in-subagent": "src/sub.ts",
    "pre-tool-use.edit": "src/a.ts",
    "pre-tool-use.bash": "src/b.ts",
    "pre-tool-use.notebook-edit": "n.ipynb",
  },
  codex: {
    "session-start.*|subagent-start": "session",
    prompt: "prompt",
    "pre-apply-patch-multi": MULTI,
    "pre-apply-patch-code-mode": "src/code.js",
    "pre-apply-patch-from-shell": "src/viashell.js",
    "pre-apply-patch-subagent": "subnone.js",
  },
  gemini: {
    "session-start(-resume)?": "session",
    "prompt.*": "prompt",
    "after-write-file": "src/new.js",
    "after-replace": "src/a.js",
  },
  copilot: {
    "(camel-)?(session|subagent)-start": "session",
    "(camel-)?prompt.*": "prompt",
    "pre-write|camel-pre-create": "src/new.js",
    "(camel-)?pre-edit": "src/a.js",
    "(camel-)?pre-apply-patch": MOVED,
  },
  qwen: {
    "session-start.*": "session",
    "prompt(-after-block)?": "prompt",
    "post-write-file": "src/new.js",
  },
};
const FILES = [
  ...new Set(Object.values(EXPECTED).flatMap(Object.values).flatMap((v) => v.split(", "))),
]
  .filter((name) => name.includes("."));

async function feed(box, agent, name, { as = agent, env = {}, session = name, more = {} } = {}) {
  const text = box.read(`${FOLDER}/${agent}/${name}.json`).replaceAll("/home/dev/shop", box.repo)
    .replace(/("(?:session|parent_?agent)_?id": ?")[^"]*/gi, `$1${session}`);
  const stdin = JSON.stringify({ ...JSON.parse(text), ...more });
  return {
    ...readReply(await box.bee(["hook", "run", "--agent", as], { stdin, env })),
    payload: JSON.parse(stdin),
  };
}

const seed = (box) =>
  box.seed([
    ...["session", "prompt"].map((scope) => ({ text: scope, scope })),
    ...FILES.map((file) => ({ text: file, paths: [`/${file}`] })),
  ]);

for (const [agent, expected] of Object.entries(EXPECTED)) {
  test(`Each captured ${agent} payload gets its rules in that agent's reply shape`, async (box) => {
    await seed(box);
    let replies = 0;
    for (const file of Deno.readDirSync(`${FOLDER}/${agent}`)) {
      const name = file.name.replace(/\.json$/, "");
      const wanted = Object.entries(expected).find(([names]) =>
        new RegExp(`^(${names})$`).test(name)
      )?.[1];
      const { reply, text, payload } = await feed(box, agent, name);
      assert.equal(items(text).sort().join(", "), wanted ?? "", name);
      const flat = { additionalContext: text };
      const nested = { hookSpecificOutput: { hookEventName: payload.hook_event_name, ...flat } };
      assert.deepEqual(reply, wanted && (agent === "copilot" ? flat : nested), name);
      if (wanted) replies++;
    }
    const { log, failures } = await box.json(["steering"]);
    assert.deepEqual([log.records, failures], [replies, []]);
  });
}

for (
  const [agent, name] of [["gemini", "session-start-clear"], ["gemini", "pre-compress-manual"], [
    "copilot",
    "pre-compact",
  ]]
) {
  test.inProcess(`After ${agent}'s ${name} the session block rides with the next prompt`, async (box) => {
    await seed(box);
    await box.add("always");
    const send = async (payload) =>
      items((await feed(box, agent, payload, { session: "one" })).text);
    assert.deepEqual(await send(name), []);
    assert.deepEqual(await send("prompt"), ["session", "always", "prompt"]);
    assert.deepEqual(await send("prompt"), ["prompt", "always"]);
  });
}

test.inProcess("In adaptive mode Gemini stays fixed, and Qwen gets its replaced session text again", async (box) => {
  await box.add("always");
  await box.ok(["config", "set", "delivery", "adaptive"]);
  for (const name of ["session-start", "prompt", "prompt"]) {
    assert.deepEqual(items((await feed(box, "gemini", name, { session: "one" })).text), ["always"]);
  }
  const start = async (agent, source) =>
    items((await box.hook({ hook_event_name: "SessionStart", source }, { agent })).text);
  assert.deepEqual([await start("qwen", "startup"), await start("qwen", "resume")], [["always"], [
    "always",
  ]]);
  assert.deepEqual([await start("codex", "startup"), await start("codex", "resume")], [
    ["always"],
    [],
  ]);
});

test.inProcess("VS Code's own agent is sent nothing, and nothing is logged as sent", async (box) => {
  await seed(box);
  const start = (agent, transcript_path) =>
    box.hook({ hook_event_name: "SessionStart", source: "new", transcript_path }, { agent });
  for (const agent of ["copilot", "claude"]) {
    for (const slash of ["/", "\\"]) {
      const path = "/Code/User/workspaceStorage/1f/GitHub.copilot-chat/transcripts/one.jsonl";
      assert.equal((await start(agent, path.replaceAll("/", slash))).reply, undefined);
    }
  }
  assert.equal((await box.json(["steering"])).log.records, 0);
  assert.notEqual((await start("copilot", "/.copilot/session-state/one/events.jsonl")).text, "");
});

test.inProcess("Under Copilot and Cursor, Claude's line is silent", async (box) => {
  await seed(box);
  const name = "session-start.startup";
  assert.equal(
    (await feed(box, "copilot", "prompt", { as: "claude", env: { COPILOT_CLI: "1" } })).text,
    "",
  );
  assert.equal(
    (await feed(box, "claude", name, { env: { CURSOR_PROJECT_DIR: box.repo } })).text,
    "",
  );
  assert.equal(await box.start("startup", { cursor_version: "3" }), "");
  const startedFromCopilot = { COPILOT_CLI: "1", CLAUDE_CODE_SESSION_ID: name };
  assert.deepEqual(items((await feed(box, "claude", name, { env: startedFromCopilot })).text), [
    "session",
  ]);
});

// For each agent: a write of src/a.*, the ends of a turn that are held, and those that are not.
const STOPS = {
  claude: [
    "pre-tool-use.edit",
    "stop stop.shell-running",
    "stop.active stop.subagent-running subagent-stop subagent-stop.active",
  ],
  codex: ["pre-apply-patch-multi", "stop", "stop-active subagent-stop"],
  gemini: ["before-replace", "after-agent", "after-agent-active"],
  copilot: [
    "pre-edit",
    "stop camel-agent-stop",
    "stop-active stop-subagent subagent-stop camel-subagent-stop",
  ],
  qwen: [
    "pre-edit",
    "stop stop-subagent-completed",
    "stop-active stop-subagent-running subagent-stop",
  ],
};

async function changeFiles(box, agent, session) {
  await feed(box, agent, STOPS[agent][0], { session });
  for (const file of ["src/a.ts", "src/a.js"]) box.write(file, session);
}

const oblige = (box) => box.add("lint", "--path", "src/a.*", "--needs-run", "make lint");

for (const [agent, [, held, passed]] of Object.entries(STOPS)) {
  test.inProcess(`Only ${agent}'s own first stop is held, in that agent's reply shape`, async (box) => {
    await oblige(box);
    for (const name of held.split(" ")) {
      await changeFiles(box, agent, name);
      for (const other of passed.split(" ")) {
        assert.equal((await feed(box, agent, other, { session: name })).reply, undefined, other);
      }
      const { reply, text } = await feed(box, agent, name);
      assert.deepEqual(items(text), ["lint"], name);
      const nested = { hookSpecificOutput: { hookEventName: "Stop", additionalContext: text } };
      assert.deepEqual(reply, agent === "claude" ? nested : { decision: "block", reason: text });
    }
    assert.deepEqual((await box.json(["steering"])).failures, []);
  });
}

for (const agent of ["gemini", "copilot", "qwen"]) {
  test.inProcess(`The message that ${agent} hands to the prompt hook brings no rule`, async (box) => {
    await seed(box);
    await oblige(box);
    const session = "one";
    await changeFiles(box, agent, session);
    const { text: prompt } = await feed(box, agent, STOPS[agent][1].split(" ")[0], { session });
    assert.deepEqual(items(prompt), ["lint"]);
    const { reply } = await feed(box, agent, "prompt-after-block", { session, more: { prompt } });
    assert.equal(reply, undefined);
  });
}

for (
  const [agent, notice] of [
    ["claude", "user-prompt-submit.task-notification"],
    ["copilot", "prompt-notification"],
  ]
) {
  test.inProcess(`${agent}'s notice of a finished subagent starts no turn, so its edit is raised`, async (box) => {
    await oblige(box);
    const session = "one";
    await changeFiles(box, agent, session);
    await feed(box, agent, notice, { session });
    assert.deepEqual(items((await feed(box, agent, "stop", { session })).text), ["lint"]);
  });
}
