// Shows which events a real client sends through the installed hooks.
import { agentNamed } from "../../../../lib/agents/table.ts";
import { HOOK_SCRIPT, type Sandbox } from "../../../support/sandbox.ts";

/**
 * Puts a script in the place of bee's, which keeps each payload with the transcript of that moment.
 * Returns a function that reads the events so far.
 */
export async function recordEvents(box: Sandbox, agent: string) {
  const log = `${box.folder}/payloads.jsonl`;
  const recorder = box.write(
    `${box.folder}/recorder.js`,
    `const payload = await new Response(Deno.stdin.readable).json();
    try {
      const copy = ${JSON.stringify(box.folder)} + "/" + crypto.randomUUID();
      Deno.copyFileSync(payload.transcript_path, copy);
      payload.transcript_path = copy;
    } catch {}
    const log = ${JSON.stringify(log)};
    Deno.writeTextFileSync(log, JSON.stringify(payload) + "\\n", { append: true });`,
  );
  const [{ file }] = (await box.json(["hook", "install", "--agent", agent])).agents;
  box.write(file, box.read(file).replaceAll(HOOK_SCRIPT, recorder));
  return () =>
    box.read(log).trim().split("\n")
      .flatMap((line) => agentNamed(agent).read(JSON.parse(line), () => undefined) ?? []);
}
