import { BeeError } from "../base/errors.ts";
import { isObject, type JsonObject } from "../base/json.ts";
import { grouped } from "../base/text.ts";

/** The moments at which bee delivers. */
export const SURFACES = ["session", "prompt", "write"] as const;
/** A moment at which bee delivers. */
export type Surface = typeof SURFACES[number];
/** The delivery modes. */
export type Delivery = "fixed" | "adaptive";

/** Every setting, under its key. */
export type Config =
  & Record<`caps.${Surface}.${"rules" | "notes"}`, number>
  & { delivery: Delivery; repeatEvery: number };
/** The key of a setting. */
export type ConfigKey = keyof Config;

/** The value of each setting that no layer sets. */
export const DEFAULTS: Config = {
  "caps.session.rules": 12,
  "caps.session.notes": 8,
  "caps.prompt.rules": 12,
  "caps.prompt.notes": 5,
  "caps.write.rules": 20,
  "caps.write.notes": 3,
  delivery: "fixed",
  repeatEvery: 10,
};
/** Every key, in the order shown. */
export const CONFIG_KEYS = Object.keys(DEFAULTS) as ConfigKey[];

const MAX_NUMBER = 100_000;

/** Checks the value of one setting. */
export function readSetting<K extends ConfigKey>(key: K, value: unknown): Config[K] {
  if (key === "delivery") {
    if (value === "fixed" || value === "adaptive") return value as Config[K];
    throw new BeeError("usage", "delivery must be fixed or adaptive.");
  }
  const least = key === "repeatEvery" ? 1 : 0;
  if (Number.isInteger(value) && least <= Number(value) && Number(value) <= MAX_NUMBER) {
    return value as Config[K];
  }
  const range = `${least} to ${grouped(MAX_NUMBER)}`;
  throw new BeeError("usage", `${key} must be a whole number from ${range}.`);
}

/** The settings in a config file, nested or under dotted keys. Throws on a bad value. */
export function readSettings(data: JsonObject, prefix = ""): Partial<Config> {
  const settings: Partial<Config> = {};
  for (const [name, value] of Object.entries(data)) {
    const key = prefix + name as ConfigKey;
    if (CONFIG_KEYS.includes(key)) Object.assign(settings, { [key]: readSetting(key, value) });
    else if (CONFIG_KEYS.some((known) => known.startsWith(`${key}.`))) {
      if (!isObject(value)) throw new BeeError("usage", `"${key}" must be a JSON object.`);
      Object.assign(settings, readSettings(value, `${key}.`));
    }
  }
  return settings;
}

/** Sets a key in a config file's data, or removes it with the groups that this empties. */
export function writeSetting(data: JsonObject, key: string, value: unknown): void {
  delete data[key];
  const [name, ...rest] = key.split(".");
  if (rest.length === 0) {
    if (value !== undefined) data[name] = value;
    return;
  }
  const group = (data[name] ??= {}) as JsonObject;
  writeSetting(group, rest.join("."), value);
  if (Object.keys(group).length === 0) delete data[name];
}
