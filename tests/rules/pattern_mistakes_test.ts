// Patterns that are valid, but cannot match what their author meant.
import assert from "node:assert/strict";
import { patternMistakes } from "../../lib/rules/pattern_mistakes.ts";

const raw = String.raw;

Deno.test("A pattern that cannot match is reported with its fix", () => {
  for (
    const [key, fix, ...patterns] of [
      ["before", /write 'git commit'/, "commit", "Committing"],
      ["before", /write 'git push'/, "push", "pre-push"],
      ["before", /write 'gh pr create'/, "PR", "opening a pull request"],
      ["before", /write 'finish'/, "stop", "done", "end of turn"],
      ["commands", /regular expression/, raw`rm\s+-rf`, raw`\bsudo\b`, "^npm i", "npm i$"],
      ["commands", /regular expression/, "git push.*-f", "git push .*--force", "rm .+", ".*rm"],
      ["commands", /only shell commands/, "mcp__github__merge_pull_request", "Bash(rm:*)", "Edit"],
      ["commands", /write 'git push'/, "`git push`", "$ git push", "git push:*"],
      ["needsRun", /repeat the key/, "npm test, pytest", "jest,vitest", "make lint and make test"],
      ["needsMessage", /put \(\?m\) first/, "^Signed-off-by: ", "(?i)^co-authored-by"],
      ["branch", /write 'main'/, "origin/main"],
      ["content", /one at a time/, raw`catch \{\n\}`, raw`a\n+b`],
    ]
  ) {
    for (const pattern of patterns) {
      assert.match(patternMistakes({ [key]: [pattern] }).join(), fix, pattern);
    }
  }
});

Deno.test("An unusual pattern that does match is left alone", () => {
  for (
    const [key, ...patterns] of [
      ["before", "finish", "git commit", "... commit", "pre-commit", "deploy", "jj {commit,new}"],
      ["commands", "npm {install, i}", "git {reset --hard,clean {-f, -x}}", "rm .*", "mkfs.*"],
      ["commands", "rm a.* -f", "git add .*", "git reset HEAD^", raw`\sudo`, raw`del a\\b`],
      ["commands", "psql '*SELECT a, b*'", "grep 'a.+b$'", "echo $HOME", "chmod u+x,g+x", "g++"],
      [
        "commands",
        "npm run test:*",
        "Write-Host",
        "echo this and that",
        "mcp dev",
        "go test ./...",
      ],
      ["needsRun", "lint", "stop", "pytest -k 'a and b'", "cargo test --features a,b"],
      ["content", raw`[^\n]+`, raw`\\n`, raw`a\n?`, raw`a(\n|$)`, raw`a\s+b, c$`],
    ]
  ) assert.deepEqual(patternMistakes({ [key]: patterns }), []);
});

Deno.test("A message key needs a command whose message bee can read", () => {
  const commands = [
    "git commit",
    "git {commit,tag}",
    "gh pr create",
    "jj commit",
    "git push",
    "cz",
  ];
  const refused = commands.filter((one) =>
    patternMistakes({ commands: [one], message: ["(?m)^Co-authored-by"] }).length > 0
  );
  assert.deepEqual(refused, ["git push", "cz"]);
});
