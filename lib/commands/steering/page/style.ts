import { Html } from "./html.ts";

/** The dashboard's style sheet. It uses the reader's own fonts and colour scheme. */
export const STYLE: Html = new Html(`
:root {
  color-scheme: light dark;
  --page: #f6f5f1; --card: #fff; --well: #f4f2ec; --line: #e4e1d8; --text: #201e19; --soft: #69645a;
  --calls: #5580ab; --honey: #e39b12; --notice: #fdf3d7; --alert: #fde7e1;
  --caught: #3f9273; --bad: #b8391f; --good: #26753f;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #141412; --card: #1e1d1a; --well: #2a2924; --line: #36342e; --text: #eeebe3; --soft: #a6a094;
    --calls: #6f9cc9; --honey: #eeb03c; --notice: #2e2611; --alert: #3a1d16;
    --caught: #5fb997; --bad: #ff8d73; --good: #78cf94;
  }
}
* { box-sizing: border-box; margin: 0; padding: 0; }
body {
  max-width: 70rem; margin: auto; padding: 2rem 1.5rem 3rem;
  background: var(--page); color: var(--text); overflow-wrap: anywhere;
  font: .9375rem/1.45 Inter, system-ui, sans-serif;
}
header { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 1rem; margin-bottom: 1rem; }
header bdi, small, dt, th, .lead, .dates, figcaption span, h3 span { color: var(--soft); }
h1 { font-size: 1.5rem; letter-spacing: -.02em; }
h1::before {
  content: ""; display: inline-block; width: .78em; height: .88em; margin: 0 .4em -.08em 0;
  background: var(--honey); clip-path: polygon(50% 0, 100% 25%, 100% 75%, 50% 100%, 0 75%, 0 25%);
}
h2 { font-size: 1.0625rem; font-weight: 600; }
h3, b { font-size: inherit; font-weight: 600; }
h3 span { float: right; font-weight: 400; }
small, th, .lead, .aside, figcaption, dt, summary { font-size: .8125rem; }
time { white-space: nowrap; }
:focus-visible { outline: 2px solid var(--calls); outline-offset: 2px; }
textarea {
  display: block; width: 100%; padding: .5rem .75rem; border: 0; border-radius: .375rem;
  background: var(--well); color: var(--text); resize: none; field-sizing: content;
  font: .8125rem/1.5 ui-monospace, Menlo, Consolas, monospace;
}
main, .pair { display: grid; gap: 1rem; grid-template-columns: minmax(0, 1fr); }
section, #totals div, aside { padding: 1.125rem 1.25rem; border-radius: .625rem; }
section, #totals div { background: var(--card); border: 1px solid var(--line); }
aside { padding-block: .75rem; background: var(--notice); font-size: .875rem; }
#alert { background: var(--alert); box-shadow: inset 4px 0 var(--bad); font-weight: 500; }
.lead { margin: .125rem 0 .875rem; }
.aside { padding-top: .75rem; }
.lead + .aside { padding-top: 0; }
#empty { padding-block: 4rem; text-align: center; }
#empty p { max-width: 36rem; margin: .375rem auto 0; color: var(--soft); }
.pair { grid-template-columns: repeat(auto-fit, minmax(min(100%, 22rem), 1fr)); }

#totals { display: flex; flex-wrap: wrap; gap: 1rem; }
#totals div { flex: 1 1 8rem; padding-block: .75rem; white-space: nowrap; }
dd { font-size: 1.5rem; font-weight: 600; line-height: 1.25; }
dd span { margin-right: .2em; color: var(--soft); font-weight: 400; }
.bad dd { color: var(--bad); }
.good dd { color: var(--good); }

figure { --bar: var(--calls); }
figure + figure { margin-top: .875rem; }
figure.caught { --bar: var(--caught); }
figure.withheld { --bar: var(--honey); }
figcaption { display: flex; flex-wrap: wrap; justify-content: space-between; }
figcaption b::before {
  content: ""; display: inline-block; width: .7em; height: .7em; margin-right: .5em;
  border-radius: 2px; background: var(--bar);
}
.bars, .dates { display: flex; font-size: .75rem; }
.bars { height: 4.75rem; padding-top: 1.375rem; border-bottom: 1px solid var(--line); }
.bars div, .dates div {
  flex: 1; min-width: 0; display: flex; justify-content: center; align-items: end; white-space: nowrap;
}
.bars div:hover { background: var(--well); }
.bars i {
  display: flex; justify-content: center; width: 70%; max-width: 4rem; min-height: 2px;
  border-radius: 3px 3px 0 0; background: var(--bar); font-style: normal;
}
.bars span { position: relative; top: -1.2rem; height: 0; color: var(--soft); }
.many .bars span { display: none; }
.many .bars { padding-top: .5rem; }
.dates { margin-top: .375rem; }

ul { list-style: none; }
li, td { padding: .5rem 0; }
li + li, td, .fix, section > h3 { border-top: 1px solid var(--line); }
.entry > ul, .entry > p { margin: .5rem 0 0 1rem; }
.entry > p { white-space: pre-wrap; font-size: .8125rem; }
.item bdi, .item small { display: block; }
.item bdi { overflow: hidden; }
.item em { color: var(--text); font-style: normal; }
#starved em { color: var(--bad); }
summary { padding: .375rem 0; color: var(--soft); cursor: pointer; }
.entry > summary {
  display: flex; align-items: center; justify-content: space-between; gap: 1rem;
  padding: 0; color: inherit; font-size: inherit;
}
.entry > summary::-webkit-details-marker { display: none; }
.entry > summary::after { content: "show"; flex: none; color: var(--soft); font-size: .8125rem; text-decoration: underline; }
.entry[open] > summary::after { content: "hide"; }
.fix { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 0 2rem; padding: .375rem 0; }
h3 { padding-top: .5rem; }
.fix textarea, .fix h3 ~ p { margin: .375rem 0 .5rem; }
.fix h3 ~ p { font-size: .8125rem; }

table { width: 100%; border-collapse: collapse; table-layout: fixed; }
th { padding-bottom: .375rem; font-weight: 500; text-align: left; vertical-align: bottom; }
td { vertical-align: baseline; }
th + th, td + td { width: 8rem; padding-left: 1rem; }
.count { width: 6rem; text-align: right; font-variant-numeric: tabular-nums; }
#withheld th.word + .word { width: 10rem; }
#logs th:nth-child(2), #failures th:nth-child(2) { width: 12rem; }
.pair li { border: 0; }
.meter { display: grid; grid-template-columns: minmax(0, 1fr) auto; gap: .25rem .5rem; }
.meter div { grid-column: span 2; border-radius: 1rem; background: var(--well); }
.meter i { display: block; height: .5rem; border-radius: 1rem; background: var(--calls); }

@media (max-width: 56rem) {
  .fix { grid-template-columns: minmax(0, 1fr); }
  #totals { gap: .5rem; }
  .some .bars span { display: none; }
}
@media (max-width: 38rem) {
  body { padding: 1.25rem .75rem 2rem; }
  section, #totals div, aside { padding-inline: 1rem; }
  dd { font-size: 1.25rem; }
  textarea { font-size: .75rem; }
  #days table { table-layout: auto; font-size: .8125rem; overflow-wrap: normal; }
  #days .count { width: auto; padding-left: .25rem; }
  .dates .minor { display: none; }
  section:not(#days) {
    thead { display: none; }
    tr { display: flex; flex-wrap: wrap; gap: .125rem 1rem; padding: .5rem 0; border-top: 1px solid var(--line); }
    td { width: 100%; padding: 0; border: 0; }
    td + td { width: auto; font-size: .8125rem; }
    td + td::before { content: attr(data-title) " "; color: var(--soft); }
  }
}
@media print {
  * { print-color-adjust: exact; }
  section { break-inside: avoid; }
}
`);
