import { FieldError } from "../util/errors.ts";
import { isObject } from "../util/json.ts";
import { MAX_PATH } from "../util/paths.ts";
import { readId } from "./item.ts";
import { LAYER, layersBy } from "./layers.ts";

/** Hashes that keep an override attached to the same rule when an edit changes the rule ids. */
export interface Anchor {
  /** A hash of the rule's file and text. */
  textHash?: string;
  /** A hash of the other rules under the same heading. */
  siblingsHash?: string;
}

/** Turns a followed rule, or every rule of a followed file, on or off. It has `id` or `source`. */
export interface Override extends Anchor {
  /** The followed rule. */
  id?: string;
  /** The rule file, relative to the root. */
  source?: string;
  /** Whether the rule or file is enabled. */
  enabled: boolean;
  /** `project` for a personal override, `shared` for the team's. */
  layer: "project" | "shared";
}

/** The rule or file that an override applies to. */
export type OverrideTarget = Omit<Override, "enabled" | "layer">;

/** The layers that hold overrides, the stronger first. */
export const OVERRIDE_LAYERS: readonly Override["layer"][] = layersBy("strength").reverse()
  .filter((layer): layer is Override["layer"] => !LAYER[layer].everyProject);

/** Validates stored or user-given fields. */
export function readOverride(fields: unknown, layer: Override["layer"]): Override {
  if (!isObject(fields)) throw new FieldError([], "An override must be a JSON object.");
  const { id, source, enabled } = fields;
  if ((id === undefined) === (source === undefined)) {
    throw new FieldError([], 'An override needs either "id" or "source".');
  }
  if (typeof enabled !== "boolean") {
    throw new FieldError(["enabled"], '"enabled" must be true or false.');
  }
  if (id !== undefined) {
    const { textHash, siblingsHash } = fields;
    const isAnchored = typeof textHash === "string" && typeof siblingsHash === "string";
    return { id: readId(id), enabled, layer, ...isAnchored && { textHash, siblingsHash } };
  }
  if (typeof source === "string" && source !== "" && source.length <= MAX_PATH) {
    return { source, enabled, layer };
  }
  throw new FieldError(["source"], '"source" must be the path of a rule file.');
}

/** A unique key for each target. For a rule, it is the id. */
export function targetKey({ id, source }: OverrideTarget): string {
  return id ?? `source ${source}`;
}
