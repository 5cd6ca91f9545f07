// The summary sections: the run, the grade and totals, the freshness banner, the table of scopes, and the footer.

import { allFunctions, countOverCeiling, groupBy, hasScores, listCeilings, report, scopeNames } from "./data.js";
import {
  createButton,
  createCode,
  createGradeBadge,
  createHtml,
  createMeter,
  createTable,
  formatCount,
  formatDate,
  formatInteger,
  formatPercentOver,
  getElement,
  setChildren,
} from "./dom.js";
import { showSelection } from "./table.js";

/** @import { FunctionEntry, Totals } from "./data.js" */
/** @import { Child } from "./dom.js" */

export function renderSummary() {
  const { id, kind, commit, created_at } = report.run;
  const timeText = `${formatDate(created_at)}, ${new Date(created_at).toISOString().slice(11, 16)} UTC`;
  const time = createHtml("time", { datetime: created_at }, [timeText]);
  setChildren(getElement("run"), [`Run ${id} (${kind}) at `, createCode(commit), " · ", time]);
  setChildren(getElement("headline"), [
    createGradeSummary(),
    createHtml("dl", { class: "metrics" }, createHeadlineMetrics()),
  ]);
  renderFreshnessBanner();
  renderScopeTable();
  setChildren(getElement("footer"), [
    createHtml("p", {}, [
      "CRAP = ccn² × (1 − coverage)³ + ccn, where ccn is cyclomatic complexity. The load is the sum of all scores. ",
      "A grade is the share of functions over their ceiling: A+ for none, A under 2%, B under 5%, C under 10%, ",
      `D under 20%, else F. Written by crapgate ${report.version}.`,
    ]),
  ]);
}

function createGradeSummary() {
  const { grade } = report.totals;
  const title = createHtml("h2", {}, [hasScores ? `Grade ${grade}` : "No grade"]);
  const description = createHtml("p", { class: "muted" }, [describeGrade()]);
  return createHtml("div", { class: "grade-summary" }, [
    createGradeBadge(grade),
    createHtml("div", {}, [title, description]),
  ]);
}

function describeGrade() {
  if (!hasScores) return allFunctions.length ? "Nothing has been scored with coverage." : "No function was found.";
  const { functions, over_target } = report.totals;
  const ceilings = listCeilings(allFunctions);
  const ceilingText = ceilings.length > 1 ? "their scope's ceiling" : `the ceiling of ${ceilings[0] ?? report.target}`;
  return `${formatPercentOver(over_target, functions)} of ${formatCount(functions, "function")} score above ${ceilingText}.`;
}

/**
 * @param {string} name
 * @param {string} value
 * @param {Child} note
 */
const createMetric = (name, value, note) =>
  createHtml("div", {}, [
    createHtml("dt", {}, [name]),
    createHtml("dd", {}, [value]),
    createHtml("dd", { class: "note" }, [note]),
  ]);

function createHeadlineMetrics() {
  const { marks, totals } = report;
  const commonMetrics = [
    marks === null
      ? createMetric("Marked debt", "–", "no ratchet yet")
      : createMetric("Marked debt", formatInteger(marks), "held by the ratchet"),
    createMetric("Functions", formatInteger(allFunctions.length), `in ${formatCount(report.files.length, "file")}`),
  ];
  if (!hasScores) {
    return [
      createMetric("Too complex", formatInteger(countOverCeiling(allFunctions)), "whatever the coverage"),
      ...commonMetrics,
    ];
  }
  return [
    createMetric("Over the ceiling", formatInteger(totals.over_target), createDeltaNote("over_target")),
    createMetric("CRAP load", formatInteger(totals.crap_load), createDeltaNote("crap_load")),
    ...commonMetrics,
  ];
}

/**
 * Describes the change in one of the totals since the previous run.
 * @param {"over_target" | "crap_load"} field
 */
function createDeltaNote(field) {
  const runIndex = report.trend.findIndex((run) => run.id === report.run.id);
  if (runIndex < 1) return "no earlier run";
  const previousRun = report.trend[runIndex - 1];
  const delta = Math.round(report.totals[field]) - Math.round(previousRun[field]);
  if (delta === 0) return `same as run ${previousRun.id}`;
  const deltaText = (delta > 0 ? "▲ +" : "▼ −") + formatInteger(Math.abs(delta));
  return createHtml("span", {}, [
    createHtml("b", { class: delta > 0 ? "worse" : "better" }, [deltaText]),
    ` since run ${previousRun.id}`,
  ]);
}

function renderFreshnessBanner() {
  const banner = getElement("freshness");
  if (!report.caveats.length) {
    const text = " When this page was written, the run matched HEAD and every scored file.";
    banner.className = "banner fresh";
    setChildren(banner, [createHtml("p", {}, [createHtml("b", {}, ["Fresh."]), text])]);
    return;
  }
  const caveatsByCommand = groupBy(report.caveats, (caveat) => caveat.command);
  const items = [...caveatsByCommand].map(([command, caveats]) =>
    createHtml("li", {}, [`${caveats.map((caveat) => caveat.text).join(" ")} Run `, createCode(command), "."]),
  );
  banner.className = "banner stale";
  setChildren(banner, [
    createHtml("div", {}, [createHtml("b", {}, ["Read with care. "]), createHtml("ul", {}, items)]),
  ]);
}

function renderScopeTable() {
  const functionsByScope = groupBy(allFunctions, (entry) => entry.file.scope);
  const totalsByScope = new Map(Object.entries(report.scopes));
  /** @type {[string, string][]} */
  const columns = [
    ["Grade", "badge"],
    ["Scope", "label"],
    ["Over the ceiling", "number"],
    ["", "bar hide-small"],
    ["Functions", "number"],
    ["CRAP load", "number hide-small"],
    ["Ceiling", "number hide-small"],
  ];
  const rows = scopeNames.map((name) =>
    createScopeCells(name, functionsByScope.get(name) ?? [], totalsByScope.get(name)),
  );
  setChildren(getElement("scope-table"), [createTable(columns, rows)]);
}

/**
 * @param {string} name
 * @param {FunctionEntry[]} entries The scope's functions.
 * @param {Totals | undefined} totals Undefined if the scope has no scores.
 * @returns {Child[]}
 */
function createScopeCells(name, entries, totals) {
  const link = createButton({ class: "link" }, [name], () => showSelection(`scope ${name}`, entries));
  const label = createHtml("span", {}, [
    link,
    " ",
    createHtml("span", { class: "muted" }, [describeScopeCoverage(entries)]),
  ]);
  const functionCount = formatInteger(entries.length);
  const ceilings = listCeilings(entries).join(", ");
  if (!totals?.grade) return [createGradeBadge(null), label, "–", null, functionCount, "–", ceilings];
  const overCount = createHtml("span", {}, [
    formatInteger(totals.over_target),
    createHtml("span", { class: "percent muted" }, [formatPercentOver(totals.over_target, totals.functions)]),
  ]);
  const meter = createMeter(totals.over_target / totals.functions, "over");
  return [
    createGradeBadge(totals.grade),
    label,
    overCount,
    meter,
    functionCount,
    formatInteger(totals.crap_load),
    ceilings,
  ];
}

/**
 * Returns the reason that a scope has no measured coverage, or null if it has some.
 * @param {FunctionEntry[]} entries The scope's functions.
 */
function describeScopeCoverage(entries) {
  if (!entries.length) return "no functions";
  switch (entries[0].flag) {
    case null:
      return "not measured";
    case "cc-only":
      return "complexity only";
    case "no-lane":
      return "no lane";
    default:
      return null;
  }
}
