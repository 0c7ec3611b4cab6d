// Which sessions `bee replay` finds, and what it makes of damaged ones.
import assert from "node:assert/strict";
import { dirname } from "node:path";
import { test } from "../support/sandbox.ts";
import {
  ClaudeSession,
  filesUnder,
  jsonLines,
  SAMPLE_CHECKS,
  SAMPLES,
} from "../support/transcripts.ts";

const AGENTS = ["claude", "codex", "gemini", "copilot", "qwen", "pi"];
const DAY = 86_400_000;
const STASH = ["--command", "git stash", "--deny"];
const LINT = ["--path", "/src/*.go", "--needs-run", "make lint"];

async function counts(box, args, options?) {
  const { sessions, calls, skipped, rules, error } = await box.json(["replay", ...args], options);
  assert.equal(error, undefined);
  return { sessions, calls, skipped, fired: rules.map(({ fired }) => fired).join() };
}

/** Puts an agent's sample into a folder, as if it had worked in this repository. */
function copySample(box, agent, folder) {
  for (const file of filesUnder(`${SAMPLES}/${agent}`)) {
    const text = box.read(file).replaceAll("/home/dev/shop", box.repo);
    box.write(file.replace(`${SAMPLES}/${agent}`, folder), text);
  }
}

test.inProcess("Each agent's sessions are found in its own folder, subagents included", async (box) => {
  box.write("AGENTS.md", SAMPLE_CHECKS);
  for (const agent of AGENTS) copySample(box, agent, `${box.home}/.${agent}`);
  const since = ["--since", "2020-01-01"];
  const all = await counts(box, since);
  assert.deepEqual(all, { sessions: 6, calls: 48, skipped: 0, fired: "6,6,6,6,5" });
  for (const agent of AGENTS) {
    // pi does not record whether a written file is new, so its lines may have been there before.
    const expected = agent === "pi" ? "1,1,1,1,0" : "1,1,1,1,1";
    assert.equal((await counts(box, [...since, "--agent", agent])).fired, expected, agent);
  }
  const other = await box.init(`${box.folder}/other`);
  assert.equal((await counts(box, since, { cwd: other })).sessions, 0);

  const env = { HOME: `${box.folder}/empty` };
  const variables = "CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME COPILOT_HOME QWEN_RUNTIME_DIR";
  variables.split(" ").forEach((name, at) => env[name] = `${box.home}/.${AGENTS[at]}`);
  Object.assign(env, { GEMINI_CLI_HOME: box.home, PI_CODING_AGENT_SESSION_DIR: `${box.home}/.pi` });
  assert.deepEqual(await counts(box, since, { env }), all);
  box.write(".pi/settings.json", JSON.stringify({ sessionDir: `${box.home}/.pi` }));
  assert.equal((await counts(box, since, { env: { HOME: env.HOME } })).sessions, 1);
});

test.inProcess("--transcript knows a format by its content, and takes its start folder for the root", async (box) => {
  box.write("AGENTS.md", SAMPLE_CHECKS);
  assert.equal((await counts(box, ["--transcript", SAMPLES])).fired, "6,6,6,6,5");
  for (const agent of AGENTS) {
    const texts = filesUnder(`${SAMPLES}/${agent}`).map((file) => box.read(file));
    const file = box.write(`${box.folder}/a.txt`, texts.sort((a, b) => b.length - a.length)[0]);
    const { rules } = await box.json(["replay", "--path", "/src/tax.ts", "--transcript", file]);
    assert.deepEqual(rules[0].examples.map((one) => [one.agent, one.text]), [[
      agent,
      "src/tax.ts",
    ]]);
  }
  const inside = new ClaudeSession(box, box.path("src")).edit("a.go").answer().save();
  assert.equal((await counts(box, [...LINT, "--transcript", inside])).fired, "1");
});

test.inProcess("Every worktree counts, also one that is gone", async (box) => {
  await box.commit();
  const [kept, deleted] = [`${box.folder}/kept`, `${box.folder}/deleted`];
  for (const tree of [kept, deleted]) await box.git(["worktree", "add", "-q", "--detach", tree]);
  Deno.removeSync(deleted, { recursive: true });
  const sessions = [
    ...[kept, deleted, box.path(".claude/worktrees/gone")].map((tree) =>
      new ClaudeSession(box, tree).edit("src/a.go")
    ),
    new ClaudeSession(box).edit(`${kept}/src/a.go`),
    new ClaudeSession(box).shell("git worktree add -b x ../made").edit(
      `${box.folder}/made/src/a.go`,
    ),
    new ClaudeSession(box, `${box.folder}/shop-2`).edit("src/a.go"),
  ];
  for (const session of sessions) session.answer().save();
  assert.deepEqual(await counts(box, LINT), { sessions: 5, calls: 6, skipped: 0, fired: "5" });

  for (const name of ["shop", "other"]) {
    const git = { repository_url: `https://example.com/acme/${name}.git` };
    const lines = [
      { type: "session_meta", payload: { id: name, cwd: `${box.folder}/gone/${name}`, git } },
      {
        timestamp: new Date(),
        type: "event_msg",
        payload: { type: "user_message", message: "Go" },
      },
    ];
    box.write(`${box.home}/.codex/archived_sessions/${name}.jsonl`, jsonLines(lines));
  }
  assert.equal((await counts(box, ["--agent", "codex"])).sessions, 1);
});

test.inProcess("The period is 30 days, and what came before it is still owed", async (box) => {
  const session = new ClaudeSession(box, box.repo, Date.now() - 40 * DAY);
  session.shell("git stash").edit("src/a.go").time += 20 * DAY;
  const file = session.shell("git stash").shell("git commit").save();
  assert.deepEqual(await counts(box, STASH), { sessions: 1, calls: 2, skipped: 0, fired: "1" });
  assert.equal((await counts(box, [...LINT, "--before", "git commit"])).fired, "1");
  assert.equal((await counts(box, [...STASH, "--since", "8w"])).fired, "2");
  assert.equal((await counts(box, [...STASH, "--since", "1w"])).sessions, 0);
  assert.equal((await counts(box, [...STASH, "--transcript", file])).fired, "2");
});

test.inProcess("A call and the end of its turn count once, whatever a resume or a fork repeats", async (box) => {
  const first = new ClaudeSession(box).shell("git stash").edit("src/a.go").answer();
  const fork = first.fork().prompt().shell("git stash").answer();
  // Some agents give the copies new times.
  fork.lines = fork.lines.map((line) => ({ ...line, timestamp: new Date() }));
  fork.save();
  first.save(`${dirname(first.save())}/checkpoint.jsonl`);
  assert.deepEqual(await counts(box, STASH), { sessions: 2, calls: 3, skipped: 0, fired: "2" });
  const [{ fired, occasions }] = (await box.json(["replay", ...LINT])).rules;
  assert.deepEqual([fired, occasions], [1, 1]);
});

test.inProcess("Calls that are numbered anew in each session are not taken for copies", async (box) => {
  for (const age of [DAY, 2 * DAY]) {
    const call = { type: "tool_use", id: "functions.Bash:0", name: "Bash" };
    new ClaudeSession(box, box.repo, Date.now() - age)
      .add("assistant", [{ ...call, input: { command: "git stash" } }]).save();
  }
  assert.equal((await counts(box, STASH)).fired, "2");
});

test.inProcess("A subagent's changes and runs count in the order of time, and its answer ends no turn", async (box) => {
  for (const [early, late, fired] of [["edit", "run", "0"], ["run", "edit", "1"]]) {
    const act = (s, what) => what === "run" ? s.shell("make lint") : s.edit("src/a.go");
    const main = new ClaudeSession(box);
    const subagent = Object.assign(new ClaudeSession(box, box.repo, main.time), {
      id: main.id,
      lines: [],
      fields: { isSidechain: true, agentId: "a" },
    });
    act(subagent.prompt(), early).answer().save(`${box.folder}/${early}/subagents/agent-a.jsonl`);
    main.time = subagent.time;
    act(main, late).answer().save(`${box.folder}/${early}/main.jsonl`);
    assert.deepEqual(
      await counts(box, [...LINT, "--transcript", `${box.folder}/${early}`]),
      { sessions: 1, calls: 2, skipped: 0, fired },
    );
  }
});

test.inProcess("A torn line, a line of 50 MB and an unknown record leave the rest intact", async (box) => {
  const faults = [
    ['{"type":"assistant","message":{"cont', 1],
    [{ type: "attachment", text: "x".repeat(50e6) }, 1],
    [{ type: "from-the-future", message: { content: [{ type: "tool_use" }] } }, 0],
    ["[1]", 1],
    ["\0".repeat(100), 1],
    ["\r", 0],
  ];
  for (const [line, skipped] of faults) {
    const session = new ClaudeSession(box).shell("git stash");
    session.lines.push(line);
    const file = session.shell("git stash").save(`${box.folder}/one.jsonl`);
    const found = await counts(box, [...STASH, "--transcript", file]);
    assert.deepEqual(found, { sessions: 1, calls: 2, skipped, fired: "2" });
  }
});

test.inProcess("A session that is still being written is read as far as it goes", async (box) => {
  const session = new ClaudeSession(box).edit("src/a.go").answer("Next.").shell("git stash");
  const file = session.save();
  box.write(file, box.read(file).slice(0, -20));
  assert.deepEqual(await counts(box, STASH), { sessions: 1, calls: 2, skipped: 1, fired: "1" });
  assert.equal((await counts(box, LINT)).fired, "0");
  assert.match(await box.ok(["replay", ...STASH]), /Skipped 1 line and 0 files/);
});

test.inProcess("A file of another format is counted, and another project's is not read on", async (box) => {
  const folder = dirname(new ClaudeSession(box).shell("git stash").save());
  box.write(`${folder}/binary.jsonl`, new Uint8Array([0xff, 0, 0xfe, 10, 1, 2]));
  box.write(`${folder}/data.jsonl`, '{"name":"x"}\n');
  Deno.symlinkSync(folder, `${folder}/circle`);
  await box.must(["mkfifo", `${folder}/pipe.jsonl`]);
  const other = new ClaudeSession(box, "/elsewhere");
  other.lines.push("a torn line, which would be counted if it were read");
  other.save(`${box.home}/.claude/projects/other/a.jsonl`);
  const intact = { sessions: 1, calls: 1, fired: "1" };
  assert.deepEqual(await counts(box, STASH), { ...intact, skipped: 1 });
  assert.deepEqual(await counts(box, [...STASH, "--transcript", folder]), {
    ...intact,
    skipped: 2,
  });
});

test.inProcess("A linked folder of transcripts is read, once", async (box) => {
  const disk = `${box.folder}/disk/shop`;
  new ClaudeSession(box).shell("git stash").save(`${disk}/a.jsonl`);
  const projects = dirname(box.write(`${box.home}/.claude/projects/.keep`));
  for (const name of ["one", "two"]) Deno.symlinkSync(disk, `${projects}/${name}`);
  Deno.symlinkSync(`${box.folder}/nowhere`, `${projects}/broken`);
  assert.deepEqual(await counts(box, STASH), { sessions: 1, calls: 1, skipped: 0, fired: "1" });
});

test.inProcess("Qwen Code's advanced.runtimeOutputDir is followed", async (box) => {
  const cases = [
    [`${box.home}/.qwen`, "~/runtime", `${box.home}/runtime`],
    [`${box.home}/.qwen`, "$HOME/other", `${box.home}/other`],
    [box.path(".qwen"), "out", box.path("out")],
  ];
  for (const [settings, runtimeOutputDir, folder] of cases) {
    copySample(box, "qwen", folder);
    box.write(`${settings}/settings.json`, JSON.stringify({ advanced: { runtimeOutputDir } }));
    assert.equal((await counts(box, ["--since", "2020-01-01"])).sessions, 1, runtimeOutputDir);
    Deno.removeSync(folder, { recursive: true });
  }
});

test.inProcess("A session that starts above the repository counts where it works in it", async (box) => {
  const above = dirname(box.repo);
  new ClaudeSession(box, above).shell("git stash").edit(`${above}/src/a.go`).answer().save();
  assert.equal((await counts(box, STASH)).sessions, 0);
  const file = new ClaudeSession(box, above).shell("git stash").shell(`cd ${box.repo} && git stash`)
    .edit(box.path("src/a.go")).answer().save();
  for (const from of [[], ["--transcript", file]]) {
    const expected = { sessions: 1, calls: 2, skipped: 0, fired: "1" };
    assert.deepEqual(await counts(box, [...STASH, ...from]), expected);
    assert.deepEqual(await counts(box, [...LINT, ...from]), expected);
  }
});

test.inProcess("What a session does in another repository is not counted", async (box) => {
  const other = await box.init(`${box.folder}/other`);
  const session = new ClaudeSession(box).shell(`cd ${other} && git stash`)
    .shell(`git -C ${other} stash`).shell(`cd ${box.folder}/deleted && git stash`)
    .shell(`ls; cd ${other}; git stash`).shell(`cd ${box.home} && git stash`);
  session.cwd = other;
  session.shell("git stash").edit("src/a.go").shell(`cd ${box.repo} && git stash`).save();
  assert.deepEqual(await counts(box, STASH), { sessions: 1, calls: 3, skipped: 0, fired: "2" });
  assert.match(await box.ok(["replay", ...STASH]), /Left out 5 tool calls outside this repository/);
});

test.inProcess("Transcripts that bee cannot read or place are reported", async (box) => {
  box.write(`${box.home}/.codex/sessions/2026/rollout-a.jsonl.zst`, new Uint8Array([40, 181]));
  Deno.utimeSync(box.write(`${box.home}/.codex/sessions/rollout-old.jsonl.zst`), 0, 0);
  box.write(`${box.home}/.gemini/tmp/shop/chats/session-1.json`, "{}");
  new ClaudeSession(box, `${box.folder}/deleted`).save();
  const { skippedFiles, warnings } = await box.json(["replay", ...STASH]);
  assert.equal(skippedFiles, 2);
  assert.match(
    warnings.join("\n"),
    /^Skipped 1 transcript that Codex.*\nSkipped 1 .*Gemini.*\nLeft out 1 session whose folder/,
  );
});

test.inProcess("A Codex script whose calls were not recorded is reported, and leaves rules unjudged", async (box) => {
  const tool = (call_id, name, input, output = "") => [
    { type: "custom_tool_call", call_id, name, input },
    { type: "custom_tool_call_output", call_id, output },
  ];
  const script = 'await tools.exec_command({cmd: "make lint"})';
  const replayOf = async (flags, payloads) => {
    const lines = [
      { type: "session_meta", payload: { id: "a", cwd: box.repo } },
      ...payloads.map((payload) => ({ payload })),
    ];
    const file = box.write(`${box.folder}/codex.jsonl`, jsonLines(lines));
    const { skippedCalls, rules: [row] } = await box.json([
      "replay",
      ...flags,
      "--transcript",
      file,
    ]);
    return [skippedCalls, row.fired, row.unjudged];
  };
  const older = [
    ...tool("1", "apply_patch", "*** Begin Patch\n*** Add File: src/a.go\n+a\n*** End Patch"),
    ...tool("2", "exec", script),
    ...tool("3", "exec", "text(1 + 1)"),
    { type: "task_complete", last_agent_message: "Done." },
  ];
  assert.deepEqual(await replayOf(LINT, older), [1, 0, 1]);
  assert.deepEqual(await replayOf(STASH, older), [1, 0, 1]);
  const prompt = { type: "item_completed", item: { type: "UserMessage", id: "0" } };
  assert.deepEqual(await replayOf(STASH, [prompt, ...tool("1", "exec", script)]), [0, 0, 0]);
  const refused = tool("1", "exec", script, "Command blocked by PreToolUse hook: no");
  assert.deepEqual(await replayOf(STASH, [prompt, ...refused]), [1, 0, 1]);
});
