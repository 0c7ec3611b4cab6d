// Made-up Claude Code transcripts for the benchmark, in the proportions of public sessions: 0.6 MB a
// session, a call for every 16 KB, of the calls 37% shell lines and 17% writes, and half of the bytes
// in lines that are not all ASCII.

const TURNS = 2;
const CALLS_A_TURN = 20;
const COMMANDS = [
  "git status --short && git diff --stat",
  "npm test 2>&1 | tail -20",
  "npm run lint",
  'grep -rn "total" src --include="*.ts" | head -20',
  "git add -A && git commit -m \"$(cat <<'EOF'\nAdd the tax\n\nIt was missing.\nEOF\n)\"",
  "cd src && ls -la",
  "cat package.json",
  "git log --oneline -5",
  "npm test -- src/part1",
  "wc -l src/part1/*.ts",
  "npx tsc --noEmit 2>&1 | head -40",
];

function source(lines: number, seed: number): string {
  return Array.from(
    { length: lines },
    (_, at) => `  const total${at} = add(prices["item ${seed}"], ${at});\n`,
  ).join("");
}

/** A tool's name, its input, what the model is told, and what else the transcript keeps. */
type Call = [name: string, input: object, output: string, details: object];

function callAt(cwd: string, at: number): Call {
  const file_path = `${cwd}/src/part${at % 5}/file${at % 11}.ts`;
  const share = at * 37 % 100;
  if (share < 37) {
    const stdout = `${source(40, at)}✓`;
    return ["Bash", { command: COMMANDS[at % COMMANDS.length] }, stdout, { stdout }];
  }
  const content = source(200, at);
  if (share < 40) {
    return ["Write", { file_path, content }, "Created.", { type: "create", content }];
  }
  if (share < 54) {
    const old_string = source(4, at);
    const new_string = `${old_string}  ${at % 9 ? "log" : "console.log"}(total${at});\n`;
    return ["Edit", { file_path, old_string, new_string }, "Updated.", { originalFile: content }];
  }
  return share < 78
    ? ["Read", { file_path }, content.replace(/^(?=.)/gm, "→"), { file: { content } }]
    : ["Grep", { pattern: "total" }, source(60, at), { content: source(60, at) }];
}

/** The text of the nth session in a folder. */
export function transcript(cwd: string, session: number): string {
  const lines: string[] = [];
  const start = Date.now() - 86_400_000;
  const add = (type: string, fields: object): void => {
    lines.push(JSON.stringify({
      ...{ parentUuid: crypto.randomUUID(), isSidechain: false, userType: "external", cwd },
      ...{ sessionId: `session-${session}`, version: "2.1.358", gitBranch: "main", type },
      ...fields,
      uuid: crypto.randomUUID(),
      timestamp: new Date(start + session * 1000 + lines.length).toISOString(),
    }));
  };
  const answer = (block: object): void =>
    add("assistant", {
      message: {
        ...{ role: "assistant", content: [block], stop_reason: null },
        usage: { input_tokens: 3, cache_read_input_tokens: 50_000, output_tokens: 100 },
      },
    });
  for (let turn = 0; turn < TURNS; turn++) {
    add("user", { message: { role: "user", content: "Add a tax to src/part1/file1.ts." } });
    for (let call = 0; call < CALLS_A_TURN; call++) {
      const at = (session * TURNS + turn) * CALLS_A_TURN + call;
      const id = `toolu_${at.toString().padStart(24, "0")}`;
      const [name, input, content, toolUseResult] = callAt(cwd, at);
      answer({ type: "thinking", thinking: "The total comes first. ".repeat(120) });
      answer({ type: "tool_use", id, name, input });
      add("progress", { data: { type: "hook_progress", hookEvent: "PostToolUse" }, toolUseID: id });
      add("user", {
        message: { role: "user", content: [{ tool_use_id: id, type: "tool_result", content }] },
        toolUseResult,
      });
    }
    answer({ type: "text", text: "Done." });
  }
  return `${lines.join("\n")}\n`;
}

/** One session in which each shell line writes another new file. */
export function manyFilesTranscript(cwd: string, files: number): string {
  const line = (type: string, block: object): string =>
    `${JSON.stringify({ type, cwd, sessionId: "many", message: { content: [block] } })}\n`;
  return Array.from({ length: files }, (_, at) => {
    const [id, input] = [`call${at}`, { command: `echo x > src/file${at}.ts` }];
    return line("assistant", { type: "tool_use", id, name: "Bash", input }) +
      line("user", { type: "tool_result", tool_use_id: id });
  }).join("") + line("assistant", { type: "text", text: "Done." });
}
