// What `suggest --prompt` prints: a prompt that asks an agent to write the other checks.
import { builtInChecks } from "../../model/built_in_checks.ts";

const BUILT_INS = Object.entries(builtInChecks()).map(([name, { text }]) =>
  `- \`${name}\`: ${text}`
);

/** The instructions, in Markdown. Their example checks are valid, and pass their example cases. */
export const SUGGEST_PROMPT: string = `# Write bee checks for this repository's rules

bee blocks a coding agent's command or edit when it breaks a check, and shows the agent the rule. A
check is an HTML comment on the line under the rule's sentence, indented like its text, and before
any code block. Add comments only, and change no sentence. This page has all the syntax, and you
should need about six bee commands.

1. Run \`bee files\` and read the rule files that it lists. Skip generated files and test fixtures.
2. Run \`bee suggest\`, then \`bee suggest --write ID...\` for the proposals that are right.
3. Go through every other sentence, also in checklists and in lists such as "Never" or "Ask first".
   Write a check if a command, a path, one added line, a commit message or a branch name decides
   it. Use a built-in check where one fits. If a rule has exceptions but is right most of the time,
   as with "new code has tests" or "API changes need a changeset", write it too: a check blocks only
   once. Skip preferences, and rules that need judgement: a false refusal costs more than a miss.
   - Cover the whole rule. List every way to break it (other options, subcommands, syntax and file
     types) and cover each. Use \`git ls-files\` and \`git grep\` to see which this repository has.
   - For a need, read the script or make target. \`path\` lists every kind of file that it handles,
     and each command that does the same work is an alternative. Do not accept one that does less.
4. Put cases for all the checks into one file outside the repository, and run \`bee test FILE\`. Fix
   everything that it reports, then run it again.
5. Run \`bee check\`, and fix what it says about your checks. Leave its other remarks to the user.
   Report what you added and what you skipped.

## Examples

\`\`\`markdown
- Never force-push.
  <!-- bee: use="no-force-push" -->
- No \`any\` in the SDK.
  <!-- bee: use="no-any" path="sdk/**" -->
- Do not stash, and do not reset the database.
  <!-- bee: command="git stash" command="... prisma migrate reset" unless="stash (list|show)" -->
- Never run the whole test suite: name a file.
  <!-- bee: command="... vitest" unless="\\.test\\." -->
- Do not rebase a release branch.
  <!-- bee: command="git rebase" branch="release/*" -->
- Do not edit the generated client, except its index.
  <!-- bee: path="src/gen/**" path="!src/gen/index.ts" -->
- Read settings through \`env.ts\`.
  <!-- bee: path="src/**/*.ts" path="!env.ts" content="\\bprocess\\.env\\b" unless="^\\s*(//|\\*)" -->
- A commit names its ticket, and has no "WIP".
  <!-- bee: needs-message="\\bAB-[0-9]+" -->
  <!-- bee: message="(?i)\\bwip\\b" -->
- A pull request's title starts with its area.
  <!-- bee: command="gh pr create" needs-message="^\\[[a-z]+\\] " -->
- Format the code, and make sure that the tests pass, before you commit.
  <!-- bee: path="*.go" needs-run="make fmt" before="git commit" -->
  <!-- bee: path="*.go" needs-pass="make test" needs-pass="go test ./..." before="git commit" -->
- A new setting goes into \`.env.example\`.
  <!-- bee: path="src/env.ts" content="process\\.env\\." needs-change="/.env.example" -->
- Every component has a test.
  <!-- bee: path="src/**/*.vue" needs-file="{dir}/{name}.test.ts" -->
\`\`\`

## Keys

- \`command\`: blocks a shell command, anywhere in a line.
- \`content\`: blocks a write that adds a matching line. Always give it a \`path\`.
- \`path\`: alone, blocks writing or deleting those files. A generator or formatter may still
  write them. With \`content\` or a need it picks the files, and with \`command\` the folders in which
  the command runs. \`pnpm --filter web\` does not change the folder.
- \`message\`, \`needs-message\`: block a commit whose message matches, or does not match. With
  \`command="gh pr create"\`, the message is the title, an empty line and the body.
- \`needs-run\`: after a change to \`path\`, this command must run. Use \`needs-pass\` if the sentence
  says that it must pass. If it names no files, use the source files that the command is for.
- \`needs-change\`: after a change to \`path\`, a file that matches this glob must change too.
- \`needs-file\`: each new file in \`path\` needs this file. \`{dir}\` is its folder, and \`{name}\` its
  name without the extension.
- \`before\`: when a need is checked. It is a command such as \`git commit\`, \`git push\` or
  \`gh pr create\`, or \`finish\` (the default) for the end of the turn.
- \`unless\`: exempts a matched command, line or message. A need can have it only with \`content\`.
- \`branch\`: limits any check to the branches that match this glob. \`!\` makes an exception.
- \`use\`: a built-in check. \`path\`, \`unless\` and \`branch\` narrow it.
- \`gate\` (the default) blocks once and lets a retry pass, so "unless asked" needs no exception.
  \`deny\` always blocks, and \`no-gate\` only reminds. Add one, without a value, only if the user asks.

A repeated key gives alternatives, so two things that are both needed take two comments. A comment
has one kind of check. A need requires \`path\`, and \`content\` beside it limits it to changes that
add such a line. In a nested rule file, paths start at its folder, and commands are checked only
when they run in that folder.

## Built-in checks

${BUILT_INS.join("\n")}

Each covers the usual spellings and languages, so it may block more than one sentence does. For
example, \`no-force-push\` blocks \`--force-with-lease\`, and \`conventional-commits\` knows only the
standard types. If the sentence allows such a case, narrow the check or write your own.

## Patterns

- A value is literal and on one line: do not double a backslash. Write it in '…' if it holds a ".
- Paths are globs as in \`.gitignore\`: \`*.ts\` matches at any depth, \`/a.ts\` only at the top, and
  \`dir/**\` a whole folder. \`*.{ts,tsx}\` gives choices, and a later \`!glob\` makes an exception.
- \`content\`, \`message\`, \`needs-message\` and \`unless\` are RE2 regular expressions: no look-ahead,
  look-behind or back-reference. Use \`unless\` instead. They match anywhere, and \`(?i)\` ignores case.
- \`content\` sees one line at a time, comments and strings included. In a message, \`^\` is the start
  of the subject, and \`(?m)^\` the start of any line.
- A command pattern is not a regular expression. It is a program's name without its folder, then
  its first operands in order, and options, which match in any position. Each word is a glob, with
  \`{a,b}\` for choices. It has no pipe or redirection.
- Further arguments still match: \`npm test\` also blocks \`npm test -- a.ts\`. Exempt those with
  \`unless\`, which sees that one command as it was typed, with the variables set or exported before
  it: \`unless="CI=true"\`. \`--help\` always passes.
- Spell out the aliases: \`npm {install,i}\`, \`git commit {-a,--all}\`. \`-f\` is found in \`-rf\`, but
  \`--force\` is not found in \`--force-with-lease\`. In \`command\`, leave out an option's value:
  \`git commit --author\`. A need keeps the package that it names, as below.
- \`pytest\` does not match \`uv run pytest\` or \`npx pytest\`, but \`... pytest\` matches all three.
  After the first word, \`...\` stands for any operands: \`rm ... .env\`.
- \`needs-run\` and \`needs-pass\` are generous, so give the shortest form: \`pytest\` is met by
  \`uv run pytest -q\`, \`pnpm lint\` by \`pnpm run lint\`, and \`check.sh\` by \`./scripts/check.sh\`. Every
  word of the pattern is required, so \`go test ./...\` is not met by \`go test ./api\`. They
  may name a package, as in \`cd web && pnpm test\` or \`pnpm --filter web test\`.

## Cases

Give each check a case to refuse for each way to break it, and the nearest correct thing to allow.
A case is \`refuse\` or \`allow\`, then \`$ COMMAND\`, or \`FILE\` for a write, or \`FILE: LINE\` for an
added line, or \`finish\` for the end of the turn. Paths start at the repository's root. Nothing is run
or written.

Each case starts on a branch named \`feature\` with no changes. A \`given\` line says what happened
before, and holds until the next empty line. A need is checked only after a \`given FILE\`. Every
check applies to every case, so a commit that should be allowed needs a valid message, and all the
runs that its changes call for. For the same reason, make sure that only one check can refuse a case.

\`\`\`text
refuse $ git push origin +main
refuse $ npx vitest run
allow  $ npx vitest run src/a.test.ts
refuse src/gen/api.ts
allow  src/gen/index.ts
refuse src/a.ts: const port = process.env.PORT;
allow  src/a.ts: // Not process.env
refuse $ git commit -m "Fix a typo"
allow  $ git commit -m "Fix a typo" -m "See AB-12"

given  branch release/2
refuse $ git rebase main

given  main.go
given  $ make fmt
refuse $ git commit -am "AB-12 Fix a typo"
given  $ go test ./...
allow  $ git commit -am "AB-12 Fix a typo"

given  src/env.ts: port: process.env.PORT,
refuse finish
given  .env.example
allow  finish
\`\`\`

\`bee test\` prints only the cases that fail, and how many existing lines each \`content\` check
matches. If those lines are correct code, the pattern is too wide: narrow it or remove it.
`;
