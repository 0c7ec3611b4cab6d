// A scripted model on loopback that speaks the four APIs of the clients, and records each request.
import { zstdDecompressSync } from "node:zlib";
import { anthropic, chat, gemini, responses } from "./wire.ts";

/** One model turn: tool calls, or text. `input` is for a free-form tool. */
export interface Step {
  calls?: { tool: string; args?: object; input?: string; namespace?: string }[];
  text?: string;
  /** The input tokens to report; a high figure forces a compaction. */
  tokens?: number;
}

export interface Request {
  /** `main`, a subagent's marker, `compact`, or `side` for titles and the like. */
  lane: string;
  /** All that the model was sent, apart from its tools. */
  text: string;
  /** How many system messages it has, in an API that lists them with the others. */
  systemMessages: number;
  /** The watched files that existed at the time. */
  existing: string[];
}

function strings(value): string[] {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(strings) : [];
}

function exists(file: string) {
  try {
    return Deno.statSync(file).isFile;
  } catch {
    return false;
  }
}

/** A subagent is known by a marker in its task, which the scripted summary repeats. */
function laneOf(body, markers: string[]) {
  const turns = [body.messages, body.input, body.contents].find(Array.isArray) ?? [];
  const said = turns.filter((turn) => turn.role === "user" || turn.type === "agent_message")
    .map((turn) =>
      [turn.content ?? turn.parts].flat().map((part) =>
        part?.text ?? (typeof part === "string" ? part : "")
      ).join("\n")
    );
  // opencode puts the summary into the model's own turn.
  const summarised = /Scripted summary of (\w+)/.exec(JSON.stringify(turns))?.[1];
  const owner = markers.find((marker) => said.some((text) => text.includes(marker))) ??
    summarised ?? "main";
  if (/create a (detailed summary of|new anchored summary)/i.test(said.at(-1) ?? "")) {
    return { lane: "compact", owner };
  }
  return { lane: body.tools?.length || turns.some((turn) => turn.tools) ? owner : "side", owner };
}

/** Each request takes the next step of its lane, and "done" after the last. */
export function startModel(lanes: Record<string, Step[]>, watch: string[]) {
  const requests: Request[] = [];
  let calls = 0;
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { pathname } = new URL(request.url);
    if (request.method !== "POST") return Response.json({ data: [], models: [] });
    if (/count_?tokens/i.test(pathname)) {
      return Response.json({ input_tokens: 100, totalTokens: 100 });
    }
    const wire = pathname.endsWith("/messages")
      ? anthropic
      : pathname.endsWith("/responses")
      ? responses
      : pathname.endsWith("/chat/completions")
      ? chat
      : /generateContent/i.test(pathname) && gemini;
    if (!wire) return Response.json({}, { status: 404 });
    const raw = await request.bytes();
    const packed = request.headers.get("content-encoding") === "zstd";
    const body = JSON.parse(new TextDecoder().decode(packed ? zstdDecompressSync(raw) : raw));
    const { lane, owner } = laneOf(body, Object.keys(lanes).filter((name) => name !== "main"));
    requests.push({
      lane,
      text: strings({ ...body, tools: [] }).join("\n"),
      systemMessages: body.messages?.filter(({ role }) => role === "system").length ?? 0,
      existing: watch.filter(exists),
    });
    const summary =
      `<summary><state_snapshot>Scripted summary of ${owner}.</state_snapshot></summary>`;
    const step = lane in lanes ? lanes[lane].shift() ?? { text: "done" } : { text: summary };
    return wire({
      id: `${Deno.pid}_${Date.now()}_${requests.length}`,
      model: body.model,
      stream: body.stream || pathname.includes("stream"),
      text: step.text,
      tokens: step.tokens ?? 100,
      calls: (step.calls ?? []).map((call) => ({
        args: {},
        ...call,
        id: `call_${Date.now()}_${++calls}`,
      })),
    });
  });
  return { url: `http://127.0.0.1:${server.addr.port}`, requests };
}
