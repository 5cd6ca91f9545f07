// The dialog for one function: its metrics, its refactoring advice, and its annotated source.

import { groupBy, report, sumBy } from "./data.js";
import {
  createButton,
  createCode,
  createHtml,
  createLegendItem,
  formatDecimal,
  formatInteger,
  formatPercent,
  formatSentence,
  getElement,
  setChildren,
} from "./dom.js";

/** @import { Decision, FunctionEntry, Listing } from "./data.js" */

const REMEDY_DESCRIPTIONS = {
  ok: "It is within its ceiling.",
  decompose: "Its complexity alone is over the ceiling, so no test can bring it under. Split it.",
  "add-tests": "It is simple enough: tests will bring it under the ceiling.",
  "split-lines":
    "It shares its lines with another function, so coverage cannot tell them apart. Give it lines of its own.",
};
/** Each suggested extraction has the same label in the list of steps and beside the source. */
const EXTRACTION_LABELS = "ABC";

const detailDialog = /** @type {HTMLDialogElement} */ (getElement("detail"));
detailDialog.addEventListener("click", (event) => {
  // The dialog's children cover it completely, so a click whose target is the dialog was on the backdrop.
  if (event.target === detailDialog) detailDialog.close();
});

/** @param {FunctionEntry} entry */
export function showDetail(entry) {
  setChildren(detailDialog, [createDetailHeader(entry), createDetailBody(entry)]);
  detailDialog.showModal();
}

/** @param {FunctionEntry} entry */
function createDetailHeader({ name, file, line, listing }) {
  return createHtml("header", {}, [
    createHtml("div", {}, [
      createHtml("h2", { id: "detail-title" }, [listing?.long_name ?? name]),
      createHtml("p", { class: "muted" }, [`${file.path}:${listing?.first_line ?? line}`]),
    ]),
    createButton({}, ["Close"], () => detailDialog.close()),
  ]);
}

/** @param {FunctionEntry} entry */
function createDetailBody(entry) {
  const { file, line, listing, remedy } = entry;
  const sourceElements = listing
    ? [createAdviceSteps(listing), ...createListingNotes(listing), createSourceLegend(listing), createSource(listing)]
    : [createHtml("p", { class: "muted" }, [`This page does not hold its source. ${describeSourceLimits()}`])];
  const explainCommand = `crapgate explain ${file.argument} ${listing?.argument ?? line}`;
  return createHtml("div", { class: "detail-body", tabindex: 0, autofocus: "" }, [
    createFunctionMetrics(entry),
    createHtml("p", { class: "remedy" }, [remedy ? REMEDY_DESCRIPTIONS[remedy] : "This run has no score for it."]),
    ...sourceElements,
    createHtml("p", { class: "command" }, [createCode(explainCommand)]),
  ]);
}

/** @param {FunctionEntry} entry */
function createFunctionMetrics({ crap, coverage, flag, ccn, cognitive, nloc, file, listing }) {
  const metrics = [
    ["CRAP", crap === null ? null : formatDecimal(crap)],
    ["Ceiling", formatInteger(file.ceiling)],
    ["Complexity", formatInteger(ccn)],
    ["Coverage", flag === "measured" ? formatPercent(coverage ?? 0) : flag],
    ["Cognitive", formatInteger(cognitive)],
    ["Lines", formatInteger(nloc)],
    ["Marked at", listing?.mark ? formatDecimal(listing.mark) : null],
  ];
  const items = metrics
    .filter(([, value]) => value !== null)
    .map(([name, value]) => createHtml("div", {}, [createHtml("dt", {}, [name]), createHtml("dd", {}, [value])]));
  return createHtml("dl", { class: "metrics" }, items);
}

/** Returns a sentence that says which functions have their source embedded in the page. */
export const describeSourceLimits = () =>
  `Source is included for the worklist and the ${report.worst_listed} worst functions over the ceiling, ` +
  `up to ${report.source_budget / 1e6} MB in all.`;

/**
 * Splits `text` at backticks, and wraps each quoted span in a `<code>` element.
 * @param {string} text
 */
const parseInlineCode = (text) => text.split("`").map((span, index) => (index % 2 ? createCode(span) : span));

/** @param {Listing} listing */
function createAdviceSteps({ advice }) {
  if (!advice?.steps.length) return null;
  // `advice.steps` starts with one step for each of `advice.extractions`, in the same order.
  const items = advice.steps.map((step, index) =>
    createHtml("li", {}, [
      index < advice.extractions.length && createExtractionLink(EXTRACTION_LABELS[index]),
      createHtml("span", {}, parseInlineCode(formatSentence(step))),
    ]),
  );
  return createHtml("ul", { class: "steps" }, items);
}

/**
 * Creates a button that scrolls to the source lines of an extraction.
 * @param {string} label One of `EXTRACTION_LABELS`.
 */
const createExtractionLink = (label) =>
  createButton({ class: "range-label", title: "Show these lines" }, [label], () =>
    getElement(`range-${label}`).scrollIntoView(),
  );

/** @param {Listing} listing */
function createListingNotes({ edited, gaps_note, advice_note }) {
  const notes = [];
  if (edited) notes.push("It was edited after the run: the source is the newer one, and the figures are the run's.");
  if (gaps_note) notes.push(`Uncovered lines are not marked: ${gaps_note}.`);
  if (advice_note) notes.push(`Decisions are not marked, and there is no advice: ${advice_note}.`);
  return notes.map((note) => createHtml("p", { class: "muted" }, parseInlineCode(note)));
}

/** @param {Listing} listing */
const createSourceLegend = ({ gaps, advice }) =>
  createHtml("ul", { class: "legend" }, [
    advice &&
      createHtml("li", {}, [createHtml("span", { class: "cost" }, ["+1"]), "decision, and what it adds to complexity"]),
    gaps && createLegendItem("missed", "never ran"),
    gaps && createLegendItem("partial", "a branch was not taken"),
  ]);

/** @param {Listing} listing */
function createSource(listing) {
  const lines = listing.source.split("\n");
  const commonIndent = measureCommonIndent(lines);
  const decisionsByLine = groupBy(listing.advice?.decisions ?? [], ([lineNumber]) => lineNumber);
  const gapsByLine = mapGapsByLine(listing);
  const rows = lines.map((text, index) => {
    const lineNumber = listing.first_line + index;
    const [gapClass, gapLabel] = gapsByLine.get(lineNumber) ?? [null, null];
    return createHtml("tr", { class: gapClass }, [
      createExtractionCell(listing, lineNumber),
      createHtml("th", { scope: "row" }, [String(lineNumber)]),
      createHtml("td", { class: "gap", title: gapLabel }, [
        gapLabel && createHtml("span", { class: "visually-hidden" }, [gapLabel]),
      ]),
      createHtml("td", { class: "decisions" }, [createCostBadge(decisionsByLine.get(lineNumber))]),
      createHtml("td", { class: "text" }, [text.slice(commonIndent)]),
    ]);
  });
  const attributes = { class: "source", tabindex: 0, role: "region", "aria-label": "Source" };
  return createHtml("div", attributes, [createHtml("table", {}, [createHtml("tbody", {}, rows)])]);
}

/**
 * Returns the smallest number of leading spaces and tabs among the `lines` that are not blank.
 * @param {string[]} lines
 */
function measureCommonIndent(lines) {
  let indent = Infinity;
  for (const line of lines) {
    if (line.trim()) indent = Math.min(indent, line.search(/[^ \t]/));
  }
  return indent;
}

/** @param {Listing} listing */
function mapGapsByLine({ gaps }) {
  /** @type {Map<number, [className: string, label: string]>} */
  const gapsByLine = new Map();
  if (!gaps) return gapsByLine;
  for (const [lineNumber, takenCount, branchCount] of gaps.partial) {
    gapsByLine.set(lineNumber, ["partial", `${takenCount} of ${branchCount} branches taken`]);
  }
  for (const lineNumber of gaps.missed) gapsByLine.set(lineNumber, ["missed", "never ran"]);
  return gapsByLine;
}

/**
 * Creates the gutter cell that shows whether `lineNumber` is in a suggested extraction.
 * @param {Listing} listing
 * @param {number} lineNumber
 */
function createExtractionCell({ advice }, lineNumber) {
  for (const [index, [firstLine, lastLine]] of (advice?.extractions ?? []).entries()) {
    if (lineNumber < firstLine || lineNumber > lastLine) continue;
    const label = EXTRACTION_LABELS[index];
    const badge =
      lineNumber === firstLine && createHtml("span", { class: "range-label", id: `range-${label}` }, [label]);
    return createHtml("td", { class: "range inside" }, [badge]);
  }
  return createHtml("td", { class: "range" });
}

/**
 * Creates the badge that shows how much one line adds to the complexity.
 * @param {Decision[] | undefined} decisions The decisions on that line.
 */
function createCostBadge(decisions) {
  if (!decisions) return null;
  const title = decisions.map(([, kind, , taken]) => (taken ? `${kind} (taken: ${taken})` : kind)).join(", ");
  return createHtml("span", { class: "cost", title }, [`+${sumBy(decisions, ([, , cost]) => cost)}`]);
}
