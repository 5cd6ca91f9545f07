// Runs the real binary in a temporary repository, and opens its report in headless Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const binaryPath = process.env.CRAPGATE ?? assert.fail("CRAPGATE must name the binary; `make browser` sets it");
const executablePath =
  ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => process.env.PATH.split(path.delimiter).map((directory) => path.join(directory, name)))
    .find((file) => fs.existsSync(file)) ?? assert.fail("chromium is not on PATH");

const home = fs.mkdtempSync(path.join(os.tmpdir(), "crapgate-browser-"));
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
after(async () => {
  await browser.close();
  fs.rmSync(home, { recursive: true });
});

export const buildScope = (name, extraConfig = "") =>
  `[[scope]]\nname = '''${name}'''\npaths = ['''${name}''']\nlanguages = ['python']\n${extraConfig}\n`;
export const UNIT_LANE =
  "[[lane]]\nname = 'unit'\ncommand = 'cp unit.info out.info'\nartifact = 'out.info'\nscopes = ['app']\n";

/** Builds a Python function whose complexity and statement count both equal `ccn`. */
export function buildPythonFunction(name, ccn) {
  const branches = Array.from({ length: ccn - 1 }, (_, index) => `    if x == ${index}: x = '${name}'\n`);
  return `def ${name}(x):\n${branches.join("")}    return x\n`;
}

export class TestProject {
  constructor(files, name = "shop") {
    this.root = path.join(fs.mkdtempSync(path.join(home, "case-")), name);
    this.writeFiles({ ".gitignore": "out.info\n", ...files });
    this.runCommand("git", "init", "-q", "-b", "main");
    this.commitAll();
  }

  writeFiles(files) {
    for (const [name, text] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(path.join(this.root, name)), { recursive: true });
      fs.writeFileSync(path.join(this.root, name), text);
    }
  }

  runCommand(program, ...args) {
    const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1" };
    return execFileSync(program, args, { cwd: this.root, env, encoding: "utf8", stdio: "pipe" });
  }

  commitAll() {
    this.runCommand("git", "add", "-A");
    this.runCommand("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "change");
  }

  runJson(...args) {
    return JSON.parse(this.runCommand(binaryPath, ...args, "--json"));
  }

  /**
   * Opens the report in a browser context with `options`, and calls `check` with the page. Fails if
   * the page logs a message, throws, makes a request or opens a dialog.
   */
  async checkReport(options, check) {
    const reportUrl = pathToFileURL(this.runJson("report").path).href;
    const context = await browser.newContext({ viewport: { width: 1200, height: 800 }, offline: true, ...options });
    const page = await context.newPage();
    const unexpectedEvents = [];
    page.on("console", (message) => unexpectedEvents.push(message.text()));
    page.on("pageerror", (error) => unexpectedEvents.push(error.message));
    page.on("request", (request) => {
      if (request.url() !== reportUrl) unexpectedEvents.push(request.url());
    });
    page.on("dialog", (dialog) => {
      unexpectedEvents.push(dialog.message());
      return dialog.dismiss();
    });
    try {
      await page.goto(reportUrl);
      await check(page, unexpectedEvents);
    } finally {
      await context.close();
      assert.deepEqual(unexpectedEvents, []);
    }
  }
}

export const getTexts = (page, selector) => page.locator(selector).allTextContents();
export const getFunctionNames = (page) => getTexts(page, "#grid .name");

export async function assertText(page, selector, pattern) {
  assert.match(await page.locator(selector).innerText(), pattern);
}

export async function assertNoHorizontalScroll(page) {
  const hasOverflow = (element) => element.scrollWidth > element.clientWidth;
  for (const element of await page.locator("html, .card, #viewport, dialog[open], dialog[open] .detail-body").all()) {
    assert.equal(await element.evaluate(hasOverflow), false, await element.evaluate((node) => node.id || node.tagName));
  }
}
