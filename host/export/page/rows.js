// The columns and rows of the two function tables, and the worklist section.

import { allFunctions, hasCoverage, hasScores, report, scopeNames } from "./data.js";
import { showDetail } from "./detail.js";
import {
  createButton,
  createHtml,
  createMeter,
  formatCount,
  formatDecimal,
  formatInteger,
  formatPercent,
  getElement,
  setChildren,
} from "./dom.js";

/** @import { FunctionEntry } from "./data.js" */
/** @import { Child } from "./dom.js" */

/**
 * @typedef {object} Column
 * @property {string} heading
 * @property {string} classes The CSS classes of its cells.
 * @property {boolean} [isNumeric] If true, the first click on the heading sorts in descending order.
 * @property {(entry: FunctionEntry) => Child[]} createCell
 * @property {(entry: FunctionEntry) => string | number | null} getSortKey
 */

export const REMEDY_LABELS = {
  ok: "OK",
  decompose: "Decompose",
  "add-tests": "Add tests",
  "split-lines": "Split lines",
};
/** The worklist's further rows are collapsed until the user expands them. */
const INITIAL_WORKLIST_ROW_COUNT = 10;

/**
 * @param {string} heading
 * @param {string} classes
 * @param {(entry: FunctionEntry) => number | null} getValue
 * @param {(value: number) => string} [formatValue]
 * @returns {Column}
 */
function createNumericColumn(heading, classes, getValue, formatValue = formatInteger) {
  return {
    heading,
    classes: `number ${classes}`,
    isNumeric: true,
    getSortKey: getValue,
    createCell(entry) {
      const value = getValue(entry);
      return [value === null ? "–" : formatValue(value)];
    },
  };
}

/**
 * The outer spans are right-to-left so that CSS truncates their start. The inner spans restore the reading order.
 * @param {FunctionEntry} entry
 * @returns {Child[]}
 */
const createFunctionCell = ({ name, file, line }) => [
  createHtml("span", { class: "name", title: name }, [createHtml("span", { dir: "ltr" }, [name])]),
  createHtml("span", { class: "place", title: file.path }, [
    createHtml("span", { dir: "ltr" }, [`${file.path}:${line}`]),
  ]),
];

/** @param {FunctionEntry} entry */
function createCoverageCell({ coverage, flag }) {
  if (coverage === null || flag === "no-lane") return [createHtml("span", { class: "muted" }, [flag ?? "–"])];
  return [createMeter(coverage, "hide-small"), createHtml("span", { class: "percent" }, [formatPercent(coverage)])];
}

/** @type {Column} */
const functionColumn = {
  heading: "Function",
  classes: "function",
  getSortKey: (entry) => entry.searchText,
  createCell: createFunctionCell,
};
/** @type {Column} */
const scopeColumn = {
  heading: "Scope",
  classes: "scope hide-medium",
  getSortKey: (entry) => entry.file.scope,
  createCell: (entry) => [entry.file.scope],
};
/** @type {Column} */
const coverageColumn = {
  heading: "Coverage",
  classes: "number coverage",
  isNumeric: true,
  getSortKey: (entry) => entry.coverage,
  createCell: createCoverageCell,
};
/** @type {Column} */
const remedyColumn = {
  heading: "Remedy",
  classes: "status hide-small",
  getSortKey: (entry) => entry.remedy,
  createCell: ({ remedy }) => [remedy ? createHtml("span", { class: `pill ${remedy}` }, [REMEDY_LABELS[remedy]]) : "–"],
};
const complexityColumn = createNumericColumn("CCN", "", (entry) => entry.ccn);
const crapColumn = createNumericColumn("CRAP", "score", (entry) => entry.crap, formatDecimal);
const linesColumn = createNumericColumn("Lines", "hide-medium", (entry) => entry.nloc);
const scopeColumns = scopeNames.length > 1 ? [scopeColumn] : [];
const scoreColumns = [...(hasScores ? [crapColumn] : []), complexityColumn, ...(hasCoverage ? [coverageColumn] : [])];

export const defaultSortColumn = scoreColumns[0];
/** The columns of the table of all functions. */
export const tableColumns = [
  functionColumn,
  ...scopeColumns,
  ...scoreColumns,
  createNumericColumn("Cognitive", "long-heading hide-medium", (entry) => entry.cognitive),
  linesColumn,
  remedyColumn,
];

/**
 * Creates a row that opens the detail dialog for `entry` when it is clicked.
 * @param {FunctionEntry} entry
 * @param {Column[]} columns
 */
export function createFunctionRow(entry, columns) {
  const cells = columns.map((column) => createHtml("td", { class: column.classes }, column.createCell(entry)));
  const row = createHtml("tr", {}, cells);
  if (entry.isOverCeiling) row.classList.add("over");
  if (entry.listing) row.classList.add("has-source");
  row.addEventListener("click", () => showDetail(entry));
  return row;
}

/** @returns {Column[]} */
function createWorklistColumns() {
  const itemsById = new Map(report.worklist.map((item) => [item.id, item]));
  return [
    // The button makes the row focusable. It needs no handler, because its click event bubbles to the row.
    { ...functionColumn, createCell: (entry) => [createHtml("button", { type: "button" }, createFunctionCell(entry))] },
    ...scopeColumns,
    createNumericColumn("Risk", "hide-small", (entry) => itemsById.get(entry.id)?.risk ?? null, formatDecimal),
    createNumericColumn("Commits", "long-heading hide-medium", (entry) => itemsById.get(entry.id)?.commits ?? null),
    ...scoreColumns,
    linesColumn,
    remedyColumn,
  ];
}

export function renderWorklist() {
  const { worklist, worklist_total, churn_months } = report;
  const note = getElement("worklist-note");
  const churnWindow = formatCount(churn_months, "month");
  if (!worklist.length) {
    setChildren(note, [`No complex function is in a file that changed in the last ${churnWindow}.`]);
    return;
  }
  setChildren(note, [
    `Complex code that keeps changing: risk is complexity weighted by the file's commits in the last ${churnWindow}. ` +
      `These are the riskiest ${formatInteger(worklist.length)} of ${formatInteger(worklist_total)}.`,
  ]);

  const columns = createWorklistColumns();
  const headerCells = columns.map(({ heading, classes }) =>
    createHtml("th", { class: classes, scope: "col" }, [heading]),
  );
  const rows = worklist.map((item) => createFunctionRow(allFunctions[item.id], columns));
  const table = createHtml("table", { class: "rows" }, [
    createHtml("thead", {}, [createHtml("tr", {}, headerCells)]),
    createHtml("tbody", {}, rows),
  ]);
  const extraRows = rows.slice(INITIAL_WORKLIST_ROW_COUNT);
  setChildren(getElement("worklist-table"), [table, extraRows.length > 0 && collapseRows(extraRows)]);
}

/**
 * Hides `rows`, and returns a button that shows them again.
 * @param {HTMLElement[]} rows
 */
function collapseRows(rows) {
  for (const row of rows) row.classList.add("collapsed");
  const expandButton = createButton({ class: "expand" }, [`Show the other ${rows.length}`], () => {
    for (const row of rows) row.classList.remove("collapsed");
    rows[0].querySelector("button")?.focus();
    expandButton.remove();
  });
  return expandButton;
}
