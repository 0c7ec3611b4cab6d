import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { shellQuote } from "../lib/util/text.ts";
import { finalScreen, ROOT, test } from "./support/sandbox.ts";

const read = (url) => Deno.readTextFileSync(url);

test("Every output and comment that the README shows is one of the demo", async (box) => {
  const demo = [Deno.execPath(), "run", "-A", "--no-config", `${ROOT}/tools/demo.ts`];
  const line = `stty cols 100 rows 50; ${demo.map(shellQuote).join(" ")}`;
  const screen = await box.must(["script", "-qec", line, "/dev/null"], { env: { NO_COLOR: "1" } });
  // Stored rules get random ids, whose tokens move the saving by a point.
  const linesOf = (text) => text.replace(/\b[0-9a-f]{8}\b|\d+%/g, "*").split("\n");
  const shown = new Set(linesOf(finalScreen(screen)));
  const blocks = [...read(`${ROOT}/README.md`).matchAll(/^```(?:text|markdown)\n(.*?)^```/gms)];
  assert.ok(blocks.length > 0);
  assert.deepEqual(blocks.flatMap(([, text]) => linesOf(text)).filter((l) => !shown.has(l)), []);
});

Deno.test("Every link between the pages leads to a file and a heading", () => {
  const docs = [...Deno.readDirSync(`${ROOT}/docs`)].filter(({ name }) => name.endsWith(".md"));
  const prose = (url) => read(url).replace(/^```.*?^```/gms, "");
  const anchors = (url) =>
    [...prose(url).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      `#${title.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-")}`
    );
  const broken = ["README.md", "CHANGELOG.md", ...docs.map(({ name }) => `docs/${name}`)].flatMap(
    (page) => {
      const from = new URL(`../${page}`, import.meta.url);
      return [...prose(from).matchAll(/\]\((?!https:)([^)\s]+)\)/g)].filter(([, link]) => {
        const to = new URL(link, from);
        return !existsSync(to) || (to.hash && !anchors(to).includes(to.hash));
      }).map(([, link]) => `${page}: ${link}`);
    },
  );
  assert.deepEqual(broken, []);
});
