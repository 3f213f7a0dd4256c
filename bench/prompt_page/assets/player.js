// Which frame is shown: scrubbing, playing, and the strip above the slider.
import { ask, byId, clamp, freshContext } from "./shared.js";

const DEFAULT_FPS = 25;
const DOUBT_COLOUR = "#e69f00";

export class Player {
  // The frame on screen, to which clicks apply. `wanted` may be ahead of it.
  frame = 0;
  wanted = 0;
  playing = false;
  #loading = null;

  // `prepare(frame)` fetches what else a frame needs; `onShow()` follows each change.
  constructor(setting, prepare, onShow) {
    Object.assign(this, { setting, prepare, onShow, last: setting.frame_count - 1 });
    byId("count").textContent = `of 0 to ${this.last}`;
    for (const input of [byId("scrub"), byId("frame")]) input.max = this.last;
    byId("scrub").oninput = byId("frame").onchange = ({ target }) => this.go(+target.value);
    byId("back").onclick = () => this.step(-1);
    byId("on").onclick = () => this.step(1);
    byId("play").onclick = () => this.toggle();
    byId("profile").onclick = (event) => this.go((event.offsetX / event.target.clientWidth) * this.last);
  }

  step(frames) {
    return this.go(this.wanted + frames);
  }

  go(frame) {
    this.pause();
    return this.#seek(frame);
  }

  pause() {
    if (this.playing) this.#want(this.frame);
    this.playing = false;
    byId("play").textContent = "Play";
  }

  // Keeps to the video's rate, leaving out frames if they come too slowly.
  async toggle() {
    if (this.playing) return this.pause();
    const run = (this.playing = {});
    byId("play").textContent = "Pause";
    const [from, start] = [this.frame < this.last ? this.frame : 0, performance.now()];
    try {
      do {
        await this.#seek(from + ((performance.now() - start) / 1000) * (this.setting.fps ?? DEFAULT_FPS));
        await new Promise(requestAnimationFrame);
      } while (this.playing === run && this.frame < this.last);
    } finally {
      if (this.playing === run) this.pause();
    }
  }

  drawStrip(markedFrames, result) {
    const canvas = byId("profile");
    const { context, width, height } = freshContext(canvas);
    const across = (frame) => (frame / Math.max(this.last, 1)) * width;
    if (result) {
      const part = (result.last + 1 - result.first) / result.profile.length;
      context.fillStyle = DOUBT_COLOUR;
      result.profile.forEach((confidence, index) => {
        const bar = 1 + (1 - confidence) * (height - 1);
        context.fillRect(across(result.first + index * part - 0.5), height - bar, across(part) + 0.5, bar);
      });
    }
    context.fillStyle = getComputedStyle(canvas).color;
    for (const frame of markedFrames) {
      context.beginPath();
      context.arc(clamp(across(frame), 4, width - 4), height - 5, 4, 0, 2 * Math.PI);
      context.fill();
    }
  }

  #want(frame) {
    this.wanted = byId("scrub").value = byId("frame").value = clamp(Math.round(frame), 0, this.last);
  }

  // One request at a time, so that fast scrubbing skips frames instead of queueing them.
  #seek(frame) {
    this.#want(frame);
    return (this.#loading ??= this.#load().finally(() => (this.#loading = null)));
  }

  async #load() {
    while (!this.picture || this.frame !== this.wanted) {
      const frame = this.wanted;
      const [response] = await Promise.all([ask(`frames/${frame}`), this.prepare(frame)]);
      const picture = await createImageBitmap(await response.blob());
      this.picture?.close();
      Object.assign(this, { frame, picture });
      this.onShow();
    }
  }
}
