// Accuracy against speed: a chart for each machine, since times from two cannot be compared.
"use strict";

const SPEED_HEIGHT = 420;
const LETTER_WIDTH = 6.6;
const FASTEST_MS = 0.01;

function paretoFront(points) {
  const front = [];
  for (const point of points.filter(({ method }) => !method.true_boxes).sort((a, b) => a.ms - b.ms || b.score - a.score)) {
    if (!front.length || point.score > front.at(-1).score) front.push(point);
  }
  return front;
}

/** Where each point's name can stand clear of the others, if anywhere. Earlier points choose first. */
function placeLabels(points, width, height) {
  const taken = points.map(({ x, y }) => [x - 6, y - 6, x + 6, y + 6]);
  const overlaps = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
  return points.map(({ x, y, method }) => {
    const length = method.name.length * LETTER_WIDTH;
    const corners = {
      "top center": [x - length / 2, y - 23],
      "top left": [x - length - 7, y - 23],
      "bottom right": [x + 7, y + 7],
      "middle left": [x - length - 9, y - 8],
      "bottom center": [x - length / 2, y + 7],
      "middle right": [x + 9, y - 8],
    };
    for (const [position, [left, top]] of Object.entries(corners)) {
      const box = [left, top, left + length, top + 16];
      if (left < 0 || top < 0 || box[2] > width || box[3] > height || taken.some((other) => overlaps(box, other))) continue;
      taken.push(box);
      return position;
    }
    return null;
  });
}

function describeSpeed(methods, metric, width) {
  const points = methods.map((method) => ({ method, ms: Math.max(method.ms, FASTEST_MS), score: method.scores[metric] }));
  const front = paretoFront(points);
  points.sort((a, b) => front.includes(b) - front.includes(a));
  const extent = (values, margin) => [Math.min(...values) - margin, Math.max(...values) + margin];
  const [left, right] = extent(points.map(({ ms }) => Math.log10(ms)), 0.45);
  const [low, high] = extent(points.map(({ score }) => score), 9);
  const [across, down] = [width - 75, SPEED_HEIGHT - 65];
  for (const point of points) {
    point.x = ((Math.log10(point.ms) - left) / (right - left)) * across;
    point.y = ((high - point.score) / (high - low)) * down;
  }
  const positions = placeLabels(points, across, down);
  const marks = points.map(({ method, ms, score }, index) =>
    series(method, [ms], [score], {
      mode: positions[index] ? "markers+text" : "markers",
      text: [asText(method.name)],
      textposition: positions[index],
      showlegend: !positions[index],
      marker: { color: method.colour, symbol: method.shape + (method.true_boxes ? "-open" : ""), size: 11, line: { width: method.true_boxes ? 2 : 0 } },
      hovertemplate: "%{y:.1f} at %{x:.3~r} ms",
    }),
  );
  const line = {
    name: "Pareto front",
    x: front.map(({ ms }) => ms),
    y: front.map(({ score }) => score),
    mode: "lines",
    line: { shape: "hv", color: "#8889", width: 1.5, dash: "dot" },
    hoverinfo: "skip",
  };
  const steps = right - left > across / 180 ? [1] : [1, 2, 5];
  const tickvals = range(10).flatMap((power) => steps.map((step) => (step * 10 ** power) / 1000));
  const layout = {
    height: SPEED_HEIGHT,
    margin: { l: 60, r: 15, t: 10, b: 55 },
    xaxis: { type: "log", range: [left, right], tickvals, ticktext: tickvals.map(String), ...axisTitle(`milliseconds a frame${width > 600 ? ` on ${methods[0].hardware}` : ""}`) },
    yaxis: { ...scoreAxis(metric), range: [low, high], tickvals: range(11).map((step) => 10 * step) },
  };
  return { traces: [line, ...marks], layout };
}

function drawSpeed() {
  const metric = metricSelect.value;
  const timed = shownMethods().filter(({ ms, scores }) => ms !== null && scores[metric] !== null);
  const charts = [...new Set(timed.map(({ hardware }) => hardware))].flatMap((machine) => {
    const methods = timed.filter(({ hardware }) => hardware === machine);
    const describe = (width) => describeSpeed(methods, metric, width);
    return [make("h3", {}, `On ${machine}`), chart(`speed ${metric}`, describe, { entries: methods })];
  });
  $("#speed")?.replaceChildren(...(charts.length ? charts : [note("None of the methods shown was timed.")]));
}

drawSpeed();
