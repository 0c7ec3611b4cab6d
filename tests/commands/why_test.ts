// `why` gives the same answer as the hook and as the other reports.
import assert from "node:assert/strict";
import { numbered, test } from "../support/sandbox.ts";

const LARGE = numbered(12, "Topic")
  .map((title) =>
    `## ${title}\n${`Keep ${title} in good order at all times, please.\n`.repeat(16)}`
  )
  .join("\n");
const importing = (file) => `---\nglobs: src/**\nalwaysApply: false\n---\nUse tabs.\n\n@${file}\n`;

async function idOf(box, text) {
  return (await box.json(["rule", "list"])).rules.find((rule) => rule.text.includes(text)).id;
}

// The imported file is not sent by itself: Claude Code has CLAUDE.md, and the .mdc is a manual one.
for (
  const [file, text] of [
    ["AGENTS.md", LARGE],
    [".cursor/rules/large.mdc", `---\nalwaysApply: false\n---\n${LARGE}`],
  ]
) {
  test.inProcess(`init, budget and why agree on ${file} when an .mdc with globs imports it`, async (box) => {
    box.write("CLAUDE.md", "Be brief.\n");
    box.write(file, text);
    box.write(".cursor/rules/src.mdc", importing(file));
    const { gains } = await box.json(["init", "--agent", "claude"]);
    assert.deepEqual(gains[0].large, []);

    const { surfaces, leftOut } = await box.json(["budget"]);
    assert.deepEqual([surfaces[0].tokens, leftOut.items], [0, 13]);
    const id = await idOf(box, "Topic 1.");
    const written = (await box.json(["budget", "--path", "src/a.ts"])).surfaces[2];
    assert.ok(written.delivered.includes(id));

    const sent = async (path) =>
      (await box.json(["why", id, "--path", path])).surfaces.map(({ sent }) => sent);
    assert.deepEqual(await sent("src/a.ts"), [false, false, true]);
    assert.deepEqual(await sent("docs/a.md"), [false, false, false]);
    assert.equal((await box.json(["rule", "list"])).arrivals[id].claude, "sent");
  });
}

for (const ruleFiles of ["checks", "follow"]) {
  test.inProcess(`why --command at the root knows a nested file's obligation (${ruleFiles})`, async (box) => {
    box.write(
      "api/AGENTS.md",
      '- Lint before a commit.\n  <!-- bee: path="*.ts" needs-run="make lint" before="git commit" -->\n' +
        '- Never push from here.\n  <!-- bee: command="git push" -->\n',
    );
    await box.ok(["config", "set", "ruleFiles", ruleFiles]);
    const effects = async (command) =>
      (await box.json(["why", "--command", command])).items.map(({ agents }) => agents.claude);
    assert.deepEqual(await effects("make lint"), ["meets"]);
    assert.deepEqual(await effects("git commit -m x"), ["checks"]);
    // A nested command check applies only to commands that run in its folder.
    assert.deepEqual(await effects("git push"), []);
    const [{ id }] = (await box.json(["why", "--command", "make lint"])).items;
    assert.match(await box.ok(["why", id, "--command", "make lint"]), /meets the requirement/);
  });
}

test.inProcess("The why that check --shared suggests ignores personal settings, and its fix works", async (box) => {
  for (const text of numbered(13)) await box.add(text, "--shared", "--scope", "prompt");
  await box.ok(["config", "set", "caps.prompt.rules", "20"]);
  const { code, stdout } = await box.bee(["check", "--shared"]);
  assert.equal(code, 1);
  const { surfaces: [, prompt] } = await box.json(stdout.match(/bee (why .*)/)[1].split(" "));
  assert.deepEqual([prompt.sent, prompt.reason], [false, "rule-cap"]);
  await box.ok(prompt.cure.split(" ").slice(1));
  assert.equal((await box.json(["check", "--shared"])).ok, true);
});

test.inProcess("why says so if a rule is in a file that is not followed", async (box) => {
  box.write("AGENTS.md", "Use tabs.\n");
  await box.ok(["config", "set", "ruleFiles", "follow"]);
  const id = await idOf(box, "Use tabs.");
  await box.ok(["config", "unset", "ruleFiles"]);
  const { surfaces: [session] } = await box.json(["why", id]);
  assert.deepEqual([session.sent, session.cure], [false, "bee config set ruleFiles follow"]);
});

test.inProcess("why does not call a command allowed without saying what it could not check", async (box) => {
  await box.add("No force.", "--command", "git push -f", "--deny");
  const nested = `${"$(".repeat(300)}git push -f${")".repeat(300)}`;
  const { items, warnings } = await box.json(["why", "--command", `echo ${nested}`]);
  assert.deepEqual(items, []);
  assert.match(
    warnings.join(),
    /Not fully checked: .*nested/,
  );
});
