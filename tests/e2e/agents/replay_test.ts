// Holds `bee replay` to the hook: the transcript of a real conversation against its recorded payloads.
import assert from "node:assert/strict";
import { TRANSCRIPT_READERS } from "../../../lib/agents/transcript_table.ts";
import { hookCallsOf } from "../../../lib/commands/replay/hook_calls.ts";
import { findSessions, readSession } from "../../../lib/commands/replay/sessions.ts";
import { items, type Sandbox, test } from "../../support/sandbox.ts";
import { CLIENTS } from "./support/clients.ts";
import { converse, install } from "./support/converse.ts";
import { EDITS, patchOf } from "./support/edits.ts";

const LINT = "sh lint.sh";
const COMMIT = "git add -A && git commit -q --allow-empty -m";

/** By its text, each rule's flags and how often the conversation fires it. */
const RULES = {
  gate: [["--command", "git stash"], 3],
  denial: [["--command", "git push", "--deny"], 2],
  reminder: [["--command", "touch", "--no-gate"], 2],
  content: [["--content", "console\\.log", "--path", "src/**"], 3],
  path: [["--path", "src/gen/**", "--deny"], 1],
  commit: [["--path", "src/*.ts", "--needs-run", LINT, "--before", "git commit"], 1],
  finish: [["--path", "src/*.ts", "--needs-run", LINT], 1],
  pathGate: [["--path", "docs/**", "--gate"], 2],
  change: [["--path", "src/*.ts", "--needs-change", "src/b.ts"], 0],
  quiet: [["--command", "npm publish"], 0],
};

/** The argument that runs a command in the background, and the call that then waits for it. */
const BACKGROUND = {
  claude: [{ run_in_background: true }, { tool: "Bash", args: { command: "sleep 2" } }],
  codex: [{ yield_time_ms: 250 }],
  gemini: [{ is_background: true }],
  copilot: [{ mode: "async", shellId: "bg" }, {
    tool: "read_bash",
    args: { shellId: "bg", delay: 5 },
  }],
  qwen: [{ is_background: true }],
  // It has no background mode, so the command is stopped instead.
  pi: [{ timeout: 0.2 }],
};

/** The shell results and the ends of background commands among some hook events. */
function resultsIn(events) {
  return events.flatMap(({ call, result, ended = [] }) => [
    ...result ? [[call.shell.line, result.status, result.taskId]] : [],
    ...ended.map(({ id, status }) => [id, status]),
  ]);
}

/** Puts a recorder in place of bee on each event. It keeps the payload, and `src` as it is then. */
async function installRecorder(box: Sandbox, agent: string): Promise<string> {
  const folder = `${box.folder}/recorded`;
  Deno.mkdirSync(folder);
  const script = box.write(
    `${box.folder}/record.sh`,
    `call=${folder}/$(date +%s%N); mkdir $call; cat >$call/payload; cp -a ${box.repo}/src $call/src`,
  );
  await install(box, agent);
  const [{ file }] = (await box.json(["hook", "install", "--agent", agent])).agents;
  if (file.endsWith(".js")) {
    box.write(file, box.read(file).replace(/(?<=^const CALLS = ).*/m, `[["sh", "${script}"]];`));
    return folder;
  }
  const settings = JSON.parse(
    box.read(file),
    (_, value) => typeof value === "string" && value.includes("hook run") ? `sh ${script}` : value,
  );
  box.write(file, JSON.stringify(settings));
  return folder;
}

for (const reader of TRANSCRIPT_READERS) {
  const agent = reader.agent.name;
  test(`${agent}'s transcript has the same results and fires the same rules as its payloads`, async (box) => {
    const { shell, read } = CLIENTS[agent];
    const { create, edit } = EDITS[agent];
    box.write("src/old.ts", "console.log(0);\nconsole.old(1);\n");
    box.write("src/gen/.keep");
    box.write("docs/.keep");
    box.write("lint.sh", "echo linted\n");
    await box.commit();
    await box.git(["tag", "start"]);
    const recorded = await installRecorder(box, agent);
    const [inBackground, wait] = BACKGROUND[agent];
    const [slow] = shell("sleep 1; exit 4").calls;
    await converse(box, agent, [
      shell("exit 3"),
      shell("grep -q nothing /dev/null"),
      { calls: [{ ...slow, args: { ...slow.args, ...inBackground } }] },
      ...wait ? [{ calls: [wait] }] : [],
      ...read ? [read(box.path("src/old.ts"))] : [],
      // Only a patch needs whole lines.
      agent === "codex"
        ? edit(box.path("src/old.ts"), "console.old(1);", "console.log(1);")
        : edit(box.path("src/old.ts"), "old", "log"),
      create(box.path("src/a.ts"), "console.log(2);"),
      agent === "codex"
        ? shell(
          `cd src && apply_patch <<'E'\n${patchOf("a.ts", "console.log(2);", "console.log(3);")}E`,
        )
        : edit(box.path("src/a.ts"), "(2)", "(3)"),
      create(box.path("src/gen/client.ts"), "generated"),
      create(box.path("src/b.ts"), "clean"),
      create(box.path("docs/a.md"), "a"),
      create(box.path("docs/b.md"), "b"),
      shell("git stash list; git push nowhere"),
      shell("git stash list; git push nowhere # again"),
      shell("git stash show; touch note.txt"),
      shell("git stash show; touch note.txt # a retry"),
      shell(`${COMMIT} early`),
      shell(`${LINT} && ${COMMIT} linted`),
      create(box.path("src/c.ts"), "late"),
      { text: "done" },
    ]);
    assert.equal(box.read("src/c.ts"), "late\n");

    box.inProcess = true;
    for (const [text, [flags]] of Object.entries(RULES)) await box.add(text, ...flags);
    const replayed = await box.json(["replay"]);
    const refusals: string[] = [];
    const hookEvents = [];
    await box.must(["sh", "-c", "git reset -q start && rm -r src"]);
    for (const call of [...Deno.readDirSync(recorded)].map(({ name }) => name).sort()) {
      // A file that is copied again would look as if a script had changed it.
      await box.must(["cp", "-au", `${recorded}/${call}/src`, "."]);
      const payload = JSON.parse(box.read(`${recorded}/${call}/payload`));
      hookEvents.push(reader.agent.read(payload, () => undefined) ?? {});
      const { refused, text } = await box.hook(payload, { agent });
      if (refused) refusals.push(text);
    }
    const { sessions: [session], skipped } = findSessions(
      { cwd: box.repo, project: { root: box.repo } },
      { readers: [reader], transcripts: [`${box.home}/.${agent}`], since: 0, worktrees: [] },
    );
    const calls = [...hookCallsOf(reader, readSession(session, skipped), 0, new Map())];
    const results = resultsIn(hookEvents);
    assert.deepEqual(results[0], ["exit 3", "failure", undefined]);
    assert.deepEqual(resultsIn(calls.map(({ event }) => event)), results);

    const { caught, failures } = await box.json(["steering"]);
    // A gate on a path alone has no row in `caught`.
    const byHook = replayed.rules.map(({ id, text }) => [
      text,
      caught.find((row) => row.id === id)?.atLeast ??
        refusals.filter((refusal) => items(refusal).includes(text)).length,
    ]);
    const byReplay = Object.fromEntries(replayed.rules.map(({ text, fired }) => [text, fired]));
    if (agent === "pi") {
      // It does not record that src/a.ts was new, so replay leaves that write unjudged.
      byReplay.content += replayed.rules.find(({ text }) => text === "content").unjudged;
    }
    assert.deepEqual([replayed.sessions, replayed.skipped, failures], [1, 0, []]);
    assert.deepEqual(byReplay, Object.fromEntries(byHook));
    assert.deepEqual(
      byReplay,
      Object.fromEntries(Object.entries(RULES).map(([text, [, times]]) => [text, times])),
    );
  });
}
