// Projects and logs for the tests of what `bee steering` prints.
import { EMPTY_RECORD } from "../../lib/model/log_record.ts";
import { Talk } from "./dialects.ts";
import { numbered, type Sandbox } from "./sandbox.ts";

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
  const [id] = await box.seed([HOSTILE]);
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
