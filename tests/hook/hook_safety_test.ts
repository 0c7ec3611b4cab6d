// The hook cannot break the agent: exit 0, an empty stderr, and the whole block.
import assert from "node:assert/strict";
import { IN_PROCESS, items, numbered, readReply, SCRIPT, test } from "../support/sandbox.ts";

const NOBODY = 65534;
const canMount = Deno.build.os === "linux" &&
  new Deno.Command("unshare", { args: ["-rm", "true"] }).outputSync().success;

/** Installs the hook over 13 rules and a gate, in adaptive mode. */
async function prepare(box) {
  await box.seed(
    [...numbered(13), { text: "Gate.", paths: ["*.sql"], gate: true }],
    [],
    IN_PROCESS,
  );
  await box.ok(["config", "set", "delivery", "adaptive"], IN_PROCESS);
  const line = (await box.json(["hook", "install", "--agent", "claude"])).agents[0].command;
  const payload = (fields) => JSON.stringify({ session_id: "one", cwd: box.repo, ...fields });
  return {
    // The line hides failures from the agent; here they must not happen at all.
    line: line.replace("{ : bee; ", "").replace(/ \|\| .*/, ""),
    stdin: payload({ hook_event_name: "UserPromptSubmit", prompt: "go" }),
    write: payload({
      hook_event_name: "PreToolUse",
      tool_name: "Write",
      tool_input: { file_path: "a.sql" },
    }),
  };
}

function assertWhole(output) {
  const { text } = readReply(output);
  assert.deepEqual(items(text), numbered(12));
  assert.match(text, /… 1 more rule/);
}

test("A read-only bee folder and Deno cache cost nothing but the log", async (box) => {
  // Root ignores file modes, so it hands over to a user who must be able to reach the program.
  const uid = Deno.uid() === 0 ? NOBODY : undefined;
  await box.must(["cp", Deno.execPath(), SCRIPT, box.folder]);
  box.program = box.program.with(0, `${box.folder}/deno`).with(-1, `${box.folder}/bee.js`);
  const { line, stdin, write } = await prepare(box);
  await box.must(["sh", "-c", line], { stdin });
  await box.must(["chmod", "-R", "a+rX,a-w", box.folder]);
  const before = box.snapshot();
  assertWhole(await box.run(["sh", "-c", line], { stdin, uid }));
  const { refused, text } = readReply(await box.run(["sh", "-c", line], { stdin: write, uid }));
  assert.deepEqual([refused, items(text)], [false, ["Gate."]]);
  assert.deepEqual(box.snapshot(), before);
  assert.deepEqual((await box.json(["doctor"], { uid })).findings.map(({ code }) => code), [
    "log_unwritable",
  ]);
  assert.equal((await box.json(["rule", "add", "x"], { uid })).error.code, "io");
});

test("A full disk costs nothing but the log, and a command loses nothing on it", async (box) => {
  const { line, stdin, write } = await prepare(box);
  const disk = `${box.folder}/disk`;
  Deno.mkdirSync(disk);
  const onFullDisk = (command, stdin) =>
    box.run([
      "unshare",
      "-rm",
      "sh",
      "-c",
      `
      mount -t tmpfs -o size=256k none ${disk} && cp -r ${box.beeHome}/. ${disk} || exit 9
      cat /dev/zero >${disk}/filler 2>/dev/null
      ${command}`,
    ], { stdin, env: { BEE_HOME: disk } });
  assertWhole(await onFullDisk(line, stdin));
  assert.equal(readReply(await onFullDisk(line, write)).refused, false);
  const bee = box.program.join(" ");
  const { stdout, stderr } = await onFullDisk(`${bee} rule add more; ${bee} rule list --json`, "");
  assert.match(stderr, /No space left/);
  assert.equal(JSON.parse(stdout).rules.length, 14);
}, !canMount);

const MISHAPS = {
  async "a held lock"(box, run) {
    using lock = Deno.openSync(`${box.beeHome}/lock`);
    lock.lockSync(true);
    return await run();
  },
  async "a log that is a folder"(box, run) {
    box.write(`${await box.stored("log.jsonl")}/inside`);
    return run();
  },
  async "a log that is a pipe"(box, run) {
    await box.must(["mkfifo", await box.stored("log.jsonl")]);
    return run();
  },
  async "a log that ends in a torn line"(box, run) {
    box.write(await box.stored("log.jsonl"), '{"version":1,"time":"20');
    const output = await run();
    const { log } = await box.json(["steering"]);
    assert.deepEqual([log.records, log.skippedLines], [1, 1]);
    return output;
  },
  "no git": (_box, run) => run({ env: { PATH: "/nowhere" } }),
  "no HOME": (_box, run) => run({ env: { HOME: undefined, DENO_DIR: `${_box.folder}/cache` } }),
  "LD_LIBRARY_PATH set": (_box, run) => run({ env: { LD_LIBRARY_PATH: "/usr/lib" } }),
  "a deleted working folder": (_box, run) => run({}, "mkdir gone && cd gone && rmdir ../gone && "),
  async "someone else's broken Deno and npm project"(box, run) {
    for (const name of ["deno.json", "package.json"]) box.write(name, "{ broken");
    const output = await run();
    assert.deepEqual([...Deno.readDirSync(box.repo)].map(({ name }) => name).sort(), [
      ".git",
      "deno.json",
      "package.json",
    ]);
    return output;
  },
};

for (const [mishap, stage] of Object.entries(MISHAPS)) {
  test(`The block is whole with ${mishap}`, async (box) => {
    const { line, stdin } = await prepare(box);
    assertWhole(
      await stage(
        box,
        (options = {}, first = "") =>
          box.run(["/bin/sh", "-c", first + line], { stdin, ...options }),
      ),
    );
  });
}

test("Garbage on stdin is absorbed, logged without being quoted, and shown", async (box) => {
  const { line, stdin: good } = await prepare(box);
  const oversized = `${good.slice(0, -1)},"pad":"${"x".repeat(32 * 1024 * 1024)}"}`;
  const garbage = [
    "",
    "secret {",
    "[1]",
    new Uint8Array([0, 255, 254, 7]),
    oversized,
    '{"hook_event_name":"Dance"}',
  ];
  for (const stdin of garbage) {
    assert.equal(readReply(await box.run(["sh", "-c", line], { stdin })).reply, undefined);
  }
  assert.equal(
    readReply(await box.bee(["hook", "run", "--agent", "nobody"], { stdin: good })).reply,
    undefined,
  );
  assertWhole(await box.bee(["hook", "run", "--frobnicate"], { stdin: good }));
  for (const command of ["steering", "doctor"]) {
    const report = await box.ok([command]);
    for (
      const cause of [
        "empty",
        "not JSON",
        "over 32 MiB",
        "unknown event Dance",
        "Unknown agent",
        "unknown flag",
      ]
    ) {
      assert.ok(report.includes(cause), `${command}: ${cause}`);
    }
    assert.doesNotMatch(report, /secret/);
  }
});

test("A payload of 30 MB is delivered", async (box) => {
  await box.seed([{ text: "Path.", paths: ["*.ts"] }], ["A redis note."]);
  const content = "данные ".repeat(2_300_000);
  assert.deepEqual(items((await box.tool("Write", { file_path: "a.ts", content })).text), [
    "Path.",
  ]);
  assert.deepEqual(items(await box.prompt(`${content} redis`)), ["A redis note."]);
});

test("On a closed stdout the hook is quiet, and records nothing as sent", async (box) => {
  const { line, stdin } = await prepare(box);
  box.write("payload", stdin);
  // The hook gets its payload only after the reader has closed the pipe.
  const script =
    `mkfifo go; { cat go payload | { ${line}; echo "exit $?" >&2; }; } | { exec <&-; : >go; }`;
  assert.equal((await box.run(["sh", "-c", script])).stderr, "exit 0\n");
  const { delivered, failures } = await box.json(["steering"]);
  assert.deepEqual(delivered, []);
  assert.match(failures[0].message, /stdout was closed/);
  assertWhole(await box.run(["sh", "-c", line], { stdin }));
});

test("No pipe in the place of a file can hang the hook", async (box) => {
  const { stdin } = await prepare(box);
  box.write("AGENTS.md", "Followed.");
  box.write(".claude/settings.json", "{}");
  await box.ok(["config", "set", "ruleFiles", "follow"], IN_PROCESS);
  await box.hook(JSON.parse(stdin), IN_PROCESS);
  const settings = [".claude/settings.json", `${box.home}/.claude/settings.json`, ".git/config"];
  const files = [...Object.keys(box.snapshot()), ...settings.map((file) => box.path(file))];
  assert.ok(files.some((file) => file.includes("/contexts/")));
  // Without the settings or the project, the hook would not get as far as the other files.
  const rank = (file) => ["config.json", ".git/config"].findIndex((end) => file.endsWith(end));
  for (const batch of [-1, 0, 1].map((step) => files.filter((file) => rank(file) === step))) {
    batch.forEach((file) => Deno.removeSync(file));
    await box.must(["mkfifo", ...batch]);
    for (const flags of [[], ["--project"]]) {
      readReply(
        await box.run(["timeout", "20", ...box.program, "hook", "run", ...flags], { stdin }),
      );
    }
  }
});
