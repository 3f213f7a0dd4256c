// The failure viewer: from a method and a group of points to the worst clip and frame.
"use strict";

const FRAME_MS = 220;
const [ALL_POINTS, ANY_CAUSE] = ["all points", "any"];
const FILTER_KINDS = ["region", "keypoint", "family", "species", "difficulty"];

class Viewer {
  constructor(reel, analysis) {
    Object.assign(this, { reel, analysis, pointsOf: reel.clips.map(() => []), turn: 0 });
    reel.clip.forEach((clip, point) => this.pointsOf[clip].push(point));
    this.stage = new Stage($("#stage"), reel, analysis.figurine, () => this.drawFrame());
    const choose = () => {
      remember({ clip: null, frame: null });
      this.choose();
    };
    bind($("#method"), choose, board.methods.map(({ name }) => name));
    bind($("#metric"), choose, Object.keys(reel.thresholds), analysis.metric);
    const asked = state.get("metric");
    if (asked && asked !== $("#metric").value) $("#aside").textContent = `${asked} judges whole poses, so misses are counted point by point.`;
    bind($("#within"), choose, this.filters());
    bind($("#cause"), choose, [ANY_CAUSE, ...analysis.causes]);
    this.picked = pickMethods(board.methods, [], async () => (await this.loadLayers()) && this.drawFrame());
    this.choose().then(() => this.listen());
  }

  /** The groups to choose from, and whichever other one a link asked for. */
  filters() {
    const kinds = FILTER_KINDS.filter((by) => this.reel.groups[by][0].length > 1);
    const groups = kinds.flatMap((by) => this.reel.groups[by][0].map((name) => `${by}: ${name}`));
    return [...new Set([ALL_POINTS, state.get("within") ?? ALL_POINTS, ...groups])];
  }

  isWithin() {
    const [, by, group] = $("#within").value.match(/^(.*?): (.*)$/s) ?? [];
    if (by === "frame distance") {
      const [nearest, farthest = nearest] = group.split("–").map(Number);
      return (point) => this.reel.distance[point] >= nearest && this.reel.distance[point] <= farthest;
    }
    if (!Object.hasOwn(this.reel.groups, by)) return () => true;
    const [names, codes] = this.reel.groups[by];
    const code = names.indexOf(group);
    return (point) => codes[point] === code;
  }

  /** False if a later choice overtook this one. */
  async loadLayers() {
    const turn = ++this.turn;
    const subject = methodNamed($("#method").value);
    const methods = [...this.picked().filter((method) => method !== subject), subject];
    const loaded = await Promise.all(methods.map(({ index }) => load(`answers-${index}`)));
    if (turn !== this.turn) return false;
    this.layers = methods.map((method, place) => ({ method, answers: loaded[place], outcomes: loaded[place].outcomes[$("#metric").value] }));
    return true;
  }

  async choose() {
    if (!(await this.loadLayers())) return;
    const { outcomes } = this.layers.at(-1);
    const [isWithin, cause] = [this.isWithin(), $("#cause").selectedIndex];
    this.thresholds = this.reel.thresholds[$("#metric").value];
    this.isChosen = (point) => isWithin(point) && this.thresholds[point] !== null;
    this.isMiss = (point) => (cause ? Number(outcomes[point]) === cause : outcomes[point] !== "0");
    const tallies = this.reel.clips.map((clip, index) => {
      const points = this.pointsOf[index].filter(this.isChosen);
      const misses = points.filter(this.isMiss);
      return { clip, index, points, misses, share: misses.length / (points.length || 1) };
    });
    const ranked = tallies.filter(({ points }) => points.length).sort((a, b) => b.share - a.share || b.misses.length - a.misses.length);
    this.listClips(ranked);
    this.openClip(ranked.find(({ clip }) => clip.name === state.get("clip")) ?? ranked[0] ?? tallies[0], state.get("frame"));
  }

  listClips(tallies) {
    const kept = this.reel.clips.length;
    const scope = kept < board.clips ? `Among the ${kept} of ${counted(board.clips, "clip")} that the site keeps: the worst of each method and group.` : "";
    $("#kept").textContent = tallies.length ? scope : `No clip that the site keeps has such points. ${scope}`;
    const item = (tally) => {
      const onclick = () => {
        this.openClip(tally, null);
        this.rememberPlace();
        $("#stage").scrollIntoView({ block: "nearest" });
      };
      const count = make("small", {}, `${tally.misses.length} of ${counted(tally.points.length, "point")}`, make("i", { style: `--share: ${100 * tally.share}%` }));
      tally.button = make("button", { onclick }, make("span", { class: "value" }, tally.clip.name), count);
      return make("li", {}, tally.button);
    };
    $("#clips").replaceChildren(...tallies.map(item));
  }

  /** Shows the frame of that number or, without one, the frame with most misses. */
  openClip(tally, frame) {
    const { clip, index, misses } = (this.tally = tally);
    $("#clips [aria-current]")?.removeAttribute("aria-current");
    tally.button?.setAttribute("aria-current", "true");
    const part = clip.frames.length < clip.labelled_frames ? ` (${clip.frames.length} of its ${clip.labelled_frames} labelled frames)` : "";
    $("#clip-name").textContent = clip.name + part;
    $("#zoom").checked = this.stage.open(clip, this.pointsOf[index]) < 0.5;
    const counts = clip.frames.map((number) => misses.filter((point) => this.reel.frame[point] === number).length);
    const most = Math.max(...counts);
    const bar = (count, position) => make("i", { style: `--share: ${(100 * count) / (most || 1)}%`, onclick: () => this.seek(position) });
    $("#timeline").replaceChildren(...counts.map(bar));
    $(".transport").hidden = counts.length < 2;
    const asked = frame === null ? -1 : clip.frames.indexOf(Number(frame));
    $("#frame").style.setProperty("--frames", counts.length);
    Object.assign($("#frame"), { max: counts.length - 1, value: asked < 0 ? counts.indexOf(most) : asked });
    this.drawFrame();
  }

  get position() {
    return $("#frame").valueAsNumber;
  }

  drawFrame() {
    const { clip } = this.tally;
    const { position, thresholds, isChosen } = this;
    const frame = clip.frames[position];
    this.stage.draw(position, this.layers, { zoom: $("#zoom").checked, thresholds, isChosen });
    const label = `frame ${frame}${clip.prompt.some(([at]) => at === frame) ? ", prompted" : ""}`;
    $("#frame-name").textContent = label;
    $("#frame").setAttribute("aria-valuetext", label);
    [...$("#timeline").children].forEach((bar, place) => bar.classList.toggle("now", place === position));
    $("#footage").textContent = this.stage.hasFootage ? "" : "The footage is not part of this site, so the skeletons stand alone.";
    $("#layers").replaceChildren(legend([{ name: "truth", shape: "circle truth", colour: "#fff" }, ...this.layers.map(({ method }) => method).reverse()]));
    if (!this.timer) this.listMisses(frame);
  }

  listMisses(frame) {
    const { reel, tally } = this;
    const { method, answers, outcomes } = this.layers.at(-1);
    const [individuals, codes] = reel.groups.individual;
    const rows = tally.misses.filter((point) => reel.frame[point] === frame).map((point) => {
      const offsets = ["x", "y"].map((axis, index) => (answers[axis][point] - reel[axis][point]) * tally.clip.scale[index]);
      return [
        nameCell(this.analysis.figurine.keypoints[reel.keypoint[point]]),
        [individuals[codes[point]], this.analysis.causes[outcomes[point] - 1]].map((text) => make("td", { class: "words" }, text)),
        figureCell(answers.x[point] === null ? null : Math.hypot(...offsets)),
        figureCell(this.thresholds[point]),
      ];
    });
    const headings = [nameHeading("Keypoint"), ["Animal", "Kind"].map((text) => heading(text, { class: "words" })), ["Error, px", "Allowed"].map((text) => heading(text))];
    const title = make("h3", {}, `${method.name} misses ${counted(rows.length, "point")} on frame ${frame}`);
    $("#misses").replaceChildren(title, ...(rows.length ? [makeTable(`misses on frame ${frame}`, "compact", headings, rows)] : []));
  }

  rememberPlace() {
    remember({ clip: this.tally.clip.name, frame: this.tally.clip.frames[this.position] });
  }

  seek(position) {
    const { length } = this.tally.clip.frames;
    $("#frame").value = (position + length) % length;
    this.drawFrame();
    if (!this.timer) this.rememberPlace();
  }

  togglePlaying() {
    this.timer = this.timer ? clearInterval(this.timer) : setInterval(() => this.seek(this.position + 1), FRAME_MS);
    $("#play").textContent = this.timer ? "Pause" : "Play";
    $("#misses").style.visibility = this.timer ? "hidden" : "";
    this.seek(this.position);
  }

  listen() {
    $("#play").addEventListener("click", () => this.togglePlaying());
    $("#previous").addEventListener("click", () => this.seek(this.position - 1));
    $("#next").addEventListener("click", () => this.seek(this.position + 1));
    $("#frame").addEventListener("input", () => this.seek(this.position));
    $("#zoom").addEventListener("change", () => this.drawFrame());
    addEventListener("resize", () => this.drawFrame());
    document.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (step && !event.altKey && !event.metaKey && !event.target.matches("select, #frame, .scroll")) this.seek(this.position + step);
    });
  }
}

Promise.all([load("reel"), load("analysis")]).then((parts) => new Viewer(...parts));
