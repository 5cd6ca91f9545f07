// The trend section: line charts and tables of each run's totals, and of the number of ratchet marks over time.

import {
  attachTooltip,
  computeTicks,
  createChartSvg,
  createScale,
  createXAxisLabel,
  createYAxis,
  drawOnResize,
  formatCompact,
  formatPathData,
} from "./chart.js";
import { report } from "./data.js";
import {
  createCode,
  createHtml,
  createSvg,
  createTable,
  formatCount,
  formatDate,
  formatInteger,
  getElement,
  setChildren,
} from "./dom.js";

/** @import { PlotArea } from "./chart.js" */
/** @import { Child } from "./dom.js" */

/**
 * @typedef {object} Sample
 * @property {number} position The x value: the index of a run, or a time in seconds.
 * @property {number} value The y value.
 * @property {string} label
 * @property {string} note The second line of the tooltip.
 */

/** In a chart with more samples, a point is visible only on hover, because the points would hide the line. */
const MAX_VISIBLE_POINTS = 30;
const BURN_DOWN_TITLE = "Debt burn-down";

export function renderTrend() {
  const { trend, burn_down } = report;
  setChildren(getElement("trend-charts"), [...createRunPanels(), createBurnDownPanel()]);
  const details = getElement("runs");
  details.hidden = trend.length === 0 && burn_down.length === 0;
  details.append(
    createHtml("div", { class: "two-columns" }, [
      trend.length > 0 && createRunTable(),
      burn_down.length > 0 && createBurnDownTable(),
    ]),
  );
}

function createRunPanels() {
  if (report.trend.length < 2) {
    return [
      createEmptyPanel("Run by run", ["A trend needs two runs. Each ", createCode("crapgate coverage"), " adds one."]),
    ];
  }
  return [
    createChartPanel("Functions over the ceiling", listRunSamples("over_target"), "over"),
    createChartPanel("CRAP load", listRunSamples("crap_load"), "load"),
  ];
}

function createBurnDownPanel() {
  if (report.burn_down.length < 2) return createEmptyPanel(BURN_DOWN_TITLE, describeMissingBurnDown());
  return createChartPanel(BURN_DOWN_TITLE, listBurnDownSamples(), "debt");
}

/**
 * @param {"over_target" | "crap_load"} field
 * @returns {Sample[]}
 */
const listRunSamples = (field) =>
  report.trend.map((run, index) => ({
    position: index,
    value: run[field],
    label: `run ${run.id}`,
    note: `${formatDate(run.created_at)} · ${run.commit}`,
  }));

/** @returns {Sample[]} */
function listBurnDownSamples() {
  const samples = [];
  let latestSeconds = -Infinity;
  for (const [seconds, markCount, load] of report.burn_down) {
    // After a rebase, a commit's date may precede its parent's. The x values must not decrease.
    latestSeconds = Math.max(latestSeconds, seconds);
    samples.push({
      position: latestSeconds,
      value: markCount,
      label: formatDate(seconds * 1000),
      note: `${formatCount(markCount, "mark")} with a load of ${formatInteger(load)}`,
    });
  }
  return samples;
}

/** @returns {Child[]} */
function describeMissingBurnDown() {
  if (report.burn_down.length > 0) {
    const [seconds, markCount] = report.burn_down[0];
    return [
      `${formatCount(markCount, "mark")} since ${formatDate(seconds * 1000)}. The line starts when a commit changes them.`,
    ];
  }
  if (report.marks !== null) return ["The burn-down starts when the ratchet file is committed."];
  return [
    "No debt is marked. ",
    createCode("crapgate ratchet seed"),
    " marks the current debt, so that it can only shrink.",
  ];
}

/**
 * @param {string} title
 * @param {Child[]} message
 */
const createEmptyPanel = (title, message) =>
  createHtml("div", {}, [createHtml("h3", {}, [title]), createHtml("p", { class: "empty" }, message)]);

/**
 * @param {string} title
 * @param {Sample[]} samples
 * @param {"over" | "load" | "debt"} series
 */
function createChartPanel(title, samples, series) {
  const isBurnDown = series === "debt";
  const unit = isBurnDown ? " marks" : "";
  const changeText = `${formatInteger(samples[0].value)} → ${formatInteger(samples[samples.length - 1].value)}${unit}`;
  const container = createHtml("div", { class: `chart series-${series}` });
  drawOnResize(container, (width, height) => {
    const area = { left: 48, right: width - 8, top: 10, bottom: height - 28 };
    const elements = createLineChart(samples, area, isBurnDown);
    setChildren(container, [createChartSvg(width, height, `${title}: ${changeText}`, elements)]);
  });
  const heading = createHtml("h3", {}, [title, createHtml("span", { class: "muted" }, [changeText])]);
  return createHtml("div", {}, [heading, container]);
}

/**
 * @param {Sample[]} samples
 * @param {PlotArea} area
 * @param {boolean} isBurnDown If true, draws a filled step chart whose y axis starts at zero.
 */
function createLineChart(samples, area, isBurnDown) {
  const firstSample = samples[0];
  const lastSample = samples[samples.length - 1];
  const values = samples.map((sample) => sample.value);
  const maxValue = Math.max(...values);
  // The y axis spans at least 5% of `maxValue`, so that a negligible change does not look large.
  const ticks = computeTicks(isBurnDown ? 0 : Math.min(...values, maxValue * 0.95), maxValue);
  const scaleX = createScale([firstSample.position, lastSample.position], [area.left + 4, area.right]);
  const scaleY = createScale([ticks[0], ticks[ticks.length - 1]], [area.bottom, area.top]);

  const linePoints = [];
  for (const [index, { position, value }] of samples.entries()) {
    if (isBurnDown && index > 0) linePoints.push([scaleX(position), scaleY(samples[index - 1].value)]);
    linePoints.push([scaleX(position), scaleY(value)]);
  }
  const fillPoints = [
    ...linePoints,
    [scaleX(lastSample.position), scaleY(0)],
    [scaleX(firstSample.position), scaleY(0)],
  ];
  const pointClasses = samples.length > MAX_VISIBLE_POINTS ? "point hover-only" : "point";
  const circles = samples.map(({ position, value, label, note }) => {
    const circle = createSvg("circle", { class: pointClasses, cx: scaleX(position), cy: scaleY(value), r: 3 });
    return attachTooltip(circle, () => [`${label}: ${formatInteger(value)}`, note]);
  });
  return [
    ...createYAxis(
      area,
      ticks.map((value) => [scaleY(value), formatCompact(value)]),
    ),
    createXAxisLabel(area, [area.left, firstSample.label], "start"),
    createXAxisLabel(area, [area.right, lastSample.label], "end"),
    isBurnDown && createSvg("path", { class: "area", d: formatPathData(fillPoints) }),
    createSvg("path", { class: "line", d: formatPathData(linePoints) }),
    ...circles,
  ];
}

function createRunTable() {
  /** @type {[string, string][]} */
  const columns = [
    ["Run", ""],
    ["Date", ""],
    ["Commit", "hide-medium"],
    ["Functions", "number hide-medium"],
    ["Over", "number"],
    ["Load", "number"],
    ["Grade", "number"],
  ];
  const rows = report.trend.map((run) => [
    String(run.id),
    formatDate(run.created_at),
    createCode(run.commit),
    formatInteger(run.functions),
    formatInteger(run.over_target),
    formatInteger(run.crap_load),
    run.grade ?? "–",
  ]);
  return createTable(columns, rows.reverse());
}

function createBurnDownTable() {
  /** @type {[string, string][]} */
  const columns = [
    ["Marks committed", ""],
    ["Marks", "number"],
    ["Load", "number"],
  ];
  const rows = report.burn_down.map(([seconds, markCount, load]) => [
    formatDate(seconds * 1000),
    formatInteger(markCount),
    formatInteger(load),
  ]);
  return createTable(columns, rows.reverse());
}
