// The matrix of paired tests, and two methods video by video.
"use strict";

const MOST_VIDEOS_LISTED = 14;
const pFigure = (p) => (p === null ? "untested" : p < 0.001 ? "<0.001" : p.toFixed(3));

class Significance {
  constructor(pairs, videos, analysis) {
    Object.assign(this, { pairs, videos, analysis });
    const names = board.methods.map(({ name }) => name);
    this.metricSelect = bind($("#metric"), () => this.draw());
    this.sides = ["#a", "#b"].map((id, place) => bind($(id), () => this.drawDuel(), names, names[place]));
    this.draw();
  }

  draw() {
    this.tests = new Map();
    for (const [a, b, difference, p, needed] of this.pairs[this.metricSelect.value] ?? []) {
      const significant = p !== null && p < board.alpha;
      this.tests.set(`${a} ${b}`, { difference, p, needed, significant });
      this.tests.set(`${b} ${a}`, { difference: -difference, p, needed, significant });
    }
    const names = board.methods.map(({ name }) => name);
    const rows = board.methods.map((a) => [methodCell(a), board.methods.map((b) => this.cell(a, b))]);
    const classes = `heat pairs ${uprightIfCrowded(names)} ${names.length > 12 ? "dense" : ""}`;
    const headings = [nameHeading("Method"), names.map(shortHeading)];
    $("#matrix").replaceChildren(makeTable(`${this.metricSelect.value} pairs`, classes, headings, rows));
    this.drawDuel();
  }

  cell(a, b) {
    const test = this.tests.get(`${a.index} ${b.index}`);
    if (!test) return make("td", { class: "itself" });
    const onclick = (event) => {
      event.preventDefault();
      [this.sides[0].value, this.sides[1].value] = [a.name, b.name];
      remember({ a: a.name, b: b.name });
      this.drawDuel();
      this.sides[0].focus();
      $("#duel").scrollIntoView();
    };
    return figureCell(test.difference, {
      text: signed(test.difference),
      below: pFigure(test.p),
      class: test.significant && (test.difference > 0 ? "better" : "worse"),
      title: this.finding(a, b),
      href: `#${new URLSearchParams({ metric: this.metricSelect.value, a: a.name, b: b.name })}`,
      onclick,
      "data-p": test.p,
    });
  }

  finding(a, b) {
    const test = this.tests.get(`${a.index} ${b.index}`);
    if (!test) return a === b ? "Choose two different methods." : "These two were not compared at this metric.";
    const { difference, p, needed, significant } = test;
    const gap = `${a.name} is ${figure(Math.abs(difference))} points ${difference < 0 ? "behind" : "ahead of"} ${b.name}`;
    const videos = counted(board.videos, "video");
    if (p === null) return `${gap}, which cannot be tested on ${videos}.`;
    if (significant) return `${gap}, which ${videos} support (corrected p: ${pFigure(p)}).`;
    const outlook = needed
      ? `If the difference is real, about ${counted(Math.max(Number(needed.toPrecision(2)), board.videos + 1), "video")} in all would show it four times in five.`
      : "They are too alike for any realistic number of videos to settle it.";
    return `${gap}, but ${videos} cannot tell them apart (corrected p: ${pFigure(p)}). ${outlook}`;
  }

  drawDuel() {
    const [a, b] = this.sides.map(({ value }) => methodNamed(value));
    $("#finding").textContent = this.finding(a, b);
    $("#matrix .picked")?.classList.remove("picked");
    $("#matrix tbody").rows[a.index].cells[b.index + 1].classList.toggle("picked", a !== b);
    $("#videos").replaceChildren(...(this.videos && a !== b ? this.byVideo(a, b) : []));
  }

  byVideo(a, b) {
    const { names, scores } = this.videos;
    const metric = this.metricSelect.value in scores ? this.metricSelect.value : this.analysis.metric;
    const kept = new Map(this.analysis.kept).get("video");
    const link = (name, method, other) => (kept.includes(name) ? viewerLink(method, { metric, within: `video: ${name}`, show: other.name }) : null);
    const videos = names
      .map((name, video) => ({ name, ours: scores[metric][a.index][video], theirs: scores[metric][b.index][video] }))
      .filter(({ ours }) => ours !== null)
      .map((video) => ({ ...video, lead: Number((video.ours - video.theirs).toFixed(1)) }));
    const listed = videos.toSorted((x, y) => Math.abs(y.lead) - Math.abs(x.lead)).slice(0, MOST_VIDEOS_LISTED).sort((x, y) => y.lead - x.lead);
    const rows = listed.map(({ name, ours, theirs, lead }) => [
      nameCell(name),
      figureCell(ours, { href: link(name, a, b) }),
      figureCell(theirs, { href: link(name, b, a) }),
      figureCell(lead, { text: signed(lead) }),
    ]);
    const sides = [[a, 1], [b, -1], [{ name: "equal", colour: "#888", shape: "circle" }, 0]];
    const winners = sides.map(([method, sign]) => ({ ...method, won: videos.filter(({ lead }) => Math.sign(lead) === sign) }));
    const entries = winners.map((each, side) => ({ ...each, name: `${each.name}${side < 2 ? " is better" : ""} on ${counted(each.won.length, "video")}` }));
    const both = videos.flatMap(({ ours, theirs }) => [ours, theirs]);
    const describe = () => ({
      traces: entries.map((each) =>
        series(each, each.won.map(({ theirs }) => theirs), each.won.map(({ ours }) => ours), {
          mode: "markers",
          text: each.won.map(({ name }) => asText(name)),
          marker: { color: each.colour, symbol: each.shape, size: videos.length > 200 ? 4 : 9, opacity: 0.85 },
          hovertemplate: "%{text}: %{y:.1f} against %{x:.1f}<extra></extra>",
        }),
      ),
      layout: {
        height: 440,
        xaxis: closeAxis(b.name, both),
        yaxis: closeAxis(a.name, both),
        shapes: [{ type: "line", x0: 0, y0: 0, x1: 100, y1: 100, layer: "below", line: GUIDE }],
      },
    });
    const headings = [nameHeading("Video"), [a.name, b.name, "difference"].map((text) => heading(text, { class: "wraps" }))];
    return [
      make("div", {}, make("h3", {}, `Each video at ${metric}`), chart(`${metric} head to head`, describe, { entries: entries.filter(({ won }) => won.length) })),
      make(
        "div",
        {},
        make("h3", {}, listed.length < videos.length ? `The ${listed.length} videos where they differ most` : "Video by video"),
        makeTable(`${metric} head to head`, "compact sortable", headings, rows),
      ),
    ];
  }
}

Promise.all([load("pairs"), board.viewer && load("videos"), board.viewer && load("analysis")]).then((parts) => new Significance(...parts));
