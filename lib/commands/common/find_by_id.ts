import { type Collection, type Items, NOUN } from "../../model/item.ts";
import type { AnyRule } from "../../model/rule_file.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import type { Catalog } from "../../store/catalog.ts";
import { toBeeError } from "../../store/read_error.ts";
import { BeeError } from "../../util/errors.ts";
import { listed } from "../../util/text.ts";

/**
 * The one stored or followed rule whose id starts with `prefix`. If a followed file has replaced an
 * imported rule, the old id finds the followed rule.
 */
export function findRule({ catalog, all }: RuleSet, prefix: string): AnyRule {
  const byId = new Map<string, AnyRule>(catalog.items("rules").map((rule) => [rule.id, rule]));
  for (const rule of all.rules()) {
    if (!byId.has(rule.id)) byId.set(rule.id, rule);
    if (rule.formerId) byId.set(rule.formerId, rule);
  }
  const id = idStartingWith(prefix, [...byId.keys()]);
  if (id === undefined) throw noSuchId(catalog, ["rules"], prefix);
  const rule = byId.get(id)!;
  if (rule.layer === "file" || !all.replaced.has(id)) return rule;
  throw new BeeError(
    "not_found",
    `${id} was imported from ${rule.source}, which no longer contains it.\n` +
      "See: bee rule list",
  );
}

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
  const items = collections.flatMap((collection) => catalog.items(collection));
  const found = idStartingWith(prefix, items.map(({ id }) => id));
  if (found === undefined) throw noSuchId(catalog, collections, prefix);
  return items.find(({ id }) => id === found)!;
}

/** The id that starts with `prefix`, if there is one. Throws if there are several. */
export function idStartingWith(prefix: string, ids: readonly string[]): string | undefined {
  if (!/^[0-9a-f]{1,8}$/i.test(prefix)) {
    throw new BeeError(
      "usage",
      `'${prefix}' is not an id. An id has up to 8 hex digits.\n${usageHint(prefix)}`,
    );
  }
  const found = ids.filter((id) => id.startsWith(prefix.toLowerCase()));
  if (found.length <= 1) return found[0];
  const some = listed(found, 5);
  throw new BeeError("ambiguous_id", `'${prefix}' matches several ids: ${some}. Type more digits.`);
}

/** The error for an id that finds nothing. */
function noSuchId(
  catalog: Catalog,
  collections: readonly Collection[],
  prefix: string,
): BeeError {
  // The item may be in a file that cannot be read.
  if (catalog.readErrors.length > 0) return toBeeError(catalog.readErrors[0]);
  const nouns = collections.map((collection) => NOUN[collection]).join(" or ");
  const next = collections.map((collection) => LIST_COMMAND[collection]).join(", ");
  return new BeeError("not_found", `No ${nouns} here has the id '${prefix}'. See: ${next}`);
}

/** A hint for someone who gave a path or some words in place of an id. */
function usageHint(given: string): string {
  return /[./]/.test(given) && !given.includes(" ")
    ? "To name a rule file, use --source. To name a file that is written, use --path."
    : "To find an id: bee rule search WORDS. To test a shell command, use --command.";
}
