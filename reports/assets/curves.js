// A suite's figures, and a method's training.
"use strict";

const contentOf = (element) => JSON.parse(element.querySelector("script").textContent);

for (const element of document.querySelectorAll(".curves")) {
  const { x, curves } = contentOf(element);
  // Curves of one method share its colour, and differ in their dashes and shapes.
  const entries = curves.map((curve) => ({ ...curve, shape: SHAPES[(SHAPES.indexOf(curve.shape) + curve.variant) % SHAPES.length] }));
  const describe = () => ({
    traces: entries.map((curve) => series(curve, x.map(asText), curve.scores.map(([value]) => value), { error_y: errorBars(curve.scores, `${curve.colour}66`) })),
    layout: { xaxis: { type: "category", ...axisTitle("labelled frame") }, yaxis: scoreAxis("score") },
  });
  element.append(chart(element.dataset.name, describe, { entries }));
}

for (const element of document.querySelectorAll(".training")) {
  const { best, losses, validation_losses: validationLosses, scores, colour, shape } = Object.fromEntries(contentOf(element));
  const validation = { name: "validation", colour, shape };
  const training = { name: "training", colour: "#888888", shape: "diamond" };
  const plots = { loss: [[training, losses], [validation, validationLosses]], "score (%)": [[validation, scores]] };
  for (const [title, all] of Object.entries(plots)) {
    const lines = all.filter(([, values]) => values.some((value) => value !== null));
    const describe = () => ({
      traces: lines.map(([style, values]) => series(style, range(values.length), values, { hovertemplate: "%{x}: %{y:.4~r}" })),
      layout: {
        height: 280,
        xaxis: { dtick: Math.ceil(losses.length / 10), ...axisTitle("epoch") },
        yaxis: axisTitle(title),
        shapes: [upright(best)],
      },
    });
    if (lines.length) element.append(chart(`training ${title}`, describe, { entries: lines.map(([style]) => style) }));
  }
}
