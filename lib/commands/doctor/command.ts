import { agentNamed } from "../../agents/table.ts";
import { type Command, defineCommand } from "../../cli/command.ts";
import { counted } from "../../util/text.ts";
import { showFailures } from "../common/hook_errors.ts";
import { formatTime } from "../common/phrases.ts";
import { doctor } from "./doctor.ts";

/** `bee doctor` */
export const doctorCommand: Command = defineCommand({
  name: "doctor",
  summary: "Test that bee's hooks are installed and work on this machine",
  example: "bee doctor",
  async run(_args, workspace) {
    const data = await doctor(workspace);
    return {
      data,
      failed: !data.ok,
      show(screen) {
        for (const [agent, lines] of Map.groupBy(data.hooks, (line) => line.agent)) {
          const { title } = agentNamed(agent);
          for (const { file } of lines.filter(({ works }) => works)) {
            screen.say(`${title}: the hook line answers (${file}).`, "green");
          }
          const [{ lastCall }] = lines;
          const time = lastCall && formatTime(lastCall);
          screen.say(`${title}: ${time ? `last called the hook on ${time}` : "no call recorded"}.`);
          screen.say(
            `${title}: what it loads by itself was measured on ${data.measuredOn[agent]}.`,
            "dim",
          );
          for (const limit of data.limits[agent]) screen.say(`${title}: ${limit}`, "dim");
        }
        for (const limit of data.limits.all) screen.say(limit, "dim");
        for (const { code, message, cure } of [...data.findings, ...data.notes]) {
          screen.gap();
          screen.say(`${code}: ${message}`, code === "note" ? undefined : "red");
          if (/^(bee|git) /.test(cure)) screen.line(`  Fix: ${cure}`, "cyan");
          else screen.say(`  Fix: ${cure}`, "cyan");
        }
        showFailures(screen, data.failures);
        screen.gap();
        const problems = data.ok ? "No problem" : counted(data.findings.length, "problem");
        const notes = data.notes.length > 0
          ? ` See the ${counted(data.notes.length, "note")} above.`
          : "";
        screen.say(`${problems} found.${notes}`);
      },
    };
  },
});
