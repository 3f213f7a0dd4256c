// The picture with its points: zooming, panning, clicking and dragging.
// Positions are the frame's pixels, with the top-left pixel's centre at (0, 0).
import { clamp, freshContext } from "./shared.js";

const GRAB_RADIUS = 9;
const DRAG_THRESHOLD = 3;
const LARGEST_SCALE = 40;

export class Viewer {
  picture = null;
  // Each has x, y, colour and label, and says whether it is marked, visible and chosen.
  points = [];
  #view = null; // null while the picture is fitted
  #gesture = null;

  // `actions` has grab(point), move(point, x, y) and click(x, y).
  constructor(canvas, size, actions) {
    Object.assign(this, { canvas, size, actions });
    new ResizeObserver(() => this.draw()).observe(canvas);
    canvas.onpointerdown = (event) => this.#press(event);
    canvas.onpointermove = (event) => this.#drag(event);
    canvas.onpointerup = (event) => this.#release(event);
    canvas.onpointercancel = () => (this.#gesture = null);
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-clamp(event.deltaY, -100, 100) / 400), this.#onCanvas(event));
    }, { passive: false });
  }

  get view() {
    return this.#view ?? this.#fitted();
  }

  fit() {
    this.#view = null;
    this.draw();
  }

  zoom(factor, [x, y] = [this.canvas.clientWidth / 2, this.canvas.clientHeight / 2]) {
    const { scale, left, top } = this.view;
    if (scale * factor <= this.#fitted().scale) return this.fit();
    const change = Math.min(factor, Math.max(LARGEST_SCALE / scale, 1));
    this.#view = { scale: scale * change, left: x - (x - left) * change, top: y - (y - top) * change };
    this.draw();
  }

  draw() {
    const { context } = freshContext(this.canvas);
    if (!this.picture) return;
    const { scale, left, top } = this.view;
    context.imageSmoothingEnabled = scale < 6;
    context.drawImage(this.picture, left, top, this.size[0] * scale, this.size[1] * scale);
    const held = this.#gesture?.held;
    for (const point of this.points.toSorted((a, b) => a.chosen - b.chosen)) {
      const shown = held && point.chosen ? { ...point, ...held, marked: true } : point;
      drawPoint(context, shown, ...this.#toCanvas(shown));
    }
  }

  #fitted() {
    const { width, height } = this.canvas.getBoundingClientRect();
    const scale = Math.min(width / this.size[0], height / this.size[1]);
    return { scale, left: (width - this.size[0] * scale) / 2, top: (height - this.size[1] * scale) / 2 };
  }

  #onCanvas(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  #toCanvas({ x, y }) {
    const { scale, left, top } = this.view;
    return [left + (x + 0.5) * scale, top + (y + 0.5) * scale];
  }

  // The nearest position in the picture, and whether the pointer is there.
  #inFrame(event) {
    const { scale, left, top } = this.view;
    const [across, down] = this.#onCanvas(event);
    const exact = [(across - left) / scale - 0.5, (down - top) / scale - 0.5];
    const [x, y] = exact.map((value, axis) => clamp(value, -0.5, this.size[axis] - 0.5));
    return { x, y, inside: x === exact[0] && y === exact[1] };
  }

  #press(event) {
    if (!this.picture || event.button > 1) return;
    document.activeElement.blur();
    this.canvas.setPointerCapture(event.pointerId);
    const start = this.#onCanvas(event);
    const away = (point) => Math.hypot(...this.#toCanvas(point).map((at, axis) => at - start[axis]));
    const near = this.points.filter((point) => away(point) <= GRAB_RADIUS);
    const [point] = event.shiftKey || event.button ? [] : near.sort((a, b) => away(a) - away(b));
    this.#gesture = { start, point, view: this.view, moved: event.button === 1 };
    this.actions.grab(point);
  }

  #drag(event) {
    const gesture = this.#gesture;
    if (!gesture) return;
    const [across, down] = this.#onCanvas(event).map((at, axis) => at - gesture.start[axis]);
    gesture.moved ||= Math.hypot(across, down) > DRAG_THRESHOLD;
    if (!gesture.moved) return;
    const { scale, left, top } = gesture.view;
    if (gesture.point) gesture.held = this.#inFrame(event);
    else this.#view = { scale, left: left + across, top: top + down };
    this.draw();
  }

  #release(event) {
    const gesture = this.#gesture;
    this.#gesture = null;
    if (!gesture) return;
    const { x, y, inside } = this.#inFrame(event);
    if (gesture.held) this.actions.move(gesture.point, x, y);
    else if (!gesture.point && !gesture.moved && inside) this.actions.click(x, y);
  }
}

// A mark is a diamond, a tracked point a disc, and one that is hidden a ring.
function drawPoint(context, point, x, y) {
  context.beginPath();
  if (point.marked) {
    for (const [across, down] of [[7, 0], [0, 7], [-7, 0], [0, -7]]) context.lineTo(x + across, y + down);
    context.closePath();
  } else {
    context.arc(x, y, 4.5, 0, 2 * Math.PI);
  }
  Object.assign(context, { strokeStyle: "#000", fillStyle: point.colour, lineWidth: 3, lineJoin: "round" });
  context.stroke();
  if (point.visible) context.fill();
  else Object.assign(context, { strokeStyle: point.colour, lineWidth: 1.5 }).stroke();
  if (point.chosen) {
    context.beginPath();
    context.arc(x, y, 11, 0, 2 * Math.PI);
    Object.assign(context, { strokeStyle: "#fff", lineWidth: 1.5 }).stroke();
  }
  if (point.label) {
    Object.assign(context, { font: "12px system-ui", strokeStyle: "#000", fillStyle: "#fff", lineWidth: 3 });
    context.strokeText(point.label, x + 12, y - 8);
    context.fillText(point.label, x + 12, y - 8);
  }
}
