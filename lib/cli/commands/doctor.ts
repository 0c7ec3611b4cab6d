import { agentNamed } from "../../agents/table.ts";
import { counted } from "../../base/text.ts";
import { doctor } from "../../reports/doctor.ts";
import { type Command, defineCommand } from "../command.ts";
import { showFailures } from "../phrases.ts";

/** `bee doctor` */
export const doctorCommand: Command = defineCommand({
  name: "doctor",
  summary: "Run the installed hooks, and check stores, log and settings",
  example: "bee doctor",
  async run(_args, workspace) {
    const data = await doctor(workspace);
    return {
      data,
      failed: !data.ok,
      show(screen) {
        for (const { agent, file } of data.hooks.filter(({ works }) => works)) {
          screen.say(`${agentNamed(agent).title}: the hook line answers (${file}).`, "green");
        }
        for (const { code, message, cure } of [...data.findings, ...data.notes]) {
          screen.gap();
          screen.say(`${code}: ${message}`, code === "note" ? undefined : "red");
          if (cure.startsWith("bee ")) screen.line(`  Cure: ${cure}`, "cyan");
          else screen.say(`  Cure: ${cure}`, "cyan");
        }
        showFailures(screen, data.failures);
        screen.gap();
        screen.say(
          data.ok ? "No problem found." : `${counted(data.findings.length, "problem")} found.`,
        );
      },
    };
  },
});
