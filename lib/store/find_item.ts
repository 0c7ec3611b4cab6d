import { BeeError } from "../base/errors.ts";
import { type Collection, type Items, NOUN } from "../model/item.ts";
import { listed } from "../base/text.ts";
import type { Catalog } from "./catalog.ts";
import { requireWhole } from "./damage.ts";

const LIST_COMMAND: Record<Collection, string> = {
  rules: "bee rule list",
  notes: "bee memory list",
};

/** The one item whose id starts with `prefix`. */
export function findItem<C extends Collection>(
  catalog: Catalog,
  collections: readonly C[],
  prefix: string,
): Items[C] {
  if (!/^[0-9a-f]{1,8}$/i.test(prefix)) {
    throw new BeeError("usage", `'${prefix}' is not an id: give up to 8 hex digits.`);
  }
  const found = collections.flatMap((collection) => catalog.items(collection))
    .filter(({ id }) => id.startsWith(prefix.toLowerCase()));
  if (found.length === 1) return found[0];
  if (found.length > 1) {
    const ids = listed(found.map(({ id }) => id), 5);
    throw new BeeError("ambiguous_id", `'${prefix}' starts several ids: ${ids}. Give more digits.`);
  }
  // It may be in the very file that cannot be read.
  requireWhole(catalog.damage);
  const nouns = collections.map((collection) => NOUN[collection]).join(" or ");
  const next = collections.map((collection) => LIST_COMMAND[collection]).join(", ");
  throw new BeeError("not_found", `No ${nouns} here has the id '${prefix}'. See: ${next}`);
}
