// Obligations with the real clients, judged by what the model's requests hold.
import assert from "node:assert/strict";
import { FINISH_MARK } from "../../../lib/agents/protocol.ts";
import { numbered, type Sandbox, test } from "../../support/sandbox.ts";
import { CLIENTS } from "./support/clients.ts";
import { allowCommits, converse, counts, inLane, install } from "./support/converse.ts";
import type { Request, Step } from "./support/model.ts";
import { arrivals } from "./support/project.ts";

const DONE: Step = { text: "done" };
const LINT = "sh lint.sh";
const COMMIT = "git add -A && git commit -q --allow-empty -m";
const STANDING = "prompt session";

/** The note would answer the words of bee's own message, if that were taken for a prompt. */
async function prepare(box: Sandbox, agent: string): Promise<void> {
  box.write("src/old.ts", "old\n");
  box.write("lint.sh", "echo linted\n");
  await box.commit();
  await box.seed([
    { text: "M_session", scope: "session" },
    { text: "M_prompt", scope: "prompt" },
  ], ["M_note: `sh lint.sh` checks src/b.ts and src/a.ts.", ...numbered(40, "Filler")]);
  await box.ok([
    ...["rule", "add", "M_lint", "--path", "src/*.ts", "--needs-run", LINT],
    ...["--before", "git commit", "--before", "finish"],
  ]);
  allowCommits(box, agent);
  await install(box, agent);
}

/** The subjects of the commits that the agent made. */
async function commits(box: Sandbox, folder: string = box.repo): Promise<string> {
  // Not `--all`: Qwen Code sometimes adds a git note to a commit.
  return (await box.git(["log", "--branches", "--format=%s"], folder)).replace("change\n", "")
    .trim();
}

/** How often each request holds the message that sends the agent back. */
function sentBack(requests: Request[]): number[] {
  return requests.flatMap((request) => counts(request, FINISH_MARK));
}

for (const [agent, { write, read, shell }] of Object.entries(CLIENTS)) {
  test(`${agent} reads in peace, commits only after the lint, and is sent back once`, async (box) => {
    await prepare(box, agent);
    const reading = [...read ? [read(box.path("src/old.ts"))] : [], shell("cat src/old.ts"), DONE];
    const editing = [
      write(box.path("src/a.ts")),
      shell(`${COMMIT} early`),
      shell(LINT),
      shell(`${COMMIT} linted`),
      write(box.path("src/b.ts")),
      DONE,
      // It ignores the message, and even changes another file.
      write(box.path("src/c.ts")),
      DONE,
    ];
    const steps = [...reading, ...editing];
    const requests = inLane(
      await converse(box, agent, steps, {
        prompts: ["look", "edit"],
        served: agent === "opencode" ? [reading.length, steps.length] : undefined,
      }),
    );
    assert.deepEqual(sentBack(requests), [...steps.slice(2).map(() => 0), 1, 1]);
    const arrived = arrivals(requests);
    assert.deepEqual(arrived.slice(0, reading.length), [
      STANDING,
      ...reading.slice(1).map(() => ""),
    ]);
    assert.deepEqual(arrived.slice(reading.length + 1), ["", "lint", "", "", "", "lint", ""]);
    assert.match(requests.at(-1).text.split(FINISH_MARK)[1], /sh lint\.sh.*src\/b\.ts/);
    assert.equal(await commits(box), "linted");
    assert.deepEqual((await box.json(["steering"])).failures, []);
  });
}

for (const [agent, { shell }] of Object.entries(CLIENTS)) {
  test(`${agent} cannot commit a script's edit until the test passes`, async (box) => {
    const check = 'path="*.ts" needs-pass="sh test.sh" before="git commit" deny';
    box.write("AGENTS.md", `- Test before you commit.\n  <!-- bee: ${check} -->\n`);
    box.write("a.ts", "old\n");
    box.write("edit.sh", 'echo "$1" > a.ts\n');
    box.write("test.sh", "grep -q good a.ts\n");
    await box.commit();
    allowCommits(box, agent);
    await install(box, agent);
    const lines = [
      ...["sh edit.sh bad", "git commit -qam untested"],
      ...["sh test.sh", "git commit -qam failing"],
      ...["sh edit.sh good", "sh test.sh", "git commit -qam passing"],
    ];
    const requests = inLane(await converse(box, agent, [...lines.map(shell), DONE]));
    assert.deepEqual(
      requests.map((request) =>
        counts(request, "has not run since", "failed after the last change").join()
      ),
      ["0,0", "0,0", "1,0", "1,0", "1,1", "1,1", "1,1", "1,1"],
    );
    assert.equal(await commits(box), "passing");
    assert.deepEqual((await box.json(["steering"])).failures, []);
  });
}

const TASK = "SUBTASK write";
const SUBAGENTS: Record<string, Step> = {
  claude: CLIENTS.claude.subagent(TASK),
  copilot: CLIENTS.copilot.subagent(TASK),
  opencode: CLIENTS.opencode.subagent(TASK),
  gemini: { calls: [{ tool: "invoke_agent", args: { agent_name: "generalist", prompt: TASK } }] },
  qwen: {
    calls: [{
      tool: "agent",
      args: {
        description: "part",
        prompt: TASK,
        subagent_type: "general-purpose",
        run_in_background: false,
      },
    }],
  },
};

for (const [agent, delegate] of Object.entries(SUBAGENTS)) {
  test(`${agent} owes for its subagent's edit, and the subagent is not held`, async (box) => {
    await prepare(box, agent);
    const { write, shell } = CLIENTS[agent];
    // The second subagent only answers. Its task must not start a turn that forgets the edit.
    const steps = [delegate, shell(`${COMMIT} early`), delegate, DONE, shell(LINT), DONE];
    const answer = agent === "gemini"
      ? { calls: [{ tool: "complete_task", args: { result: { response: "done" } } }] }
      : DONE;
    const requests = await converse(box, agent, steps, {
      subagents: { SUBTASK: [write(box.path("src/a.ts")), answer, answer] },
      served: agent === "opencode" ? [steps.length] : undefined,
    });
    assert.deepEqual(sentBack(inLane(requests, "SUBTASK")), [0, 0, 0]);
    assert.deepEqual(sentBack(inLane(requests)), [0, 0, 0, 0, 1, 1]);
    assert.deepEqual(arrivals(inLane(requests)), [STANDING, "", "lint", "", "lint", ""]);
    assert.equal(await commits(box), "");
  });
}

test("claude owes for a Python one-liner, also after a compaction, but not in a scratch repository", async (box) => {
  await prepare(box, "claude");
  const { shell } = CLIENTS.claude;
  const python = (text: string): Step =>
    shell(`python3 -c "open('src/old.ts', 'a').write('${text}')"`);
  const scratch = `${box.folder}/scratch`;
  await box.git(["init", "-q", scratch]);
  const first = [python("one"), shell(`cd ${scratch} && ${COMMIT} scratch`), { text: "Go on?" }];
  const second = [shell(`${COMMIT} early`), shell(`${LINT} && ${COMMIT} linted`), python("two")];
  const requests = await converse(box, "claude", [...first, ...second], {
    prompts: ["first", "/compact", "second"],
  });
  const compaction = requests.findIndex(({ lane }) => lane === "compact");
  const [before, after] = [
    inLane(requests.slice(0, compaction)),
    inLane(requests.slice(compaction)),
  ];
  assert.deepEqual(arrivals(before), [STANDING, "", ""]);
  assert.match(after[0].text, /Scripted summary/);
  assert.deepEqual(arrivals(after).slice(1), ["lint", "", "", "lint"]);
  assert.deepEqual(sentBack(after), [0, 0, 0, 0, 1]);
  assert.deepEqual([await commits(box, scratch), await commits(box)], ["scratch", "linted"]);
});

test("In opencode run a commit is refused, but the end of the turn is neither held nor logged", async (box) => {
  await prepare(box, "opencode");
  const { write, shell } = CLIENTS.opencode;
  const steps = [write(box.path("src/a.ts")), shell(`${COMMIT} early`)];
  const requests = inLane(await converse(box, "opencode", steps));
  assert.deepEqual(arrivals(requests), [STANDING, "", "lint"]);
  assert.equal(await commits(box), "");
  assert.deepEqual((await box.json(["steering"])).caught.map(({ atLeast }) => atLeast), [1]);
});
