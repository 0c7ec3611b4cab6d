// Runs bee as a real process on a terminal of 80 columns.
import { shellQuote } from "../../lib/util/text.ts";
import { finalScreen, type Sandbox } from "./sandbox.ts";

/** Other systems' `script` takes other flags. */
export const NO_SCRIPT = Deno.build.os !== "linux";

/** What stays on the screen after a command, whatever its exit code. */
export async function onTerminal(box: Sandbox, words: string[], env = {}) {
  const line = `stty cols 80 rows 50; ${[...box.program, ...words].map(shellQuote).join(" ")}`;
  const options = { env: { NO_COLOR: "1", TMPDIR: box.folder, ...env } };
  const { stdout } = await box.run(["script", "-qec", line, "/dev/null"], options);
  return finalScreen(stdout);
}
