import { safeJson } from "../../util/text.ts";
import { scriptPrelude } from "../plugin_script.ts";
import { FINISH_MARK } from "../protocol.ts";
import type { CommandLine, Level } from "../setup.ts";

/** The plugin that passes opencode's hooks on to `bee hook run`. adapter.ts reads what it sends. */
export function pluginScript(calls: readonly CommandLine[], level: Level): string {
  return `${scriptPrelude(calls, level)}
const FINISH_MARK = ${safeJson(FINISH_MARK)};
${SCRIPT}`;
}

const SCRIPT = String.raw`const SYSTEM = "experimental.chat.system.transform";
const COMPACTING = "experimental.session.compacting";
const TOUCH_NO_FILE = /^(task|todowrite|todoread|webfetch|websearch|skill|question|invalid)$/;
const ONLY_READ = /^(read|grep|glob|list)$/;

// "opencode run" exits as soon as a turn ends, so it would drop a message sent then.
const TAKES_TEXT = /^(--agent|--prompt|--session|-s|--model|-m)$/;
const CAN_HOLD = "run" !== process.argv.find((word, at, words) =>
  /^(run|serve|web|attach|acp)$/.test(word) && !TAKES_TEXT.test(words[at - 1])
);

export const Bee = async ({ directory, client }) => {
  // The main conversation of each subagent's session, and what is known of each turn.
  const mains = new Map();
  const turns = new Map();

  function noteParent({ id, parentID }) {
    if (parentID) mains.set(id, mains.get(parentID) ?? parentID);
  }

  // No event tells of a subagent that is resumed after a restart.
  async function lookUpParent(id) {
    try {
      noteParent((await client.session.get({ path: { id } })).data);
    } catch {
      // It is taken for a main conversation.
    }
  }

  const ask = (hook, input, output, more) =>
    callBee({ hook, directory, input, output, mainSessionID: mains.get(input?.sessionID), ...more });

  // System text lasts for one request, so bee is asked once a session and its answer repeated.
  const starts = new Map();
  function start(sessionID) {
    if (!starts.has(sessionID)) starts.set(sessionID, ask(SYSTEM, { sessionID }));
    return starts.get(sessionID);
  }

  // No hook holds a turn, so bee's message starts another. A turn is asked about only once.
  async function finish(sessionID) {
    const turn = turns.get(sessionID);
    turns.delete(sessionID);
    if (!turn || !CAN_HOLD || mains.has(sessionID)) return;
    const { agent, model, held, lastWords } = turn;
    const running = [...turns.keys()].filter((id) => mains.get(id) === sessionID);
    const background_tasks = running.map(() => ({ type: "subagent", status: "running" }));
    const facts = { stop_hook_active: held, last_assistant_message: lastWords, background_tasks };
    const { text } = await ask("session.idle", { sessionID }, undefined, facts);
    if (!text) return;
    const parts = [{ type: "text", text, synthetic: true }];
    await client.session.promptAsync({ path: { id: sessionID }, body: { agent, model, parts } });
  }

  return {
    event: absorbing(async ({ event: { type, properties } }) => {
      const { sessionID, info } = properties;
      if (type === "session.created" && info.parentID) {
        noteParent(info);
        // Its parent may fall idle before its first message comes.
        if (!turns.has(info.id)) turns.set(info.id, {});
      }
      // A turn that fails, or that the person interrupts, is not sent back.
      if (type === "session.error") turns.delete(sessionID);
      if (type === "session.idle") await finish(sessionID);
    }),
    "experimental.text.complete": absorbing(async ({ sessionID }, { text }) => {
      if (turns.has(sessionID)) turns.get(sessionID).lastWords = text.slice(-LAST_WORDS);
    }),
    [SYSTEM]: absorbing(async ({ sessionID }, output) => {
      const { text } = sessionID ? await start(sessionID) : {};
      // Each entry becomes a system message, and some model servers refuse a second one.
      if (text) output.system.push([...output.system.splice(-1), text].join("\n\n"));
    }),
    // Unlike the event that follows a compaction, this hook is waited for.
    [COMPACTING]: absorbing(async ({ sessionID }) => {
      await starts.set(sessionID, ask(COMPACTING, { sessionID })).get(sessionID);
    }),
    "chat.message": absorbing(async ({ sessionID }, { message, parts }) => {
      const held = parts.some((part) => part.synthetic && part.text?.startsWith(FINISH_MARK));
      turns.set(sessionID, { agent: message.agent, model: message.model, held });
      if (held) return;
      if (!starts.has(sessionID)) await lookUpParent(sessionID);
      // bee must know what the session block holds before it plans the prompt's.
      await start(sessionID);
      const said = parts.filter((part) => part.type === "text" && !part.synthetic);
      // A background subagent's result comes as a prompt with no part of the person's.
      const synthetic = parts.every((part) => part.synthetic);
      const { text } = await ask("chat.message", { sessionID }, { parts: said }, { synthetic });
      // Parts are sent in the order of their ids. One without all three ids fails the prompt.
      const last = parts.map((part) => part.id).filter(Boolean).sort().at(-1);
      if (!text || !last || !message.id) return;
      parts.push({ id: last + "b", sessionID, messageID: message.id, type: "text", synthetic: true, text });
    }),
    "tool.execute.before": async (input, output) => {
      if (TOUCH_NO_FILE.test(input?.tool) || ONLY_READ.test(input?.tool)) return;
      const { refusal } = await ask("tool.execute.before", input, output);
      if (refusal) throw new Error(refusal);
    },
    "tool.execute.after": absorbing(async (input, output) => {
      if (TOUCH_NO_FILE.test(input.tool)) return;
      const { metadata, isError, structuredContent } = output;
      const result = { metadata: { exit: metadata?.exit }, isError, structuredContent };
      const { text } = await ask("tool.execute.after", input, result);
      if (!text) return;
      // An MCP tool's result is a list.
      if (Array.isArray(output.content)) output.content.push({ type: "text", text });
      else output.output += "\n\n" + text;
    }),
  };
};
`;
