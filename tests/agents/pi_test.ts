// pi's extension file, and the events that a headless pi does not fire.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { items, test } from "../support/sandbox.ts";

const INSTALL = ["hook", "install", "--agent", "pi"];

test("pi is found, and its extension installed once and removed without a trace", async (box) => {
  box.env.PI_CODING_AGENT_DIR = "~/moved";
  const folder = `${box.home}/moved`;
  box.write(`${folder}/settings.json`, "{}");
  const changes = async () =>
    (await box.json(["hook", "install"])).agents.map(({ file, changed }) => [file, changed]);
  assert.deepEqual(await changes(), [[`${folder}/extensions/bee.js`, true]]);
  assert.deepEqual(await changes(), [[`${folder}/extensions/bee.js`, false]]);
  await box.ok(["hook", "uninstall"]);
  assert.deepEqual([...Deno.readDirSync(folder)].map(({ name }) => name), ["settings.json"]);
});

test("doctor accepts an edited extension, and says that pi does not start with a damaged one", async (box) => {
  const [{ file }] = (await box.json(INSTALL)).agents;
  const text = box.read(file);
  box.write(file, `${text}// mine\n`);
  const { hooks, findings } = await box.json(["doctor"]);
  assert.deepEqual([hooks.map(({ works }) => works), findings], [[true], []]);
  box.write(file, text.slice(0, -40));
  assert.match((await box.json(["doctor"])).findings[0].message, /damaged, and pi does not start/);
});

test.inProcess("files leaves pi one main file of its start folder, and no nested one", async (box) => {
  for (const file of ["AGENTS.md", "CLAUDE.md", "pkg/AGENTS.md", ".claude/rules/a.md"]) {
    box.write(file, `The rule of ${file}.`);
  }
  const { files } = await box.json(["init", "--agent", "pi"]);
  assert.deepEqual(Object.fromEntries(files.map(({ source, agents }) => [source, agents.pi])), {
    "AGENTS.md": "agent",
    "CLAUDE.md": "own_file",
    "pkg/AGENTS.md": "bee",
    ".claude/rules/a.md": "bee",
  });
});

/** Loads the installed extension as pi would, and gives a function that fires an event. */
async function loadExtension(box) {
  const [{ file }] = (await box.json(INSTALL)).agents;
  // The hook must get the sandbox's environment.
  const script = box.read(file).replace('"child_process"', '"node:child_process"');
  const copy = box.write(
    `${box.folder}/extension.mjs`,
    `const process = ${JSON.stringify({ env: box.env })};\n${script}`,
  );
  const handlers = new Map();
  const { default: bee } = await import(pathToFileURL(copy).href);
  bee({ on: (name, handler) => handlers.set(name, handler) });
  const ctx = { cwd: box.repo, sessionManager: { getSessionId: () => "one" } };
  return (name, event?) => handlers.get(name)(event, ctx);
}

const writing = (path) => ({ toolName: "write", input: { path, content: "x" }, content: [] });

test("After a return to an earlier message, the extension sends the rules again", async (box) => {
  await box.seed([{ text: "path", paths: ["*.js"] }]);
  await box.ok(["config", "set", "delivery", "adaptive"]);
  const fire = await loadExtension(box);
  const sent = async () =>
    (await fire("tool_result", writing("a.js")))?.content.flatMap(({ text }) => items(text));
  await fire("before_agent_start", { prompt: "go" });
  assert.deepEqual([await sent(), await sent()], [["path"], undefined]);
  await fire("session_tree");
  assert.deepEqual(await sent(), ["path"]);
});

test("After a compaction, bee sends the sections of AGENTS.md that changed since pi loaded it", async (box) => {
  const write = (text) => box.write("AGENTS.md", `# A\n\nKept rule.\n\n# B\n\n${text}\n`);
  write("Old rule.");
  await box.ok(["init", "--agent", "pi"]);
  const fire = await loadExtension(box);
  const sent = async () =>
    (await fire("context_with_system", { messages: [{}] }))?.messages[1].content
      .match(/\w+ rule\./g) ?? [];
  assert.deepEqual(await sent(), []);
  write("New rule.");
  for (const event of ["session_compact", "session_tree"]) {
    await fire(event);
    assert.deepEqual(await sent(), ["New rule."], event);
  }
});

test("The extension holds no turn that failed, or that another extension continues", async (box) => {
  await box.add("lint", "--path", "*.js", "--needs-run", "make lint");
  const fire = await loadExtension(box);
  await fire("before_agent_start", { prompt: "go" });
  await fire("tool_call", writing("a.js"));
  box.write("a.js", "x");
  const settle = (more?) =>
    fire("agent_before_settle", { outcome: "completed", entries: ["theirs"], ...more });
  assert.equal(await settle({ outcome: "error" }), undefined);
  assert.equal(await settle({ continue: true }), undefined);
  const { entries: [theirs, own], continue: goesOn } = await settle();
  assert.deepEqual([theirs, items(own.content), goesOn], ["theirs", ["lint"], true]);
});

test("An event of an unexpected shape never throws, which would refuse the call", async (box) => {
  const fire = await loadExtension(box);
  for (const name of ["tool_call", "tool_result", "context_with_system", "message_end"]) {
    assert.equal(await fire(name, null), undefined, name);
  }
});
