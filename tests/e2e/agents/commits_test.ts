// Checks of commit messages and branches, with the real clients.
import assert from "node:assert/strict";
import { test } from "../../support/sandbox.ts";
import { CLIENTS } from "./support/clients.ts";
import { allowCommits, converse, inLane } from "./support/converse.ts";
import { arrivals, init } from "./support/project.ts";

const AGENTS_MD = `# Rules

- M_message
  <!-- bee: needs-message="^(feat|fix): " deny -->
- M_branch
  <!-- bee: command="git commit" branch="main" deny -->
- M_hooks
  <!-- bee: use="no-skip-hooks" deny -->
`;
const COMMIT = "git commit -q --allow-empty";

for (const [agent, { shell }] of Object.entries(CLIENTS)) {
  test(`${agent} can commit neither on main, nor with a bad message, nor without hooks`, async (box) => {
    allowCommits(box, agent);
    await init(box, agent, { "AGENTS.md": AGENTS_MD });
    const steps = [
      shell(`${COMMIT} -m 'fix: on main'`),
      shell(`git switch -qc work && ${COMMIT} -m update`),
      shell(`git switch -qc work && ${COMMIT} -m 'fix: good'`),
      shell(`${COMMIT} -F - <<'EOF'\nmore\nEOF`),
      shell(`${COMMIT} --no-verify -m 'fix: unchecked'`),
      { text: "done" },
    ];
    const requests = inLane(await converse(box, agent, steps));
    assert.deepEqual(arrivals(requests).slice(1), ["branch", "message", "", "message", "hooks"]);
    const subjects = await box.git(["log", "--all", "--format=%s", "--grep=fix\\|update\\|more"]);
    assert.equal(subjects.trim(), "fix: good");
  });
}
