import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { parse } from "@std/jsonc/parse";
import { items, readReply, ROOT, test } from "../support/sandbox.ts";

const FILES = {
  claude: ".claude/settings.json",
  codex: ".codex/hooks.json",
  gemini: ".gemini/settings.json",
  copilot: ".copilot/hooks/bee.json",
  qwen: ".qwen/settings.json",
};
const ALL = Object.keys(FILES).flatMap((agent) => ["--agent", agent]);
const OTHER =
  '{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint hook run --agent claude"}]}';

const SETTINGS = [
  "{}",
  '{"model":"x","hooks":{"SessionStart":[' + OTHER + "]}}",
  '{\n  "hooks": {}\n}\n',
  '{\n  "hooks": {\n    "SessionStart": [],\n    "Stop": []\n  }\n}\n',
  `\ufeff{\r\n\t"a": [1,2,   3], // why\r\n\t"hooks": {\r\n\t\t"SessionStart": [\r\n\t\t\t${OTHER} // mine\r\n\t\t]\r\n\t}\r\n}\r\n`,
  `// top\n{\n     "hooks": {\n        "SessionStart": [${OTHER},],\n   /* end */ },\n     "z": "http://a",\n}`,
  "{\n  // nothing yet\n}\n",
];

/** Whether `text` is `original` with only insertions. */
function holdsInOrder(text, original) {
  let at = 0;
  for (const char of text) if (char === original[at]) at++;
  return at === original.length;
}

test("Install only adds, a second changes nothing, and uninstall restores every byte", async (box) => {
  for (const original of SETTINGS) {
    const files = Object.values(FILES).map((file) => box.write(`${box.home}/${file}`, original));
    await box.ok(["hook", "install", ...ALL]);
    const installed = files.map((file) => box.read(file));
    for (const text of installed) {
      assert.ok(holdsInOrder(text, original), text);
      assert.match(
        parse(text.replace("\ufeff", "")).hooks.SessionStart.at(-1).hooks[0].command,
        /^\{ : bee; /,
      );
    }
    assert.deepEqual(
      (await box.json(["hook", "install"])).agents.map(({ changed }) => changed),
      Array(5).fill(false),
    );
    await box.ok(["hook", "uninstall"]);
    assert.deepEqual(files.map((file) => box.read(file)), Array(5).fill(original));
  }
});

test("Files that install made go again, and a dry run makes none", async (box) => {
  const present = () =>
    Object.values(FILES).filter((file) => existsSync(`${box.home}/${file}`)).length;
  assert.match(await box.ok(["hook", "install", "--dry-run", ...ALL]), /would install/);
  assert.deepEqual([present(), existsSync(box.beeHome)], [0, false]);
  await box.ok(["hook", "install", ...ALL]);
  await box.ok(["hook", "uninstall", "--dry-run"]);
  assert.equal(present(), 5);
  await box.ok(["hook", "uninstall"]);
  assert.deepEqual(
    [...Deno.readDirSync(box.home)].filter(({ name }) => name.slice(1) in FILES),
    [],
  );
});

test("A symlinked file stays a link and keeps its mode", async (box) => {
  const real = box.write(`${box.folder}/dotfiles/claude.json`, '{"a": 1}');
  Deno.chmodSync(real, 0o600);
  Deno.mkdirSync(`${box.home}/.claude`);
  Deno.symlinkSync(real, `${box.home}/${FILES.claude}`);
  await box.ok(["hook", "install", "--agent", "claude"]);
  assert.match(box.read(real), /hook run/);
  assert.deepEqual([
    Deno.lstatSync(`${box.home}/${FILES.claude}`).isSymlink,
    Deno.statSync(real).mode & 0o777,
  ], [true, 0o600]);
});

test("A file that cannot be parsed is named with its line, and no file changes", async (box) => {
  for (const broken of ['{\n  "a": 1\n  "b": 2\n}', '{\n\n  "hooks": []\n}']) {
    const file = box.write(`${box.home}/${FILES.qwen}`, broken);
    const { error, exit } = await box.json(["hook", "install", ...ALL]);
    assert.deepEqual([exit, error.message.split(": ")[0]], [1, `${file}:3`]);
    assert.deepEqual([box.read(file), existsSync(`${box.home}/${FILES.claude}`)], [broken, false]);
  }
});

test("An outdated line is replaced where it stands", async (box) => {
  const old = '{"hooks": [{"type": "command", "command": "/old/bee hook run --agent codex"}]}';
  const file = box.write(
    `${box.home}/${FILES.codex}`,
    `{"hooks": {"SessionStart": [${old}, ${OTHER}, ${old}]}}`,
  );
  assert.match(await box.ok(["hook", "install", "--agent", "codex"]), /approve the hooks/);
  const commands = JSON.parse(box.read(file)).hooks.SessionStart.map(({ hooks }) =>
    hooks[0].command.split(" ").at(-1)
  );
  assert.deepEqual(commands, ["2>/dev/null", "claude"]);
});

test("A new line keeps the user's time-out, and a hook that merely ends like bee's stays", async (box) => {
  const file = `${box.home}/.claude/settings.json`;
  const theirs = '{"hooks": {"Stop": [{"hooks": [{"command": "echo buzz # bee"}]}]}}';
  box.write(file, theirs);
  await box.ok(["hook", "install"]);
  const slower = box.read(file).replaceAll(/"timeout": ?10/g, '"timeout": 30');
  assert.match(slower, /"timeout": 30/);
  box.write(file, slower.replaceAll("bee.js", "old.js"));
  await box.ok(["hook", "install"]);
  assert.equal(box.read(file), slower);
  await box.ok(["hook", "uninstall"]);
  assert.equal(box.read(file), theirs);
});

test("A file that serves two agents or two levels is refused", async (box) => {
  const file = box.write(`${box.home}/.gemini/settings.json`, "{}");
  Deno.symlinkSync(`${box.home}/.gemini`, `${box.home}/.qwen`);
  assert.match((await box.json(["hook", "install"])).error.message, /need different hooks/);
  const atHome = { cwd: await box.init(box.home) };
  const { error } = await box.json(["hook", "install", "--agent", "gemini", "--project"], atHome);
  assert.match(error.message, /your own settings/);
  assert.equal(box.read(file), "{}");
});

test("Install says that Codex has hooks off, and leaves a file with its owner", async (box) => {
  box.write(`${box.home}/.codex/config.toml`, "[features]\nhooks = false\n");
  const file = box.write(`${box.home}/.codex/hooks.json`, "{}");
  const owner = Deno.uid() || 1001;
  Deno.chownSync(file, owner, null);
  assert.match((await box.json(["hook", "install"])).agents[0].steps[0], /switches hooks off/);
  assert.equal(Deno.statSync(file).uid, owner);
});

test("Install takes the agents that it finds, by folder or on PATH", async (box) => {
  Deno.mkdirSync(`${box.home}/.gemini`);
  box.write(`${box.folder}/bin/qwen`);
  const { agents } = await box.json(["hook", "install"], { env: { PATH: `${box.folder}/bin` } });
  assert.deepEqual(agents.map(({ agent }) => agent), ["gemini", "qwen"]);
});

test("The line works from an awkward path, has no network, and is harmless once bee is gone", async (box) => {
  const copy = box.write(`${box.folder}/it's $here/bee.js`, box.read(box.program.at(-1)));
  box.program = box.program.with(-1, copy);
  await box.add("Arrives.");
  const [{ command }] = (await box.json(["hook", "install", "--agent", "claude"])).agents;
  assert.doesNotMatch(command, /allow-(net|all|run(?!=git ))| -A /);
  const options = {
    stdin: JSON.stringify({ hook_event_name: "SessionStart", cwd: box.repo }),
    env: { BEE_HOME: undefined },
  };
  assert.deepEqual(items(readReply(await box.run(["sh", "-c", command], options)).text), [
    "Arrives.",
  ]);
  Deno.removeSync(copy);
  assert.equal(readReply(await box.run(["sh", "-c", command], options)).reply, undefined);
});

test("A project line names no path, and is silent where the user's is installed", async (box) => {
  await box.add("Arrives.");
  Deno.mkdirSync(`${box.folder}/bin`);
  Deno.symlinkSync(`${ROOT}/tools/bee`, `${box.folder}/bin/bee`);
  const { agents: [{ command }], warnings } = await box.json([
    "hook",
    "install",
    "--agent",
    "claude",
    "--project",
  ]);
  assert.match(warnings[0], /subfolder/);
  assert.doesNotMatch(box.read(".claude/settings.json").replaceAll("2>/dev/null", ""), /\/\w/);
  const stdin = JSON.stringify({ hook_event_name: "SessionStart", cwd: box.repo });
  const env = {
    PATH: `${box.folder}/bin:/usr/bin:/bin:${Deno.execPath().replace(/\/[^/]*$/, "")}`,
  };
  const sent = async () =>
    items(readReply(await box.run(["sh", "-c", command], { stdin, env })).text);
  assert.deepEqual(await sent(), ["Arrives."]);
  await box.ok(["hook", "install", "--agent", "claude"]);
  assert.deepEqual(await sent(), []);
  box.write(`${box.home}/${FILES.claude}`, `\ufeff${box.read(`${box.home}/${FILES.claude}`)}`);
  assert.deepEqual(await sent(), []);
  assert.deepEqual((await box.json(["doctor"], { env })).findings, []);
});

test("A link into a store that cannot be written gets the cause, and the JSON to paste", async (box) => {
  // Root ignores file modes, so it hands over to a user who must be able to reach the program.
  const uid = Deno.uid() === 0 ? 65534 : undefined;
  await box.must(["cp", Deno.execPath(), box.program.at(-1), box.folder]);
  box.program = box.program.with(0, `${box.folder}/deno`).with(-1, `${box.folder}/bee.js`);
  const real = box.write(`${box.folder}/store/claude.json`, "{}");
  Deno.mkdirSync(`${box.home}/.claude`);
  Deno.symlinkSync(real, `${box.home}/${FILES.claude}`);
  await box.must(["sh", "-c", 'chmod -R a+rwX "$0" && chmod -R a-w "$0/store"', box.folder]);
  const { error } = await box.json(["hook", "install", ...ALL], { uid });
  const [cause, _advice, ...json] = error.message.split("\n");
  assert.ok(cause.includes(`is a link to ${real}, which cannot be written: permission denied.`));
  assert.ok(!existsSync(`${box.home}/${FILES.codex}`));

  Deno.chmodSync(real, 0o644);
  box.write(real, json.join("\n"));
  const { agents } = await box.json(["hook", "install", "--agent", "claude"], { uid });
  assert.equal(agents[0].changed, false);
});
