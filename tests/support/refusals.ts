import assert from "node:assert/strict";

/** Asserts that the hook refuses the first lines, and lets the others pass. None of them is run. */
export async function assertRefusals(talk, { refused = [], passed = [] }) {
  const got = [];
  for (const line of [...refused, ...passed]) if (await talk.refuses(line)) got.push(line);
  assert.deepEqual(got, refused);
}
