// The sortable, filterable table of all functions. It is virtualized: only rows near the viewport are in the DOM.

import { allFunctions, report, scopeNames } from "./data.js";
import { describeSourceLimits, showDetail } from "./detail.js";
import { createButton, createHtml, formatCount, formatInteger, getElement, setAttributes, setChildren } from "./dom.js";
import { REMEDY_LABELS, createFunctionRow, defaultSortColumn, tableColumns } from "./rows.js";

/** @import { FunctionEntry } from "./data.js" */
/** @import { Column } from "./rows.js" */

// These two heights are in pixels, and must match functions.css.
const ROW_HEIGHT = 48;
const TABLE_HEADER_HEIGHT = 36;
/** The number of rows rendered above and below the viewport. */
const OVERSCAN_ROW_COUNT = 8;
const MAX_PRINTED_ROWS = 100;

/** @type {[label: string, predicate: (entry: FunctionEntry) => boolean][]} */
const STATUS_FILTERS = [
  ["Any status", () => true],
  ["Over the ceiling", (entry) => entry.isOverCeiling],
  [REMEDY_LABELS.decompose, (entry) => entry.remedy === "decompose"],
  [REMEDY_LABELS["add-tests"], (entry) => entry.remedy === "add-tests"],
  [REMEDY_LABELS["split-lines"], (entry) => entry.remedy === "split-lines"],
  ["No coverage at all", (entry) => entry.coverage === 0],
  ["Within the ceiling", (entry) => entry.remedy === "ok"],
  ["Source included", (entry) => entry.listing !== undefined],
];
/** The options of the status menu: "Any status", and each filter that matches at least one function. */
const statusOptions = STATUS_FILTERS.filter(([, predicate], index) => index === 0 || allFunctions.some(predicate));

const viewport = getElement("viewport");
const grid = getElement("grid");
const searchInput = /** @type {HTMLInputElement} */ (getElement("search"));
const statusSelect = /** @type {HTMLSelectElement} */ (getElement("status"));
const scopeSelect = /** @type {HTMLSelectElement} */ (getElement("scope"));

const tableState = {
  sortColumn: defaultSortColumn,
  isDescending: true,
  sortedEntries: allFunctions,
  /** The elements of `sortedEntries` that pass every filter. */
  filteredEntries: allFunctions,
  /** The index in `filteredEntries` of the row that has the keyboard cursor. */
  cursorIndex: 0,
  /** The functions passed to `showSelection`, or null if there is no such filter. */
  selection: /** @type {Set<FunctionEntry> | null} */ (null),
};

/** Null keys sort last in both directions. The sort is stable, so equal keys stay sorted by path and line. */
function sortEntries() {
  const keysById = allFunctions.map(tableState.sortColumn.getSortKey);
  const direction = tableState.isDescending ? -1 : 1;
  tableState.sortedEntries = [...allFunctions].sort((left, right) => {
    const leftKey = keysById[left.id];
    const rightKey = keysById[right.id];
    if (leftKey === null || rightKey === null) return Number(leftKey === null) - Number(rightKey === null);
    return direction * (Number(leftKey > rightKey) - Number(leftKey < rightKey));
  });
  const sortOrder = tableState.isDescending ? "descending" : "ascending";
  for (const [index, headerCell] of grid.querySelectorAll("th").entries()) {
    setAttributes(headerCell, { "aria-sort": tableColumns[index] === tableState.sortColumn ? sortOrder : null });
  }
  filterEntries();
}

function filterEntries() {
  const searchTerms = searchInput.value.toLowerCase().split(/\s+/).filter(Boolean);
  const [, matchesStatus] = statusOptions[statusSelect.selectedIndex];
  // The first option is "Any scope".
  const scope = scopeSelect.selectedIndex > 0 ? scopeNames[scopeSelect.selectedIndex - 1] : null;
  tableState.filteredEntries = tableState.sortedEntries.filter(
    (entry) =>
      matchesStatus(entry) &&
      (scope === null || entry.file.scope === scope) &&
      (tableState.selection?.has(entry) ?? true) &&
      searchTerms.every((term) => entry.searchText.includes(term)),
  );
  tableState.cursorIndex = 0;
  viewport.scrollTop = 0;

  const matchCount = tableState.filteredEntries.length;
  const totalText = formatCount(allFunctions.length, "function");
  const countText = matchCount === allFunctions.length ? totalText : `${formatInteger(matchCount)} of ${totalText}`;
  setChildren(getElement("count"), [countText]);
  getElement("no-match").hidden = matchCount > 0;
  setAttributes(grid, { "aria-rowcount": matchCount + 1 });
  renderVisibleRows();
}

function renderVisibleRows() {
  const startIndex = Math.max(0, Math.floor(viewport.scrollTop / ROW_HEIGHT) - OVERSCAN_ROW_COUNT);
  renderRows(startIndex, startIndex + Math.ceil(window.innerHeight / ROW_HEIGHT) + 2 * OVERSCAN_ROW_COUNT);
}

/**
 * Renders a slice of `tableState.filteredEntries`, between spacers that have the height of the other rows.
 * @param {number} startIndex
 * @param {number} endIndex Exclusive.
 */
function renderRows(startIndex, endIndex) {
  const { filteredEntries, cursorIndex } = tableState;
  const rows = filteredEntries.slice(startIndex, endIndex).map((entry, offset) => {
    const index = startIndex + offset;
    const row = createFunctionRow(entry, tableColumns);
    setAttributes(row, { id: `row-${index}`, "aria-rowindex": index + 2, "aria-selected": index === cursorIndex });
    row.addEventListener("click", () => moveCursor(index));
    return row;
  });
  const rowCountBelow = filteredEntries.length - startIndex - rows.length;
  // `setChildren` would empty the table first, which resets the scroll position.
  getElement("grid-body").replaceChildren(createSpacerRow(startIndex), ...rows, createSpacerRow(rowCountBelow));
  const cursorRow = grid.querySelector("[aria-selected=true]");
  setAttributes(grid, { "aria-activedescendant": cursorRow?.id ?? null });
}

/** @param {number} rowCount The number of rows that the spacer replaces. */
function createSpacerRow(rowCount) {
  const row = createHtml("tr", { class: "spacer", "aria-hidden": true });
  row.style.height = `${rowCount * ROW_HEIGHT}px`;
  return row;
}

/**
 * Moves the cursor to `index`, clamped to the table's rows, and scrolls that row into the viewport.
 * @param {number} index
 */
function moveCursor(index) {
  tableState.cursorIndex = Math.max(0, Math.min(tableState.filteredEntries.length - 1, index));
  const maxScrollTop = tableState.cursorIndex * ROW_HEIGHT;
  const minScrollTop = maxScrollTop + ROW_HEIGHT + TABLE_HEADER_HEIGHT - viewport.clientHeight;
  viewport.scrollTop = Math.min(maxScrollTop, Math.max(minScrollTop, viewport.scrollTop));
  renderVisibleRows();
}

/** @param {KeyboardEvent} event */
function handleGridKey(event) {
  const { filteredEntries, cursorIndex } = tableState;
  if (event.target !== grid || !filteredEntries.length) return;
  const rowsPerPage = Math.max(1, Math.floor((viewport.clientHeight - TABLE_HEADER_HEIGHT) / ROW_HEIGHT));
  /** @type {Record<string, number | undefined>} */
  const targetIndexByKey = {
    ArrowDown: cursorIndex + 1,
    ArrowUp: cursorIndex - 1,
    PageDown: cursorIndex + rowsPerPage,
    PageUp: cursorIndex - rowsPerPage,
    Home: 0,
    End: filteredEntries.length - 1,
    Enter: cursorIndex,
  };
  const targetIndex = targetIndexByKey[event.key];
  if (targetIndex === undefined) return;
  event.preventDefault();
  moveCursor(targetIndex);
  if (event.key === "Enter") showDetail(filteredEntries[cursorIndex]);
}

/**
 * Sorts by `column`, or reverses the order if the table is already sorted by it.
 * @param {Column} column
 */
function toggleSort(column) {
  tableState.isDescending = column === tableState.sortColumn ? !tableState.isDescending : Boolean(column.isNumeric);
  tableState.sortColumn = column;
  sortEntries();
}

/** @param {Column} column */
const createSortableHeader = (column) =>
  createHtml("th", { class: column.classes, scope: "col" }, [
    createButton({}, [column.heading], () => toggleSort(column)),
  ]);

/**
 * Filters the table to `entries`, clears the other filters, and scrolls to the table.
 * @param {string} label The text of the button that clears the selection.
 * @param {FunctionEntry[]} entries
 */
export function showSelection(label, entries) {
  tableState.selection = new Set(entries);
  searchInput.value = "";
  statusSelect.selectedIndex = 0;
  scopeSelect.selectedIndex = 0;
  const clearButton = getElement("selection");
  setAttributes(clearButton, { "aria-label": `Stop showing only ${label}` });
  setChildren(clearButton, [createHtml("span", {}, [label])]);
  clearButton.hidden = false;
  filterEntries();
  getElement("functions").scrollIntoView();
  grid.focus({ preventScroll: true });
}

function clearSelection() {
  tableState.selection = null;
  getElement("selection").hidden = true;
  filterEntries();
  searchInput.focus();
}

function renderRowsForPrint() {
  renderRows(0, MAX_PRINTED_ROWS);
  const omittedCount = tableState.filteredEntries.length - MAX_PRINTED_ROWS;
  setChildren(getElement("print-note"), [
    omittedCount > 0 && `The other ${formatInteger(omittedCount)} are not printed.`,
  ]);
}

/** @param {string[]} labels */
const createOptions = (labels) => labels.map((label) => createHtml("option", {}, [label]));

export function renderTable() {
  const sourceIconNote = createHtml("span", { class: "source-icon" }, [
    ` marks the ${formatInteger(report.listings.length)} that have it.`,
  ]);
  setChildren(getElement("functions-note"), [`${describeSourceLimits()} `, sourceIconNote]);
  setChildren(statusSelect, createOptions(statusOptions.map(([label]) => label)));
  setChildren(scopeSelect, createOptions(["Any scope", ...scopeNames]));
  scopeSelect.hidden = scopeNames.length < 2;
  setChildren(getElement("grid-head"), [
    createHtml("tr", { "aria-rowindex": 1 }, tableColumns.map(createSortableHeader)),
  ]);
  // The height is independent of the filters, so that the page does not shift while the user types.
  viewport.style.height = `${TABLE_HEADER_HEIGHT + Math.max(2, allFunctions.length) * ROW_HEIGHT + 2}px`;

  for (const control of [searchInput, statusSelect, scopeSelect]) control.addEventListener("input", filterEntries);
  getElement("selection").addEventListener("click", clearSelection);
  viewport.addEventListener("scroll", renderVisibleRows);
  grid.addEventListener("keydown", handleGridKey);
  window.addEventListener("resize", renderVisibleRows);
  window.addEventListener("beforeprint", renderRowsForPrint);
  window.addEventListener("afterprint", renderVisibleRows);
  sortEntries();
}
