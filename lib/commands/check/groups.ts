// Groups similar findings, and limits how many are shown.
import { counted, grouped, listed } from "../../util/text.ts";
import type { Check, CheckFinding, CheckWarning } from "./result.ts";

/** A finding or a warning. */
export type Remark = CheckFinding | CheckWarning;

/** Findings or warnings whose messages differ only in one part, such as a path. */
export interface Group {
  code: Remark["code"];
  /** One message for the whole group. */
  message: string;
  /** For a broken rule: the first few `file:line` locations, then a count of the rest. */
  places: string[];
  members: Remark[];
}

/** The codes of the remarks that are about a changed file, and not about the rule's own file. */
export const ABOUT_PATH: readonly Remark["code"][] = [
  "rule_broken",
  "rule_exempted",
  "protected_changed",
  "file_not_checked",
];

const MOST_WORDS = 5;
const MOST_PLACES = 10;
/** Each stale reference needs an edit of its own, so more of them are shown. */
const MOST_STALE = 25;

/** The remarks in groups, in the order of their first members. */
export function groupAlike(remarks: readonly Remark[]): Group[] {
  const groups = Map.groupBy(remarks, (one) => `${one.code} ${reworded(one, "")}`);
  return [...groups.values()].map((members) => {
    const [first] = members;
    const { code } = first;
    const words = members.map(distinguishingPart);
    if (code !== "rule_broken" || !first.line) {
      const message = reworded(first, listed([...new Set(words)], MOST_WORDS));
      return { code, message, places: [], members };
    }
    const rest = words.length - MOST_PLACES;
    return {
      code,
      message: reworded(first, counted(words.length, "added line"))
        .replace(/(?<=^\S+ added lines) breaks/, " break"),
      places: [...words.slice(0, MOST_PLACES), ...rest > 0 ? [`and ${grouped(rest)} more`] : []],
      members,
    };
  });
}

/**
 * Like `groupAlike`, but for each code the groups after the first `limit` are merged into one. A
 * message that stands for several remarks says how many, so that the lines add up to the summary.
 */
export function firstGroups(remarks: readonly Remark[], limit: number, noun: string): Group[] {
  const all = groupAlike(remarks).map((group) => {
    const { message, places, members: { length } } = group;
    const isCounted = length === 1 || places.length > 0;
    return isCounted ? group : { ...group, message: `${message} (${grouped(length)} ${noun})` };
  });
  return [...Map.groupBy(all, ({ code }) => code)].flatMap(([code, groups]) => {
    const most = code === "stale_reference" ? MOST_STALE : limit;
    if (groups.length <= most + 1) return groups;
    const members = groups.slice(most).flatMap(({ members }) => members);
    const message = `And ${grouped(members.length)} more, which --json lists.`;
    return [...groups.slice(0, most), { code, message, places: [], members }];
  });
}

/** What was checked and found, as a sentence or two. */
export function summaryOf({ counts }: Check): string {
  const { rules, followed, checks, notes, files, findings, warnings, addedLines } = counts;
  const parts = Object.entries({
    "rule file section": followed,
    "check comment": checks,
    "stored rule": rules - followed - checks,
    note: notes,
  }).flatMap(([noun, count]) => count > 0 ? counted(count, noun) : []);
  const last = parts.pop() ?? "0 rules";
  const items = parts.length > 0 ? `${parts.join(", ")} and ${last}` : last;
  const lines = addedLines === undefined ? "" : ` and ${counted(addedLines, "added line")}`;
  return `Checked ${items} against ${counted(files, "tracked file")}${lines}: ` +
    `${counted(findings, "finding")}${warnings ? `, ${counted(warnings, "warning")}` : ""}.` +
    (files === 0 ? " A file counts once git tracks it: git add FILE" : "");
}

/**
 * The part of a message that differs between similar remarks: a commit, a path, a glob or an id.
 */
function distinguishingPart({ code, id, glob, path, source, line, commit }: Remark): string {
  if (commit) return commit;
  if (ABOUT_PATH.includes(code)) return line ? `${path}:${line}` : path!;
  if (code === "rule_file_withheld") return source!;
  return glob === undefined ? id ?? "" : `'${glob}'`;
}

function reworded(remark: Remark, word: string): string {
  const own = distinguishingPart(remark);
  return own ? remark.message.replace(own, () => word) : remark.message;
}
