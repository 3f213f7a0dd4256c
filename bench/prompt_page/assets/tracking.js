// Tracking and its result: progress, the points on each frame, doubts and export.
import { sameMarks } from "./marks.js";
import { ask, askJson, byId, element, warn } from "./shared.js";

const POLL_MS = 300;
const KEPT_BLOCKS = 16;

export class Tracking {
  job = null;
  result = null;
  #blocks = new Map();

  constructor(setting, marks, player, onChange) {
    Object.assign(this, { setting, marks, player, onChange });
    byId("method").append(...setting.methods.map((name) => new Option(name)));
    byId("format").append(...Object.keys(setting.formats).map((name) => new Option(name)));
    byId("first").max = byId("last").max = byId("last").value = setting.frame_count - 1;
    byId("track").onclick = () => this.#start();
    byId("cancel").onclick = () => ask("cancel", "");
    byId("export").onclick = () => this.#download(byId("format").value);
  }

  async load() {
    await this.#watch(await askJson("work"));
    if (!this.result) return;
    byId("first").value = this.result.first;
    byId("last").value = this.result.last;
  }

  // Fetches the block of tracks that holds this frame.
  async prepare(frame) {
    const { result, blocks } = { result: this.result, blocks: this.#blocks };
    if (!result || frame < result.first || frame > result.last) return;
    const block = Math.floor((frame - result.first) / this.setting.block_frames);
    const values = blocks.get(block) ?? new Float32Array(await (await ask(`tracks/${block}`)).arrayBuffer());
    blocks.delete(block);
    blocks.set(block, values);
    if (blocks.size > KEPT_BLOCKS) blocks.delete(blocks.keys().next().value);
  }

  // The tracked x, y and visible, or null. Points go by name, since the lists may have changed.
  at(frame, individual, keypoint) {
    if (!this.result || frame > this.result.last) return null;
    const { individuals, keypoints } = this.result.marks;
    const [animal, point] = [individuals.indexOf(individual), keypoints.indexOf(keypoint)];
    const [row, length] = [frame - this.result.first, this.setting.block_frames];
    const values = this.#blocks.get(Math.floor(row / length));
    if (!values || animal < 0 || point < 0) return null;
    const start = 3 * (((row % length) * individuals.length + animal) * keypoints.length + point);
    const [x, y, visible] = values.subarray(start, start + 3);
    return Number.isFinite(x) ? { x, y, visible: visible > 0 } : null;
  }

  nextDoubt() {
    const frames = this.result?.doubts.map(([frame]) => frame) ?? [];
    if (frames.length) this.player.go(frames[(frames.indexOf(this.player.wanted) + 1) % frames.length]);
  }

  // For a change of the marks or of the job.
  show() {
    const { job, result } = this;
    const running = Boolean(job?.running);
    Object.assign(byId("track"), { hidden: running, disabled: running || !this.marks.now.points.length });
    byId("track").textContent = result ? "Track again" : "Track";
    byId("cancel").hidden = byId("progress").hidden = !running;
    if (job?.share == null) byId("progress").removeAttribute("value");
    else byId("progress").value = job.share;
    byId("status").textContent = [this.#status(), ...(job?.notes ?? [])].join("\n");
    byId("review").hidden = !result;
  }

  #status() {
    const { job, result } = this;
    if (job?.running) return job.stage + (job.seconds_left == null ? "…" : `: ${duration(job.seconds_left)} left`);
    if (job?.error) return `Failed: ${job.error}.`;
    if (job?.cancelled) return "Cancelled. With the same marks, tracking goes on from its last save.";
    if (!result) return "";
    if (!sameMarks(result.marks, this.marks.now)) return "The marks have changed since these tracks were made.";
    return `Tracked frames ${result.first} to ${result.last} with ${result.method}.`;
  }

  async #start() {
    warn("");
    await this.marks.settled();
    if (this.marks.failing) return warn("The marks must be saved before they can be tracked.");
    const order = { method: byId("method").value, first: +byId("first").value, last: +byId("last").value };
    await this.#watch(await askJson("work", order));
  }

  async #watch({ job, result }) {
    if (result?.name !== this.result?.name) {
      this.result = result;
      this.#blocks = new Map();
      this.#listDoubts();
      await this.prepare(this.player.frame);
    }
    this.job = job;
    this.onChange();
    if (job?.running) setTimeout(async () => this.#watch(await askJson("work")), POLL_MS);
  }

  #listDoubts() {
    const buttons = this.result.doubts.map(([frame, confidence]) =>
      element("button", { onclick: () => this.player.go(frame) },
        frame, element("small", {}, `${Math.round(100 * confidence)}%`)));
    const none = element("span", { className: "muted" }, "The method doubts no frame.");
    byId("doubts").replaceChildren(...(buttons.length ? buttons : [none]));
  }

  async #download(format) {
    byId("export").disabled = true;
    try {
      const href = URL.createObjectURL(await (await ask(`export/${format}`)).blob());
      element("a", { href, download: this.setting.name + this.setting.formats[format] }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } finally {
      byId("export").disabled = false;
    }
  }
}

function duration(seconds) {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
