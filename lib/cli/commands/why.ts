import { why } from "../../reports/why.ts";
import { AGENT_FLAG, type Command, defineCommand } from "../command.ts";
import { moment, opening } from "../phrases.ts";

/** `bee why` */
export const whyCommand: Command = defineCommand({
  name: "why",
  summary: "Say whether a rule or note would go out now, and if not, why",
  operands: ["<id>", 1, 1],
  flags: {
    path: { value: "FILE", help: "the file being written" },
    agent: { ...AGENT_FLAG, help: "answer for this agent (default: each in use)" },
  },
  example: "bee why 7a83 --path src/app.ts",
  async run(args, workspace) {
    const data = await why(workspace, args.operands[0], {
      path: args.flags.path,
      agent: args.flags.agent,
    });
    const { kind, id, text, surfaces, lastSent } = data;
    return {
      data,
      show(screen) {
        screen.say(`${kind === "rule" ? "Rule" : "Note"} ${id}: ${opening(text)}`, "bold");
        for (const { surface, sent, message, cure, agents = {} } of surfaces) {
          const answer = sent === null
            ? "it depends"
            : sent
            ? "sent"
            : Object.values(agents).includes(true)
            ? "partly sent"
            : "not sent";
          screen.say(
            `${surface}: ${answer}. ${message}`,
            cure ? "yellow" : sent ? "green" : undefined,
          );
          if (cure) screen.line(`  Cure: ${cure}`, "cyan");
        }
        screen.say(
          lastSent
            ? `Last sent ${moment(lastSent.time)}, to ${lastSent.agent} (${lastSent.surface}).`
            : "This project's log has no record of it being sent.",
        );
      },
    };
  },
});
