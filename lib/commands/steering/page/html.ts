// The dashboard's HTML template tag, which escapes every value, and its basic elements.
import { counted, escapeControls, grouped } from "../../../util/text.ts";
import { commandParts, NOT_MEASURED, type Row, type Rows } from "../rows.ts";

/** Markup that is safe to print. */
export class Html {
  constructor(readonly source: string) {}
}

/** A value in a template. A number gets thousands separators, and `false` is left out. */
export type Content = Html | string | number | false | readonly Content[];

/** A template tag that escapes its values. Attribute values in the template must be quoted. */
export function markup(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(String.raw({ raw: parts }, ...values.map(sourceOf)));
}

function sourceOf(content: Content): string {
  if (content instanceof Html) return content.source;
  if (content === false) return "";
  if (typeof content === "number") return grouped(content);
  if (typeof content !== "string") return content.map(sourceOf).join("");
  return escapeControls(content).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

/** The characters per line of a command box, for browsers that cannot size the box to its text. */
const COMMAND_COLUMNS = 30;

/** A card with a title, and a line that says what is in it. */
export function section(id: string, title: string, lead: string, ...body: Content[]): Html {
  return markup`<section id="${id}"><h2>${title}</h2><p class="lead">${lead}</p>
${body}</section>\n`;
}

/** A shell line. Without a script, only a text field lets the keyboard reach and copy it. */
export function command(line: string): Html {
  const parts = commandParts(line);
  const rows = parts.reduce((sum, part) => sum + Math.ceil(part.length / COMMAND_COLUMNS), 0);
  const text = parts.map((part, at) => at > 0 ? markup`\n${part}` : part);
  return markup`<textarea readonly aria-label="Shell command" rows="${rows}">${text}</textarea>`;
}

/** Content that opens on a click. */
export function folded(label: string, content: Content): Html {
  return markup`<details><summary>${label}</summary>${content}</details>`;
}

/** Shows the first rows, and puts the rest in a collapsed section. */
export function showFirstAndFoldRest<T>(
  rows: readonly T[],
  most: number,
  show: (rows: T[]) => Html,
): Content {
  if (rows.length === 0) return false;
  // Folding a single row would save no space.
  const rest = rows.length > most + 1 ? rows.slice(most) : [];
  return [
    show(rows.slice(0, rows.length - rest.length)),
    rest.length > 0 && folded(counted(rest.length, "more row"), show(rest)),
  ];
}

/** A table whose first column is the wide one. On a phone, each other cell carries its title. */
export function table(head: readonly string[], rows: readonly Content[][]): Html {
  const kinds = head.map((_, column) =>
    rows.some((row) => typeof row[column] === "number" || row[column] === NOT_MEASURED)
      ? "count"
      : "word"
  );
  const cells = (row: Content[]): Html[] =>
    row.map((cell, at) => markup`<td class="${kinds[at]}" data-title="${head[at]}">${cell}</td>`);
  return markup`<table>
<thead><tr>${head.map((title, at) => markup`<th class="${kinds[at]}">${title}</th>`)}</tr></thead>
<tbody>${rows.map((row) => markup`<tr>${cells(row)}</tr>\n`)}</tbody></table>`;
}

/** A list. */
export function list(entries: readonly Content[]): Html {
  return markup`<ul>${entries.map((entry) => markup`<li>${entry}</li>\n`)}</ul>`;
}

/** A row's text above its id, location and detail. A shortened or merged row can be expanded. */
export function item(rows: Rows, row: Row, ...tags: string[]): Html {
  const { name, place, text, project, detail, inFull, items } = row;
  const facts = [name, text && place, project, ...tags].filter(Boolean).join(" · ");
  const head = markup`<div class="item"><bdi>${text || place}</bdi><small>${facts}${
    detail !== "" && markup` · <em>${detail}</em>`
  }</small></div>`;
  if (items.length === 1 && inFull.length === 0) return head;
  const paragraphs = inFull.map((whole) =>
    markup`<p dir="auto">${
      whole.replaceAll("\t", "  ").split(/\r?\n/).map((line) => markup`${line}<br>`)
    }</p>`
  );
  const members = items.length > 1 &&
    list(items.map((one) => item(rows, rows.of({ ...one, starvedFor: [] }))));
  return markup`<details class="entry"><summary>${head}</summary>${paragraphs}${members}</details>`;
}

/** A date or a time, which never breaks across lines. */
export function timestamp(text: string): Html {
  return markup`<time>${text}</time>`;
}

/** A name and a count over a bar, which is full at `most`. */
export function meter(name: string, count: number, most: number, remark: string): Html {
  return markup`<div class="meter"><bdi>${name}</bdi> <b>${count}</b>
<div><i style="width:${percent(count, most)}"></i></div><small>${remark}</small></div>`;
}

/** A share as a CSS percentage. */
export function percent(part: number, whole: number): string {
  return `${(100 * part / (whole || 1)).toFixed(1)}%`;
}
