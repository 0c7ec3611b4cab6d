// An invented team's rules and past sessions.

/** The repository's rule files, by their paths. */
export const RULE_FILES: Record<string, string> = {
  "AGENTS.md": `- Use pnpm, not npm.
- Do not edit files in \`src/gen/\` by hand.
- Run \`pnpm lint\` before you commit.
`,
  ".claude/rules/db.md": "---\npaths: db/**\n---\nEach migration has a down step.\n",
  ".cursor/rules/api.mdc": "---\nglobs: api/**\n---\nReturn errors as JSON.\n",
};

/** Two more rules for `AGENTS.md`, with checks that are not from `bee suggest`. */
export const OWN_CHECKS = `- Leave the production cluster alone.
  <!-- bee: command="terraform destroy" deny -->
- Log through the logger.
  <!-- bee: path="src/**" content="console\\.log" -->
`;

/** The files that the rules are about. */
export const SOURCE_FILES: Record<string, string> = {
  "package.json": '{ "scripts": { "lint": "eslint" } }\n',
  "api/orders.ts": "export {};\n",
  "db/001.sql": "create table orders ();\n",
  "src/gen/client.ts": "export {};\n",
};

/** The tool calls of each past session. A path is an edit of that file, and the rest are shell lines. */
const PAST_CALLS = [
  ["src/cart.ts", "pnpm lint", "src/cart.ts", "git commit -am 'Add the tax'"],
  ["src/price.ts", "pnpm lint", "git commit -am 'Round prices'"],
  ["npm install zod", "src/order.ts", "git commit -am 'Check orders'"],
];

/** Claude Code's transcripts of those sessions, each with its path from the home folder. */
export function pastSessions(cwd: string): [path: string, text: string][] {
  return PAST_CALLS.map((calls, number) => {
    const sessionId = `past-${number}`;
    const messages = calls.flatMap((call, at): [string, unknown][] => {
      const id = `${sessionId}-${at}`;
      const use = call.includes(" ") ? { name: "Bash", input: { command: call } } : {
        name: "Edit",
        input: { file_path: `${cwd}/${call}`, old_string: "0", new_string: "1" },
      };
      return [
        ["assistant", [{ type: "tool_use", id, ...use }]],
        ["user", [{ type: "tool_result", tool_use_id: id, content: "Done." }]],
      ];
    });
    const timestamp = new Date(Date.now() - (PAST_CALLS.length - number) * 86_400_000);
    const lines = [["user", "Work on the shop."], ...messages].map(([role, content], at) =>
      JSON.stringify({
        ...{ type: role, uuid: `${sessionId}-line-${at}`, sessionId, cwd, timestamp },
        message: { role, content },
      })
    );
    const folder = `.claude/projects/${cwd.replace(/[^a-zA-Z0-9]/g, "-")}`;
    return [`${folder}/${sessionId}.jsonl`, `${lines.join("\n")}\n`];
  });
}

/** Stored rules: three more than the default cap lets through. */
export const TEAM_RULES: string[] = [
  "Run the tests before you commit.",
  "Keep each commit to one change.",
  "Use the logger, never console.log.",
  "Store money as whole cents.",
  "Keep all times in UTC.",
  "Validate input at the API's edge.",
  "Ask before adding a dependency.",
  "Give exported functions a return type.",
  "Never edit generated files.",
  "Put each migration in its own file.",
  "Name tests after the behaviour.",
  "Prefer early returns to nesting.",
  "Never log card numbers.",
  "Never push to main.",
  "Update the docs with the code.",
];
