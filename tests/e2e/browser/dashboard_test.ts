// The dashboard in headless Chromium. It needs `chromium` on PATH.
import assert from "node:assert/strict";
import { Browser } from "../../../tools/browser.ts";
import { Talk } from "../../support/dialects.ts";
import { numbered, test } from "../../support/sandbox.ts";
import {
  busyProject,
  HOSTILE_SHOWN,
  hostileLog,
  jsonLines,
  team,
} from "../../support/steering_scenes.ts";

const PHONE = { width: 320 };
const DESKTOP = { width: 1280 };

async function pageOf(box, ...flags) {
  const html = await box.ok(["steering", "--format", "html", ...flags]);
  return box.write(`${box.folder}/page.html`, html);
}

function each(browser, selector, property = "textContent") {
  return browser.evaluate(
    `[...document.querySelectorAll(${JSON.stringify(selector)})].map((node) => node.${property})`,
  );
}

/** Opens a page with every fold open, and checks what holds for any page. */
async function open(browser, page, view) {
  await browser.open(page, view);
  await each(browser, "details", "open = true");
  assert.match((await each(browser, "main > *"))[0], /^All counts are lower bounds/);
  assert.deepEqual(await each(browser, "script, [src], body [href], [onerror]"), []);
  assert.deepEqual(await each(browser, "html", "scrollWidth"), [view.width]);
  // No date or count is broken across lines, and no command is cut off.
  const broken = await browser.evaluate(
    `[...document.querySelectorAll("time, dd, #days td, #days th")].filter((node) => {
      const range = document.createRange();
      range.selectNodeContents(node);
      return new Set([...range.getClientRects()].map(({ bottom }) => Math.round(bottom))).size > 1;
    }).map((node) => node.textContent)`,
  );
  assert.deepEqual(broken, []);
  assert.deepEqual(
    await each(browser, "textarea", "scrollHeight"),
    await each(browser, "textarea", "clientHeight"),
  );
  assert.deepEqual(browser.requests, [`file://${page}`]);
}

test(
  "The page shows 200 rules at any width, in light and dark, and fetches nothing",
  async (box) => {
    await busyProject(box);
    const [page, report] = [await pageOf(box), await box.json(["steering"])];
    await using browser = await Browser.start();
    await open(browser, page, { ...PHONE, scheme: "dark" });
    const background = "getComputedStyle(document.body).backgroundColor";
    const dark = await browser.evaluate(background);
    await open(browser, page, DESKTOP);
    assert.notEqual(await browser.evaluate(background), dark);

    assert.deepEqual(await each(browser, "section", "id"), [
      "caught",
      "starved",
      "days",
      "withheld",
      "files",
      "tokens",
      "adaptive",
      "unrecorded",
    ]);
    assert.deepEqual(
      (await each(browser, ".withheld .bars div", "title")).map((title) => title.replace(",", "")),
      report.days.map(({ day, withheld }) => `${day}: at least ${withheld}`),
    );
    assert.ok(Math.max(...await each(browser, ".withheld .bars i", "offsetHeight")) > 40);
    const [starved] = await each(browser, "#starved");
    assert.ok(report.starved.length > 58);
    assert.deepEqual(report.starved.filter(({ id }) => !starved.includes(id)), []);
    assert.ok(
      (await each(browser, "#starved textarea")).includes("bee config set caps.files.chars 50000"),
    );
    assert.deepEqual(await each(browser, "#caught td.count"), ["1", "0", "0", "–"]);
    assert.deepEqual(await each(browser, "#tokens bdi"), ["Codex CLI"]);
    assert.deepEqual(await each(browser, "#tokens b"), [
      report.tokens[0].atLeast.toLocaleString("en"),
    ]);
  },
);

test("An empty page says so, and hostile text stays text", async (box) => {
  await using browser = await Browser.start();
  await open(browser, await pageOf(box), PHONE);
  assert.match((await each(browser, "#empty"))[0], /The hook has not run/);

  await open(browser, await pageOf(box, "--log", await hostileLog(box)), PHONE);
  for (
    const place of ["#starved bdi", "#withheld td + td", "#failures td", "#failures td + td + td"]
  ) {
    assert.equal((await each(browser, place))[0], HOSTILE_SHOWN, place);
  }

  // A page that does ask for something is noticed, whatever its policy.
  const asking = box.read(await pageOf(box)).replace("<main>", "<main><img src=x.png>");
  await browser.open(box.write("asking.html", asking), PHONE);
  assert.ok(browser.requests.includes(`file://${box.repo}/x.png`));
});

test.inProcess("Whatever the page shortens opens from the keyboard", async (box) => {
  const long = `${"Keep each module small. ".repeat(10)}\nThe <b>end</b>.`;
  const folders = numbered(5).map((text, n) => ({ text, paths: [`app${n}/**`] }));
  const off = { text: "Never push.", commands: ["git push"], enabled: false };
  await box.seed([{ text: long }, ...folders, off].map((rule) => ({ ...rule, layer: "shared" })));
  await box.ok(["config", "set", "caps.prompt.rules", "0", "--shared"]);
  await new Talk(box).prompt();
  const record = JSON.parse(box.read(await box.stored("log.jsonl")));
  const logs = [..."abcdefg"].map((name) =>
    box.write(`${box.folder}/${name}.jsonl`, jsonLines([{ ...record, context: name }]))
  );
  const page = await pageOf(box, "--log", ...logs);
  await using browser = await Browser.start();
  await open(browser, page, PHONE);
  const visible = async (selector) => (await each(browser, selector, "innerText")).join();
  assert.match(await visible("#unrecorded"), /and 2 more[^]*app4\/\*\*/);
  assert.match(await visible("#disabled"), /1 disabled check[^]*Never push/);

  await browser.open(page, DESKTOP);
  assert.match(await visible("#starved"), /…[^]*e.jsonl and 2 more/);
  assert.doesNotMatch(await visible("#starved"), /The <b>end|g.jsonl/);
  await browser.press("Tab");
  await browser.press("Enter");
  assert.match(await visible("#starved"), /\nThe <b>end<\/b>\.[^]*f.jsonl, g.jsonl/);
});

for (const view of [PHONE, DESKTOP]) {
  test.inProcess(`At ${view.width} pixels the keyboard alone copies a team's fix, and it works`, async (box) => {
    const { people, lead, steering, rollOut } = await team(box);
    const html = await box.ok([...await steering(), "--format", "html"], lead.options);
    const page = box.write(`${box.folder}/page.html`, html);
    await using browser = await Browser.start();
    await open(browser, page, view);

    await browser.open(page, view);
    const focused = (property) => browser.evaluate(`document.activeElement.${property}`);
    await browser.press("Tab");
    assert.equal(await focused("closest('section').id"), "starved");
    assert.notEqual(
      await browser.evaluate("getComputedStyle(document.activeElement).outlineStyle"),
      "none",
    );
    await browser.press("Ctrl+A");
    const copied = await browser.evaluate("getSelection().toString()");
    await browser.press("Tab");
    await browser.press("Enter");
    assert.equal(await focused("parentElement.open"), true);

    await rollOut(copied);
    for (const person of people) assert.deepEqual((await person.converse())[1], numbered(14));
  });
}
