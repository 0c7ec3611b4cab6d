import { agentNamed } from "../../agents/table.ts";
import { type Config, CONFIG_KEYS, type ConfigKey, readSetting } from "../../model/config.ts";
import { checkLayer, LAYER, type Layer } from "../../model/layers.ts";
import type { Workspace } from "../../project/workspace.ts";
import { Catalog } from "../../store/catalog.ts";
import { requireReadable } from "../../store/read_error.ts";
import { transact, type Warned } from "../../store/transaction.ts";
import { BeeError } from "../../util/errors.ts";
import { nearest } from "../../util/nearest.ts";
import { agentsInUse } from "../common/in_use.ts";
import { folderWarnings, storedFolders } from "./rule_folders.ts";

/** The settings in force, and the layer that decides each. */
export interface Settings {
  /** The value of each. */
  config: Config;
  /** The layer that decides each. For `ruleFolders`, whose lists add up, the strongest that has one. */
  sources: Record<ConfigKey, Layer | "default">;
}

/** One setting as it is in force. */
export interface Setting {
  /** Its key. */
  key: ConfigKey;
  /** Its value. */
  value: Config[ConfigKey];
  /** The layer that decides it. */
  source: Layer | "default";
}

/** Checks a setting's key. */
export function checkKey(key: string): ConfigKey {
  if (CONFIG_KEYS.includes(key as ConfigKey)) return key as ConfigKey;
  const meant = nearest(key, CONFIG_KEYS);
  const hint = meant ? `Did you mean ${meant}?` : "To list the settings: bee config";
  throw new BeeError("usage", `Unknown setting '${key}'. ${hint}`);
}

/** The settings in force, or as one layer alone would have them. */
export function getConfig(workspace: Workspace, layer?: Layer): Settings {
  const catalog = new Catalog(workspace, layer && [checkLayer(layer)]);
  const config = catalog.config();
  requireReadable(catalog.readErrors);
  const sources = Object.fromEntries(CONFIG_KEYS.map((key) => [key, catalog.sourceOf(key)]));
  return { config, sources: sources as Settings["sources"] };
}

/** Sets a setting in one layer; undefined unsets it. Gives the setting as it is now in force. */
export async function setConfig<K extends ConfigKey>(
  workspace: Workspace,
  key: K,
  value: Config[K] | undefined,
  layer: Layer = "project",
): Promise<Setting & Warned> {
  checkKey(key);
  checkLayer(layer);
  if (value !== undefined) readSetting(key, value);
  // A stored agent name may come from a newer bee, but an unknown one typed here is a typo.
  if (key === "agents" && value !== undefined) readSetting("agents", value).forEach(agentNamed);
  const stored = key === "ruleFolders" && value !== undefined
    ? storedFolders(workspace, readSetting("ruleFolders", value), layer)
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
      `Your ${source} setting overrides it. To drop that: bee config unset ${key}${flag}`,
    );
  }
  return { key, value: catalog.config()[key], source, warnings };
}
