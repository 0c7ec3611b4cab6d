// Draws docs/demo.svg from the demo's output: a rule, its check, and the commit that it blocks.
// NO_COLOR=1 npm run -s demo | npx deno run -A --import-map=tools/npm_imports.json \
//   --node-modules-dir=manual tools/demo_picture.ts
import { wrap } from "../lib/cli/width.ts";

/** The picture at the top of the README. */
export const PICTURE: URL = new URL("../docs/demo.svg", import.meta.url);

const COLUMNS = 76;
const WIDTH = 780;
const LINE_HEIGHT = 22;
const TITLE_HEIGHT = 34;
const PADDING = 14;

const STYLE = `
text { font: 15px ui-monospace, SFMono-Regular, Menlo, Consolas, "Liberation Mono", monospace;
  fill: #e6edf3; white-space: pre }
.title { font: 600 13px system-ui, sans-serif; fill: #9da7b3 }
.check { fill: #f2cc60 }
.reply { fill: #9da7b3 }
.allowed { fill: #56d364 }
.blocked { fill: #ff7b72; font-weight: bold }
`;

function escapeXml(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}

/** One line of the demo as rows of SVG text. bee's replies are wrapped and indented. */
function rowsOf(line: string): string[] {
  const call = line.match(/^(agent> .*)(allowed|blocked)$/);
  if (call) return [`${escapeXml(call[1])}<tspan class="${call[2]}">${call[2]}</tspan>`];
  return wrap(line, COLUMNS).map((row) => `<tspan class="reply">    ${escapeXml(row)}</tspan>`);
}

function panel(title: string, rows: string[], top: number): { svg: string; bottom: number } {
  const height = TITLE_HEIGHT + rows.length * LINE_HEIGHT + 2 * PADDING;
  const baseline = (row: number) => top + TITLE_HEIGHT + PADDING + row * LINE_HEIGHT + 16;
  const svg = [
    `<rect y="${top}" width="${WIDTH}" height="${height}" rx="8" fill="#161b22"/>`,
    `<path d="M0 ${top + TITLE_HEIGHT}h${WIDTH}" stroke="#30363d"/>`,
    `<text x="20" y="${top + 22}" class="title">${title}</text>`,
    ...rows.map((row, at) => `<text x="20" y="${baseline(at)}">${row}</text>`),
  ].join("\n");
  return { svg, bottom: top + height };
}

/** The SVG for the demo's output, which must have no colour codes. */
export function drawPicture(output: string): string {
  const rule = output.match(/^(- .*)\n( +<!-- bee: .*needs-run.*)$/m);
  const session = output.match(/^agent> .*(\n.+)*/m);
  if (!rule || !session) throw new Error("The input is not the demo's output under NO_COLOR=1.");
  const check = `<tspan class="check">${escapeXml(rule[2])}</tspan>`;
  const file = panel("AGENTS.md", [escapeXml(rule[1]), check], 0);
  const agent = panel(
    "The agent's session",
    session[0].split("\n").flatMap(rowsOf),
    file.bottom + 12,
  );
  const size = `width="${WIDTH}" height="${agent.bottom}" viewBox="0 0 ${WIDTH} ${agent.bottom}"`;
  return `<!-- deno-fmt-ignore-file -->
<svg xmlns="http://www.w3.org/2000/svg" ${size} xml:space="preserve">
<style>${STYLE}</style>
${file.svg}
${agent.svg}
</svg>
`;
}

if (import.meta.main) {
  Deno.writeTextFileSync(PICTURE, drawPicture(await new Response(Deno.stdin.readable).text()));
}
