// The dashboard's sections. One that has nothing to show is left out.
import { counted } from "../../../util/text.ts";
import { capitalize, formatTime } from "../../common/phrases.ts";
import {
  agentTitle,
  type Card,
  CATCH_COLUMNS,
  catchCounts,
  NOT_MEASURED,
  type Rows,
} from "../rows.ts";
import {
  aboutAdaptiveDelivery,
  aboutUnnamed,
  disabledChecksTitle,
  NO_FILE,
  quietChecksTitle,
  unusedRules,
} from "../sentences.ts";
import type { Steering } from "../steering.ts";
import type { Unseen } from "../unrecorded.ts";
import { chart } from "./chart.ts";
import {
  command,
  type Content,
  folded,
  type Html,
  item,
  list,
  markup,
  meter,
  section,
  showFirstAndFoldRest,
  table,
  timestamp,
} from "./html.ts";

const SHOWN = { cards: 4, rules: 4, rows: 8, meters: 5 };

/** Every section of a report that has calls, in the order of the page. */
export function sections(rows: Rows): Content {
  const { report } = rows;
  const costs = [fileTokens(rows), agentTokens(report)].filter(Boolean);
  return [
    caught(rows),
    disabled(rows),
    starved(rows),
    byDay(report),
    withheld(rows),
    costs.length > 0 && markup`<div class="pair">${costs}</div>`,
    adaptive(report),
    unrecorded(rows),
    logs(rows),
    failures(
      "failures",
      "Hook errors",
      "The agent went on, perhaps without its rules. To look into them: bee doctor",
      report.failures,
    ),
    failures(
      "skipped",
      "Skipped checks",
      "bee did not know enough about these calls to check them, and allowed them.",
      report.skippedChecks,
    ),
  ];
}

function caught(rows: Rows): Content {
  const { caught } = rows.report;
  const head = ["Check", ...CATCH_COLUMNS.map(capitalize)];
  const cells = caught.map((one) => [item(rows, rows.of(one)), ...catchCounts(one)]);
  return caught.length > 0 && section(
    "caught",
    "What checks caught",
    "Attempts that bee saw, with each check as it is today. A dash means that bee does not measure it.",
    showFirstAndFoldRest(cells, SHOWN.rows, (some) => table(head, some)),
  );
}

/** The disabled checks. They are shown even if the log is empty. */
export function disabled(rows: Rows): Content {
  const checks = rows.report.disabledChecks.map((check) => item(rows, rows.of(check)));
  return checks.length > 0 && section(
    "disabled",
    disabledChecksTitle(rows.report),
    "These catch nothing while they are off. To see why one is off: bee why ID",
    showFirstAndFoldRest(checks, SHOWN.rules, list),
  );
}

function starved(rows: Rows): Content {
  return rows.report.starved.length > 0 && section(
    "starved",
    "Starved rules",
    "Withheld from someone, and not sent to them since. Each fix was tested in a simulation.",
    cards(rows, rows.starved()),
  );
}

function cards(rows: Rows, all: Card[]): Content {
  const card = ({ label, command: line, words, rules }: Card): Html =>
    markup`<div class="fix"><div>${
      showFirstAndFoldRest(rows.byFile(rules), SHOWN.rules, (some) =>
        list(some.map((row) =>
          item(rows, row)
        )))
    }</div>
<div><h3>${label} <span>${counted(rules.length, "rule")}</span></h3>${!!line && command(line)}${
      !!words && markup`<p>${words}</p>`
    }</div></div>\n`;
  return showFirstAndFoldRest(all, SHOWN.cards, (some) => markup`${some.map(card)}`);
}

function byDay({ days }: Steering): Content {
  const cells = days.map((
    { day, calls, caught, withheld },
  ) => [timestamp(day), calls, caught, withheld]);
  return days.length > 0 && section(
    "days",
    "By day",
    "Days are in UTC. A rule or note counts once for each call that withheld it.",
    chart(days),
    folded("As a table", table(["Day", "Calls", "Caught", "Withheld"], cells)),
  );
}

function withheld(rows: Rows): Content {
  const { report } = rows;
  const head = ["Rule or note", "Reason", "When", "Times"];
  const cells = rows.withheld().map((row) => [
    item(rows, row, row.kind === "note" ? "note" : ""),
    row.reasons.join(", "),
    row.surfaces.join(", "),
    row.atLeast,
  ]);
  return cells.length + report.unnamed > 0 && section(
    "withheld",
    "What was withheld",
    "Rules before notes, and the highest total first. The rules of one file are added up.",
    showFirstAndFoldRest(cells, SHOWN.rows, (some) => table(head, some)),
    aboutUnnamed(report).map((sentence) => markup`<p class="aside">${sentence}</p>`),
  );
}

function fileTokens(rows: Rows): Content {
  const { ruleFiles } = rows.report;
  const meters = ruleFiles.map(({ source, project, atLeast, sends }) => {
    const facts = [`${counted(sends, "rule")} sent`, rows.projectName(project)].filter(Boolean);
    return meter(source ?? NO_FILE, atLeast, ruleFiles[0].atLeast, facts.join(" · "));
  });
  return meters.length > 0 && section(
    "files",
    "Tokens by rule file",
    "An estimate of what bee sent, without what agents load by themselves.",
    showFirstAndFoldRest(meters, SHOWN.meters, list),
  );
}

function agentTokens({ tokens }: Steering): Content {
  const meters = tokens.map(({ agent, atLeast, calls }) =>
    meter(agentTitle(agent), atLeast, tokens[0].atLeast, `in ${counted(calls, "call")}`)
  );
  return tokens.some(({ atLeast }) => atLeast > 0) &&
    section(
      "tokens",
      "Tokens by agent",
      "An estimate of all the text that bee sent.",
      list(meters),
    );
}

function adaptive(report: Steering): Content {
  return aboutAdaptiveDelivery(report).map((sentence) =>
    section("adaptive", "Adaptive delivery", sentence, command(report.adaptive!.command))
  );
}

function unrecorded(rows: Rows): Content {
  const { report } = rows;
  const unseen = rows.unseen();
  const quiet = report.quietTriggers.map((rule) => item(rows, rows.of(rule)));
  const unused = unusedRules(report).map(({ sentence, rules }) =>
    folded(
      sentence,
      list(rules.map((rule) => {
        const { paths = [] } = rule as Partial<Unseen>;
        return item(rows, rows.of(rule), paths.join(", "));
      })),
    )
  );
  return unseen.length + unused.length + quiet.length > 0 && section(
    "unrecorded",
    "Not in the log",
    "This project's enabled rules that no call sent or withheld.",
    cards(rows, unseen),
    quiet.length > 0 &&
      markup`<h3>${quietChecksTitle(report)}</h3>${showFirstAndFoldRest(quiet, SHOWN.rules, list)}`,
    unused,
  );
}

function logs(rows: Rows): Content {
  const { log, starved } = rows.report;
  const head = ["Log", "Last call", "Calls", "Failed", "Starved"];
  const cells = log.collected.map(({ path, newest, calls, failedCalls }) => [
    rows.logName(path),
    newest ? timestamp(formatTime(newest)) : "none",
    calls,
    failedCalls,
    calls === failedCalls
      ? NOT_MEASURED
      : starved.filter(({ starvedFor }) => starvedFor.some(({ log }) => log === path)).length,
  ]);
  return cells.length > 1 && section(
    "logs",
    "Logs",
    "The calls in each log file during this period.",
    showFirstAndFoldRest(cells, SHOWN.rows, (some) => table(head, some)),
  );
}

function failures(id: string, title: string, lead: string, all: Steering["failures"]): Content {
  const cells = all.map(({ message, last, agent, atLeast }) => [
    message,
    timestamp(formatTime(last)),
    agentTitle(agent),
    atLeast,
  ]);
  return cells.length > 0 &&
    section(
      id,
      title,
      lead,
      showFirstAndFoldRest(
        cells,
        SHOWN.rows,
        (some) => table(["Cause", "Last", "Agent", "Times"], some),
      ),
    );
}
