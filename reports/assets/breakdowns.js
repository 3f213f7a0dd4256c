// Scores within groups. Kinds of group and metrics are data; a few kinds also get a figure.
"use strict";

const DISTANCE = "frame distance";
const MOST_FIGURINES = matchMedia("(min-width: 48rem)").matches ? 4 : 2;
const panel = (title, ...children) => make("section", { "data-panel": title }, make("h2", {}, title), children);

class Breakdowns {
  constructor({ breakdowns, families }, analysis) {
    Object.assign(this, { breakdowns, families, analysis, kept: new Map(analysis?.kept) });
    this.metricSelect = bind($("#metric"), () => this.draw());
    this.picked = pickMethods(board.methods, board.methods.slice(0, MOST_AT_FIRST), () => this.draw());
    this.draw();
  }

  draw() {
    const matrices = this.families.filter(({ metric }) => metric === this.metricSelect.value);
    $("#panels").replaceChildren(
      ...(this.analysis ? [this.thresholdPanel()] : []),
      ...matrices.map((matrix) => this.familyPanel(matrix)),
      ...this.breakdowns.filter(({ groups }) => groups.length > 1).map((breakdown) => this.groupPanel(breakdown)),
    );
    const jump = (section) => make("button", { onclick: () => section.scrollIntoView() }, section.dataset.panel);
    $("#contents").replaceChildren(...[...$("#panels").children].map(jump));
  }

  link(method, metric, by, group) {
    const isKept = by === DISTANCE || this.kept.get(by)?.includes(group);
    return isKept ? viewerLink(method, { metric, within: `${by}: ${group}` }) : null;
  }

  thresholdPanel() {
    const { metric, thresholds, diagnoses } = this.analysis;
    const [, factor = 1, length = "threshold"] = metric.match(/@([\d.]+)(\w+)$/) ?? [];
    const x = thresholds.map((multiple) => Number((multiple * factor).toPrecision(4)));
    const describe = () => ({
      traces: this.picked().map((method) => series(method, x, diagnoses[method.index].curve)),
      layout: {
        xaxis: { range: [0, 1.01 * x.at(-1)], ...axisTitle(length === "px" ? "threshold in pixels" : `threshold, as a share of ${length}`) },
        yaxis: scoreAxis("correct points"),
        shapes: [upright(Number(factor))],
      },
    });
    const figure = chart("pck against threshold", describe, { entries: this.picked() });
    return panel("PCK against threshold", note(`The dotted line is ${metric}. A curve that rises early is precise; one that ends high seldom loses the point.`), figure);
  }

  groupPanel(breakdown) {
    const { by, groups, total, points } = breakdown;
    const chosen = this.metricSelect.value;
    const metric = chosen in breakdown.scores ? chosen : Object.keys(breakdown.scores)[0];
    const scores = breakdown.scores[metric];
    const isFew = groups.length <= 8;
    const rows = this.picked().map((method) => [
      methodCell(method),
      scores[method.index].map(([value, low, high], group) => {
        const interval = low === null ? null : `${figure(low)}–${figure(high)}`;
        const title = `${groups[group]}: ${figure(value)}${interval ? ` (${interval})` : ""} on ${counted(points[group], "point")}`;
        const href = this.link(method, metric, by, groups[group]);
        return figureCell(value, { share: value, below: isFew ? interval : null, href, title, "data-low": low, "data-high": high });
      }),
    ]);
    const classes = `heat sortable ${uprightIfCrowded(groups)} ${groups.length > 16 ? "dense" : ""}`;
    return panel(
      `By ${by}`,
      metric !== chosen && note(`At ${metric}, since ${chosen} is not measured by ${by}.`),
      total > groups.length && note(`The ${groups.length} of ${total.toLocaleString("en")} with the lowest scores.`),
      by === DISTANCE && this.distanceChart(groups, scores, metric),
      this.analysis && ["keypoint", "region"].includes(by) && this.figurines(by, groups, scores, metric),
      makeTable(`${metric} by ${by}`, classes, [nameHeading("Method"), groups.map(shortHeading)], rows),
    );
  }

  distanceChart(groups, scores, metric) {
    const values = (method) => scores[method.index].map(([value]) => value);
    const describe = () => ({
      traces: this.picked().map((method) => series(method, groups.map(asText), values(method))),
      layout: { xaxis: { type: "category", ...axisTitle(`frames from ${board.prompted ? "the prompt" : "the animal's first"}`) }, yaxis: closeAxis(metric, this.picked().flatMap(values)) },
    });
    return chart(`${metric} by ${DISTANCE}`, describe, { entries: this.picked() });
  }

  figurines(by, groups, scores, metric) {
    const { figurine } = this.analysis;
    const names = by === "region" ? figurine.regions : figurine.keypoints;
    const shown = range(names.length).filter((keypoint) => groups.includes(names[keypoint]));
    if (shown.length < 2) return null;
    const layout = layOutFigurine(figurine, shown);
    const drawings = this.picked().slice(0, MOST_FIGURINES).map((method) =>
      drawFigurine(method, `${metric} by ${by}`, figurine.edges, layout, (keypoint) => ({
        score: scores[method.index][groups.indexOf(names[keypoint])][0],
        title: names[keypoint],
        href: this.link(method, metric, by, names[keypoint]),
      })),
    );
    const aside = this.picked().length > MOST_FIGURINES && note(`The first ${MOST_FIGURINES} of the methods shown are drawn.`);
    return [aside, make("div", { class: "figurines" }, drawings)];
  }

  familyPanel({ method: place, metric, families, lines, baseline, baseline_scores: free }) {
    const method = board.methods[place];
    const rows = lines.map(([label, values]) => [
      nameCell(label),
      values.map((value, column) => {
        if (label === "seen less unseen") return figureCell(value, { text: value === null ? "–" : signed(value) });
        if (label !== "unseen" && label !== `without ${families[column]}`) return figureCell(value, { share: value });
        const below = label !== "unseen" && free.length > 0 && figure(free[column]);
        return figureCell(value, { share: value, class: "diagonal", below, href: this.link(method, metric, "family", families[column]) });
      }),
    ]);
    const beneath = lines.length > 2 ? ", whose scores also stand beneath them" : "";
    const against = free.length ? ` They are set against the training-free ${baseline}${beneath}.` : "";
    return panel(
      `${method.name}, leaving one family out`,
      note(`Each column is a family that is scored. Framed cells come from the model that never saw it.${against}`),
      makeTable(`${method.name} ${metric} families`, `heat ${uprightIfCrowded(families)}`, [nameHeading("Model"), families.map((name) => heading(name))], rows),
    );
  }
}

Promise.all([load("breakdowns"), board.viewer && load("analysis")]).then((parts) => new Breakdowns(...parts));
