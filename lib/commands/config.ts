// `bee config`: shows and changes settings.
import { agentNamed } from "../agents/table.ts";
import { type Command, defineCommand, LAYER_FLAGS } from "../cli/command.ts";
import {
  type Config,
  CONFIG_KEYS,
  type ConfigKey,
  DEFAULTS,
  readSetting,
} from "../model/config.ts";
import { LAYER, type Layer, LAYERS, validateLayer } from "../model/layers.ts";
import type { Workspace } from "../project/workspace.ts";
import { folderName, listRuleFolder } from "../rules/markdown/listing.ts";
import { Catalog } from "../store/catalog.ts";
import { requireReadable } from "../store/read_error.ts";
import { transact, type Warned } from "../store/transaction.ts";
import { BeeError } from "../util/errors.ts";
import { realPath } from "../util/files.ts";
import { nearest } from "../util/nearest.ts";
import { isWithin, resolveGiven, resolvePath } from "../util/paths.ts";
import { agentsInUse } from "./common/in_use.ts";

/** The effective settings, and the layer that decides each. */
export interface Settings {
  /** The effective value of each setting. */
  config: Config;
  /**
   * The layer that each value comes from. For `ruleFolders`, whose lists are combined, it is the
   * highest-precedence layer that has a list.
   */
  sources: Record<ConfigKey, Layer | "default">;
}

/** The effective value of one setting. */
export interface Setting {
  /** The setting's key. */
  key: ConfigKey;
  /** The effective value. */
  value: Config[ConfigKey];
  /** The layer that the value comes from. */
  source: Layer | "default";
}

/** Checks a setting's key. */
function checkKey(key: string): ConfigKey {
  if (CONFIG_KEYS.includes(key as ConfigKey)) return key as ConfigKey;
  const meant = nearest(key, CONFIG_KEYS);
  const hint = meant ? `Did you mean ${meant}?` : "To list the settings: bee config";
  throw new BeeError("usage", `Unknown setting '${key}'. ${hint}`);
}

/** The effective settings, or those of one layer alone. */
export function getConfig(workspace: Workspace, layer?: Layer): Settings {
  const catalog = new Catalog(workspace, layer && [validateLayer(layer)]);
  const config = catalog.config();
  requireReadable(catalog.readErrors);
  const sources = Object.fromEntries(CONFIG_KEYS.map((key) => [key, catalog.sourceOf(key)]));
  return { config, sources: sources as Settings["sources"] };
}

/** Sets a setting in one layer; undefined unsets it. Returns the value that now applies. */
export async function setConfig<K extends ConfigKey>(
  workspace: Workspace,
  key: K,
  value: Config[K] | undefined,
  layer: Layer = "project",
): Promise<Setting & Warned> {
  checkKey(key);
  validateLayer(layer);
  if (value !== undefined) readSetting(key, value);
  // A stored agent name may come from a newer bee, but an unknown one typed here is a typo.
  if (key === "agents" && value !== undefined) readSetting("agents", value).forEach(agentNamed);
  const stored = key === "ruleFolders" && value !== undefined
    ? toStoredFolders(workspace, readSetting("ruleFolders", value), layer)
    : value;
  const { warnings } = await transact(workspace, (transaction) => {
    transaction.set(layer, key, stored);
    return {};
  });
  const catalog = new Catalog(workspace);
  const source = catalog.sourceOf(key);
  const sandboxed = key === "remember" && value === "on"
    ? agentsInUse(catalog).filter(({ sandboxed }) => sandboxed)
    : [];
  for (const { title } of sandboxed) {
    warnings.push(`${title} is not told to save notes, since its sandbox would refuse the write.`);
  }
  if (key === "ruleFolders") warnings.push(...folderWarnings(catalog));
  else if (value !== undefined && source !== layer && source !== "default") {
    const { flag } = LAYER[source];
    warnings.push(
      `Your ${source} setting overrides it. To remove yours: bee config unset ${key}${flag}`,
    );
  }
  return { key, value: catalog.config()[key], source, warnings };
}

/**
 * Converts folders given from the current directory to their stored form: relative to the root if they
 * are in the repository and the layer belongs to it, otherwise absolute.
 */
function toStoredFolders(
  { cwd, project: { root } }: Workspace,
  given: readonly string[],
  layer: Layer,
): string[] {
  return given.map((path) => {
    const absolute = resolvePath(
      root,
      folderName(root, path[0] === "~" ? path : resolveGiven(realPath(cwd), path)),
    );
    const real = realPath(absolute);
    if (LAYER[layer].committed && !isWithin(root, real)) {
      throw new BeeError(
        "usage",
        `${path} is outside the repository, so it cannot be shared. Add the rules as a submodule or a package, or use --global.`,
      );
    }
    if (LAYER[layer].everyProject) return absolute;
    // The repository itself may have been named through a link.
    return folderName(
      root,
      [absolute, real].find((one) => isWithin(root, one)) ?? absolute,
    ) || ".";
  });
}

/** Why the entries of `ruleFolders` would give no rules here. */
function folderWarnings(catalog: Catalog): string[] {
  const folders = catalog.ruleFolders();
  const problems = folders.flatMap((folder) =>
    listRuleFolder(catalog.workspace.project.root, folder)
  )
    .flatMap(({ source, refusal, within }) =>
      source === within?.source ? `${source} ${refusal}.` : []
    );
  const isIdle = folders.length > 0 && catalog.config().ruleFiles !== "follow";
  return isIdle
    ? [
      ...problems,
      "bee does not send rule files in this project. To turn that on: bee init",
    ]
    : problems;
}

const FORMS: Record<string, string> = { get: "get KEY", set: "set KEY VALUE", unset: "unset KEY" };

/** `bee config` */
export const configCommand: Command = defineCommand({
  name: "config",
  summary: "Show or change settings",
  operands: [`[${Object.values(FORMS).join(" | ")}]`, 0, 3],
  flags: LAYER_FLAGS,
  example: "bee config set caps.prompt.rules 15",
  suggest: (before) => [Object.keys(FORMS), CONFIG_KEYS][before.length] ?? [],
  async run(args, workspace) {
    const [verb, name, text] = args.operands;
    const layer = args.layer();
    if (verb === undefined) {
      const data = getConfig(workspace, layer);
      const from = (key: ConfigKey): string =>
        key === "ruleFolders" && data.config[key].length > 0 && !layer
          ? LAYERS.filter((one) => getConfig(workspace, one).sources[key] === one).join(", ")
          : data.sources[key];
      const rows = CONFIG_KEYS.map((key) => [key, String(data.config[key]), from(key)]);
      return { data, show: (screen) => screen.table({ head: ["key", "value", "from"], rows }) };
    }
    const known = nearest(verb, Object.keys(FORMS));
    if (!known) throw args.usageError(`config takes get, set or unset, not '${verb}'.`);
    if (verb !== known || args.operands.length !== FORMS[known].split(" ").length) {
      throw args.usageError(`Did you mean: bee config ${FORMS[known]}`);
    }
    const key = checkKey(name);
    if (verb === "get") {
      const { config, sources } = getConfig(workspace, layer);
      const data = { key, value: config[key], source: sources[key] };
      return { data, show: (screen) => screen.say(String(data.value)) };
    }
    const value = typeof DEFAULTS[key] === "number" && /^\d+$/.test(text) ? Number(text) : text;
    const data = await setConfig(workspace, key, value as Config[ConfigKey] | undefined, layer);
    return {
      data,
      show: (screen) =>
        screen.say(
          `${verb === "unset" ? "Unset. " : ""}${key} is now ${String(data.value) || "empty"} (${
            key === "ruleFolders" ? "all layers combined" : data.source
          }).`,
        ),
    };
  },
});
