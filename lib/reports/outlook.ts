import { type SessionCost, sessionCost } from "../forecast/cost.ts";
import { findCures, GO_ADAPTIVE } from "../forecast/cures.ts";
import { lastShortfalls, type Shortfall, starving } from "../forecast/shortfalls.ts";
import type { Delivery } from "../model/config.ts";
import type { Catalog } from "../store/catalog.ts";
import { usualForecast } from "./in_use.ts";

/** What `import` says of delivery afterwards. */
export interface Outlook extends SessionCost {
  /** The rules that would never arrive; for a path rule, on some file. */
  withheld: Shortfall[];
  /** The mode in force. */
  delivery: Delivery;
  /** Commands that would help, and how many of the withheld rules each lets through. */
  offers: { command: string; cures: number }[];
}

/** The forecast for some stored state, with its cost and its cures. */
export function outlook(catalog: Catalog): Outlook {
  const forecast = usualForecast(catalog);
  const starved = starving(forecast);
  return {
    withheld: lastShortfalls(starved),
    ...sessionCost(forecast),
    delivery: catalog.config().delivery,
    offers: findCures(forecast, starved)
      .map(({ command, ids }) => ({ command, cures: ids.length }))
      .sort((a, b) => +(b.command === GO_ADAPTIVE) - +(a.command === GO_ADAPTIVE)),
  };
}
