import { parse } from "smol-toml";
import type { JsonObject } from "./json.ts";
import { withoutBom } from "./text.ts";

/** The settings in a TOML text; none if it is not valid. The hook imports this only on demand. */
export function parseToml(text: string): JsonObject {
  try {
    return parse(withoutBom(text));
  } catch {
    return {};
  }
}
