"use strict";

const MOST_GROUPS_AS_BARS = 7;
const ROW_HEIGHT = 26;

// Plotly reads a subset of HTML in labels.
const asText = (name) => name.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function draw(element, traces, { xaxis, yaxis, ...layout }) {
  const colour = getComputedStyle(document.body).color;
  const axis = { automargin: true, fixedrange: true, gridcolor: "#8883", zeroline: false };
  Plotly.react(
    element,
    traces,
    {
      font: { family: "system-ui, sans-serif", color: colour },
      paper_bgcolor: "#0000",
      plot_bgcolor: "#0000",
      margin: { l: 10, r: 15, t: 10, b: 10 },
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom" },
      hoverlabel: { namelength: -1 },
      xaxis: { ...axis, ...xaxis },
      yaxis: { ...axis, ...yaxis },
      ...layout,
    },
    { displayModeBar: false, responsive: true },
  );
}

function errorBars(scores, style) {
  return {
    array: scores.map(([value, , high]) => (high === null ? NaN : high - value)),
    arrayminus: scores.map(([value, low]) => (low === null ? NaN : value - low)),
    ...style,
  };
}

const scoreAxis = (metric) => ({ range: [0, 101], title: { text: `${metric} (%)` } });

function drawIntervals(element, methods, metric) {
  const traces = methods.map(({ name, colour, metrics }) => ({
    x: [metrics[metric][0]],
    y: [asText(name)],
    mode: "markers",
    marker: { color: colour, size: 11 },
    error_x: errorBars([metrics[metric]], { color: colour, thickness: 2.5, width: 5 }),
    hovertemplate: "%{y}: %{x:.1f}<extra></extra>",
  }));
  draw(element, traces, {
    height: 70 + 32 * methods.length,
    showlegend: false,
    xaxis: scoreAxis(metric),
    yaxis: { type: "category", range: [methods.length - 0.5, -0.5], ticksuffix: "  " },
  });
}

function drawSeries(element, methods, { by, groups, points, scores }, metric) {
  const isLine = by === "frame distance";
  const traces = methods.map(({ name, colour }) => ({
    type: isLine ? "scatter" : "bar",
    mode: "lines+markers",
    name: asText(name),
    x: groups.map(asText),
    y: scores[metric][name].map(([value]) => value),
    customdata: points,
    marker: { color: colour },
    error_y: errorBars(scores[metric][name], { visible: !isLine, color: "#888", thickness: 1, width: 2 }),
    hovertemplate: "%{x}: %{y:.1f} on %{customdata} points",
  }));
  draw(element, traces, {
    height: 300,
    showlegend: true,
    xaxis: { type: "category", showgrid: false, title: { text: isLine ? "frames from the prompt" : "" } },
    yaxis: scoreAxis(metric),
  });
}

function drawGrid(element, methods, { groups, points, scores }, metric) {
  const trace = {
    type: "heatmap",
    x: methods.map(({ name }) => asText(name)),
    y: groups.map(asText),
    z: groups.map((_, group) => methods.map(({ name }) => scores[metric][name][group][0])),
    customdata: points.map((count) => methods.map(() => count)),
    zmin: 0,
    zmax: 100,
    colorscale: [[0, "#fdfaf2"], [0.5, "#c5e0ee"], [1, "#4a9fd4"]],
    showscale: false,
    xgap: 2,
    ygap: 2,
    texttemplate: "%{z:.0f}",
    textfont: { size: 12, color: "#10202b" },
    hovertemplate: "%{x}, %{y}: %{z:.1f} on %{customdata} points<extra></extra>",
  };
  draw(element, [trace], {
    height: 50 + ROW_HEIGHT * groups.length,
    xaxis: { type: "category", side: "top", showgrid: false, ticks: "" },
    yaxis: { type: "category", autorange: "reversed", showgrid: false, ticks: "", ticksuffix: "  " },
  });
}

function setUp(board) {
  const data = board.querySelector("script");
  if (!data) return;
  const { methods, breakdowns } = JSON.parse(data.textContent);
  const select = board.querySelector("select.metric");
  const redraw = () => {
    const metric = select.value;
    for (const table of board.querySelectorAll(".pairs")) table.hidden = table.dataset.metric !== metric;
    drawIntervals(board.querySelector(".intervals"), methods, metric);
    board.querySelectorAll(".breakdown").forEach((element, index) => {
      const breakdown = breakdowns[index];
      const fits = breakdown.groups.length <= MOST_GROUPS_AS_BARS || breakdown.by === "frame distance";
      (fits ? drawSeries : drawGrid)(element, methods, breakdown, metric);
    });
  };
  select.addEventListener("change", redraw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  redraw();
}

function drawCurves(element) {
  const { x, curves } = JSON.parse(element.querySelector("script").textContent);
  if (!curves.length) return element.append("None of its methods could run.");
  const traces = curves.map(({ name, colour, scores }) => ({
    name: asText(name),
    x: x.map(asText),
    y: scores.map(([value]) => value),
    mode: "lines+markers",
    marker: { color: colour },
    error_y: errorBars(scores, { color: colour, thickness: 1, width: 2 }),
  }));
  const xaxis = { type: "category", title: { text: "labelled frame" } };
  draw(element, traces, { height: 380, showlegend: true, xaxis, yaxis: scoreAxis("score") });
}

document.querySelectorAll(".board").forEach(setUp);
document.querySelectorAll(".curves").forEach(drawCurves);
