// Plotly's charts, in the page's theme. Plotly is slow to load, so it waits until a chart nears the screen.
"use strict";

const DASHES = ["solid", "dash", "dot", "dashdot"];
const SHAPES = ["circle", "square", "diamond", "triangle-up"];
const GUIDE = { color: "#888", width: 1, dash: "dot" };
const darkScheme = matchMedia("(prefers-color-scheme: dark)");

// Plotly reads a subset of HTML in labels.
const asText = (name) => name.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const axisTitle = (text) => ({ title: { text: asText(text), standoff: 10 } });
const scoreAxis = (text) => ({ range: [0, 102], ...axisTitle(`${text} (%)`) });

/** A score axis that starts a little below the lowest of the values. */
function closeAxis(text, values) {
  const lowest = values.reduce((least, value) => Math.min(least, value ?? 100), 90);
  return { ...scoreAxis(text), range: [10 * Math.floor(lowest / 10) - 2, 102] };
}

function themed({ xaxis, yaxis, ...layout }, dark) {
  const axis = { automargin: true, fixedrange: true, gridcolor: "#8882", zeroline: false };
  return {
    font: { family: "system-ui, Helvetica, Arial, sans-serif", size: 12, color: dark ? "#d5dade" : "#2a3238" },
    paper_bgcolor: "#0000",
    plot_bgcolor: "#0000",
    height: 360,
    margin: { l: 10, r: 15, t: 10, b: 10 },
    showlegend: false,
    hoverlabel: { namelength: -1 },
    xaxis: { ...axis, ...xaxis },
    yaxis: { ...axis, ...yaxis },
    ...structuredClone(layout),
  };
}

/** A line in a method's colour and shape. */
function series({ name, colour, shape, variant = SHAPES.indexOf(shape) }, x, y, more = {}) {
  return {
    name: asText(name),
    x,
    y,
    mode: "lines+markers",
    line: { color: colour, width: 2, dash: DASHES[variant % DASHES.length] },
    marker: { color: colour, symbol: shape, size: 7, maxdisplayed: 16 },
    hovertemplate: "%{x}: %{y:.1f}",
    ...more,
  };
}

/** A dotted line across the chart at that x. */
const upright = (x) => ({ type: "line", x0: x, x1: x, yref: "paper", y0: 0, y1: 1, line: GUIDE });

function errorBars(scores, color) {
  const reach = (end) => scores.map((score) => (score[end] === null ? NaN : Math.abs(score[end] - score[0])));
  return { array: reach(2), arrayminus: reach(1), color, thickness: 1, width: 2 };
}

const legend = (entries) => make("div", { class: "legend" }, entries.map((each) => make("span", {}, swatch(each), each.name)));

async function downloadChart(name, describe, width) {
  await loadScript("plotly.min.js");
  const { traces, layout } = describe(width);
  const onPaper = themed({ showlegend: traces.length > 1, ...layout, paper_bgcolor: "#fff" }, false);
  const address = await Plotly.toImage({ data: traces, layout: onPaper }, { format: "svg", width, height: onPaper.height });
  download(name, "svg", decodeURIComponent(address.slice(address.indexOf(",") + 1)));
}

/**
 * A chart that is drawn when it nears the screen, and again when its width or the theme changes.
 * `describe(width)` gives its traces and layout. `entries` make a legend that wraps like text.
 */
function chart(name, describe, { entries = [] } = {}) {
  const plot = make("div", { class: "chart", role: "img", "aria-label": name, style: `height: ${describe(600).layout.height ?? 360}px` });
  let drawnWidth = 0;
  const draw = async (isForced) => {
    await loadScript("plotly.min.js");
    if (!plot.clientWidth || (plot.clientWidth === drawnWidth && !isForced)) return;
    drawnWidth = plot.clientWidth;
    const { traces, layout } = describe(drawnWidth);
    Plotly.newPlot(plot, traces, themed({ ...layout, width: drawnWidth }, darkScheme.matches), { displayModeBar: false });
  };
  const nearing = new IntersectionObserver((changes) => {
    if (!changes.some((change) => change.isIntersecting)) return;
    nearing.disconnect();
    new ResizeObserver(() => draw(false)).observe(plot);
    darkScheme.addEventListener("change", () => draw(true));
  }, { rootMargin: "400px" });
  nearing.observe(plot);
  const button = make("button", { onclick: () => downloadChart(name, describe, 900) }, "SVG");
  return make("div", { class: "figure" }, entries.length > 0 && legend(entries), plot, tools(button));
}
