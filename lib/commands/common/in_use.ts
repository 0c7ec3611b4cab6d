import type { Agent } from "../../agents/agent.ts";
import { isPresent } from "../../agents/install/places.ts";
import { isInstalled } from "../../agents/install/install.ts";
import { AGENTS } from "../../agents/table.ts";
import { Forecast } from "../../forecast/forecast.ts";
import { sampleFiles } from "../../forecast/sample_files.ts";
import { LAYER } from "../../model/layers.ts";
import type { RuleSet } from "../../rules/rule_set.ts";
import type { Catalog } from "../../store/catalog.ts";
import { logFiles } from "../../store/log_reader.ts";
import { tryReadText } from "../../util/files.ts";

/**
 * The agents that are known to be in use: those installed, seen in the log, or named in the setting
 * `agents`. If only the shared layer is read, only the setting counts.
 */
export function knownAgents(catalog: Catalog): Agent[] {
  const { workspace, layers } = catalog;
  const personal = layers.some((layer) => !LAYER[layer].committed);
  // Searching the text saves every command from parsing up to 5,000 records.
  const log = personal ? logFiles(workspace).map(tryReadText).join("") : "";
  return AGENTS.filter((agent) =>
    catalog.config().agents.includes(agent.name) || log.includes(`"agent":"${agent.name}"`) ||
    (personal && isInstalled(workspace, agent))
  );
}

/** The known agents, and those that are on this machine without a hook. */
export function foundAgents(catalog: Catalog): Agent[] {
  const known = knownAgents(catalog);
  return AGENTS.filter((agent) => known.includes(agent) || isPresent(agent));
}

/** The agents to forecast for: the known ones and any that are named, else Claude Code. */
export function agentsInUse(catalog: Catalog, named: readonly Agent[] = []): Agent[] {
  const known = [...knownAgents(catalog), ...named];
  return known.length > 0 ? AGENTS.filter((agent) => known.includes(agent)) : [AGENTS[0]];
}

/** The forecast for the agents in use, on sample files. */
export function defaultForecast(ruleSet: RuleSet): Forecast {
  return new Forecast(ruleSet, agentsInUse(ruleSet.catalog), sampleFiles(ruleSet));
}
