// Kinds of miss, steadiness, and how well confidence and visibility predict error.
"use strict";

// From Tol's muted set, which no method wears.
const CAUSE_COLOURS = ["#ddcc77", "#44aa99", "#6f66c4", "#cc6677", "#882255", "#a8adb2"];

function showCauses({ metric, causes, diagnoses }) {
  const entries = causes.map((name, cause) => ({ name, colour: CAUSE_COLOURS[cause], shape: "square" }));
  const describe = (width) => {
    const room = Math.floor(width / 20);
    const labels = board.methods.map(({ name }) => asText(name.length > room ? `${name.slice(0, room - 1)}…` : name));
    return {
      traces: entries.map(({ name, colour }, cause) => ({
        type: "bar",
        orientation: "h",
        name,
        x: diagnoses.map((each) => each.causes[cause]),
        y: range(diagnoses.length),
        marker: { color: colour },
        hovertemplate: "%{x:.1f}%",
      })),
      layout: {
        height: 80 + (diagnoses.length > 10 ? 22 : 36) * diagnoses.length,
        barmode: "stack",
        bargap: 0.3,
        legend: { traceorder: "normal" },
        xaxis: { rangemode: "nonnegative", ...axisTitle("missed points (%)") },
        yaxis: { range: [diagnoses.length - 0.5, -0.5], showgrid: false, tickvals: range(labels.length), ticktext: labels, ticklabelstandoff: 8 },
      },
    };
  };
  const largest = Math.max(1, ...diagnoses.flatMap((each) => each.causes));
  const rows = board.methods.map((method) => {
    const shares = diagnoses[method.index].causes;
    const correct = method.scores[metric] ?? shares.reduce((left, share) => left - share, 100);
    const cell = (share, cause) => figureCell(share, { class: "miss", share: (100 * share) / largest, href: share > 0 && viewerLink(method, { metric, cause: causes[cause] }) });
    return [methodCell(method), figureCell(correct), shares.map(cell)];
  });
  const headings = [nameHeading("Method"), ["correct", ...causes].map((text) => heading(text, { class: "wraps" }))];
  $("#causes").append(chart("kinds of miss", describe, { entries }), makeTable("kinds of miss", "heat sortable", headings, rows));
}

function showSignals({ diagnoses }) {
  const columns = Object.entries({
    jitter: "Jitter",
    auroc: "Confidence AUROC",
    called_hidden: "Called hidden",
    if_visible: "Score if called visible",
    if_hidden: "Score if called hidden",
    average_jaccard: "Average Jaccard",
    occlusion_accuracy: "Occlusion accuracy",
  }).filter(([key]) => key === "jitter" || diagnoses.some((each) => each[key] !== null));
  const headings = columns.map(([key, text]) => heading(text, { class: "wraps", "data-first": key === "jitter" && "ascending" }));
  const rows = board.methods.map((method) => [methodCell(method), columns.map(([key]) => figureCell(diagnoses[method.index][key]))]);
  $("#signals").append(makeTable("steadiness", "compact sortable", [nameHeading("Method"), headings], rows));
}

function showConfidence({ metric, diagnoses }) {
  const methods = board.methods.filter(({ index }) => diagnoses[index].most_confident.length);
  $("#confidence").hidden = !methods.length;
  const column = (method, axis) => diagnoses[method.index].most_confident.map((pair) => pair[axis]);
  const describe = () => ({
    traces: picked().map((method) => series(method, column(method, 0), column(method, 1))),
    layout: { xaxis: scoreAxis("answers kept, most confident first"), yaxis: closeAxis(metric, picked().flatMap((method) => column(method, 1))) },
  });
  const draw = () => $("#selective").replaceChildren(chart("confident answers", describe, { entries: picked() }));
  const picked = pickMethods(methods, methods.slice(0, MOST_AT_FIRST), draw);
  draw();
}

load("analysis").then((analysis) => {
  for (const show of [showCauses, showSignals, showConfidence]) show(analysis);
});
