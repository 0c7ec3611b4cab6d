import assert from "node:assert/strict";
import { within } from "../../lib/util/loading.ts";
import { ROOT, RUN, test } from "../support/sandbox.ts";

Deno.test("within gives up on a promise that never settles", async () => {
  assert.equal(await within(1, new Promise(() => {})), undefined);
});

test("within does not keep the process waiting for its time limit", async (box) => {
  const script = box.write(
    "wait.ts",
    `import { within } from "${ROOT}/lib/util/loading.ts";
    console.log(await within(1e9, Promise.resolve("done")));`,
  );
  assert.equal(await box.must([Deno.execPath(), ...RUN, script]), "done\n");
});
