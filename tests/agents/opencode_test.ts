// opencode's plugin file, and the hook arguments that the real client gave a plugin.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { putOnPath, runCopy } from "../support/lines.ts";
import { items, readReply, ROOT, test } from "../support/sandbox.ts";

const FOLDER = `${ROOT}/tests/fixtures/payloads/opencode`;
const INSTALL = ["hook", "install", "--agent", "opencode"];
const FILES = ["src/a.js", "src/b.js", "src/new file.js", "src/new.js", "src/t.js"];

async function feed(box, name) {
  const stdin = box.read(`${FOLDER}/${name}.json`).replaceAll("/home/dev/shop", box.repo)
    .replaceAll(/ses_\d+/g, name);
  const options = { stdin, cwd: box.folder };
  return readReply(await box.bee(["hook", "run", "--agent", "opencode"], options)).reply;
}

/** For each captured payload that gets a reply with that field, the items in it. */
async function replies(box, field, names = /./) {
  const all = {};
  for (const { name: file } of Deno.readDirSync(FOLDER)) {
    const name = file.replace(/\.json$/, "");
    const reply = names.test(name) && await feed(box, name);
    if (!reply) continue;
    assert.deepEqual(Object.keys(reply), [field], name);
    all[name] = items(reply[field]).sort().join(", ");
  }
  assert.deepEqual((await box.json(["steering"])).failures, []);
  return all;
}

test("Each captured opencode payload gets its rules", async (box) => {
  await box.seed([
    ...["session", "prompt"].map((scope) => ({ text: scope, scope })),
    ...FILES.map((file) => ({ text: file, paths: [`/${file}`] })),
  ]);
  assert.deepEqual(await replies(box, "text"), {
    "system-transform": "session",
    compacting: "session",
    message: "prompt",
    "message-headless": "prompt",
    "message-subagent": "prompt",
    "after-write": "src/new.js",
    "after-edit": "src/a.js",
    "after-apply-patch": "src/a.js, src/b.js, src/new file.js",
  });
});

test("A gate refuses each of opencode's writes, and no other tool", async (box) => {
  await box.seed(FILES.map((file) => ({ text: file, paths: [`/${file}`], gate: true })));
  assert.deepEqual(await replies(box, "refusal", /^before/), {
    "before-write": "src/new.js",
    "before-write-subagent": "src/t.js",
    "before-edit": "src/a.js",
    "before-apply-patch": "src/a.js, src/b.js, src/new file.js",
  });
});

test("opencode is found, and its plugin installed once and removed without a trace", async (box) => {
  box.env.XDG_CONFIG_HOME = `${box.home}/xdg`;
  const folder = `${box.home}/xdg/opencode`;
  box.write(`${folder}/opencode.json`, "{}");
  const changes = async () =>
    (await box.json(["hook", "install"])).agents.map(({ file, changed }) => [file, changed]);
  assert.deepEqual(await changes(), [[`${folder}/plugins/bee.js`, true]]);
  assert.deepEqual(await changes(), [[`${folder}/plugins/bee.js`, false]]);
  await box.ok(["hook", "uninstall"]);
  assert.deepEqual([...Deno.readDirSync(folder)].map(({ name }) => name), ["opencode.json"]);
});

test("Someone else's bee.js is neither replaced nor removed", async (box) => {
  const theirs = "export const Buzz = async () => ({});\n";
  const file = box.write(`${box.home}/.config/opencode/plugins/bee.js`, theirs);
  assert.match((await box.json(INSTALL)).error.message, /is not bee's plugin/);
  await box.ok(["hook", "uninstall", "--agent", "opencode"]);
  assert.equal(box.read(file), theirs);
});

test("doctor tries the plugin, and finds it cut short, copied, or without its program", async (box) => {
  const real = box.program;
  const copy = runCopy(box, "old");
  const [{ file }] = (await box.json(INSTALL)).agents;
  box.program = real;
  const text = box.read(file);
  const codes = async () => (await box.json(["doctor"])).findings.map(({ code }) => code);
  assert.deepEqual((await box.json(["doctor"])).hooks.map(({ works }) => works), [true]);
  box.write(file, text.slice(0, -40));
  assert.deepEqual(await codes(), ["hook_broken"]);
  box.write(file, `${text}// mine\n`);
  assert.deepEqual(await codes(), []);
  const second = box.write(file.replace("bee.js", "bee copy.js"), text);
  assert.deepEqual(await codes(), ["double_delivery"]);
  Deno.removeSync(second);
  Deno.removeSync(copy);
  assert.deepEqual(await codes(), ["hook_broken"]);
});

test("A project's plugin names nothing of this machine, and doctor runs none that was changed", async (box) => {
  putOnPath(box);
  const [{ file }] = (await box.json([...INSTALL, "--project"])).agents;
  const text = box.read(file);
  assert.ok(![box.folder, ROOT, Deno.execPath()].some((path) => text.includes(path)));
  box.write(file, text.replaceAll("\n", "\r\n"));
  assert.deepEqual((await box.json(["doctor"])).hooks.map(({ works }) => works), [true]);
  box.write(file, text.replaceAll('["bee",', `["touch","${box.folder}/ran","--",`));
  assert.match((await box.json(["doctor"])).notes[0].message, /did not test it/);
  assert.ok(!existsSync(`${box.folder}/ran`));
});

/** Loads the installed plugin as opencode would, started with those words, beside one obligation. */
async function loadPlugin(box, words: string[], parents: Record<string, string> = {}) {
  await box.add("lint", "--path", "*.js", "--needs-run", "make lint");
  const [{ file }] = (await box.json(INSTALL)).agents;
  // The hook must get the sandbox's environment, and the plugin those words.
  const fake = JSON.stringify({ env: box.env, argv: ["bun", "opencode", ...words] });
  const copy = box.write(
    `${box.folder}/plugin.mjs`,
    `const process = ${fake};\n${
      box.read(file).replace('"child_process"', '"node:child_process"')
    }`,
  );
  const { Bee } = await import(pathToFileURL(copy).href);
  const sent = [];
  const session = {
    get: ({ path: { id } }) => Promise.resolve({ data: { id, parentID: parents[id] } }),
    promptAsync: ({ path, body }) => sent.push({ id: path.id, ...body }),
  };
  const hooks = await Bee({ directory: box.repo, client: { session } });
  const event = (type: string, sessionID: string, info?: object) =>
    hooks.event({ event: { type, properties: { sessionID, info } } });
  return {
    sent,
    event,
    idle: (sessionID: string) => event("session.idle", sessionID),
    say: (sessionID: string, text: string) =>
      hooks["experimental.text.complete"]({ sessionID }, { text }),
    prompt: (sessionID: string, parts: object[] = [{ type: "text", text: "go" }]) =>
      hooks["chat.message"]({ sessionID }, { message: { agent: "plan", model: "m" }, parts }),
    async edit(sessionID: string) {
      const args = { filePath: box.path(`${crypto.randomUUID()}.js`), content: "x" };
      await hooks["tool.execute.before"]({ tool: "write", sessionID }, { args });
      box.write(args.filePath, "x");
    },
  };
}

test("The plugin sends a turn back once, with its agent and model, unless it asks or fails", async (box) => {
  const { sent, event, idle, say, prompt, edit } = await loadPlugin(box, ["--agent", "run"]);
  for (const id of ["asks", "fails", "ends"]) {
    await prompt(id);
    await edit(id);
    await say(id, id === "asks" ? "Shall I?" : "Done.");
    if (id === "fails") await event("session.error", id);
    await idle(id);
  }
  await prompt("ends", sent[0].parts);
  await edit("ends");
  await idle("ends");
  assert.deepEqual(
    sent.map(({ id, agent, model, parts }) => [id, agent, model, items(parts[0].text)]),
    [["ends", "plan", "m", ["lint"]]],
  );
});

test("The plugin waits for a background subagent, whose result starts no turn", async (box) => {
  const { sent, event, idle, prompt, edit } = await loadPlugin(box, ["serve"]);
  await prompt("main");
  await edit("main");
  await event("session.created", "sub", { id: "sub", parentID: "main" });
  await idle("main");
  await prompt("sub");
  await idle("sub");
  assert.deepEqual(sent, []);
  await prompt("main", [{ type: "text", text: "<task>", synthetic: true }]);
  await idle("main");
  assert.deepEqual(sent.map(({ id }) => id), ["main"]);
});

test("The plugin knows a subagent that an earlier process created", async (box) => {
  const { sent, idle, prompt, edit } = await loadPlugin(box, [], { sub: "main" });
  await prompt("main");
  await prompt("sub");
  await edit("sub");
  await idle("sub");
  await idle("main");
  assert.deepEqual(sent.map(({ id }) => id), ["main"]);
});

test("In opencode run the plugin neither sends nor logs the end of a turn", async (box) => {
  const { sent, idle, prompt, edit } = await loadPlugin(box, [
    "--log-level",
    "INFO",
    "run",
    "serve",
  ]);
  await prompt("main");
  await edit("main");
  await idle("main");
  assert.deepEqual([sent, (await box.json(["steering"])).caught], [[], []]);
});
