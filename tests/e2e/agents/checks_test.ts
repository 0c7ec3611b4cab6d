// Checks in the comments of an AGENTS.md, with the real clients and no set-up but `bee init`.
import assert from "node:assert/strict";
import { test } from "../../support/sandbox.ts";
import { CLIENTS } from "./support/clients.ts";
import { converse, inLane } from "./support/converse.ts";
import { EDITS } from "./support/edits.ts";
import type { Step } from "./support/model.ts";
import { arrivals, init } from "./support/project.ts";

const AGENTS_MD = `# Rules

- M_command
  <!-- bee: command="touch first" deny -->
- M_content
  <!-- bee: path="*.ts" content=": any" deny -->
- M_path
  <!-- bee: path="gen/**" deny -->
- M_obligation
  <!-- bee: path="*.ts" needs-run="sh lint.sh" before="touch shipped" deny -->
`;
const SENTENCES = "command content obligation path";
const WATCHED = ["first", "second", "a.ts", "gen/client.js", "shipped"];

/** Each agent, the rule files beside AGENTS.md, and the sentences that it starts with. */
const REPOSITORIES: [agent: string, others: Record<string, string>, start: string][] = [
  ...Object.keys(CLIENTS).map((agent): typeof REPOSITORIES[0] => [agent, {}, SENTENCES]),
  // With a main file of its own, an agent gets no sentence of AGENTS.md until a check fires.
  ["claude", { "CLAUDE.md": "M_own" }, "own"],
  ["gemini", { "GEMINI.md": "M_own" }, "own"],
];

for (const [agent, others, start] of REPOSITORIES) {
  const files = ["AGENTS.md", ...Object.keys(others)].join(" and ");
  test(`${agent}, with ${files}, is stopped by each kind of check, as the comments stand at each call`, async (box) => {
    await init(box, agent, { "AGENTS.md": AGENTS_MD, ...others });
    box.write("lint.sh", "echo linted\n");
    // Copilot creates no folders.
    box.write("gen/.keep");
    const { shell } = CLIENTS[agent];
    const create = (file: string, line: string): Step => EDITS[agent].create(box.path(file), line);
    // A script hides its edit from bee, as if someone had made it in an editor.
    box.write("edit.sh", "sed -i 's/touch first/touch second/' AGENTS.md\n");
    box.write("delete.sh", "sed -i '/path=\"gen/d' AGENTS.md\n");
    const rows: [step: Step, refusedBy: string, made?: string][] = [
      [shell("touch first"), "command"],
      [create("a.ts", "let a: any;"), "content"],
      [create("gen/client.js", "x"), "path"],
      [create("a.ts", "let a: 1;"), "", "a.ts"],
      [shell("touch shipped"), "obligation"],
      [shell("sh lint.sh"), ""],
      [shell("touch shipped"), "", "shipped"],
      [shell("sh edit.sh"), ""],
      [shell("touch second"), "command"],
      [shell("touch first"), "", "first"],
      [shell("sh delete.sh"), ""],
      [create("gen/client.js", "x"), "", "gen/client.js"],
    ];
    const requests = inLane(
      await converse(box, agent, rows.map(([step]) => step), {
        watch: WATCHED.map((file) => box.path(file)),
      }),
    );
    const [first, ...brought] = arrivals(requests);
    assert.equal(first, start);
    assert.deepEqual(
      requests.slice(1).map(({ existing }, at) => [
        brought[at],
        existing.filter((file) => !requests[at].existing.includes(file)),
      ]),
      rows.map(([, rule, made]) => [rule, made ? [box.path(made)] : []]),
    );
    assert.equal(box.read("a.ts"), "let a: 1;\n");
    assert.deepEqual((await box.json(["steering"])).failures, []);
  });
}

for (const agent of Object.keys(CLIENTS)) {
  test(`${agent}, with no bee settings, is refused by a committed check and gets no other text`, async (box) => {
    const { settings, shell } = CLIENTS[agent];
    if (settings) box.write(`${box.home}/.${agent}/settings.json`, JSON.stringify(settings));
    // None of these agents loads this file by itself, so every mark in a request comes from bee.
    box.write(".roorules", '- M_prose\n- M_check\n  <!-- bee: command="touch first" deny -->\n');
    await box.commit();
    await box.ok(["hook", "install", "--agent", agent]);
    const watch = [box.path("first"), box.path("second")];
    const requests = inLane(
      await converse(box, agent, [shell("touch first"), shell("touch second")], { watch }),
    );
    assert.deepEqual(arrivals(requests), ["", "check", ""]);
    assert.deepEqual(requests.at(-1)!.existing, [box.path("second")]);
  });
}
