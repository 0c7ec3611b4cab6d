import assert from "node:assert/strict";
import { COLLECTIONS, readItem } from "../../lib/model/item.ts";
import { LAYERS } from "../../lib/model/layers.ts";
import { openWorkspace } from "../../lib/project/workspace.ts";
import { CacheFile } from "../../lib/store/cache.ts";
import { addStamp, INDEXED_FROM, pack, stampsOf, unpack } from "../../lib/store/item_index.ts";
import { Listing } from "../../lib/store/layout.ts";
import { listFolder, removeFile, stat } from "../../lib/util/files.ts";
import { Random } from "../support/random.ts";
import { IN_PROCESS, Sandbox, SCRIPT, test } from "../support/sandbox.ts";

const EVENTS = {
  session: { hook_event_name: "SessionStart", source: "startup" },
  prompt: { hook_event_name: "UserPromptSubmit", prompt: "the ledger" },
  write: {
    hook_event_name: "PreToolUse",
    tool_name: "Write",
    tool_input: { file_path: "src/a.ts", content: "x" },
  },
};

let conversations = 0;
async function call(box, event, options) {
  return (await box.hook({ ...EVENTS[event], session_id: `c${conversations++}` }, options)).text;
}

/** Enough rules and notes for an index, in two layers, and caps that let all through. */
async function fill(box) {
  const some = (name) =>
    Array.from({ length: INDEXED_FROM.files + 4 }, (_, n) => ({
      text: `${name} ${n} of the ledger says v000.`,
      paths: n % 2 ? ["src/"] : [],
      layer: n < 4 ? "project" : "shared",
    }));
  await box.seed(some("Rule"), some("Note"), IN_PROCESS);
  const caps = { rules: 99, notes: 99 };
  const config = { caps: { session: caps, prompt: caps, write: caps }, ruleFiles: "follow" };
  box.write(".bee/config.json", JSON.stringify(config));
}

const filesIn = (folder) => listFolder(folder).map(({ name }) => `${folder}/${name}`);
const indexFiles = (box) => filesIn(`${box.beeHome}/cache/items`);
const inodes = (box) => indexFiles(box).map((file) => stat(file).ino);

/** Waits until the stored files may be indexed. */
function settle(box) {
  const workspace = openWorkspace({ cwd: box.repo, home: box.beeHome });
  const times = COLLECTIONS.map((name) => stampsOf(new Listing(workspace), LAYERS, name).settledAt);
  return new Promise((done) => setTimeout(done, Math.max(0, Math.max(...times) + 5 - Date.now())));
}

async function withoutCache(box, event) {
  const cache = `${box.beeHome}/cache`;
  Deno.mkdirSync(cache, { recursive: true });
  Deno.renameSync(cache, `${cache}-aside`);
  box.write(cache, "A file, so that nothing can be kept here.");
  const text = await call(box, event, IN_PROCESS);
  Deno.removeSync(cache);
  Deno.renameSync(`${cache}-aside`, cache);
  return text;
}

Deno.test("After any edit, and any damage to a cache, parallel hooks reply as without one", async () => {
  // Side by side, since each mostly waits for the next second.
  const runs = await Promise.allSettled(
    Object.keys(EVENTS).map(async (event, seed) => {
      using box = await Sandbox.create();
      await editAndCompare(box, event, new Random(14 + seed));
    }),
  );
  for (const run of runs) if (run.status === "rejected") throw run.reason;
});

async function editAndCompare(box, event, random) {
  await fill(box);
  box.write(".cursor/rules/all.mdc", "---\nalwaysApply: true\n---\nA file says v000.\n");
  box.write(".cursor/rules/src.mdc", "---\nglobs: src/**\n---\nAnother says v000.\n");
  await box.commit();
  const personal = await box.stored("");
  const places = [
    () => filesIn(box.path(".bee/rules")),
    () => filesIn(box.path(".bee/notes")),
    () => [`${personal}rules.json`, `${personal}notes.json`],
    () => filesIn(box.path(".cursor/rules")),
  ];
  const reworded = (file) => box.read(file).replace(/v\d{3}/g, `v${100 + random.below(900)}`);
  /** Of the same size, and with the same time to the millisecond. */
  const disguised = (write) => (file) => {
    const { atime, mtime } = stat(file);
    write(file, reworded(file));
    Deno.utimeSync(file, atime, mtime);
  };
  const damageCaches = (change) => () => {
    for (const file of filesIn(`${box.beeHome}/cache`).flatMap(filesIn)) change(file);
  };
  const steps = {
    "in place": disguised((file, text) => box.write(file, text)),
    "by rename": disguised((file, text) => Deno.renameSync(box.write(`${file}~`, text), file)),
    "to a path": () => {
      const file = random.pick(places[1]());
      box.write(file, JSON.stringify({ ...JSON.parse(box.read(file)), paths: ["src/a.*"] }));
    },
    "a new file": () =>
      box.write(
        `.bee/${random.pick(["rules", "notes"])}/${random.below(1e6)}.json`,
        JSON.stringify({ id: `${1e7 + random.below(1e7)}`, text: "A new ledger." }),
      ),
    "a removal": () => removeFile(random.pick(places[random.below(2)]())),
    "a conflict": () => box.write(random.pick(places[random.below(2)]()), "<<<<<<< ours\n"),
    "a checkout": async () => {
      await box.git(["clean", "-qf"]);
      await box.git(["checkout", "-q", "HEAD", "--", "."]);
    },
    "a reworded cache": damageCaches((file) => box.write(file, reworded(file))),
    "a torn cache": damageCaches((file) => Deno.truncateSync(file, random.below(stat(file).size))),
    "no cache": damageCaches(removeFile),
  };
  const rounds = [
    ...places.map((place) => ["in place", place]),
    ...Object.keys(steps).filter((name) => !/place|conflict|checkout/.test(name))
      .map((name) => [name, random.pick(places)]),
  ].map((round) => [random.below(1000), ...round]).sort(([a], [b]) => a - b).map((round) =>
    round.slice(1)
  );
  const replies = new Set();
  await settle(box);
  await call(box, event);
  for (const [name, place = places[0]] of [...rounds, ["a conflict"], ["a checkout"]]) {
    assert.ok(indexFiles(box).length === 2, `${event}, ${name}: there is an index to outdate`);
    const file = random.pick(place());
    await steps[name](file);
    const soon = [await call(box, event)];
    if (name === "in place") {
      // Mostly in the same second as the edit before, which that call has seen.
      steps[name](file);
      soon.pop();
    }
    await settle(box);
    const parallel = await Promise.all([call(box, event), call(box, event)]);
    const expected = await withoutCache(box, event);
    for (const reply of [...soon, ...parallel]) assert.equal(reply, expected, `${event}, ${name}`);
    assert.equal(expected.includes("Damaged"), name === "a conflict");
    replies.add(expected);
  }
  assert.ok(replies.size > 4, `${event}: only ${replies.size} different replies`);
}

test("An index is written once, by the hook alone, and for one build and one person", async (box) => {
  await fill(box);
  await settle(box);
  await call(box, "write", { env: { BEE_PROBE: "1" } });
  for (const command of ["rule list", "budget", "check"]) await box.bee(command.split(" "));
  assert.equal(stat(`${box.beeHome}/cache`), undefined);

  const [cold, written] = [await call(box, "write"), inodes(box)];
  assert.deepEqual([await call(box, "write"), inodes(box)], [cold, written]);
  const held = indexFiles(box).map((file) => box.read(file)).join();
  assert.deepEqual(["Note 1 ", "Note 2 "].map((text) => held.includes(text)), [true, false]);
  assert.deepEqual(indexFiles(box).map((file) => stat(file).mode & 0o777), [0o600, 0o600]);

  const newer = box.read(SCRIPT).replace(/^const build = "/m, "$&newer");
  box.program = box.program.with(-1, box.write(`${box.folder}/newer.js`, newer));
  assert.equal(await call(box, "write"), cold);
  assert.ok(indexFiles(box).every((file) => box.read(file).startsWith('["newer')));
  assert.equal(await call(box, "write", { env: { HOME: `${box.folder}/other` } }), cold);
  assert.equal(indexFiles(box).length, 4);
});

test("No index stands for globs that are over their allowance", async (box) => {
  await fill(box);
  const paths = ["{a,b/c}".repeat(5)];
  box.write(".bee/rules/b.json", JSON.stringify({ id: "bbbbbbbb", text: "Braces.", paths }));
  await settle(box);
  assert.doesNotMatch(await call(box, "session"), /Damaged/);
  assert.deepEqual(indexFiles(box), []);
});

Deno.test("A stamp settles a tick after the last change, and never without a ctime", () => {
  const settledAt = ([mtime, ctime]) => {
    const stamps = { text: "", settledAt: 0, files: 0, bytes: 0 };
    addStamp(stamps, "a", { size: 1, mtime: new Date(mtime), ctime: ctime && new Date(ctime) });
    return stamps.settledAt;
  };
  assert.deepEqual([[5001, 5000], [4000, 4000], [5001]].map(settledAt), [6100, 7100, Infinity]);
});

Deno.test("Packed items come back as they were", () => {
  const random = new Random(3);
  const items = random.list(300, (n) =>
    readItem("rules", {
      id: `${1e7 + n}`,
      text: `a${random.text(['"', "я", "\ud800", "\n"], 4)}`,
      priority: random.below(2),
      ...random.pick([{}, { paths: ["a"] }, { commands: ["b"] }, { source: "c", imported: {} }]),
    }, random.pick(["shared", "global"])));
  assert.ok(items.length > 50);
  assert.deepEqual(unpack(JSON.parse(JSON.stringify(pack(items)))), items);
});

test("The cache reader takes any bytes, and gives what was written or nothing", async (box) => {
  const random = new Random(5);
  const cache = new CacheFile(box.beeHome, "items", "kéy", "1");
  await cache.write({ text: ["é", 12345] });
  const [file] = indexFiles(box);
  const whole = Deno.readFileSync(file);
  assert.deepEqual(await cache.read(), { text: ["é", 12345] });
  for (let round = 0; round < 500; round++) {
    const bytes = [...whole];
    bytes.splice(
      random.below(bytes.length),
      random.below(3),
      ...random.list(2, () => random.below(256)),
    );
    Deno.writeFileSync(file, new Uint8Array(bytes));
    if (`${bytes}` !== `${whole}`) assert.equal(await cache.read(), undefined, `round ${round}`);
  }
});

test("Removing or rewording an item takes its text out of the caches", async (box) => {
  await fill(box);
  const isCached = (text) =>
    Object.values(box.snapshot(`${box.beeHome}/cache`)).join().includes(text);
  const [first, second] = (await box.json(["memory", "list"], IN_PROCESS)).notes;
  for (
    const [{ id, text }, verb, ...flags] of [[first, "rm"], [second, "edit", "--text", "New."]]
  ) {
    await settle(box);
    await call(box, "prompt");
    assert.ok(isCached(text));
    await box.ok(["memory", verb, id, ...flags], IN_PROCESS);
    assert.ok(!isCached(text));
  }
});
