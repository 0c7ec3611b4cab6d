// A stand-in for Cursor's hook runner. It runs the installed entries on payloads that Cursor's SDK sent.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { existsSync } from "node:fs";
import { hookEntries } from "../../lib/agents/entries.ts";
import { items, numbered, readReply, ROOT, type Sandbox } from "./sandbox.ts";

export const PAYLOADS = `${ROOT}/tests/fixtures/payloads/cursor`;

/** Turns a hook's command and a payload into the program to run and its stdin. */
export type Form = (command: string, json: string, box: Sandbox) => [string[], string];

/** The three ways in which Cursor passes a payload in a POSIX shell. */
export const SH_FORMS: Record<string, Form> = {
  stdin: (command, json) => [["bash", "-c", command], json],
  "a here-document": (command, json) => [
    ["sh", "-c", `${command} <<'CURSOR_HOOK_EOF'\n${json}\nCURSOR_HOOK_EOF`],
    "",
  ],
  "a pipe": (command, json) => [
    ["bash", "-c", `printf %s '${Buffer.from(json).toString("base64")}' | base64 -d | ${command}`],
    "",
  ],
};

const CLAUDE_EVENTS = {
  sessionStart: "SessionStart",
  beforeSubmitPrompt: "UserPromptSubmit",
  preToolUse: "PreToolUse",
  postToolUse: "PostToolUse",
  stop: "Stop",
};

export class Cursor {
  /** What goes before each payload, such as a byte order mark. */
  prefix = "";

  /** @param form Without one, `bee hook run` is called directly, and no settings are read. */
  constructor(readonly box: Sandbox, readonly form?: Form) {}

  /** Sends a captured payload, with some fields replaced. At most one hook may say anything. */
  async send(name: string, fields = {}) {
    const { box } = this;
    const captured = box.read(`${PAYLOADS}/${name}.json`).replaceAll("/home/dev/shop", box.repo);
    const payload = { ...JSON.parse(captured), conversation_id: "one", ...fields };
    const json = this.prefix + JSON.stringify(payload);
    const env = { CURSOR_PROJECT_DIR: box.repo, CLAUDE_PROJECT_DIR: box.repo };
    const outputs = this.form
      ? this.#hooksFor(payload).map(({ command, cwd }) => {
        const [program, stdin] = this.form!(command, json, box);
        return box.run(program, { stdin, env, cwd });
      })
      : [
        box.bee(["hook", "run", "--agent", "cursor", "--results"], { stdin: json, cwd: box.home }),
      ];
    const replies = (await Promise.all(outputs)).map((output) => readReply(output).reply);
    assert.ok(replies.every(Boolean), `A hook printed nothing on ${name}.`);
    const [reply = {}, ...others] = replies.filter((one) => Object.keys(one).length > 0);
    assert.deepEqual(others, [], `Several hooks answered ${name}.`);
    return reply;
  }

  /** The first line of each item that a payload brings. */
  async rules(name: string, fields = {}) {
    return items((await this.send(name, fields)).additional_context ?? "");
  }

  /** Writes a whole file unless a hook refuses, and gives the refusal or the reply afterwards. */
  async write(file: string, content: string, fields = {}) {
    const call = { tool_input: { file_path: this.box.path(file), content }, ...fields };
    const before = await this.send("pre-write", call);
    if (before.permission) return before;
    assert.deepEqual(before, {});
    this.box.write(file, content);
    return await this.send("post-write", call);
  }

  /** The same for a shell line, which is not really run. */
  async shell(command: string, after = "post-shell", fields = {}) {
    const id = crypto.randomUUID();
    const call = { tool_input: { command, cwd: "" }, cwd: "", tool_use_id: id, ...fields };
    const before = await this.send("pre-shell", call);
    return before.permission ? before : await this.send(after, call);
  }

  #hooksFor({ hook_event_name: name, tool_name: tool = "" }) {
    const { box } = this;
    return [box.home, box.repo].flatMap((base) => {
      const entriesIn = (file: string) =>
        existsSync(`${base}/${file}`) ? hookEntries(JSON.parse(box.read(`${base}/${file}`))) : [];
      const own = entriesIn(".cursor/hooks.json")
        .filter(({ event, matcher = "" }) => event === name && new RegExp(matcher).test(tool));
      const claudes = entriesIn(".claude/settings.json")
        .filter(({ event }) => event === CLAUDE_EVENTS[name]);
      const cwd = base === box.home && own.length > 0 ? `${base}/.cursor` : box.repo;
      return [...own, ...claudes].map(({ command }) => ({ command, cwd }));
    });
  }
}

/** A start, a whole-file write, a delete, a refusal, a failed and a passed test, and a held turn. */
export async function converse(cursor: Cursor) {
  const { box } = cursor;
  box.write("src/a.ts", "debugger;\n");
  await box.commit();
  await box.seed([
    "Привет, 世界.",
    { text: "Keep src tidy.", paths: ["src/**"] },
    { text: "No debugger.", content: ["debugger"], deny: true },
    { text: "Keep new.ts.", paths: ["src/new.ts"], deny: true },
  ]);
  await box.add("Test it.", "--path=src/**", "--needs-pass=make test", "--before=finish", "--deny");
  assert.deepEqual(await cursor.rules("session-start"), ["Привет, 世界."]);

  const shellCode = "'\nCURSOR_HOOK_EOF\ntouch ran; $(touch ran) `touch ran` \" }; New-Item ran #";
  const written = await cursor.write("src/a.ts", `debugger;\n${shellCode}`);
  assert.deepEqual(items(written.additional_context), ["Keep src tidy."]);
  assert.ok(![box.repo, `${box.home}/.cursor`].some((folder) => existsSync(`${folder}/ran`)));
  const refusal = await cursor.write("src/a.ts", "debugger;\nif (a) debugger;\n");
  assert.deepEqual([refusal.permission, items(refusal.user_message)], ["deny", ["No debugger."]]);
  assert.deepEqual(items((await cursor.send("pre-delete")).user_message), ["Keep new.ts."]);

  await cursor.shell("make test", "post-failure-shell");
  const { followup_message: prompt } = await cursor.send("stop");
  assert.match(prompt, /Before you finish.*Test it\./s);
  assert.deepEqual(await cursor.send("prompt-after-followup", { prompt }), {});
  assert.deepEqual(await cursor.send("stop-after-followup"), {});

  await box.seed(numbered(3).map((text) => ({ text: text.padEnd(4000, "x"), paths: ["big/*"] })));
  const { additional_context: long } = await cursor.write("big/a", "x");
  assert.deepEqual([items(long).length, long.length <= 10_000], [2, true]);
  assert.deepEqual((await box.json(["steering"])).failures, []);
}
