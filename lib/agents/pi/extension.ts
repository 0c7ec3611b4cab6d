import { scriptPrelude } from "../plugin_script.ts";
import type { CommandLine, Level } from "../setup.ts";

/** The extension that passes pi's events on to `bee hook run`. adapter.ts reads what it sends. */
export function extensionScript(calls: readonly CommandLine[], level: Level): string {
  return scriptPrelude(calls, level) + SCRIPT;
}

const SCRIPT = String.raw`
const CHANGES_NOTHING = /^(read|grep|find|ls|codemode|tool_search)$/;
const textOf = (content) => content.map((part) => part.text ?? "").join("\n");

export default function bee(pi) {
  const on = (name, handler) => pi.on(name, absorbing(handler));
  const ask = (hook_event_name, { cwd, sessionManager }, more) =>
    callBee({ hook_event_name, cwd, session_id: sessionManager.getSessionId(), ...more });
  const callOf = ({ toolName, input, toolCallId }) => (
    { tool_name: toolName, tool_input: input, tool_use_id: toolCallId }
  );

  // bee is asked for the session block once, and again when pi drops part of the history.
  let session;
  let source = "startup";
  const start = (ctx) => session ??= ask("SessionStart", ctx, { source });
  for (const name of ["session_compact", "session_tree"]) {
    on(name, async (_event, ctx) => {
      [session, source] = [undefined, "compact"];
      await start(ctx);
    });
  }

  // The block goes into each request. As a section of the system prompt it could not change after a
  // compaction within a turn, and any extension that replaces that prompt would drop it.
  on("context_with_system", async ({ messages }, ctx) => {
    const { additionalContext: content } = await start(ctx);
    if (!content) return;
    const block = { role: "custom", customType: "bee", content, display: false, timestamp: 0 };
    return { messages: [messages[0], block, ...messages.slice(1)] };
  });

  // pi does not say that a turn was already sent back, and would allow that without end.
  let held = false;
  let lastWords = "";

  on("before_agent_start", async ({ prompt }, ctx) => {
    // A run that another extension starts has no prompt.
    if (prompt === undefined) return;
    held = false;
    // bee must know what the session block holds before it plans the prompt's.
    await start(ctx);
    const { additionalContext: content } = await ask("UserPromptSubmit", ctx, { prompt });
    if (content) return { message: { customType: "bee", content, display: false } };
  });

  // The result of a call that a script makes goes to the script, so bee's text waits for the next
  // result that the model sees.
  const waiting = [];

  on("tool_call", async (event, ctx) => {
    if (CHANGES_NOTHING.test(event.toolName)) return;
    const { reason } = await ask("PreToolUse", ctx, callOf(event));
    if (!reason) return;
    if (event.parentToolCallId) waiting.push(reason);
    return { block: true, reason };
  });

  on("tool_result", async (event, ctx) => {
    const { toolName, content, isError, structuredContent, parentToolCallId } = event;
    if (toolName === "read" || !CHANGES_NOTHING.test(toolName)) {
      // An MCP tool's own result is one level further down.
      const fields = structuredContent?.structuredContent ?? { exit_code: structuredContent?.exit_code };
      const tool_response = { isError, structuredContent: fields };
      const { additionalContext } = await ask("PostToolUse", ctx, { ...callOf(event), tool_response });
      if (additionalContext) waiting.push(additionalContext);
    }
    if (parentToolCallId) return;
    // A script that a refusal has ended already shows its text.
    const text = waiting.splice(0).filter((one) => !textOf(content).includes(one)).join("\n\n");
    if (text) return { content: [...content, { type: "text", text }], structuredContent };
  });

  on("message_end", async ({ message }) => {
    if (message.role === "assistant") lastWords = textOf(message.content).slice(-LAST_WORDS);
  });

  on("agent_before_settle", async (event, ctx) => {
    // A turn that failed, or that another extension continues, is not sent back.
    if (event.outcome !== "completed" || event.continue) return;
    const facts = { stop_hook_active: held, last_assistant_message: lastWords };
    const { reason: content } = await ask("Stop", ctx, facts);
    if (!content) return;
    held = true;
    const entry = { type: "custom_message", customType: "bee", content, display: true };
    return { entries: [...event.entries, entry], continue: true };
  });
}
`;
