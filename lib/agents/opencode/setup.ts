import type { PluginSetup } from "../setup.ts";

/** Where opencode's plugin goes. */
export const setup: PluginSetup = {
  kind: "plugin",
  folder: (env, userHome) =>
    env("OPENCODE_CONFIG_DIR") ?? `${env("XDG_CONFIG_HOME") ?? `${userHome}/.config`}/opencode`,
  userFile: "plugins/bee.js",
  projectFile: ".opencode/plugins/bee.js",
  otherFiles: {
    user: ["plugins/*.js", "plugin/*.js"],
    project: [".opencode/plugins/*.js", ".opencode/plugin/*.js"],
  },
  script: async (calls, level) => (await import("./plugin.ts")).pluginScript(calls, level),
  emptyScript: "",
  whenDamaged: "silently skips such a plugin",
  probe: { hook: "experimental.chat.system.transform", input: { sessionID: "probe" } },
  nextStep: "Start opencode once while online. With any plugin it fetches a package of its own, " +
    "and until it has that, each offline start waits over a minute.",
  otherCauses: "--pure, or a config folder other than the one in this shell",
};
