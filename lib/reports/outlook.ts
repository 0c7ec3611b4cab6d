import { type Config, type Delivery, SURFACES } from "../model/config.ts";
import type { Catalog } from "../store/catalog.ts";
import { type SessionCost, sessionCost } from "./budget.ts";
import { type Shortfall, starvingWith } from "./coverage.ts";

/** What delivery would be like with some stored state. */
export interface Outlook extends SessionCost {
  /** The rules that would never arrive; for a path rule, on some file. */
  withheld: Shortfall[];
  delivery: Delivery;
  /** Commands that would help, and how many of the withheld rules each lets through. */
  offers: { command: string; cures: number }[];
}

/** Tries the settings in force, then adaptive delivery and higher caps. */
export async function outlook(catalog: Catalog): Promise<Outlook> {
  const config = catalog.config();
  const rules = catalog.items("rules");
  const withheld = starvingWith(catalog, rules, {});
  const trials: Partial<Config>[] = withheld.length > 0 ? [{ delivery: "adaptive" }] : [];
  for (const surface of SURFACES) {
    const key = `caps.${surface}.rules` as const;
    const over = withheld.filter((w) => w.surface === surface && w.reason === "rule-cap").length;
    if (over > 0) trials.push({ [key]: config[key] + over });
  }
  return {
    withheld,
    ...await sessionCost(catalog),
    delivery: config.delivery,
    offers: trials.map((changes) => ({
      command: `bee config set ${Object.entries(changes)[0].join(" ")}`,
      cures: withheld.length - starvingWith(catalog, rules, changes).length,
    })).filter(({ cures }) => cures > 0),
  };
}
