// No fault of the record of changes and runs holds an agent in a loop. Each hook is a real process.
import assert from "node:assert/strict";
import { Random } from "../support/random.ts";
import { IN_PROCESS, items, readReply, type Sandbox, test } from "../support/sandbox.ts";

const canMount = Deno.build.os === "linux" &&
  new Deno.Command("unshare", { args: ["-rm", "true"] }).outputSync().success;

const tool = (tool_name, tool_input) => ({ hook_event_name: "PreToolUse", tool_name, tool_input });
const PAYLOADS = {
  prompt: { hook_event_name: "UserPromptSubmit", prompt: "go" },
  write: tool("Write", { file_path: "a.go", content: "x" }),
  lint: tool("Bash", { command: "make lint" }),
  commit: tool("Bash", { command: "git add . && git commit" }),
  // This agent never says that it was sent back before.
  stop: { hook_event_name: "Stop" },
};

const stdinOf = (box: Sandbox, name: string, more = {}) =>
  JSON.stringify({ session_id: "one", cwd: box.repo, ...PAYLOADS[name], ...more });
const spawn = (box: Sandbox, name: string, more = {}) =>
  box.spawn([...box.program, "hook", "run"], { stdin: stdinOf(box, name, more) });
const call = async (box: Sandbox, name: string, more = {}) =>
  readReply(await spawn(box, name, more).done);
const change = (box: Sandbox) => box.write("a.go", `${box.read("a.go")}x`);

/** Starts a turn in which a lint is owed, and gives the path of its record. */
async function owe(box: Sandbox) {
  box.inProcess = true;
  await box.add("Standing.");
  const before = ["--before", "git commit", "--before", "finish"];
  await box.add("Lint.", "--path", "*.go", "--needs-run", "make lint", ...before, "--deny");
  box.write("a.go");
  await box.hook(PAYLOADS.prompt, IN_PROCESS);
  await box.hook(PAYLOADS.write, IN_PROCESS);
  change(box);
  assert.ok((await box.hook(PAYLOADS.commit, IN_PROCESS)).refused);
  return Object.keys(box.snapshot()).find((path) => path.endsWith(".work"));
}

/** The second end of a turn passes, and so does a commit after the lint. */
async function assertFree(box: Sandbox) {
  await call(box, "stop");
  assert.equal((await call(box, "stop")).text, "");
  await call(box, "lint");
  assert.equal((await call(box, "commit")).text, "");
}

const append = (text) => (box, path) => box.write(path, box.read(path) + text(box));
const lines = (...entries) => entries.map((entry) => `${JSON.stringify([1, entry])}\n`).join("");
const replace = (...command) => (box, path) => {
  Deno.removeSync(path);
  return box.must([...command, path]);
};

const DAMAGE = {
  "ends in a torn line": append(() => '[1,["wrote","/'),
  "holds garbage": (box, path) => {
    const random = new Random(1);
    const noise = Array.from({ length: 2000 }, () => random.below(256));
    box.write(path, new Uint8Array([...Deno.readFileSync(path), ...noise]));
  },
  "holds wrong types": append((box) =>
    `null\n{}\n["x"]\n[1e999]\n` +
    lines(null, 7, [], ["tried"], ["began", 1], ["raised", "x", {}], ["wrote", box.repo, [[
      1,
      2,
    ]]]) +
    lines(["wrote", box.repo, {}], ["attributed", box.repo, [null]], ["committing", "/x", ["y"]])
  ),
  "names impossible files": append((box) => {
    const writes = (...paths) => paths.map((path) => ({ path, before: "1" }));
    return lines(
      ...["", "x", "/\0", `${box.repo}/a.go`].map((root) => ["wrote", root, writes("a.go")]),
      ["wrote", box.repo, writes("", "\0.go", "../../b.go")],
    );
  }),
  "is a folder": replace("mkdir"),
  "is a pipe": replace("mkfifo"),
  "is a link to /dev/null": replace("ln", "-s", "/dev/null"),
  "is a link to /dev/full": replace("ln", "-s", "/dev/full"),
};

for (const [damage, stage] of Object.entries(DAMAGE)) {
  test(`No agent is held by a record that ${damage}`, async (box) => {
    await stage(box, await owe(box));
    await assertFree(box);
    assert.deepEqual(items((await call(box, "prompt")).text), ["Standing."]);
  });
}

/** Each makes the bee folder fail, in a mount namespace of its own. Modes would not stop root. */
const DISKS = {
  "read-only": 'mount --bind "$BEE_HOME" "$BEE_HOME" && mount -o remount,bind,ro "$BEE_HOME"',
  full: 'mkdir "$HOME/disk" && mount -t tmpfs -o size=256k none "$HOME/disk" && ' +
    'cp -r "$BEE_HOME/." "$HOME/disk" && export BEE_HOME="$HOME/disk" && ' +
    '! cat /dev/zero >"$BEE_HOME/filler" 2>/dev/null',
};

for (const [state, setUp] of Object.entries(DISKS)) {
  test(`Nothing is owed on a disk that is ${state}`, async (box) => {
    const path = await owe(box);
    await box.add("Remind.", "--path", "*.go", "--needs-run", "make lint", "--no-gate");
    // A full disk still has room in a file's last block.
    box.write(path, box.read(path).padEnd(4096, "\n"));
    for (const names of [["stop", "stop"], ["lint", "commit"], ["prompt"]]) {
      const hooks = names.map((name) =>
        `${box.program.join(" ")} hook run <${box.write(`${box.home}/${name}`, stdinOf(box, name))}`
      );
      const script = `rm -rf "$HOME/disk"; ${[setUp, ...hooks].join(" && ")}`;
      const { text } = readReply(await box.run(["unshare", "-rm", "sh", "-c", script]));
      assert.deepEqual(items(text), names[0] === "prompt" ? ["Standing."] : [], names.join());
    }
  }, !canMount);
}

test("No agent is held after hooks that were killed at any moment", async (box) => {
  await owe(box);
  const random = new Random(3);
  // The kills spread over the life of a hook, however fast this machine is.
  const start = performance.now();
  await call(box, "commit");
  const life = performance.now() - start;
  let kills = 0;
  for (let round = 0; round < 3; round++) {
    for (const name of ["prompt", "write", "commit", "stop", "lint", "write"]) {
      const { child, done } = spawn(box, name);
      const timer = setTimeout(() => {
        try {
          child.kill("SIGKILL");
        } catch {
          // It has just ended.
        }
      }, round === 0 && name === "prompt" ? 0 : life * (30 + random.below(80)) / 100);
      if ((await done).code !== 0) kills++;
      clearTimeout(timer);
      if (name === "write") change(box);
    }
    await assertFree(box);
  }
  assert.ok(kills > 0);
});

test("Hooks that run at once lose no change and no run", async (box) => {
  await owe(box);
  await call(box, "lint");
  const files = ["b.go", "c.go", "d.go", "e.go", "f.go"];
  await Promise.all(
    files.map((file_path) =>
      call(box, "write", { agent_id: file_path, tool_input: { file_path, content: "x" } })
    ),
  );
  for (const file of files) box.write(file, "x");
  assert.deepEqual((await call(box, "commit")).text.match(/\w\.go/g).sort(), files);
  const ends = await Promise.all(["stop", "stop", "stop"].map((name) => call(box, name)));
  assert.ok(ends.some(({ text }) => text.includes("Lint.")));
  assert.equal((await call(box, "stop")).text, "");
  await Promise.all(["commit", "lint", "stop", "commit"].map((name) => call(box, name)));
  assert.equal((await call(box, "commit")).text, "");
});
