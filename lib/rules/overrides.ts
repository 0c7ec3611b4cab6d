// Finds the followed rule that an override refers to. A rule's id comes from its position under its
// heading, so after an edit the id may belong to a different rule. An override therefore also
// stores a hash of the rule's text.
import type { Anchor, Override } from "../model/override.ts";
import { type RuleFile, type Section, sectionsIn } from "../model/rule_file.ts";
import { hash } from "../util/hash.ts";

/** The hashes that an override stores to find its section again. */
export function anchorOf(section: Section, sections: readonly Section[]): Anchor {
  const siblings = sections.filter(({ id, source, heading }) =>
    id !== section.id && source === section.source && heading === section.heading
  );
  return { textHash: textHash(section), siblingsHash: hash(siblings.map(({ key }) => key).join()) };
}

function textHash({ source, key }: Section): string {
  return hash(`${source} ${key}`);
}

/**
 * Returns a function that finds the current id of an override's rule, or undefined if the rule is
 * gone. An override follows a text that has moved. It also survives an edit of the text, if no
 * other rule under that heading has changed.
 */
export function overrideLocator(
  files: readonly RuleFile[],
): (override: Override) => string | undefined {
  const sections = sectionsIn(files);
  const byId = new Map(sections.map((section) => [section.id, section]));
  const checks = new Set(files.flatMap(({ checks }) => checks.map(({ id }) => id)));
  const byText = new Map(sections.map((section) => [textHash(section), section]));
  return ({ id, textHash, siblingsHash }) => {
    // A check's id comes from its values, so the id alone identifies it.
    if (checks.has(id!)) return id;
    const inPlace = byId.get(id!);
    // Version 0.2 stored only the id.
    if (!textHash) return inPlace?.id;
    if (byText.has(textHash)) return byText.get(textHash)!.id;
    return inPlace && anchorOf(inPlace, sections).siblingsHash === siblingsHash ? id : undefined;
  };
}

/**
 * The overrides, updated to their rules' current ids. An override whose rule is gone is dropped.
 */
export function currentOverrides(
  overrides: readonly Override[],
  files: readonly RuleFile[],
): readonly Override[] {
  if (!overrides.some(({ textHash }) => textHash)) return overrides;
  const locate = overrideLocator(files);
  return overrides.flatMap((override) => {
    if (!override.id) return [override];
    const id = locate(override);
    return id ? [{ ...override, id }] : [];
  });
}

/**
 * The override that applies to a section. A personal override beats the team's, and within a layer,
 * an override for an id beats one for a file.
 */
export function overrideOf(
  overrides: readonly Override[],
  file: RuleFile,
  { id, source }: Pick<Section, "id" | "source">,
): Override | undefined {
  const own = overrides.filter((one) =>
    one.id === id || one.source === source || one.source === file.source
  );
  return own.find((one) => one.id && one.layer === own[0].layer) ?? own[0];
}
