// What `suggest --prompt` prints: instructions with which an agent writes the other checks.

/** The instructions, in Markdown. Each comment in them is a valid check. */
export const SUGGEST_PROMPT: string = `# Write bee checks for this repository's rules

bee stops a coding agent that is about to break a rule. A check is an HTML comment on the line
under the rule's sentence, indented like its text, and before any code block that follows it. Add
comments only, and change no sentence.

1. Run \`bee files\` to list the rule files. Read them,
   but skip those that are generated or are test fixtures.
2. Run \`bee suggest\`, and \`bee suggest --write ID...\` for the proposals that are right.
3. Write a check for each other sentence that a pattern can decide. Skip rules that need
   judgement, preferences, and conditions that you cannot express. A needless refusal costs more
   than a missed one.
4. Test each check as below, then report what you added and what you skipped.

## Kinds of check

\`\`\`markdown
- Never force-push.
  <!-- bee: command="git push {--force,-f}" -->
- Do not stash, and do not reset the database.
  <!-- bee: command="git stash" command="... prisma migrate reset" unless="stash (list|show)" -->
- Do not edit the generated client.
  <!-- bee: path="src/gen/**" -->
- Use the logger, except in tests.
  <!-- bee: path="src/**/*.ts" path="!*.test.ts" content="\\bconsole\\.log\\(" -->
- Lint and test before you commit.
  <!-- bee: path="*.go" needs-run="make lint" before="git commit" -->
  <!-- bee: path="*.go" needs-run="make test" needs-run="go test" before="git commit" -->
- A new setting goes into .env.example.
  <!-- bee: path="src/env.ts" needs-change=".env.example" -->
- Every component has a test.
  <!-- bee: path="src/**/*.vue" needs-file="{dir}/{name}.test.ts" -->
\`\`\`

- Values are literal, in "…" or '…', so do not double a backslash. A repeated key gives
  alternatives: for two things that are both needed, write two comments.
- \`path\` is a gitignore-style glob from the rule file's folder; \`!\` makes an exception. Alone,
  it guards writes to those files. With \`content\` it picks files, and with \`command\` the folders
  in which the command runs. In a nested rule file, a command is checked only in that folder.
- \`command\` is a program's name without its folder, then its first operands, then options,
  which match in any place. Further arguments still match: \`npm test\` also refuses
  \`npm test -- a.ts\`. Each word is a glob, with \`{a,b}\` for choices. \`...\` stands for any
  operands, and as the first word for a runner such as npx or uv run. Leave out an option's value.
- \`content\` is an RE2 expression (no lookaround) for each line that a write adds. Give it a \`path\`.
- \`unless\` is an RE2 expression that exempts the matched command or line.
- \`needs-run\`, \`needs-change\` and \`needs-file\` are owed after a change to \`path\`, which they
  require. One comment has one of them, and no \`command\`, \`content\` or \`unless\`. \`before\` is a
  command pattern, or \`finish\` (the default) for the end of the turn. If the sentence names no
  files, take the kinds of source file that the command is for, or \`**\`. A run counts whether it
  passes or fails.
- A check refuses once, and the same attempt then passes. Add the bare key \`deny\`, which refuses
  every time, only if the user asks for it. So a rule that says "unless asked" needs no exception.

## Testing

\`\`\`sh
bee check                          # must pass; it names each comment that cannot be read
bee why --command 'git push -f'    # try one that must be refused, and one that must pass
bee why --path src/a.ts --content 'console.log(1)'
bee why --path src/gen/a.ts        # also shows what a change to a file would owe
bee replay                         # what each check would have caught in past sessions
\`\`\`

\`bee why\` says "refuses" of a call that a check stops, "obliges" of a change that makes a need owed,
"checks" of a \`before\` command, and "meets" of a needed one. Try other spellings of a command too,
such as \`npm i\` for \`npm install\`, and make sure that its \`--help\` passes.

If \`bee replay\` shows a check firing on something that its sentence allows, or the repository's
own code matches a \`content\` pattern in many places, narrow the check or remove it.
`;
