// A treemap of the directories and files, in which the user can open a directory.

import { attachTooltip, drawOnResize } from "./chart.js";
import { allFunctions, countOverCeiling, getLoad, groupBy, hasScores, sumBy } from "./data.js";
import {
  createButton,
  createHtml,
  createLegendItem,
  formatCount,
  formatInteger,
  formatPercentOver,
  getElement,
  setChildren,
} from "./dom.js";
import { showSelection } from "./table.js";

/** @import { FunctionEntry } from "./data.js" */
/** @typedef {{x: number, y: number, width: number, height: number}} Rectangle */

/**
 * @typedef {object} TreeNode
 * @property {"file" | "directory" | "overflow"} kind An overflow node merges the children that exceed `MAX_TILES`.
 * @property {string} name For a file or directory, `path` relative to the parent node's.
 * @property {string} path The prefix of the paths of all `entries`. A directory's is empty or ends in a slash.
 * @property {FunctionEntry[]} entries Sorted by path.
 * @property {number} load The sum of the loads of `entries`.
 */

/** The limit on the children of one node. */
const MAX_TILES = 40;
/** In pixels. */
const FRAME_HEADER_HEIGHT = 24;
/** Shade 0 means that no function is over the ceiling. These are the fractions at which shades 2 to 5 begin. */
const SHADE_THRESHOLDS = [0.1, 0.2, 0.35, 0.5];
const SHADE_LABELS = ["none", "<10%", "<20%", "<35%", "<50%", "50%+"];

const tileContainer = getElement("tiles");
/** The size of `tileContainer`, in pixels. */
const treemapBounds = { x: 0, y: 0, width: 0, height: 0 };
const loadLabel = hasScores ? "CRAP load" : "complexity";
/** The nodes from the root to the open node. */
let breadcrumbs = [createTreeNode("", allFunctions)];

/**
 * Creates the node for the deepest file or directory that contains all of `entries`. A chain of directories that have
 * one child each therefore becomes a single node.
 * @param {string} parentPath
 * @param {FunctionEntry[]} entries Sorted by path.
 * @returns {TreeNode}
 */
function createTreeNode(parentPath, entries) {
  const firstPath = entries.at(0)?.file.path ?? "";
  const lastPath = entries.at(-1)?.file.path ?? "";
  const isFile = entries.length > 0 && firstPath === lastPath;
  const path = isFile ? firstPath : findCommonDirectory(firstPath, lastPath);
  const name = path.slice(parentPath.length);
  return { kind: isFile ? "file" : "directory", name, path, entries, load: sumBy(entries, getLoad) };
}

/**
 * Returns the longest common prefix of two paths that ends in a slash, or "" if there is none.
 * @param {string} leftPath
 * @param {string} rightPath
 */
function findCommonDirectory(leftPath, rightPath) {
  let prefix = leftPath;
  while (prefix && !(prefix.endsWith("/") && rightPath.startsWith(prefix))) prefix = prefix.slice(0, -1);
  return prefix;
}

/**
 * Returns the children of `parent` by descending load, followed by the overflow node if there is one. A file is its
 * own only child.
 * @param {TreeNode} parent
 * @returns {TreeNode[]}
 */
function listChildNodes(parent) {
  if (parent.kind === "file") return [parent];
  const { path } = parent;
  const groups = groupBy(parent.entries, (entry) => entry.file.path.slice(path.length).split("/")[0]);
  const children = [...groups.values()].map((group) => createTreeNode(path, group));
  children.sort((left, right) => right.load - left.load);
  if (children.length <= MAX_TILES) return children;

  const overflowNodes = children.splice(MAX_TILES - 1);
  const entries = overflowNodes.flatMap((node) => node.entries).sort((left, right) => left.id - right.id);
  const name = `${overflowNodes.length} more`;
  return [...children, { kind: "overflow", name, path, entries, load: sumBy(entries, getLoad) }];
}

/**
 * Divides `bounds` into one rectangle for each of `weights`, with the squarified treemap algorithm. It places a row of
 * tiles along the shorter side, and adds tiles to that row while the worst aspect ratio does not get worse.
 * @param {number[]} weights
 * @param {Rectangle} bounds
 * @returns {Rectangle[]}
 */
function layOutTiles(weights, bounds) {
  const { x, y, width, height } = bounds;
  if (!weights.length) return [];
  if (width < height) return layOutTiles(weights, transposeRectangle(bounds)).map(transposeRectangle);

  const totalWeight = sumBy(weights, Number);
  const computeWorstAspectRatio = (/** @type {number} */ tileCount) => {
    const candidateWeights = weights.slice(0, tileCount);
    const candidateTotal = sumBy(candidateWeights, Number);
    const ratios = candidateWeights.map(
      (weight) => (width * candidateTotal * candidateTotal) / (totalWeight * height * weight),
    );
    return Math.max(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
  };
  let rowLength = 1;
  while (rowLength < weights.length && computeWorstAspectRatio(rowLength + 1) <= computeWorstAspectRatio(rowLength)) {
    rowLength += 1;
  }

  const rowWeights = weights.slice(0, rowLength);
  const rowTotal = sumBy(rowWeights, Number);
  const rowWidth = (width * rowTotal) / totalWeight;
  const row = rowWeights.map((weight, index) => {
    const precedingWeight = sumBy(rowWeights.slice(0, index), Number);
    return { x, y: y + (height * precedingWeight) / rowTotal, width: rowWidth, height: (height * weight) / rowTotal };
  });
  return [...row, ...layOutTiles(weights.slice(rowLength), { x: x + rowWidth, y, width: width - rowWidth, height })];
}

/** @param {Rectangle} rectangle */
const transposeRectangle = ({ x, y, width, height }) => ({ x: y, y: x, width: height, height: width });

/**
 * Creates a tile for each child of the last node in `ancestors`. A large enough directory directly below the open node
 * becomes a frame: a header above the tiles of its own children.
 * @param {TreeNode[]} ancestors The nodes from the root to the parent of the tiles.
 * @param {Rectangle} parentBounds
 * @returns {HTMLElement[]}
 */
function createTiles(ancestors, parentBounds) {
  const isTopLevel = ancestors.length === breadcrumbs.length;
  const children = listChildNodes(ancestors[ancestors.length - 1]);
  const weights = children.map((child) => child.load);
  const childBounds = layOutTiles(weights, parentBounds);
  return children.flatMap((child, index) => {
    const bounds = childBounds[index];
    const nodePath = [...ancestors, child];
    const isFrame = isTopLevel && child.kind === "directory" && bounds.width > 90 && bounds.height > 90;
    const tile = createTile(nodePath, bounds, isFrame);
    if (!isFrame) return [tile];
    const innerBounds = {
      x: bounds.x + 3,
      y: bounds.y + FRAME_HEADER_HEIGHT,
      width: bounds.width - 6,
      height: bounds.height - FRAME_HEADER_HEIGHT - 3,
    };
    return [tile, ...createTiles(nodePath, innerBounds)];
  });
}

/**
 * @param {TreeNode[]} nodePath The nodes from the root to the tile's node.
 * @param {Rectangle} bounds
 * @param {boolean} isFrame If true, the tiles of its children will cover everything but its header.
 */
function createTile(nodePath, bounds, isFrame) {
  const { kind, name, path, entries, load } = nodePath[nodePath.length - 1];
  const overCount = countOverCeiling(entries);
  const percentOver = formatPercentOver(overCount, entries.length);
  const descriptionLines = [
    name,
    `${formatInteger(overCount)} of ${formatCount(entries.length, "function")} over the ceiling (${percentOver})`,
    `${loadLabel} ${formatInteger(load)}`,
  ];
  const labels = [
    bounds.width > 44 && bounds.height > 24 && createHtml("b", {}, [name]),
    bounds.width > 56 && bounds.height > 42 && createHtml("span", {}, [`${formatInteger(overCount)} over`]),
  ];
  const className = isFrame ? "frame" : `shade-${selectShade(overCount / entries.length)}`;
  const tile = createButton({ class: className, "aria-label": descriptionLines.join(", ") }, labels, () => {
    if (kind === "file") showSelection(path, entries);
    else openNode(nodePath);
  });
  Object.assign(tile.style, toPercentStyle(bounds));
  return attachTooltip(tile, () => descriptionLines);
}

/**
 * Returns an index into `SHADE_LABELS`.
 * @param {number} overFraction The fraction of functions that are over the ceiling.
 */
function selectShade(overFraction) {
  if (overFraction === 0) return 0;
  return 1 + SHADE_THRESHOLDS.filter((threshold) => overFraction >= threshold).length;
}

/**
 * Converts pixels to percentages of the treemap's size, so that the tiles also fit a printed page.
 * @param {Rectangle} bounds
 */
function toPercentStyle({ x, y, width, height }) {
  const toHorizontalPercent = (/** @type {number} */ pixels) => `${(100 * pixels) / treemapBounds.width}%`;
  const toVerticalPercent = (/** @type {number} */ pixels) => `${(100 * pixels) / treemapBounds.height}%`;
  return {
    left: toHorizontalPercent(x),
    top: toVerticalPercent(y),
    width: toHorizontalPercent(width),
    height: toVerticalPercent(height),
  };
}

/** @param {TreeNode[]} nodePath The nodes from the root to the node to open. */
function openNode(nodePath) {
  breadcrumbs = nodePath;
  drawTreemap();
  tileContainer.querySelector("button")?.focus({ preventScroll: true });
}

function drawTreemap() {
  setChildren(tileContainer, createTiles(breadcrumbs, treemapBounds));
  setChildren(getElement("trail"), breadcrumbs.map(createBreadcrumb));
}

/**
 * @param {TreeNode} node
 * @param {number} index The index of `node` in `breadcrumbs`.
 */
function createBreadcrumb(node, index) {
  const label = node.name.replace(/\/$/, "") || "All";
  if (index === breadcrumbs.length - 1) return createHtml("b", { "aria-current": "location" }, [label]);
  return createButton({ class: "link" }, [label], () => openNode(breadcrumbs.slice(0, index + 1)));
}

export function renderTreemap() {
  setChildren(getElement("treemap-note"), [
    `Area is ${loadLabel}, and colour the share of functions over the ceiling. ` +
      "Choose a directory to open it, or a file to list its functions.",
  ]);
  const legendItems = SHADE_LABELS.map((label, shade) => createLegendItem(`shade-${shade}`, label));
  setChildren(getElement("treemap-legend"), legendItems);
  getElement("list-folder").addEventListener("click", () => {
    const label = breadcrumbs.map((node) => node.name).join("") || "all directories";
    showSelection(label, breadcrumbs[breadcrumbs.length - 1].entries);
  });
  tileContainer.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && breadcrumbs.length > 1) openNode(breadcrumbs.slice(0, -1));
  });
  drawOnResize(tileContainer, (width, height) => {
    treemapBounds.width = width;
    treemapBounds.height = height;
    drawTreemap();
  });
}
