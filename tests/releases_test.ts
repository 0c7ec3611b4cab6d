// What users of a release rely on: its stores, its hook lines, its JSON and its library.
// The fixtures were written by the release itself. Never edit them to make a test pass.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { Talk } from "./support/dialects.ts";
import { putOnPath } from "./support/lines.ts";
import {
  fieldsOf,
  released,
  RELEASES,
  restoreAll,
  restoreStores,
  writeFiles,
} from "./support/release.ts";
import { IMPORT_FLAGS, readReply, ROOT, test } from "./support/sandbox.ts";

/** A stored rule that goes out at each session start. */
const STANDING = /^- Use the logger\.$/m;

for (const release of RELEASES) {
  test(`The stores of ${release} open whole, and reading them changes nothing`, async (box) => {
    restoreStores(box, release);
    const stores = () => ({ ...box.snapshot(), ...box.snapshot(box.path(".bee")) });
    const before = stores();
    assert.partialDeepStrictEqual(
      JSON.parse(await box.ok(["export"])),
      released(box, "export", release),
    );
    assert.deepEqual((await box.json(["rule", "list"])).warnings, []);
    const steering = await box.json(["steering", "--since", "2020-01-01"]);
    const { log, ...lists } = released(box, "steering", release);
    assert.deepEqual([steering.log.records, steering.log.skippedLines], [log.records, 0]);
    // The order of the rows is not promised.
    for (const [name, rows] of Object.entries(lists)) {
      assert.partialDeepStrictEqual(new Set(steering[name]), new Set(rows));
    }
    assert.deepEqual(stores(), before);
  });
}

for (const release of RELEASES) {
  test(`The export of ${release} restores everything`, async (box) => {
    const expected = released(box, "export", release);
    const file = box.write(`${box.folder}/export.json`, JSON.stringify(expected));
    assert.deepEqual((await box.json(["import", file])).skipped, []);
    // The order of the shared rules is that of their files' names.
    const sorted = (data) => ({
      ...data,
      rules: data.rules.toSorted((a, b) => a.id < b.id ? -1 : 1),
    });
    assert.partialDeepStrictEqual(sorted(JSON.parse(await box.ok(["export"]))), sorted(expected));
  });
}

test("A conversation that began under 9deaf9b goes on, and its triggers still refuse", async (box) => {
  restoreStores(box);
  const talk = new Talk(box, "claude", { session_id: "released-claude" });
  // The release refused this write once, and saw it tried again.
  assert.equal((await talk.write("db/2.sql")).refused, false);
  assert.equal((await new Talk(box).write("db/2.sql")).refused, true);
  const refusals = [
    await talk.shell("npm ci"),
    await talk.shell("git push -f"),
    await talk.write("src/b.ts", "console.log(3);"),
    await talk.write("gen/b.ts"),
  ];
  assert.deepEqual(refusals.map(({ refused }) => refused), [true, true, true, true]);
});

test("The overrides of 9deaf9b switch the same rules off and on", async (box) => {
  restoreStores(box);
  const expected = released(box, "followed");
  const { rules } = await box.json(["rule", "list"]);
  const states = (some) =>
    some.map(({ source, text, enabled }) => `${enabled ? "on" : "off"} ${source} ${text}`).sort();
  assert.deepEqual(states(rules.filter(({ layer }) => layer === "file")), states(expected));
  // None of them is taken to name nothing.
  await box.commit();
  assert.deepEqual((await box.json(["check"])).warnings, []);

  // Codex loads none of these files by itself, and gets CLAUDE.md in place of GEMINI.md.
  const talk = new Talk(box, "codex");
  let sent = await talk.start();
  for (const file of ["api/main.py", "src/a.ts", "db/1.sql", "db/1.sql"]) {
    sent += (await talk.write(file)).text;
  }
  const forCodex = expected.filter(({ source }) => source !== "GEMINI.md");
  const arrived = (rule) => ({ ...rule, enabled: sent.includes(rule.text.split("\n").at(-1)) });
  assert.deepEqual(states(forCodex.map(arrived)), states(forCodex));

  // An id that someone noted down still names its rule, here the second under one heading.
  const { id, text } = expected.find(({ text }) => text.endsWith("The second note."));
  await box.ok(["rule", "enable", id]);
  assert.partialDeepStrictEqual((await box.json(["rule", "show", id])).rule, {
    text,
    enabled: true,
  });
});

for (const level of ["user", "project"]) {
  for (const release of RELEASES) {
    test(`The ${level}-level lines of ${release} run today's build`, async (box) => {
      restoreStores(box, release);
      const { lines, files } = released(box, "hooks", release)[level];
      writeFiles(box, level === "user" ? box.home : box.repo, files);
      // A user's line names its program and its bee folder. A project's line names neither.
      if (level === "project") putOnPath(box);
      const env = level === "user" ? { BEE_HOME: undefined } : {};
      assert.ok(Object.keys(lines).length >= 5);
      for (const [agent, line] of Object.entries(lines)) {
        const start = agent === "opencode"
          ? { hook: "experimental.chat.system.transform", directory: box.repo }
          : { hook_event_name: "SessionStart", cwd: box.repo };
        const stdin = JSON.stringify(start);
        const { reply, text } = readReply(await box.run(["sh", "-c", line], { stdin, env }));
        assert.match(reply?.text ?? text, STANDING, agent);
      }
    });
  }
}

for (const release of RELEASES) {
  test(`The opencode plugin of ${release} runs today's build`, async (box) => {
    restoreStores(box, release);
    const plugin = released(box, "hooks", release).user.files[".config/opencode/plugins/bee.js"];
    box.write(
      `${box.folder}/plugin.mjs`,
      plugin.replace('"child_process"', '"node:child_process"'),
    );
    const script = box.write(
      `${box.folder}/client.mjs`,
      `import { Bee } from "./plugin.mjs";
    const hooks = await Bee({ directory: Deno.cwd() });
    const system = [];
    await hooks["experimental.chat.system.transform"]({ sessionID: "a" }, { system });
    const refusal = await hooks["tool.execute.before"](
      { sessionID: "a", tool: "bash" },
      { args: { command: "git push -f" } },
    ).catch((error) => error.message);
    console.log(JSON.stringify([system.join(), refusal]));`,
    );
    const output = await box.must([Deno.execPath(), "run", "-qA", "--no-config", script]);
    const [system, refusal] = JSON.parse(output);
    assert.match(system, STANDING);
    assert.match(refusal, /Never force-push\./);
  });
}

for (const release of RELEASES) {
  test(`Today's bee replaces the hooks that ${release} installed, and removes them whole`, async (box) => {
    const { lines, files, before } = released(box, "hooks", release).user;
    const agents = [...new Set([...Object.keys(lines), "opencode"])].flatMap((
      agent,
    ) => ["--agent", agent]);
    for (const upgrades of [false, true]) {
      restoreStores(box, release);
      writeFiles(box, box.home, files);
      if (upgrades) {
        await box.ok(["hook", "install", ...agents]);
        // An old line that stayed beside the new one would be a double delivery.
        assert.deepEqual((await box.json(["doctor"])).findings, []);
      }
      await box.ok(["hook", "uninstall"]);
      const left = Object.keys(files).filter((name) => existsSync(`${box.home}/${name}`));
      const texts = left.map((name) => [name, box.read(`${box.home}/${name}`)]);
      assert.deepEqual(Object.fromEntries(texts), before);
    }
  });
}

test("Each command's JSON still has every field that 9deaf9b gave, with its type", async (box) => {
  await restoreAll(box);
  const lost = [];
  // The later commands change the store, so the order matters.
  for (const { args, exit, fields } of released(box, "fields")) {
    const answer = await box.json(args);
    const now = new Set(fieldsOf(answer));
    const missing = fields.filter((field) => !now.has(field));
    if (answer.exit !== exit) missing.push(`exit ${exit}`);
    lost.push(...missing.map((field) => `${args.join(" ")}: ${field}`));
  }
  assert.deepEqual(lost, []);
});

test("mod.ts still exports every value and type of b1297da and 9deaf9b, but for `brought`", async (box) => {
  const releases = Object.values(released(box, "library"));
  const [values, types] = ["values", "types"].map((kind) =>
    [
      ...new Set(releases.flatMap((names) => names[kind])),
    ].filter((name) => name !== "brought")
  );
  const program = box.write(
    `${box.folder}/use.ts`,
    `import { ${values} } from "${ROOT}/mod.ts";
    export type { ${types} } from "${ROOT}/mod.ts";
    export const functions: Function[] = [${values}];`,
  );
  // The JSR route needs the packages that this process has already fetched.
  const env = IMPORT_FLAGS.length > 0 ? {} : { DENO_DIR: await denoDir() };
  const flags = ["--quiet", `--config=${ROOT}/deno.json`, ...IMPORT_FLAGS];
  await box.must([Deno.execPath(), "check", ...flags, program], { env });
});

async function denoDir() {
  const { stdout } = await new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).output();
  return JSON.parse(new TextDecoder().decode(stdout)).denoDir;
}
