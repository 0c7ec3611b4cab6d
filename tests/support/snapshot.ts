// Compares a whole output with a text file in tests/snapshots/. To rewrite the files after a change
// that you meant, run the tests with UPDATE_SNAPSHOTS=1 and review the diff.
import assert from "node:assert/strict";
import { ROOT } from "./sandbox.ts";

/** Dates and times are replaced by zeros of the same width, so that columns still line up. */
export function assertSnapshot(name: string, output: string) {
  const file = `${ROOT}/tests/snapshots/${name}.txt`;
  const text = output.replace(
    /\b\d{4}-\d\d-\d\d\b|\b\d\d:\d\d(:\d\d)?\b/g,
    (time) => time.replace(/\d/g, "0"),
  );
  if (Deno.env.get("UPDATE_SNAPSHOTS")) return Deno.writeTextFileSync(file, text);
  assert.equal(text, Deno.readTextFileSync(file));
}
