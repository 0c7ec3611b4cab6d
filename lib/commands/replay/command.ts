import { TRANSCRIPT_READERS } from "../../agents/transcript_table.ts";
import { AGENT_FLAG, type Command, defineCommand } from "../../cli/command.ts";
import { withProgress } from "../../cli/progress.ts";
import { CHECK_FLAGS, fieldsOf } from "../common/rule_fields.ts";
import { replay } from "./replay.ts";
import { showReplay } from "./terminal.ts";

/** `bee replay` */
export const replayCommand: Command = defineCommand({
  name: "replay",
  summary: "Show what the checks would have caught in past sessions",
  operands: ["[<id>]...", 0, Infinity],
  flags: {
    ...CHECK_FLAGS,
    since: {
      value: "WHEN",
      help: "12h, 2w or an ISO date (default: 30d, or no limit with --transcript)",
    },
    agent: { ...AGENT_FLAG, repeats: true, help: "only this agent's sessions" },
    full: { help: "list every catch with its full text, which may contain secrets" },
    transcript: {
      value: "FILE",
      repeats: true,
      help: "read this transcript or folder instead of the agents' own",
    },
  },
  example: "bee replay --command 'git push --force'",
  async run(args, workspace) {
    const { since, agent: agents, transcript: transcripts, full } = args.flags;
    const fields = fieldsOf(args);
    const hasCheck = Object.values(fields).some((value) => value !== undefined);
    const check = { text: "The check given here.", ...fields };
    const data = await withProgress((progress) =>
      replay(workspace, {
        ...{ ids: args.operands, since, agents, transcripts, full },
        check: hasCheck ? check : undefined,
        onProgress: (done, total) => progress(`Replaying session ${done + 1} of ${total}`),
      })
    );
    const searched = TRANSCRIPT_READERS.map(({ agent }) => agent)
      .filter(({ name }) => agents.length === 0 || agents.includes(name));
    return {
      data,
      show: (screen) =>
        showReplay(screen, data, { searched: transcripts.length > 0 ? undefined : searched, full }),
    };
  },
});
