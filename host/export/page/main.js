// The entry point: sets up the theme, and renders each section of the page.
//
// The build concatenates all of these files into one script and removes their imports. Top-level names must therefore
// be unique across the files, and an import may not rename what it imports.

import { allFunctions } from "./data.js";
import { getElement } from "./dom.js";
import { renderPlot } from "./plot.js";
import { renderWorklist } from "./rows.js";
import { renderSummary } from "./summary.js";
import { renderTable } from "./table.js";
import { renderTreemap } from "./treemap.js";
import { renderTrend } from "./trend.js";

/** The theme follows the system's color scheme, and the toggle button overrides it. */
function initializeTheme() {
  const toggleButton = getElement("theme");
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const applyTheme = (/** @type {boolean} */ isDark) => {
    document.documentElement.className = isDark ? "dark" : "light";
    toggleButton.ariaPressed = String(isDark);
  };
  applyTheme(prefersDark.matches);
  prefersDark.addEventListener("change", () => applyTheme(prefersDark.matches));
  toggleButton.addEventListener("click", () => applyTheme(toggleButton.ariaPressed !== "true"));
}

initializeTheme();
getElement("fallback").remove();
getElement("main").hidden = false;
getElement("navigation").hidden = false;
renderSummary();
renderTrend();
renderWorklist();
renderTable();
if (allFunctions.length) {
  renderPlot();
  renderTreemap();
} else {
  getElement("plot").hidden = true;
  getElement("treemap").hidden = true;
}
