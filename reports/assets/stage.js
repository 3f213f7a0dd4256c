// Drawing one frame of a clip: its picture, the truth and the methods' answers.
"use strict";

const OUTLINES = {
  square: [[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
  diamond: [[0, -1.25], [1.25, 0], [0, 1.25], [-1.25, 0]],
  "triangle-up": [[0, -1.25], [1.2, 0.9], [-1.2, 0.9]],
};
const INK = "#14181c";

class Stage {
  constructor(svg, reel, { edges, keypoints }, onFootageLost) {
    Object.assign(this, { svg, reel, edges, keypoints });
    // Footage beside the site exists only on its owner's machine, so a web server is not asked for it.
    const isLocal = location.protocol === "file:" || ["localhost", "127.0.0.1"].includes(location.hostname);
    this.mayAsk = (address) => Boolean(address) && (isLocal || !address.startsWith("../"));
    this.lost = new Set();
    const onerror = () => {
      this.lost.add(this.clip);
      onFootageLost();
    };
    this.picture = make("svg:image", { x: -0.5, y: -0.5, preserveAspectRatio: "none", onerror, onload: () => this.preload() });
    this.backdrop = make("svg:rect", { x: -0.5, y: -0.5, fill: "#39424a" });
    this.marks = make("svg:g", { "stroke-linecap": "round" });
    svg.append(this.backdrop, this.picture, this.marks);
  }

  get hasFootage() {
    return this.mayAsk(this.clip.pictures[0]) && !this.lost.has(this.clip);
  }

  /** Takes a clip and its points. Returns the share of the frame's side that its animals need. */
  open(clip, points) {
    const [width, height] = clip.size;
    const { reel } = this;
    this.clip = clip;
    this.truths = clip.frames.map((frame) => {
      const own = points.filter((point) => reel.frame[point] === frame);
      const scored = own.map((point) => ({ point, animal: reel.animal[point], keypoint: reel.keypoint[point], x: reel.x[point], y: reel.y[point] }));
      const prompted = clip.prompt.filter(([at]) => at === frame).map(([, animal, keypoint, x, y]) => ({ point: null, animal, keypoint, x, y }));
      return [...scored, ...prompted];
    });
    this.boxes = this.truths.map((truth) => ["x", "y"].map((axis) => [Math.min, Math.max].map((end) => end(...truth.map((each) => each[axis])))));
    const needed = Math.max(...this.boxes.flatMap((box) => box.map(([low, high], axis) => (high - low) / clip.size[axis])));
    this.closeUp = Math.min(1, Math.max(0.2, 1.4 * needed));
    this.svg.style.aspectRatio = width / height;
    for (const element of [this.picture, this.backdrop]) {
      element.setAttribute("width", width);
      element.setAttribute("height", height);
    }
    return this.closeUp;
  }

  preload() {
    if (this.preloaded?.clip === this.clip || !this.hasFootage) return;
    this.preloaded = { clip: this.clip, images: this.clip.pictures.map((src) => make("img", { src })) };
  }

  /** `layers` have a method, its answers and their outcomes; the last is drawn on top, with its thresholds. */
  draw(position, layers, { zoom, thresholds, isChosen }) {
    const share = zoom ? this.closeUp : 1;
    const sides = this.clip.size.map((side) => side * share);
    const corner = this.boxes[position].map(([low, high], axis) => Math.max(0, Math.min((low + high - sides[axis]) / 2, this.clip.size[axis] - sides[axis])) - 0.5);
    this.svg.setAttribute("viewBox", [...corner, ...sides].join(" "));
    if (this.hasFootage) this.picture.setAttribute("href", this.clip.pictures[position]);
    else this.picture.removeAttribute("href");
    // Marks are sized for the screen, and a little smaller on a small one.
    const [width, height] = [this.svg.clientWidth, this.svg.clientHeight].map((side) => Math.max(side, 1));
    this.unit = Math.max(sides[0] / width, sides[1] / height) * Math.min(1, 0.45 + width / 1400);
    const truth = this.truths[position];
    const scored = truth.filter(({ point }) => point !== null);
    const answers = layers.flatMap((layer) =>
      scored.map((each) => this.answer(each, layer, layer === layers.at(-1) && isChosen(each.point) && thresholds[each.point], isChosen(each.point))),
    );
    this.marks.replaceChildren(this.skeleton(truth), ...answers.filter(Boolean));
  }

  line(from, to, colour, width) {
    const ends = { x1: from.x, y1: from.y, x2: to.x, y2: to.y };
    return [[`${INK}99`, width + 1.6], [colour, width]].map(([stroke, wide]) => make("svg:line", { ...ends, stroke, "stroke-width": wide * this.unit }));
  }

  mark({ x, y }, { shape, colour }, radius, title) {
    const size = radius * this.unit;
    const paint = { fill: colour, stroke: INK, "stroke-width": this.unit };
    const label = make("svg:title", {}, title);
    if (shape === "circle") return make("svg:circle", { cx: x, cy: y, r: size, ...paint }, label);
    return make("svg:polygon", { points: OUTLINES[shape].map(([dx, dy]) => [x + dx * size, y + dy * size]).join(" "), ...paint }, label);
  }

  skeleton(truth) {
    const placed = new Map(truth.map((each) => [`${each.animal} ${each.keypoint}`, each]));
    const bones = [...new Set(truth.map(({ animal }) => animal))]
      .flatMap((animal) => this.edges.map((ends) => ends.map((end) => placed.get(`${animal} ${end}`))))
      .filter(([from, to]) => from && to)
      .map(([from, to]) => this.line(from, to, "#ffffffd0", 1.3));
    return make("svg:g", { class: "truth" }, bones, truth.map((each) => this.joint(each)));
  }

  joint(truth) {
    return this.mark(truth, { shape: "circle", colour: "#fff" }, 4, this.keypoints[truth.keypoint]);
  }

  answer(truth, { method, answers, outcomes }, threshold, isChosen) {
    const { point } = truth;
    const place = { x: answers.x[point], y: answers.y[point] };
    const [isMiss, isAnswered] = [outcomes[point] !== "0", place.x !== null && place.y !== null];
    const [rx, ry] = this.clip.scale.map((scale) => threshold / scale);
    const ring = { cx: truth.x, cy: truth.y, rx, ry, fill: "none", stroke: "#fffa", "stroke-width": this.unit, "stroke-dasharray": 4 * this.unit };
    return make(
      "svg:g",
      { class: isMiss ? "miss" : "hit", opacity: isChosen ? 1 : 0.3 },
      isMiss && threshold > 0 && make("svg:ellipse", ring),
      isMiss && isAnswered && this.line(truth, place, method.colour, 2),
      isMiss && this.joint(truth),
      isAnswered && this.mark(place, method, isMiss ? 5.5 : 3.6, `${method.name}: ${this.keypoints[truth.keypoint]}`),
    );
  }
}
