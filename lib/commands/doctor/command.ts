import { agentNamed } from "../../agents/table.ts";
import { type Command, defineCommand } from "../../cli/command.ts";
import type { Screen } from "../../cli/screen.ts";
import { counted } from "../../util/text.ts";
import { showFailures } from "../common/hook_errors.ts";
import { formatTime } from "../common/phrases.ts";
import { type Doctor, doctor } from "./doctor.ts";

/** `bee doctor` */
export const doctorCommand: Command = defineCommand({
  name: "doctor",
  summary: "Test that bee's hooks are installed and work on this machine",
  example: "bee doctor",
  async run(_args, workspace) {
    const data = await doctor(workspace);
    return { data, failed: !data.ok, show: (screen) => showDoctor(screen, data) };
  },
});

function showDoctor(screen: Screen, data: Doctor): void {
  const { findings, notes } = data;
  for (const [agent, lines] of Map.groupBy(data.hooks, (line) => line.agent)) {
    screen.say(agentNamed(agent).title, "bold");
    for (const { file } of lines.filter(({ works }) => works)) {
      screen.say(`  The hook in ${file} answered a test call.`, "green");
    }
    const [{ lastCall }] = lines;
    screen.say(`  Last call from the agent: ${lastCall ? formatTime(lastCall) : "none recorded"}.`);
    screen.say(`  bee was tested with version ${data.measuredOn[agent]}.`, "dim");
    for (const limit of data.limits[agent]) screen.say(`  ${limit}`, "dim");
    screen.gap();
  }
  for (const limit of data.limits.all) screen.say(limit, "dim");
  for (const { code, message, cure } of [...findings, ...notes]) {
    screen.gap();
    if (code === "note") screen.say(`Warning: ${message}`, "yellow");
    else screen.say(`${code}: ${message}`, "red");
    if (/^(bee|git) /.test(cure)) screen.line(`  Fix: ${cure}`, "cyan");
    else screen.say(`  Fix: ${cure}`, "cyan");
  }
  showFailures(screen, "Hook errors", data.failures);
  showFailures(screen, "Skipped checks", data.skippedChecks);
  screen.gap();
  const problems = data.ok ? "No problems" : counted(findings.length, "problem");
  screen.say(`${problems}${notes.length > 0 ? `, ${counted(notes.length, "warning")}` : ""}.`);
}
