import assert from "node:assert/strict";
import { rankNotes } from "../lib/search/rank.ts";
import { items, numbered, ROOT, test, texts } from "./support/sandbox.ts";

const asNotes = (entries) => entries.map(([id, text]) => ({ id, text, createdAt: "" }));

for (const name of ["tuning", "held_out"]) {
  Deno.test(`The right note is among five for 90% of the ${name} set, and small talk gets none`, () => {
    const set = JSON.parse(Deno.readTextFileSync(`${ROOT}/tests/fixtures/relevance/${name}.json`));
    const notes = asNotes(Object.entries(set.notes));
    const found = set.prompts.filter(({ text, note }) =>
      rankNotes(notes, text).slice(0, 5).some(({ id }) => id === note)
    );
    const chatty = set.smallTalk.filter((text) => rankNotes(notes, text).length > 0);
    console.log(
      `${name}: ${found.length} of ${set.prompts.length}; small talk with a note: ${chatty.length}`,
    );
    assert.ok(found.length >= 0.9 * set.prompts.length);
    assert.deepEqual(chatty, []);
  });
}

// A note, and a query that must find it.
const PAIRS = [
  ["Retrying is off.", "retries"],
  ["Stop using the filing tool.", "file"],
  ["The connection drops.", "connected"],
  ["Visibility is public.", "visible"],
  ["Call GetCollection first.", "collections"],
  ["Call GetCollection first.", "getcollection"],
  ["The HTTPServer logs URLs.", "url"],
  ["Index on user_id.", "userId"],
  ["The client is in C#.", "c#"],
  ["Build with C++20.", "is it C++?"],
  ["Миграции идут ночью.", "миграциями"],
  ["Отчёт строится долго.", "ОТЧЕТЫ"],
  ["数据库连接需要重试", "连接数据库"],
  ["Le cafe\u0301 ferme.", "café"],
];

Deno.test("Inflections, identifiers and unspaced scripts are found", () => {
  for (const [text, query] of PAIRS) {
    assert.deepEqual(
      texts(rankNotes(asNotes([["a", "İ other"], ["b", text], ["c", "more"]]), query)),
      [text],
      query,
    );
  }
  assert.deepEqual(rankNotes(asNotes([["a", "A cart is a concatenation."]]), "cat car"), []);
});

Deno.test("No form of a word that says nothing draws a note", () => {
  const notes = asNotes([["a", "Keep what you take, make or need; look, try and get on."]]);
  for (const query of ["keeps", "taking", "making", "needed", "looking", "tried", "getting"]) {
    assert.deepEqual(rankNotes(notes, query), [], query);
  }
});

Deno.test("A word counts each time, also inside a name and at the end of the last note", () => {
  const notes = asNotes([["twice", "a cacheOfCaches"], ["both", "cache cached"], [
    "once",
    "a cache",
  ]]);
  assert.deepEqual(rankNotes(notes, "cache").map(({ id }) => id), ["both", "twice", "once"]);
});

test("What an agent wraps around a prompt draws no note", async (box) => {
  await box.seed([], [
    "Every task has a status.",
    "The session cookie is short.",
    "Redis is slow.",
  ]);
  const prompt = "<task-notification>\n<status>done</status>\n<result>redis</result>";
  assert.deepEqual(items(await box.prompt(prompt)), ["Redis is slow."]);
  const { text } = await box.hook({
    hook_event_name: "UserPromptSubmit",
    prompt: "[bee] Rules for this session:\n- A task.\n\nredis",
  }, { agent: "copilot" });
  assert.deepEqual(items(text), ["Redis is slow."]);
});

test("Notes are added, searched, edited and removed", async (box) => {
  const { note } = await box.json(["memory", "add", "Redis runs on port 6380."]);
  const { note: newer } = await box.json(["memory", "add", "Redis runs on port 7.", "--shared"]);
  assert.deepEqual((await box.json(["memory", "search", "redis", "ports"])).notes, [newer, note]);
  const edited = await box.json(["memory", "edit", note.id, "--text", "Moved.", "--path", "*.ts"]);
  assert.deepEqual(edited.note, { ...note, text: "Moved.", paths: ["*.ts"] });
  await box.ok(["memory", "rm", newer.id]);
  assert.deepEqual((await box.json(["memory", "list"])).notes, [edited.note]);
  assert.deepEqual((await box.json(["memory", "edit", note.id, "--no-path"])).note.paths, []);
});

test("Notes go out under 8, 5 and 3, newest first, once in a context", async (box) => {
  const [redis, path] = [numbered(14, "Redis fact"), numbered(4, "Path fact")];
  await box.seed([], [...redis, ...path.map((text) => ({ text, paths: ["*.ts"] }))]);
  assert.deepEqual(items(await box.start()), redis.slice(6).reverse());
  assert.equal(await box.prompt("yes, go on"), "");
  assert.deepEqual(items(await box.prompt("restart redis")), redis.slice(1, 6).reverse());
  assert.equal(await box.prompt("restart redis"), "[bee] Notes for this prompt:\n- Redis fact 1.");
  assert.deepEqual(items((await box.touch("a.ts")).text), path.slice(1).reverse());
  assert.deepEqual(items((await box.touch("a.ts")).text), [path[0]]);
  const { withheld } = await box.json(["steering"]);
  assert.deepEqual(
    withheld.map(({ kind, reason }) => `${kind} ${reason}`),
    Array(8).fill("memory memory-cap"),
  );
  assert.equal(await box.start("resume"), "");
  assert.equal(items(await box.start("compact")).length, 8);
});
