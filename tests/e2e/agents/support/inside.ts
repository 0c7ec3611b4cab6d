// Runs inside the network namespace: a job on stdin, the model's requests on stdout.
import { CLIENTS } from "./clients.ts";
import { startModel } from "./model.ts";
import { serve } from "./opencode_server.ts";

if (Deno.networkInterfaces().some(({ name }) => name !== "lo")) {
  throw new Error("Refusing to run a client: the namespace must hold only loopback.");
}
const { agent, program, cwd, env, prompts, lanes, watch, served } = await new Response(
  Deno.stdin.readable,
)
  .json();
const { url, requests } = startModel(lanes, watch);
const client = CLIENTS[agent];
client.prepare?.(url, env);
const options: Deno.CommandOptions = {
  cwd,
  clearEnv: true,
  env: { ...env, ...client.env(url) },
  stdin: "null",
};

async function runOnce(prompt: string, index: number): Promise<void> {
  const { code, stdout, stderr } = await new Deno.Command(program, {
    ...options,
    args: client.args(url, prompt, index > 0),
    signal: AbortSignal.timeout(120_000),
  }).output();
  const said = new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr);
  if (code !== 0) throw new Error(`${agent} exited ${code}:\n${said}`);
}

const send = served ? await serve(program, options, requests, served) : runOnce;
for (const [index, prompt] of prompts.entries()) await send(prompt, index);
console.log(JSON.stringify(requests));
Deno.exit(0);
