// The results that real clients report, through the installed hooks.
import assert from "node:assert/strict";
import { test } from "../../support/sandbox.ts";
import { CLIENTS } from "./support/clients.ts";
import { converse, install } from "./support/converse.ts";
import { recordEvents } from "./support/recorder.ts";

const LINES = {
  "true": "success",
  "echo 'Exit Code: 0'; exit 3": "failure",
  "grep -q nothing /dev/null": "failure",
  "seq 40000": "success",
  "seq 40000; exit 2": "failure",
};

for (const [agent, { shell }] of Object.entries(CLIENTS)) {
  test(`${agent} reports how each shell line ended`, async (box) => {
    await install(box, agent);
    const recorded = await recordEvents(box, agent);
    await converse(box, agent, [...Object.keys(LINES).map(shell), { text: "Shall I go on?" }]);
    const events = recorded();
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
