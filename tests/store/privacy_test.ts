import assert from "node:assert/strict";
import { test, texts } from "../support/sandbox.ts";

const modeOf = (path) => (Deno.statSync(path).mode & 0o777).toString(8);

test.inProcess("The bee folder gets mode 700, unless BEE_HOME names one that others may write to", async (box) => {
  await box.add("Shared.", "--shared");
  const writers = [
    (options) => box.ok(["memory", "add", "Private."], options),
    (options) => box.hook({ hook_event_name: "SessionStart" }, options),
  ];
  const cases = [
    [undefined, undefined, "700"],
    [undefined, 0o755, "700"],
    [undefined, 0o775, "700"],
    [box.beeHome, undefined, "700"],
    [box.beeHome, 0o750, "700"],
    [box.beeHome, 0o775, "775"],
  ];
  for (const write of writers) {
    for (const [BEE_HOME, mode, expected] of cases) {
      const folder = BEE_HOME ?? `${box.home}/.bee`;
      await box.must(["rm", "-rf", folder]);
      if (mode) await box.must(["mkdir", "-m", mode.toString(8), folder]);
      await write({ env: { BEE_HOME } });
      assert.equal(modeOf(folder), expected, `${BEE_HOME} ${mode?.toString(8)}`);
    }
  }
});

test.inProcess("export --shared leaves out everything personal, in both formats", async (box) => {
  for (
    const [text, ...layer] of [["Private."], ["Private too.", "--global"], ["Ours.", "--shared"]]
  ) {
    await box.add(text, ...layer);
    await box.ok(["memory", "add", text, ...layer]);
    await box.ok(["config", "set", "caps.write.rules", `${text.length}`, ...layer]);
  }
  box.write(
    await box.stored("overrides.json"),
    '{"overrides": [{"source": "Private.md", "enabled": false}]}',
  );
  const { rules, notes, overrides, config } = JSON.parse(await box.ok(["export", "--shared"]));
  assert.deepEqual([texts(rules), texts(notes), overrides], [["Ours."], ["Ours."], []]);
  assert.deepEqual(config, { shared: { "caps.write.rules": 5 }, project: {}, global: {} });
  assert.equal(
    await box.ok(["export", "--shared", "--format", "md"]),
    "# Rules\n\n- Ours.\n\n# Notes\n\n- Ours.\n",
  );
});
