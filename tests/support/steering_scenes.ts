// Projects and logs for the tests of what `bee steering` prints.
import { EMPTY_RECORD } from "../../lib/model/log_record.ts";
import { Talk } from "./dialects.ts";
import { putOnPath } from "./lines.ts";
import { items, numbered, type Sandbox } from "./sandbox.ts";

/** Text that would act as HTML or Markdown, or on a terminal. */
export const HOSTILE = `</bdi><img src=x onerror="alert(1)"> | [a](b) **c** &lt; '\x1b[2J\u202e`;
/** How it must read. */
export const HOSTILE_SHOWN = HOSTILE.replace("\x1b", "\\x1b").replace("\u202e", "\\u202e");

export const jsonLines = (list) => list.map((record) => `${JSON.stringify(record)}\n`).join("");
export const follow = (box: Sandbox) => box.ok(["config", "set", "ruleFiles", "follow"]);

/** A rule file of `count` sections of about 1,000 characters. */
export const longFile = (count) =>
  numbered(count, "Part").map((title) => `## ${title}\n${"word ".repeat(197)}\n`).join("\n");

/** 200 rules: 60 standing, 50 in a long file, 88 for folders that nobody touches, and two triggers. */
export async function busyProject(box: Sandbox) {
  const standing = numbered(60, "Keep the modules of the checkout small, and name each for job");
  await box.seed([
    ...standing,
    ...numbered(48, "Area").map((text, n) => ({ text, paths: [`apps/app${n}/**`] })),
    { text: "Never force-push.", commands: ["git push -f"], deny: true },
    { text: "Use pnpm.", commands: ["npm install"] },
  ]);
  box.write("CLAUDE.md", longFile(50));
  for (let n = 0; n < 20; n++) {
    box.write(`packages/p${n}/AGENTS.md`, `## A\nOne ${n}.\n## B\nTwo ${n}.`);
  }
  await follow(box);
  const talk = new Talk(box, "codex");
  await talk.start();
  await talk.prompt();
  await talk.shell("git push -f");
}

/** Stores hostile text, and gives a collected log that has it in every field that takes text. */
export async function hostileLog(box: Sandbox) {
  const [id] = await box.seed([{ text: HOSTILE, layer: "shared" }]);
  const { log } = await box.json(["steering"]);
  const record = {
    ...EMPTY_RECORD,
    time: new Date(),
    context: { toString: 1 },
    agent: HOSTILE,
    surface: "prompt",
    tokens: HOSTILE,
    withheld: [{ kind: "rule", reason: HOSTILE, ids: [id], more: -5 }],
    catches: [{ id, caught: HOSTILE }],
    failures: [HOSTILE],
  };
  box.write(log.path.replace("log.jsonl", "notes.json"), HOSTILE);
  const projects = [HOSTILE, "constructor", "\n```\n<b>"];
  return box.write("team.jsonl", jsonLines(projects.map((project) => ({ ...record, project }))));
}

/** Someone with a home, a bee folder and a clone of their own. */
class Person {
  readonly options;
  #sessions = 0;

  constructor(readonly box: Sandbox, readonly name: string, readonly agent: string) {
    const HOME = `${box.folder}/${name}`;
    this.options = { cwd: `${HOME}/shop`, env: { HOME, BEE_HOME: `${HOME}/.bee` } };
    box.write(`${HOME}/.gitconfig`, `[user]\nname = ${name}\nemail = dev@example.com\n`);
  }

  /** Runs a line in a shell, in the clone, with `bee` on PATH. */
  shell(line: string) {
    return this.box.must(["sh", "-c", line], this.options);
  }

  /** The rules that a new conversation gets at its start, and on its first prompt. */
  async converse() {
    const session_id = `${this.name}${++this.#sessions}`;
    const blocks = [];
    for (const hook_event_name of ["SessionStart", "UserPromptSubmit"]) {
      const payload = { session_id, hook_event_name, source: "startup", prompt: "go on" };
      const { text } = await this.box.hook(payload, { agent: this.agent, ...this.options });
      blocks.push(items(text));
    }
    return blocks;
  }

  /** Copies their log to the team's folder, and gives its path there. */
  async shareLog() {
    const { log } = await this.box.json(["steering"], this.options);
    return this.box.write(`${this.box.folder}/logs/${this.name}.jsonl`, this.box.read(log.path));
  }
}

/** Three people and 14 shared rules. The lead has raised the caps for no one else. */
export async function team(box: Sandbox) {
  putOnPath(box);
  const origin = `${box.folder}/origin.git`;
  await box.git(["init", "-q", "--bare", "-b", "main", origin]);
  const people = [["lead", "claude"], ["web", "claude"], ["api", "codex"]]
    .map(([name, agent]) => new Person(box, name, agent));
  const [lead, ...others] = people;
  await box.git(["clone", "-q", origin, lead.options.cwd]);
  await box.seed(numbered(14).map((text) => ({ text, layer: "shared" })), [], lead.options);
  await lead.shell("git add -A && git commit -qm rules && git push -q origin HEAD:main");
  for (const surface of ["session", "prompt"]) {
    await box.ok(["config", "set", `caps.${surface}.rules`, "20"], lead.options);
  }
  for (const { options } of others) await box.git(["clone", "-q", origin, options.cwd]);
  for (const person of people) await person.converse();

  /** The words of a `steering` over everyone's log as it is now. */
  const steering = async () => {
    const logs = await Promise.all(people.map((person) => person.shareLog()));
    return ["steering", "--log", ...logs];
  };
  /** The lead pastes a line into a shell, commits and pushes, and the others pull. */
  const rollOut = async (line: string) => {
    await lead.shell(`${line}\ngit add -A && git commit -qm fix && git push -q origin HEAD:main`);
    for (const person of others) await person.shell("git pull -q");
  };
  return { people, lead, steering, rollOut };
}
