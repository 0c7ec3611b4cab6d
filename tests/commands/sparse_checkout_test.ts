import assert from "node:assert/strict";
import { test } from "../support/sandbox.ts";

const ALWAYS = "---\nalwaysApply: true\n---\n";

/** The `git sparse-checkout add` line of `doctor`, and that of `check`. */
async function cures(box, options) {
  const [doctor, check] = [await box.json(["doctor"], options), await box.json(["check"], options)]
    .map(({ findings }) => findings.find(({ code }) => code === "sparse_checkout"));
  return [doctor?.cure, check?.message.split("To get them: ")[1]];
}

for (
  const [mode, patterns] of [["--cone", ["web/src"]], ["--no-cone", ["/web/src/", "/CLAUDE.md"]]]
) {
  test.inProcess(`A sparse checkout (${mode}) without its rules fails doctor and check, and their line cures it`, async (box) => {
    await box.add("Shared.", "--shared");
    await box.ok(["config", "set", "ruleFiles", "follow", "--shared"]);
    box.write(".cursor/rules/a.mdc", `${ALWAYS}From Cursor.\n`);
    box.write("CLAUDE.md", "Main.\n\n@docs/style.md\n");
    for (
      const name of [
        "docs/style.md",
        "web/.claude/rules/a.md",
        "api/AGENTS.md",
        "web/src/a.ts",
        "other/a.md",
      ]
    ) {
      box.write(name, `Text of ${name}.\n`);
    }
    await box.commit();
    assert.deepEqual(await cures(box), [undefined, undefined]);
    await box.git(["sparse-checkout", "set", mode, ...patterns]);
    const line = "git sparse-checkout add .bee .cursor docs web/.claude";
    assert.deepEqual(await cures(box), [line, line]);
    assert.equal((await box.bee(["check", "--shared"])).code, 1);

    const below = { cwd: box.path("web/src") };
    await box.must(["sh", "-c", (await cures(box, below))[0]], below);
    assert.deepEqual(await cures(box), [undefined, undefined]);
    assert.match(await box.start(), /Shared\.[^]*From Cursor\./);
  });
}

test.inProcess("With ruleFiles off, rule files may be left out, except for check, which always reads them", async (box) => {
  await box.ok(["config", "set", "ruleFiles", "off"]);
  box.write(".cursor/rules/a.mdc", `${ALWAYS}From Cursor.\n`);
  await box.commit();
  await box.git(["sparse-checkout", "set", "web"]);
  assert.deepEqual(await cures(box), [undefined, "git sparse-checkout add .cursor"]);
});

test.inProcess("A folder of ruleFolders that is left out gets the same line", async (box) => {
  box.write("company/rules/a.md", "From the company.\n");
  await box.ok(["config", "set", "ruleFiles", "follow", "--shared"]);
  await box.ok(["config", "set", "ruleFolders", "company/rules", "--shared"]);
  await box.commit();
  await box.git(["sparse-checkout", "set", ".bee"]);
  assert.equal((await cures(box))[0], "git sparse-checkout add company/rules");
});
