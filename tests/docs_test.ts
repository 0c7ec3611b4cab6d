import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { CHECK_FIELDS } from "../lib/model/checks.ts";
import { shellQuote } from "../lib/util/text.ts";
import { drawPicture, PICTURE } from "../tools/demo_picture.ts";
import { finalScreen, ROOT, test } from "./support/sandbox.ts";

const GUIDE = ["quick-start", "recipes", "teams", "faq"].map((name) => `docs/${name}.md`);
const DOCS = readdirSync(`${ROOT}/docs`, { recursive: true })
  .filter((name) => name.endsWith(".md")).map((name) => `docs/${name}`);

const urlOf = (page) => new URL(`../${page}`, import.meta.url);
const read = (page) => Deno.readTextFileSync(urlOf(page));
const withoutCode = (text) => text.replace(/^```.*?^```/gms, "");

/** The contents of a page's code blocks in one language. */
function blocks(text, language) {
  const fence = new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms");
  return Array.from(text.matchAll(fence), ([, content]) => content);
}

test("The picture, and the outputs in the README and the quick start, are the demo's", async (box) => {
  const demo = [Deno.execPath(), "run", "-A", "--no-config", `${ROOT}/tools/demo.ts`];
  const line = `stty cols 100 rows 50; ${demo.map(shellQuote).join(" ")}`;
  const options = { env: { NO_COLOR: "1" } };
  const screen = finalScreen(await box.must(["script", "-qec", line, "/dev/null"], options));
  const picture = Deno.readTextFileSync(PICTURE);
  assert.equal(picture, drawPicture(screen), "Run tools/demo_picture.ts, as its header says.");

  // Stored rules get random ids, whose tokens move the saving by a point.
  const linesOf = (text) => text.replace(/\b[0-9a-f]{8}\b|\d+%|\d\d:\d\d:\d\d/g, "*").split("\n");
  const shown = new Set(linesOf(screen));
  for (const page of ["README.md", "docs/quick-start.md"]) {
    const quoted = blocks(read(page), "(?:text|markdown)").flatMap(linesOf);
    assert.ok(quoted.length > 0);
    assert.deepEqual(quoted.filter((line) => !shown.has(line)), [], page);
  }
});

Deno.test("CI runs the README's two commands", () => {
  const commands = blocks(read("README.md"), "sh")[0].trim().split("\n");
  assert.equal(commands.length, 2);
  const ci = read(".ci/run").split("\n").map((line) => line.replace(/ --no-\w+/g, ""));
  const steps = commands.flatMap((line) => line.replace(/ +#.*/, "").split(" && "));
  assert.deepEqual(steps.filter((step) => !ci.includes(step)), []);
});

for (const recipe of read("docs/recipes.md").split(/^### /m).slice(1)) {
  test.inProcess(`The recipe "${recipe.split("\n")[0]}" works as shown`, async (box) => {
    const [cases] = blocks(recipe, "text");
    assert.match(cases, /^(refuse|remind) /m);
    assert.match(cases, /^allow /m);
    box.write("AGENTS.md", blocks(recipe, "markdown")[0]);
    await box.ok(["test"], { stdin: cases });
    const { findings, warnings } = await box.json(["check"]);
    assert.deepEqual(
      [...findings, ...warnings].filter(({ code }) => code !== "glob_unmatched"),
      [],
    );
  });
}

Deno.test("Every link between the pages leads to a file and a heading", () => {
  const anchors = (url) =>
    [...withoutCode(Deno.readTextFileSync(url)).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      `#${title.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-")}`
    );
  const broken = ["README.md", "CHANGELOG.md", "AGENTS.md", ...DOCS].flatMap((page) =>
    [...withoutCode(read(page)).matchAll(/\]\((?!https:)([^)\s]+)\)/g)].filter(([, link]) => {
      const to = new URL(link, urlOf(page));
      return !existsSync(to) || (to.hash && !anchors(to).includes(to.hash));
    }).map(([, link]) => `${page}: ${link}`)
  );
  assert.deepEqual(broken, []);
});

Deno.test("The table of check keys has each key, with its JSON field", () => {
  const page = read("docs/reference/checks.md");
  for (const [field, { flag }] of Object.entries(CHECK_FIELDS)) {
    assert.match(page, new RegExp(`^\\| \\[\`${flag}\`\\].*\\| \`${field}\` +\\|$`, "m"));
  }
});

Deno.test("The README links to every page", () => {
  assert.deepEqual(DOCS.filter((page) => !read("README.md").includes(`](${page})`)), []);
});

Deno.test("The README and the guide use no internal term, except as the name of a flag", () => {
  for (const page of ["README.md", ...GUIDE]) {
    const terms = read(page).match(/(?<!-)\b(trigger|gate|obligation|surface|context)s?\b/gi);
    assert.equal(terms, null, page);
  }
});
