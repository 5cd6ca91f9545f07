// Helpers that all charts use: scales, axes, tooltips, and redrawing on resize.

import { createHtml, createSvg, getElement, setChildren } from "./dom.js";

/**
 * @typedef {{left: number, right: number, top: number, bottom: number}} PlotArea The edges inside the axes, in pixels.
 * @typedef {[position: number, label: string]} Tick
 */

/** In pixels. In a narrower chart, the axes would leave no room for the data. */
const MIN_CHART_WIDTH = 100;

/**
 * Calls `drawChart` after layout, and whenever `container` is resized. Charts are redrawn and not scaled, so that their
 * font size is the same at any width.
 * @param {HTMLElement} container
 * @param {(width: number, height: number) => void} drawChart
 */
export function drawOnResize(container, drawChart) {
  const observer = new ResizeObserver(() => {
    if (container.clientWidth >= MIN_CHART_WIDTH) drawChart(container.clientWidth, container.clientHeight);
  });
  observer.observe(container);
}

/**
 * Returns a linear mapping from `domain` to `range`. If `domain` is a single value, it maps to the middle of `range`.
 * @param {[number, number]} domain
 * @param {[number, number]} range
 * @returns {(value: number) => number}
 */
export function createScale([min, max], [start, end]) {
  return (value) => start + (end - start) * (max === min ? 0.5 : (value - min) / (max - min));
}

/**
 * Returns about five integers that span `min` to `max`. Their step is 1, 2 or 5 times a power of ten.
 * @param {number} min
 * @param {number} max
 */
export function computeTicks(min, max) {
  const minStep = Math.max(1, (max - min) / 4);
  const magnitude = 10 ** Math.floor(Math.log10(minStep));
  const step = magnitude * ([1, 2, 5].find((factor) => factor * magnitude >= minStep) ?? 10);
  const firstMultiple = Math.floor(min / step);
  const stepCount = Math.max(1, Math.ceil(max / step) - firstMultiple);
  return Array.from({ length: stepCount + 1 }, (_, index) => (firstMultiple + index) * step);
}

export const formatCompact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 }).format;

/**
 * Creates a horizontal grid line for each tick, with its label on the left.
 * @param {PlotArea} area
 * @param {Tick[]} ticks
 */
export const createYAxis = (area, ticks) =>
  ticks.flatMap(([y, label]) => [
    createSvg("line", { class: "grid", x1: area.left, x2: area.right, y1: y, y2: y }),
    createSvg("text", { x: area.left - 8, y: y + 4, "text-anchor": "end" }, [label]),
  ]);

/**
 * @param {PlotArea} area
 * @param {Tick} tick
 * @param {string} [textAnchor]
 */
export const createXAxisLabel = (area, [x, label], textAnchor = "middle") =>
  createSvg("text", { x, y: area.bottom + 22, "text-anchor": textAnchor }, [label]);

/**
 * Returns the SVG path data of a polyline through `points`.
 * @param {number[][]} points
 */
export const formatPathData = (points) => `M${points.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join("L")}`;

/**
 * @param {number} width
 * @param {number} height
 * @param {string} ariaLabel A description of the chart for screen readers.
 * @param {import("./dom.js").Child[]} children
 */
export const createChartSvg = (width, height, ariaLabel, children) =>
  createSvg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": ariaLabel }, children);

/**
 * Shows a tooltip while the pointer is over `element`, and returns `element`.
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {() => string[]} getLines
 */
export function attachTooltip(element, getLines) {
  const tooltip = getElement("tooltip");
  element.addEventListener("pointermove", (event) => {
    const { clientX, clientY } = /** @type {PointerEvent} */ (event);
    const lines = getLines().map((line) => createHtml("div", {}, [line]));
    setChildren(tooltip, lines);
    tooltip.hidden = false;
    const maxLeft = document.documentElement.clientWidth - tooltip.offsetWidth - 8;
    tooltip.style.left = `${Math.min(clientX + 12, maxLeft)}px`;
    tooltip.style.top = `${Math.max(4, clientY - tooltip.offsetHeight - 12)}px`;
  });
  const hideTooltip = () => {
    tooltip.hidden = true;
  };
  element.addEventListener("pointerleave", hideTooltip);
  element.addEventListener("click", hideTooltip);
  return element;
}
