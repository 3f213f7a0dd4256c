// Scores drawn on the skeleton.
"use strict";

const FIGURINE_WIDTH = 360;
const NODE_RADIUS = 13;

/** The pose in the drawing's pixels, with points pushed apart until their figures can be read. */
function layOutFigurine({ pose, mirrors }, shown) {
  const inner = FIGURINE_WIDTH - 6 * NODE_RADIUS;
  const tallest = Math.max(...pose.map(([, y]) => y ?? 0));
  const scale = inner * Math.min(1, 0.8 / tallest);
  const places = shown.map((keypoint, index) => {
    // A keypoint that the pose lacks starts from its mirror image, or else below the animal.
    const [x, y] = [pose[keypoint], pose[mirrors[keypoint]]].find(([x]) => x !== null) ?? [index / shown.length, tallest + 0.1];
    return [x * scale + Math.cos(index), y * scale + Math.sin(index)];
  });
  for (let round = 0; round < 80; round++) {
    for (const a of places) {
      for (const b of places) {
        const gap = Math.hypot(a[0] - b[0], a[1] - b[1]);
        const push = (2 * NODE_RADIUS + 5 - gap) / gap / 2;
        if (gap > 0 && push > 0) for (const axis of [0, 1]) a[axis] += (a[axis] - b[axis]) * push;
      }
    }
  }
  const [xs, ys] = [0, 1].map((axis) => places.map((place) => place[axis]));
  const [width, height] = [xs, ys].map((values) => Math.max(...values) - Math.min(...values) + 3 * NODE_RADIUS);
  const across = Math.max(width, FIGURINE_WIDTH);
  const viewBox = [Math.min(...xs) - 1.5 * NODE_RADIUS - (across - width) / 2, Math.min(...ys) - 1.5 * NODE_RADIUS, across, height];
  return { places: new Map(shown.map((keypoint, index) => [keypoint, places[index]])), viewBox };
}

/** From orange through cream to teal, which stay apart for colour-blind readers. */
function nodeColour(score) {
  const stops = [[236, 140, 50], [247, 240, 220], [48, 170, 168]];
  const [from, to, share] = score < 50 ? [stops[0], stops[1], score / 50] : [stops[1], stops[2], score / 50 - 1];
  return `rgb(${from.map((value, channel) => Math.round(value + (to[channel] - value) * share))})`;
}

/** `describe(keypoint)` gives its score, and a title and a link for it. */
function drawFigurine(method, name, edges, { places, viewBox }, describe) {
  const bones = edges
    .filter((ends) => ends.every((end) => places.has(end)))
    .map((ends) => make("svg:polyline", { points: ends.map((end) => places.get(end)).join(" "), stroke: "#8a949c", "stroke-width": 2 }));
  const nodes = [...places].map(([keypoint, [x, y]]) => {
    const { score, title, href } = describe(keypoint);
    return make(
      "svg:a",
      { href, tabindex: -1 },
      make("svg:title", {}, `${title}: ${figure(score)}`),
      make("svg:circle", { cx: x, cy: y, r: NODE_RADIUS, fill: score === null ? "#ccc" : nodeColour(score), stroke: "#0004" }),
      make("svg:text", { x, y: y + 4, fill: "#14181c", "font-size": score >= 99.5 && 10 }, score === null ? "–" : score.toFixed(0)),
    );
  });
  const style = { "font-family": "system-ui, Helvetica, Arial, sans-serif", "font-size": 12, "font-weight": 600, "text-anchor": "middle" };
  const svg = make("svg:svg", { viewBox: viewBox.join(" "), role: "img", "aria-label": `${method.name}, ${name}`, ...style }, bones, nodes);
  const onclick = () => {
    const copy = svg.cloneNode(true);
    for (const link of copy.querySelectorAll("a")) link.removeAttribute("href");
    download(`${method.name} ${name}`, "svg", new XMLSerializer().serializeToString(copy));
  };
  return make("div", {}, make("h3", {}, methodLink(method)), svg, tools(make("button", { onclick }, "SVG")));
}
