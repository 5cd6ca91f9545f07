// Parses the report's embedded JSON, which `data.rs` writes, and declares its types.

/**
 * @typedef {{functions: number, over_target: number, crap_load: number, grade: string | null}} Totals
 * @typedef {Totals & {id: number, commit: string, created_at: string}} RunTotals
 * @typedef {"ok" | "decompose" | "split-lines" | "add-tests"} Remedy
 * @typedef {[line: number, kind: string, cost: number, taken: "yes" | "partly" | "no" | null]} Decision
 * @typedef {{id: number, risk: number, commits: number, authors: number}} WorklistItem
 * @typedef {[seconds: number, marks: number, load: number]} DebtPoint
 * @typedef {[path: string, scope: string, ceiling: number, argument: string | null]} PackedFile
 * @typedef {[file: number, name: string, line: number, ccn: number, cognitive: number, nloc: number,
 *   cov: number | null, crap: number | null, flag: string | null, remedy: Remedy | null]} PackedFunction
 */

/**
 * The source of one function, with its coverage gaps and advice. `id` is an index into `Report.functions`.
 * @typedef {object} Listing
 * @property {number} id
 * @property {string} long_name
 * @property {string} argument
 * @property {number} first_line
 * @property {string} source
 * @property {boolean} edited
 * @property {number | null} mark
 * @property {{missed: number[], partial: [line: number, taken: number, total: number][]} | null} gaps
 * @property {string} [gaps_note]
 * @property {{decisions: Decision[], steps: string[], extractions: [number, number][]} | null} advice
 * @property {string} [advice_note]
 */

/**
 * @typedef {object} Report
 * @property {string} version
 * @property {{id: number, kind: string, commit: string, created_at: string}} run
 * @property {number} target
 * @property {number} churn_months
 * @property {number} source_budget
 * @property {number} worst_listed
 * @property {number | null} marks
 * @property {Totals} totals
 * @property {Record<string, Totals>} scopes Only the scopes that have scores.
 * @property {{text: string, command: string}[]} caveats
 * @property {PackedFile[]} files
 * @property {PackedFunction[]} functions
 * @property {WorklistItem[]} worklist
 * @property {number} worklist_total
 * @property {Listing[]} listings
 * @property {RunTotals[]} trend
 * @property {DebtPoint[]} burn_down
 */

/** @typedef {ReturnType<typeof unpackFunction>} FunctionEntry One function. A value that was not measured is null. */

/** @type {Report} */
export const report = JSON.parse(document.getElementById("data")?.textContent ?? "");

const files = report.files.map(([path, scope, ceiling, argument]) => ({
  path,
  scope,
  ceiling,
  argument: argument ?? path,
}));
const listingsById = new Map(report.listings.map((listing) => [listing.id, listing]));

/**
 * @param {PackedFunction} packedFunction
 * @param {number} id The function's index in `report.functions`.
 */
function unpackFunction([fileIndex, name, line, ccn, cognitive, nloc, coverage, crap, flag, remedy], id) {
  const file = files[fileIndex];
  const isOverCeiling = remedy !== null && remedy !== "ok";
  const searchText = `${name} ${file.path}`.toLowerCase();
  const listing = listingsById.get(id);
  return {
    id,
    file,
    name,
    line,
    ccn,
    cognitive,
    nloc,
    coverage,
    crap,
    flag,
    remedy,
    isOverCeiling,
    searchText,
    listing,
  };
}

/** Sorted by path, then by line. */
export const allFunctions = report.functions.map(unpackFunction);
export const hasScores = report.totals.grade !== null;
export const hasCoverage = allFunctions.some((entry) => entry.coverage !== null);
export const scopeNames = [...new Set(files.map((file) => file.scope))].sort();

/**
 * Returns the CRAP score of `entry`. If it has none, returns its complexity, which is the score's lower bound.
 * @param {FunctionEntry} entry
 */
export const getLoad = (entry) => entry.crap ?? entry.ccn;

/**
 * @template T, K
 * @param {T[]} items
 * @param {(item: T) => K} getKey
 */
export function groupBy(items, getKey) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = getKey(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} getValue
 */
export const sumBy = (items, getValue) => items.reduce((total, item) => total + getValue(item), 0);

/** @param {FunctionEntry[]} entries */
export const countOverCeiling = (entries) => sumBy(entries, (entry) => Number(entry.isOverCeiling));

/**
 * Returns the distinct ceilings of `entries`, in ascending order.
 * @param {FunctionEntry[]} entries
 */
export const listCeilings = (entries) =>
  [...new Set(entries.map((entry) => entry.file.ceiling))].sort((left, right) => left - right);
