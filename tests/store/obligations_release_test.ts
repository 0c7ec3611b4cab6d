// Obligations under the hook lines of 9deaf9b, the last release that does not know them.
import assert from "node:assert/strict";
import { released, writeFiles } from "../support/release.ts";
import { readReply, test } from "../support/sandbox.ts";

const LINT = ["--path", "*.go", "--needs-run", "make lint"];

test.inProcess("With the hooks of 9deaf9b a command is checked, and doctor says to reinstall", async (box) => {
  const { lines, files } = released(box, "hooks").user;
  writeFiles(box, box.home, files);
  await box.json(["rule", "add", "Lint.", ...LINT, "--before", "git commit"]);

  const send = async (tool_name, tool_input) => {
    const payload = { hook_event_name: "PreToolUse", session_id: "a", cwd: box.repo };
    const stdin = JSON.stringify({ ...payload, tool_name, tool_input });
    return readReply(await box.run(["sh", "-c", lines.claude], { stdin })).refused;
  };
  for (const [command, refused] of [["git commit", true], ["make lint && git commit", false]]) {
    await send("Write", { file_path: "a.go", content: command });
    box.write("a.go", command);
    assert.equal(await send("Bash", { command }), refused);
  }

  const { findings, notes } = await box.json(["doctor"], { inProcess: false });
  assert.deepEqual(findings, []);
  assert.equal(notes.filter(({ message }) => /is out of date/.test(message)).length, 6);
});
