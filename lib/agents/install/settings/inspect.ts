// Finds bee's entries and their problems in one settings file, without running anything.
import type { Finding } from "../../../model/finding.ts";
import { messageOf } from "../../../util/errors.ts";
import { stat } from "../../../util/files.ts";
import type { JsonObject } from "../../../util/json.ts";
import { parseToml } from "../../../util/toml.ts";
import type { Agent } from "../../agent.ts";
import { hookEntries, type HookEntry, runsBee } from "../../entries.ts";
import type { SettingsSetup } from "../../setup.ts";
import { readTomlBeside } from "../../user_line.ts";
import { isStrictJson, parseSettings } from "./text.ts";

/** An agent that takes shell commands from a JSON file. */
export type SettingsAgent = Agent & { setup: SettingsSetup };

/** Whether some string in a settings text runs bee. The text need not parse. */
export function mentionsBee(text: string): boolean {
  return text.split('"').some(startsHook);
}

/** A file's entries that run bee, and its settings that stop bee's hooks here or in other files. */
export function inspectFile(
  { title, setup }: SettingsAgent,
  file: string,
  text: string,
): { entries: HookEntry[]; findings: Finding[] } {
  let settings: JsonObject;
  try {
    settings = parseSettings(file, text);
  } catch (error) {
    const [message] = messageOf(error).split("\n");
    const cure = `Fix it: until then ${title} runs no hook in it.`;
    return { entries: [], findings: mentionsBee(text) ? [rejected(message, cure)] : [] };
  }
  const entries = hookEntries(settings).filter(({ command }) => startsHook(command));
  const holdsBee = entries.length > 0;
  const findings = setup.inspect({
    file,
    settings,
    holdsBee,
    toml: parseToml(readTomlBeside(file, setup)),
  });
  if (setup.strictJson && !isStrictJson(text)) {
    const message = `${title} ignores ${file}, because it has a comment or a trailing comma.`;
    findings.push(rejected(message, "Remove them, so that the file is plain JSON."));
  }
  // Disabling hooks matters in any file. Other problems matter only in a file with bee's entries.
  return {
    entries,
    findings: findings.filter(({ code }) => holdsBee || code === "hooks_disabled"),
  };
}

function rejected(message: string, cure: string): Finding {
  return { code: "settings_rejected", message, cure };
}

/** Whether a command runs bee, or the `hook.ts` of a checkout, whatever its folder is called. */
function startsHook(command: string): boolean {
  const folder = /(?:^|[\s'"])(\/[^\s'"]*)\/hook\.ts\b/.exec(command)?.[1];
  return runsBee(command) || (folder !== undefined && !!stat(`${folder}/lib/hook/run.ts`));
}
