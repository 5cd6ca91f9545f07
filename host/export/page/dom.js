// Creates DOM elements, and formats numbers and dates. Every string is inserted into the page by this module, as a
// text node or an attribute value and never as markup.

/**
 * @typedef {Node | string | null | false} Child `null` and `false` are skipped.
 * @typedef {Record<string, string | number | boolean | null>} Attributes `null` removes the attribute.
 */

/**
 * Escapes the control and bidirectional characters in `text`, which could hide or reorder the text around them.
 * @param {string} text
 */
const escapeControlCharacters = (text) =>
  text.replace(
    /(?!\t)[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
    (character) => `\\u{${character.charCodeAt(0).toString(16)}}`,
  );

/**
 * Replaces the children of `element`, and returns `element`.
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function setChildren(element, children) {
  element.replaceChildren();
  for (const child of children) {
    if (child) element.append(typeof child === "string" ? escapeControlCharacters(child) : child);
  }
  return element;
}

/**
 * Sets `attributes` on `element`, and returns `element`.
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 */
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null) element.removeAttribute(name);
    else element.setAttribute(name, escapeControlCharacters(String(value)));
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} [children]
 */
export const createHtml = (tag, attributes = {}, children = []) =>
  setChildren(setAttributes(document.createElement(tag), attributes), children);

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Child[]} [children]
 */
export const createSvg = (tag, attributes, children = []) =>
  setChildren(setAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), children);

/**
 * @param {Attributes} attributes
 * @param {Child[]} children
 * @param {() => void} onClick
 */
export function createButton(attributes, children, onClick) {
  const button = createHtml("button", { type: "button", ...attributes }, children);
  button.addEventListener("click", onClick);
  return button;
}

/** @param {string} id */
export function getElement(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`page.html has no element with id "${id}"`);
  return element;
}

/** @param {string} text */
export const createCode = (text) => createHtml("code", {}, [text]);

/**
 * @param {[heading: string, classes: string][]} columns
 * @param {Child[][]} rows
 */
export function createTable(columns, rows) {
  const headerCells = columns.map(([heading, classes]) =>
    createHtml("th", { class: classes, scope: "col" }, [heading]),
  );
  const bodyRows = rows.map((row) => {
    const cells = row.map((content, index) => createHtml("td", { class: columns[index][1] }, [content]));
    return createHtml("tr", {}, cells);
  });
  const header = createHtml("thead", {}, [createHtml("tr", {}, headerCells)]);
  return createHtml("table", {}, [header, createHtml("tbody", {}, bodyRows)]);
}

/**
 * @param {string} swatchClasses
 * @param {string} label
 */
export const createLegendItem = (swatchClasses, label) =>
  createHtml("li", {}, [createHtml("span", { class: `swatch ${swatchClasses}` }), label]);

/**
 * @param {number} fraction From 0 to 1.
 * @param {string} classes
 */
export function createMeter(fraction, classes) {
  const bar = createHtml("span");
  bar.style.width = `${fraction * 100}%`;
  return createHtml("span", { class: `meter ${classes}`, "aria-hidden": true }, [bar]);
}

/** @param {string | null} grade */
export const createGradeBadge = (grade) =>
  createHtml("span", { class: `grade grade-${grade?.[0].toLowerCase() ?? "none"}` }, [grade ?? "–"]);

export const formatInteger = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;
export const formatDecimal = new Intl.NumberFormat("en", { minimumFractionDigits: 1, maximumFractionDigits: 1 }).format;

/**
 * Returns "0%" only if `fraction` is exactly 0, and "100%" only if it is exactly 1.
 * @param {number} fraction From 0 to 1.
 */
export function formatPercent(fraction) {
  if (fraction > 0 && fraction < 0.01) return "<1%";
  return `${fraction < 1 ? Math.min(99, Math.round(fraction * 100)) : 100}%`;
}

/**
 * Rounds down, so that the percentage never reaches the threshold of a worse grade than the one displayed with it.
 * @param {number} overCount The number of functions over their ceiling.
 * @param {number} functionCount
 */
export function formatPercentOver(overCount, functionCount) {
  const thousandths = Math.floor((1000 * overCount) / functionCount);
  return overCount > 0 && thousandths === 0 ? "<0.1%" : `${formatDecimal(thousandths / 10)}%`;
}

/**
 * @param {number} count
 * @param {string} noun In the singular.
 */
export const formatCount = (count, noun) => `${formatInteger(count)} ${noun}${count === 1 ? "" : "s"}`;

/**
 * Capitalizes `text` and appends a period.
 * @param {string} text
 */
export const formatSentence = (text) => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

/** @param {string | number} time An ISO 8601 timestamp, or milliseconds since the Unix epoch. */
export const formatDate = (time) =>
  new Date(time).toLocaleDateString("en-GB", { day: "numeric", month: "short", year: "numeric", timeZone: "UTC" });
