// A scatter plot of complexity against coverage, or a histogram of complexity if the run has no coverage.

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
import { allFunctions, countOverCeiling, groupBy, hasCoverage, hasScores, listCeilings } from "./data.js";
import { showDetail } from "./detail.js";
import {
  createLegendItem,
  createSvg,
  formatCount,
  formatInteger,
  formatPercent,
  getElement,
  setChildren,
} from "./dom.js";
import { showSelection } from "./table.js";

/** @import { PlotArea } from "./chart.js" */
/** @import { FunctionEntry } from "./data.js" */
/** @typedef {{area: PlotArea, scaleX: (ccn: number) => number, scaleY: (value: number) => number}} Axes */

/** Coverage is rounded to this many bins. Functions with the same complexity and bin share one marker. */
const COVERAGE_BIN_COUNT = 40;
const CURVE_SEGMENT_COUNT = 50;
/** The histogram's last bar counts the functions with this complexity or more. */
const MAX_HISTOGRAM_CCN = 21;

const plottedFunctions = allFunctions.filter((entry) => entry.coverage !== null);

export function renderPlot() {
  const container = getElement("plot-chart");
  const createChart = hasCoverage ? createScatterPlot : createHistogram;
  drawOnResize(container, (width, height) => setChildren(container, [createChart(width, height)]));
  if (!hasCoverage) setChildren(getElement("plot-title"), ["Complexity"]);
  setChildren(getElement("plot-note"), [describePlot()]);
  setChildren(getElement("plot-legend"), [
    createLegendItem(hasCoverage ? "dot" : "bar", hasScores ? "within the ceiling" : "not too complex"),
    createLegendItem(hasCoverage ? "diamond" : "bar over", "over the ceiling"),
    hasCoverage && createLegendItem("sizes", "larger is more functions"),
  ]);
}

function describePlot() {
  if (!hasCoverage)
    return "How many functions there are of each complexity. This run has no coverage to plot it against.";
  const description = "Past the curve a function is over the ceiling: tests move it up, and splitting moves it left.";
  const omittedCount = allFunctions.length - plottedFunctions.length;
  if (omittedCount === 0) return description;
  return `${description} Not shown: ${formatInteger(omittedCount)} with no coverage figure.`;
}

/**
 * @param {number} width
 * @param {number} height
 * @returns {PlotArea}
 */
const computePlotArea = (width, height) => ({ left: 44, right: width - 8, top: 14, bottom: height - 46 });

/** @param {PlotArea} area */
const createXAxisTitle = (area) =>
  createSvg("text", { x: (area.left + area.right) / 2, y: area.bottom + 42, "text-anchor": "middle" }, [
    "Complexity (ccn)",
  ]);

/**
 * @param {number} width
 * @param {number} height
 */
function createScatterPlot(width, height) {
  const area = computePlotArea(width, height);
  const ceilings = listCeilings(plottedFunctions);
  const maxCcn = plottedFunctions.reduce((max, entry) => Math.max(max, entry.ccn), Math.max(10, ...ceilings)) * 1.1;
  const scaleLogCcn = createScale([0, Math.log(maxCcn)], [area.left + 16, area.right]);
  /** @type {Axes} */
  const axes = {
    area,
    scaleX: (ccn) => scaleLogCcn(Math.log(ccn)),
    scaleY: createScale([0, 1], [area.bottom, area.top]),
  };

  const tickFactors = maxCcn > 300 ? [1] : [1, 2, 5];
  const ccnTicks = [1, 10, 100, 1000, 10000]
    .flatMap((magnitude) => tickFactors.map((factor) => factor * magnitude))
    .filter((ccn) => ccn <= maxCcn);
  const bins = groupBy(
    plottedFunctions,
    ({ ccn, coverage, isOverCeiling }) => `${ccn} ${Math.round((coverage ?? 0) * COVERAGE_BIN_COUNT)} ${isOverCeiling}`,
  );
  // Larger markers are drawn first, so that they do not cover smaller ones.
  const groups = [...bins.values()].sort((left, right) => right.length - left.length);
  const ariaLabel =
    `Complexity against coverage: ${formatInteger(countOverCeiling(plottedFunctions))} of ` +
    `${formatCount(plottedFunctions.length, "function")} are over the ceiling.`;
  return createChartSvg(width, height, ariaLabel, [
    createOverCeilingRegion(axes, ceilings[ceilings.length - 1]),
    ...createYAxis(
      area,
      [0, 0.25, 0.5, 0.75, 1].map((coverage) => [axes.scaleY(coverage), formatPercent(coverage)]),
    ),
    ...ccnTicks.map((ccn) => createXAxisLabel(area, [axes.scaleX(ccn), formatInteger(ccn)])),
    createXAxisTitle(area),
    ...groups.map((group) => createMarker(axes, group, groups[0].length)),
    ...ceilings.flatMap((ceiling, index) => createCeilingCurve(axes, ceiling, index)),
  ]);
}

/**
 * Returns the points whose CRAP score equals `ceiling`, from 0% to 100% coverage.
 * @param {Axes} axes
 * @param {number} ceiling
 */
function computeCurvePoints({ scaleX, scaleY }, ceiling) {
  return Array.from({ length: CURVE_SEGMENT_COUNT + 1 }, (_, index) => {
    const coverage = index / CURVE_SEGMENT_COUNT;
    // The positive root of `uncoveredCubed * ccn^2 + ccn = ceiling`.
    const uncoveredCubed = (1 - coverage) ** 3;
    const ccn = (2 * ceiling) / (1 + Math.sqrt(1 + 4 * uncoveredCubed * ceiling));
    return [scaleX(ccn), scaleY(coverage)];
  });
}

/**
 * @param {Axes} axes
 * @param {number} ceiling
 */
function createOverCeilingRegion(axes, ceiling) {
  const { right, top, bottom } = axes.area;
  const points = [...computeCurvePoints(axes, ceiling), [right, top], [right, bottom]];
  return createSvg("path", { class: "region", d: formatPathData(points) });
}

/**
 * @param {Axes} axes
 * @param {number} ceiling
 * @param {number} curveIndex Selects the label's height, so that the labels of adjacent curves do not overlap.
 */
function createCeilingCurve(axes, ceiling, curveIndex) {
  const points = computeCurvePoints(axes, ceiling);
  const [x, y] = points[5 + (curveIndex % 8) * 4];
  const labelPosition =
    curveIndex === 0 ? { x: x - 6, y: y - 2, "text-anchor": "end" } : { x: x + 8, y: y + 8, "text-anchor": "start" };
  return [
    createSvg("path", { class: "curve", d: formatPathData(points) }),
    createSvg("text", { class: "curve-label", ...labelPosition }, [`CRAP ${ceiling}`]),
  ];
}

/**
 * Creates a diamond if `group` is over the ceiling, and a circle otherwise. Its size grows with the group's.
 * @param {Axes} axes
 * @param {FunctionEntry[]} group
 * @param {number} maxGroupSize
 */
function createMarker({ scaleX, scaleY }, group, maxGroupSize) {
  const { ccn, isOverCeiling } = group[0];
  const coverage = group[0].coverage ?? 0;
  const cx = scaleX(ccn);
  const cy = scaleY(coverage);
  const radius = 3 + 9 * Math.sqrt((group.length - 1) / Math.max(40, maxGroupSize));
  const halfDiagonal = radius * 1.25;
  const diamondCorners = [
    [cx, cy - halfDiagonal],
    [cx + halfDiagonal, cy],
    [cx, cy + halfDiagonal],
    [cx - halfDiagonal, cy],
  ];
  const shape = isOverCeiling
    ? createSvg("path", { class: "mark over", d: `${formatPathData(diamondCorners)}Z` })
    : createSvg("circle", { class: "mark", cx, cy, r: radius });
  const label = `complexity ${ccn}, ${group.length > 1 ? "about " : ""}${formatPercent(coverage)} covered`;
  return attachGroupHandlers(shape, label, group);
}

/**
 * Adds a tooltip and a click handler to `shape`, and returns `shape`. A click opens the function if `group` has only
 * one, and otherwise filters the table to `group`.
 * @param {SVGElement} shape
 * @param {string} label
 * @param {FunctionEntry[]} group
 */
function attachGroupHandlers(shape, label, group) {
  const isSingleFunction = group.length === 1;
  shape.addEventListener("click", () => {
    if (isSingleFunction) showDetail(group[0]);
    else showSelection(label, group);
  });
  return attachTooltip(shape, () => [isSingleFunction ? group[0].name : formatCount(group.length, "function"), label]);
}

/**
 * @param {number} width
 * @param {number} height
 */
function createHistogram(width, height) {
  const area = computePlotArea(width, height);
  const functionsByCcn = groupBy(allFunctions, (entry) => Math.min(entry.ccn, MAX_HISTOGRAM_CCN));
  const countTicks = computeTicks(0, Math.max(0, ...[...functionsByCcn.values()].map((entries) => entries.length)));
  /** @type {Axes} */
  const axes = {
    area,
    scaleX: createScale([0.5, MAX_HISTOGRAM_CCN + 0.5], [area.left, area.right]),
    scaleY: createScale([0, countTicks[countTicks.length - 1]], [area.bottom, area.top]),
  };
  const ariaLabel = `Functions by complexity: ${formatInteger(countOverCeiling(allFunctions))} are over the ceiling.`;
  return createChartSvg(width, height, ariaLabel, [
    ...createYAxis(
      area,
      countTicks.map((count) => [axes.scaleY(count), formatCompact(count)]),
    ),
    ...[1, 5, 10, 15, MAX_HISTOGRAM_CCN].map((ccn) => createXAxisLabel(area, [axes.scaleX(ccn), formatBarLabel(ccn)])),
    createXAxisTitle(area),
    ...[...functionsByCcn].flatMap(([ccn, entries]) => createStackedBar(axes, ccn, entries)),
  ]);
}

/** @param {number} ccn */
const formatBarLabel = (ccn) => (ccn === MAX_HISTOGRAM_CCN ? `${ccn}+` : `${ccn}`);

/**
 * Creates up to two rectangles: the `entries` that are over the ceiling, stacked on the others.
 * @param {Axes} axes
 * @param {number} ccn
 * @param {FunctionEntry[]} entries
 */
function createStackedBar({ scaleX, scaleY }, ccn, entries) {
  return [...groupBy(entries, (entry) => entry.isOverCeiling)].map(([isOverCeiling, group]) => {
    const height = Math.max(1.5, scaleY(0) - scaleY(group.length));
    const bottom = scaleY(isOverCeiling ? entries.length - group.length : 0);
    const bounds = { x: scaleX(ccn - 0.4), width: scaleX(0.8) - scaleX(0), y: bottom - height, height };
    const rectangle = createSvg("rect", { class: isOverCeiling ? "mark over" : "mark", ...bounds });
    return attachGroupHandlers(rectangle, `complexity ${formatBarLabel(ccn)}`, group);
  });
}
