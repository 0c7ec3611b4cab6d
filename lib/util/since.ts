import { BeeError } from "./errors.ts";

const UNIT_MS: Record<string, number> = { m: 60e3, h: 3600e3, d: 86400e3, w: 604800e3 };
const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?$/;

/** Parses `30m`, `12h`, `7d`, `2w` or an ISO date into a time. */
export function parseSince(text: string, now: Date): Date {
  const duration = /^(\d+)([mhdw])$/.exec(text);
  if (duration) {
    return new Date(Math.max(0, now.getTime() - Number(duration[1]) * UNIT_MS[duration[2]]));
  }
  const day = ISO.exec(text)?.[1];
  // A time without a zone is read as UTC, like plain dates and all times that bee prints.
  const time = new Date(/[T ][\d:.]+$/.test(text) ? `${text}Z` : text);
  // Date turns 30 February into a day in March.
  if (day && !Number.isNaN(time.getTime()) && new Date(day).toJSON()?.startsWith(day)) {
    return time;
  }
  throw new BeeError(
    "usage",
    `--since cannot read '${text}': give 30m, 12h, 7d, 2w or a date such as 2026-01-31.`,
  );
}
