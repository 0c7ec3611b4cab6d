// What `doctor` says of the rule files.
import type { Agent } from "../agents/agent.ts";
import { listed } from "../base/text.ts";
import { readHabits } from "../hook/rule_files.ts";
import { changedSources } from "../rule_files/changed_sources.ts";
import type { Catalog } from "../store/catalog.ts";
import type { Finding } from "./finding.ts";
import { Survey } from "./survey.ts";

/** Followed files that cannot be read, and imported ones that were edited since. Both are notes. */
export function examineRuleFiles(catalog: Catalog): Finding[] {
  if (catalog.config().ruleFiles === "follow") {
    const { following: { files } } = new Survey(catalog, []);
    const sources = new Set(files.flatMap(({ sections }) => sections.map(({ source }) => source)));
    const unread = files.flatMap(({ error }) => error ?? []).map((message): Finding => ({
      code: "note",
      message,
      cure: "Mend the file: until then bee sends none of its rules.",
    }));
    return [...unread, ...changed(catalog, (source) => !sources.has(source))];
  }
  return changed(catalog, () => true);
}

function changed(catalog: Catalog, isStale: (source: string) => boolean): Finding[] {
  const sources = changedSources(catalog.workspace, catalog.items("rules")).filter(isStale);
  if (sources.length === 0) return [];
  return [{
    code: "note",
    message: `source_changed: ${
      listed(sources, 5)
    } changed since the import, so bee's copy is stale.`,
    cure: "Import again with bee import, or follow the files where they are with bee init.",
  }];
}

/** For each agent, the version on which bee's table of what it loads by itself was measured. */
export function measuredVersions(
  catalog: Catalog,
  agents: readonly Agent[],
): Record<string, string> {
  const { root } = catalog.workspace.project;
  return Object.fromEntries(
    agents.map((agent) => [agent.name, readHabits(agent, root).measuredOn]),
  );
}
