import { type PluginSetup, SESSION_START } from "../setup.ts";

/** Where pi's extension goes. */
export const setup: PluginSetup = {
  kind: "plugin",
  folder: (env, userHome) =>
    (env("PI_CODING_AGENT_DIR") ?? "~/.pi/agent").replace(/^~(?=$|[\\/])/, () => userHome),
  userFile: "extensions/bee.js",
  projectFile: ".pi/extensions/bee.js",
  otherFiles: { user: ["extensions/*.js"], project: [".pi/extensions/*.js"] },
  script: async (calls, level) => (await import("./extension.ts")).extensionScript(calls, level),
  // pi does not start with an extension that exports no function.
  emptyScript: "export default function () {}\n",
  whenDamaged: "does not start with such an extension",
  probe: SESSION_START,
  otherCauses: "--no-extensions, bee.js switched off in `pi config`, an untrusted project, " +
    "or a pi that has been running since before the install",
};
