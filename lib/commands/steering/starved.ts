// Which rules a log shows to be starved, and for whom.
import type { Withheld } from "../../forecast/forecast.ts";
import type { AnyRule } from "../../model/rule_file.ts";
import type { LoggedItems } from "./logged_items.ts";
import {
  distinctRecipients,
  type PeriodRecord,
  type Recipient,
  recipientsOf,
  type Sends,
  total,
  type Withholding,
} from "./withheld.ts";

/** What the logs show. */
export interface Evidence {
  records: readonly PeriodRecord[];
  withheld: readonly Withholding[];
  sends: Sends;
}

/** A starved rule before it has a cure. */
export interface Case {
  id: string;
  atLeast: number;
  starvedFor: Recipient[];
  /** Where it was withheld. */
  surfaces: string[];
  /** It is a followed rule, and only ever lacked room in one reply. */
  waited?: boolean;
}

/** The starved rules that the log names. One that is gone, disabled or now followed needs no cure. */
export function namedCases(items: LoggedItems, project: string, { withheld }: Evidence): Case[] {
  const rows = withheld.filter((row) => row.project === project && row.kind === "rule");
  return [...Map.groupBy(rows, ({ id }) => id)].flatMap(([id, own]) => {
    if (!own.some(({ starved }) => starved)) return [];
    const ruleSet = items.ruleSet(project);
    const rule = items.find({ id, project }) as AnyRule | undefined;
    // What is not stored here may be a teammate's, or in a checkout that is gone.
    const isEnabled = rule?.enabled ?? (items.collected || !ruleSet);
    if (!isEnabled || ruleSet?.all.replaced.has(id)) return [];
    return {
      id,
      atLeast: total(own),
      starvedFor: distinctRecipients(own.flatMap(({ starvedFor }) => starvedFor)),
      surfaces: own.map(({ surface }) => surface),
      waited: rule?.layer === "file" && own.every(({ reason }) => reason === "size-cap"),
    };
  });
}

/**
 * The starved rules that some records only count: those that today's forecast withholds in the same
 * place, if they existed then and were never sent. A write tells nothing, since the log lacks its file.
 */
export function unnamedCases(
  today: readonly Withheld[],
  cutShort: readonly PeriodRecord[],
  sends: Sends,
): Case[] {
  const latest = new Map(
    cutShort.filter(({ surface }) => surface !== "write")
      .map((record) => [`${record.agent} ${record.surface} ${record.logs}`, record]),
  );
  return [...Map.groupBy(today, ({ item }) => item.id)].flatMap(([id, own]) => {
    const missedIn = [...latest.values()].filter((record) =>
      own.some(({ agent, surface }) => agent.name === record.agent && surface === record.surface) &&
      own[0].item.createdAt <= record.time && sends.missing(record, [id]).length > 0
    );
    if (missedIn.length === 0) return [];
    const starvedFor = distinctRecipients(missedIn.flatMap(recipientsOf));
    return { id, atLeast: 0, starvedFor, surfaces: missedIn.map(({ surface }) => surface) };
  });
}
