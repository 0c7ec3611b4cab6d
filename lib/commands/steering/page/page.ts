// The dashboard: one file, with no script and nothing to fetch.
import { Rows } from "../rows.ts";
import { aboutLog, alerts } from "../sentences.ts";
import type { Steering } from "../steering.ts";
import { total } from "../withheld.ts";
import { type Content, type Html, list, markup, section, timestamp } from "./html.ts";
import { disabled, sections } from "./sections.ts";
import { STYLE } from "./style.ts";

/** A Content Security Policy, in case some stored text gets past the escaping. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
const TEXT_WIDTH = 160;

/** The report as lines of HTML. */
export function page(report: Steering): string[] {
  const { notice, log } = report;
  const rows = new Rows(report, TEXT_WIDTH);
  const projects = Object.values(report.projects).join(", ");
  const [claim, ...reasons] = notice.split(/(?<=:)/);
  const reach = aboutLog(report).join(" ");
  const isEmpty = log.inPeriod === 0;
  const body = isEmpty
    ? markup`<section id="empty"><h2>No hook calls to show</h2><p>${
      withWholeDates(reach)
    }</p></section>${disabled(rows)}`
    : [alert(alerts(rows, Infinity)), totals(report), sections(rows)];
  // The empty icon keeps a browser from asking the page's server for one.
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>bee steering${projects && `: ${projects}`}</title>
<link rel="icon" href="data:,">
<style>${STYLE}</style>
</head>
<body>
<header><h1>bee steering</h1><bdi>${projects}</bdi></header>
<main>
<aside id="notice"><b>${claim}</b>${reasons} ${!isEmpty && withWholeDates(reach)}</aside>
${body}
${readErrors(report)}
</main>
</body>
</html>`.source.split("\n");
}

function withWholeDates(sentences: string): Content {
  return sentences.split(/([\d-]{10} [\d:]{5} UTC)/).map((part, at) =>
    at % 2 ? timestamp(part) : part
  );
}

function alert(sentences: string[]): Content {
  return sentences.length > 0 &&
    markup`<aside id="alert">${sentences.map((sentence) => markup`<p>${sentence}</p>`)}</aside>`;
}

function totals(report: Steering): Html {
  const { log, withheld, unnamed, caught, tokens } = report;
  const count = (value: number): Content =>
    value === 0 && log.failedCalls === log.calls ? "unknown" : atLeast(value);
  return markup`<dl id="totals">
${tile("Attempts caught", count(total(caught)))}
${starvedTile(report)}
${tile("Hook calls", atLeast(log.calls))}
${tile("Times withheld", count(total(withheld) + unnamed))}
${tile("Tokens sent", count(total(tokens)))}
</dl>`;
}

/** A zero is green only if no failure, silent log or unnamed rule could be hiding a starved one. */
function starvedTile({ log, starved, unnamedRules }: Steering): Html {
  const title = "Starved rules";
  const count = unnamedRules > 0 ? atLeast(starved.length) : starved.length;
  if (starved.length > 0) return tile(title, count, "bad");
  if (log.failedCalls === log.calls) return tile(title, "unknown");
  const isSure = log.failedCalls + unnamedRules === 0 &&
    log.collected.every(({ calls }) => calls > 0);
  return tile(title, count, isSure ? "good" : "");
}

function tile(title: string, value: Content, tone = ""): Html {
  return markup`<div class="${tone}"><dt>${title}</dt><dd>${value}</dd></div>`;
}

function atLeast(count: number): Html {
  return markup`<span title="at least">≥</span>${count}`;
}

function readErrors({ warnings }: Steering): Content {
  return warnings.length > 0 &&
    section("warnings", "Warnings", "Files that bee could not read.", list(warnings));
}
