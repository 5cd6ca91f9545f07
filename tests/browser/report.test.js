// Tests the behavior of the page that `crapgate report` writes.

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  UNIT_LANE,
  TestProject,
  assertNoHorizontalScroll,
  assertText,
  getFunctionNames,
  buildPythonFunction,
  buildScope,
  getTexts,
} from "./support.js";

const PHONE_OPTIONS = { viewport: { width: 375, height: 700 } };

/** Builds the LCOV record of a one-function file in which the first `coveredCount` statements ran. */
function buildLcovRecord(file, statementCount, coveredCount) {
  const lines = Array.from(
    { length: statementCount },
    (_, index) => `DA:${index + 2},${Number(index < coveredCount)}\n`,
  );
  return `SF:${file}\n${lines.join("")}end_of_record\n`;
}

/** `coveredCount` is the number of covered statements in the function `untested`. */
const buildReport = (coveredCount) =>
  buildLcovRecord("app/cart/legacy.py", 8, 4) +
  buildLcovRecord("app/cart/tax/plain.py", 2, 2) +
  buildLcovRecord("app/untested.py", 3, coveredCount);

function createSampleProject() {
  return new TestProject({
    "crapgate.toml": buildScope("app") + buildScope("tools", "coverage_optional = true") + UNIT_LANE,
    "app/cart/legacy.py": buildPythonFunction("legacy", 8),
    "app/cart/tax/plain.py": buildPythonFunction("plain", 2),
    "app/untested.py": buildPythonFunction("untested", 3),
    "tools/build.py": buildPythonFunction("build", 4),
    "unit.info": buildReport(0),
  });
}

/** `legacy` scores 16, `untested` 12, `build` 4 and `plain` 2. */
const measuredProject = createSampleProject();
measuredProject.runJson("coverage");

test("a single run without marks shows the grade, the scopes and the next steps", () =>
  measuredProject.checkReport({}, async (page) => {
    await assertText(page, "#headline", /Grade F\s+50.0% of 4 functions score above the ceiling of 6/);
    assert.deepEqual(await getTexts(page, "#headline dt + dd"), ["2", "34", "–", "4"]);
    await assertText(page, "#freshness", /^Fresh/);
    assert.deepEqual(await getTexts(page, "#scopes .grade"), ["F", "A+"]);
    await assertText(page, "#scopes", /tools complexity only/);
    await assertText(page, "#trend", /needs two runs. Each crapgate coverage[^]*crapgate ratchet seed/);
    assert.deepEqual(await getTexts(page, "#worklist .name"), ["legacy", "untested"]);
  }));

test("the table sorts with missing values last, and filters", () =>
  measuredProject.checkReport({}, async (page) => {
    assert.deepEqual(await getFunctionNames(page), ["legacy", "untested", "build", "plain"]);
    await page.click("#grid th :text('Coverage')");
    assert.deepEqual(await getFunctionNames(page), ["plain", "legacy", "untested", "build"]);
    await page.click("#grid th :text('Coverage')");
    assert.deepEqual(await getFunctionNames(page), ["untested", "legacy", "plain", "build"]);
    assert.deepEqual(await getTexts(page, "[aria-sort=ascending]"), ["Coverage"]);
    await page.fill("#search", "CART/ .py");
    assert.deepEqual(await getFunctionNames(page), ["legacy", "plain"]);
    await page.selectOption("#status", "Over the ceiling");
    assert.deepEqual(await getFunctionNames(page), ["legacy"]);
    await assertText(page, "#count", /^1 of 4 functions$/);
    await page.selectOption("#scope", "tools");
    assert.deepEqual(await getFunctionNames(page), []);
    assert.ok(await page.isVisible("#no-match"));
  }));

test("the detail dialog shows source, uncovered lines, decisions and advice", () =>
  measuredProject.checkReport({}, async (page) => {
    await page.click("#worklist :text-is('legacy')");
    assert.equal((await getTexts(page, ".source .text")).join("\n"), buildPythonFunction("legacy", 8).trimEnd());
    assert.deepEqual(await getTexts(page, ".source .missed th"), ["6", "7", "8", "9"]);
    assert.deepEqual(await getTexts(page, ".source tr:has(.cost) th"), ["2", "3", "4", "5", "6", "7", "8"]);
    await assertText(page, ".steps", /^A\s+Extract lines \d-\d: the new function has ccn/);
    await page.setViewportSize({ width: 1200, height: 300 });
    await page.click(".steps button");
    assert.ok((await page.locator("#range-A").boundingBox()).y < 250);
    await assertText(page, ".command", /^crapgate explain app\/cart\/legacy.py legacy$/);
    await page.click("dialog :text('Close')");
    await page.click("#grid :text-is('plain')");
    await assertText(page, "dialog", /does not hold its source.*up to 1 MB/);
  }));

test("the plot draws each function on the correct side of the curve, and opens its details", () =>
  measuredProject.checkReport({}, async (page) => {
    await page.waitForSelector("#plot .curve", { state: "attached" });
    const isInRegion = (marks) =>
      marks.map((mark) => {
        const { x, y, width, height } = mark.getBBox();
        const center = new DOMPoint(x + width / 2, y + height / 2 - 1);
        return document.querySelector("#plot .region").isPointInFill(center);
      });
    assert.deepEqual(await page.$$eval("#plot .mark.over", isInRegion), [true, true]);
    assert.deepEqual(await page.$$eval("#plot .mark:not(.over)", isInRegion), [false]);
    await page.click("#plot .mark:not(.over)");
    await assertText(page, "#detail-title", /^plain$/);
  }));

test("treemap areas are proportional to CRAP load, and the keyboard navigates directories", () =>
  measuredProject.checkReport({}, async (page) => {
    const locateTile = (name) => page.locator(`#tiles [aria-label^="${name},"]`);
    const getArea = (name) => locateTile(name).evaluate((tile) => tile.offsetWidth * tile.offsetHeight);
    assert.ok(Math.abs((await getArea("app/")) / (await getArea("tools/build.py")) - 30 / 4) < 0.2);
    await locateTile("cart/").press("Enter");
    assert.deepEqual(await getTexts(page, "#trail > *"), ["All", "app", "cart"]);
    await page.click("#list-folder");
    assert.deepEqual(await getFunctionNames(page), ["legacy", "plain"]);
    await locateTile("tax/plain.py").press("Enter");
    assert.deepEqual(await getFunctionNames(page), ["plain"]);
    await page.press("#selection", "Enter");
    assert.equal((await getFunctionNames(page)).length, 4);
    await locateTile("legacy.py").press("Escape");
    assert.deepEqual(await getTexts(page, "#trail > *"), ["All", "app"]);
  }));

test("the theme follows the system setting and the toggle, and is light in print", () =>
  measuredProject.checkReport({ colorScheme: "dark" }, async (page) => {
    const isDark = () => page.$eval(".card", (card) => getComputedStyle(card).backgroundColor.match(/\d+/)[0] < 128);
    assert.equal(await isDark(), true);
    await page.emulateMedia({ media: "print" });
    assert.equal(await isDark(), false);
    await page.emulateMedia({ media: "screen" });
    await page.press("#theme", "Space");
    assert.equal(await isDark(), false);
  }));

test("the totals are shown with JavaScript disabled", () =>
  measuredProject.checkReport({ javaScriptEnabled: false }, (page) =>
    assertText(page, "body", /4 functions scored.*2 over the ceiling, CRAP load 34.00, grade F/),
  ));

test("the content security policy blocks injected scripts and images", () =>
  measuredProject.checkReport({}, async (page, unexpectedEvents) => {
    const outcome = await page.evaluate(async () => {
      document.body.append(Object.assign(document.createElement("script"), { text: "window.ran = true" }));
      const image = Object.assign(new Image(), { src: "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>" });
      return [
        window.ran ?? false,
        await image.decode().then(
          () => "shown",
          () => "refused",
        ),
      ];
    });
    assert.deepEqual(outcome, [false, "refused"]);
    page.removeAllListeners();
    unexpectedEvents.length = 0;
  }));

test("two runs give a trend chart, and two ratchet commits give a burn-down chart", async () => {
  const project = createSampleProject();
  project.runJson("coverage");
  project.runJson("ratchet", "seed");
  project.writeFiles({ "unit.info": buildReport(3) });
  project.commitAll();
  project.runJson("verify");
  project.commitAll();
  await project.checkReport(PHONE_OPTIONS, async (page) => {
    assert.deepEqual(await getTexts(page, "#trend h3 span"), ["2 → 1", "34 → 25", "2 → 1 marks"]);
    await page.waitForSelector("#trend .series-debt .point");
    assert.equal(await page.locator("#trend .point").count(), 6);
    await assertText(page, "#headline", /▼ −9 since run 1/);
    await assertText(page, "#freshness", /HEAD has moved/);
    await page.click("#runs summary");
    await assertNoHorizontalScroll(page);
  });
});

test("an inventory run shows complexity, but no score or grade", async () => {
  const project = createSampleProject();
  project.runJson("inventory");
  await project.checkReport({}, async (page) => {
    await assertText(page, "#headline", /No grade[^]*Too complex\s+1\b/);
    await assertText(page, "#freshness", /complexity only.*crapgate coverage/);
    await page.waitForSelector("#plot rect.over");
    assert.deepEqual(await getFunctionNames(page), ["legacy", "build", "untested", "plain"]);
    assert.ok(!(await getTexts(page, "#grid th")).includes("CRAP"));
    await page.click("#row-0");
    await assertText(page, "dialog", /Uncovered lines are not marked/);
  });
});

test("a run with no function has no grade", async () => {
  const project = new TestProject({
    "crapgate.toml": buildScope("app", "coverage_optional = true"),
    "app/a.py": "x = 1\n",
  });
  project.runJson("inventory");
  await project.checkReport({}, (page) => assertText(page, "#headline", /No grade\s+No function was found/));
});

test("names, paths and source are escaped, and long ones fit a phone viewport", async () => {
  const markup = "<img src=x onerror=alert(1)>";
  const text = `</script><!--<script>alert(1)</script>${markup}{{script}}&amp;`;
  const directory = `${markup}${"w".repeat(80)}`;
  const name = "long_name".repeat(30);
  const file = `${directory}/<!--<b>\u202eyp.\u2066.py`;
  const source = buildPythonFunction(name, 9).replace("(x):\n", `(x, y='${text}'):\n    # \u202e\u001b[0m ${text}\n`);
  const files = { "crapgate.toml": buildScope(directory, "coverage_optional = true"), [file]: source };
  const project = new TestProject(files, `<b>{{data}}${markup}`);
  project.runJson("coverage");
  project.writeFiles({ [file]: `${source}# edited\n` });
  await project.checkReport(PHONE_OPTIONS, async (page) => {
    assert.equal(await page.title(), `<b>{{data}}${markup} · crapgate report`);
    assert.deepEqual(await getTexts(page, "#grid .place"), [`${directory}/<!--<b>\\u{202e}yp.\\u{2066}.py:1`]);
    await page.click("#tiles button");
    await assertNoHorizontalScroll(page);
    await page.click("#row-0");
    assert.equal((await getTexts(page, ".source .text"))[1], `    # \\u{202e}\\u{1b}[0m ${text}`);
    assert.deepEqual(await getTexts(page, "#detail-title"), [`${name}(x, y='${text}')`]);
    await assertNoHorizontalScroll(page);
    assert.equal(await page.locator("img").count(), 0);
    assert.equal(await page.locator("script").count(), 2);
    assert.doesNotMatch(await page.$eval("main", (main) => main.outerHTML), /\p{Bidi_Control}/u);
  });
});

test("a long table renders only visible rows, and keyboard and wheel reach the last row", async () => {
  const buildFunctions = (fileIndex) =>
    Array.from({ length: 50 }, (_, index) => buildPythonFunction(`f${fileIndex}_${index}`, 1));
  const files = Array.from({ length: 60 }, (_, index) => [`app/${100 + index}.py`, buildFunctions(index).join("")]);
  const project = new TestProject({
    "crapgate.toml": buildScope("app", "coverage_optional = true"),
    ...Object.fromEntries(files),
  });
  project.runJson("coverage");
  await project.checkReport({}, async (page) => {
    assert.ok((await getFunctionNames(page)).length < 50);
    await page.focus("#status");
    for (const key of ["Tab", "ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
    await assertText(page, "#detail-title", /^f0_2$/);
    for (const key of ["Escape", "End", "ArrowUp", "Enter"]) await page.keyboard.press(key);
    await assertText(page, "#detail-title", /^f59_48$/);
    for (const key of ["Escape", "Home"]) await page.keyboard.press(key);
    await page.hover("#row-3");
    await page.mouse.wheel(0, 1e6);
    const lastRow = await page.locator("#row-2999").boundingBox();
    const viewport = await page.locator("#viewport").boundingBox();
    assert.ok(Math.abs(lastRow.y + lastRow.height - viewport.y - viewport.height) < 3);
    await page.evaluate(() => window.dispatchEvent(new Event("beforeprint")));
    assert.equal((await getFunctionNames(page)).length, 100);
    await page.click("#tiles [aria-label^='21 more']");
    assert.equal(await page.locator("#tiles button").count(), 21);
  });
});
