// Bars made of plain elements, so that the labels keep their size at any width.
import { grouped } from "../../../util/text.ts";
import type { Day } from "../tally.ts";
import { type Content, type Html, markup, percent } from "./html.ts";

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const MOST_DATES = 8;
/** How many characters the bars' numbers may have in all: on a phone, and on a wider screen. */
const LABEL_ROOM = { few: 32, some: 100 };

/** A row of bars for each count. One call can withhold hundreds of items, so each has its own scale. */
export function chart(days: readonly Day[]): Html {
  const step = Math.ceil(days.length / MOST_DATES);
  const dates = days.map(({ day }, at) => {
    const turn = (days.length - 1 - at) / step;
    const kind = turn % 2 === 1 ? "minor" : "major";
    return markup`<div>${
      Number.isInteger(turn) && markup`<span class="${kind}">${date(day)}</span>`
    }</div>`;
  });
  return markup`<div class="chart">
${series(days, "calls", "Hook calls")}
${series(days, "caught", "Attempts caught")}
${series(days, "withheld", "Times withheld")}
<div class="dates" aria-hidden="true">${dates}</div>
</div>`;
}

function series(
  days: readonly Day[],
  key: "calls" | "caught" | "withheld",
  title: string,
): Content {
  const most = Math.max(...days.map((day) => day[key]));
  if (most === 0) return false;
  const peak = `peak: at least ${grouped(most)}`;
  const labels = days.length * (grouped(most).length + 1);
  const size = labels <= LABEL_ROOM.few ? "few" : labels <= LABEL_ROOM.some ? "some" : "many";
  const bars = days.map(({ day, [key]: count }) =>
    markup`<div title="${day}: at least ${count}">${
      count > 0 && markup`<i style="height:${percent(count, most)}"><span>${count}</span></i>`
    }</div>`
  );
  return markup`<figure class="${key} ${size}">
<figcaption><b>${title}</b><span>${peak}</span></figcaption>
<div class="bars" role="img" aria-label="${title} by day; ${peak}">${bars}</div>
</figure>`;
}

function date(day: string): string {
  return `${MONTHS[Number(day.slice(5, 7)) - 1]} ${Number(day.slice(8))}`;
}
