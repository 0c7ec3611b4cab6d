// The results that real clients report, through the installed hooks.
import assert from "node:assert/strict";
import { agentNamed } from "../../../lib/agents/table.ts";
import { test } from "../../support/sandbox.ts";
import { CLIENTS } from "./support/clients.ts";
import { converse, install } from "./support/converse.ts";

const LINES = {
  "true": "success",
  "echo 'Exit Code: 0'; exit 3": "failure",
  "grep -q nothing /dev/null": "failure",
  "seq 40000": "success",
  "seq 40000; exit 2": "failure",
};

for (const [agent, { shell }] of Object.entries(CLIENTS)) {
  test(`${agent} reports how each shell line ended`, async (box) => {
    // This script takes the place of bee's, and keeps each payload with the transcript of that moment.
    const log = `${box.folder}/payloads.jsonl`;
    await install(box, agent);
    const recorder = box.write(
      `${box.folder}/recorder.js`,
      `const payload = await new Response(Deno.stdin.readable).json();
      try {
        const copy = ${JSON.stringify(box.folder)} + "/" + crypto.randomUUID();
        Deno.copyFileSync(payload.transcript_path, copy);
        payload.transcript_path = copy;
      } catch {}
      Deno.writeTextFileSync(${
        JSON.stringify(log)
      }, JSON.stringify(payload) + "\\n", { append: true });`,
    );
    const [{ file }] = (await box.json(["hook", "install", "--agent", agent])).agents;
    box.write(file, box.read(file).replaceAll(box.program.at(-1), recorder));

    await converse(box, agent, [...Object.keys(LINES).map(shell), { text: "Shall I go on?" }]);
    const events = box.read(log).trim().split("\n")
      .flatMap((line) => agentNamed(agent).read(JSON.parse(line), () => undefined) ?? []);
    const after = events.filter(({ result }) => result);
    assert.deepEqual(
      after.map(({ call, result }) => [call.shell.line, result.status]),
      Object.entries(LINES),
    );
    const before = events.filter(({ canRefuse }) => canRefuse);
    assert.deepEqual(after.map(({ id }) => id), before.map(({ id }) => id));
    // `opencode run` exits before the end of its turn can be judged, and Copilot reports no last message.
    if (agent === "opencode") return;
    assert.deepEqual(events.at(-1), { type: "finish", canHold: agent === "copilot" });
  });
}
