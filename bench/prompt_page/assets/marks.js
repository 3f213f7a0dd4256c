// The marks, with undo. Each of `points` is [frame, animal, keypoint, x, y].
// Every change goes to the server at once, and waits in the tab's storage until it is there.
import { askJson, byId, warn } from "./shared.js";

const RETRY_MS = 2000;
const COLUMN = { individuals: 1, keypoints: 2 };
const folded = (name) => name.normalize("NFKC").toLowerCase();
const isAt = (mark, place) => place.every((value, index) => mark[index] === value);

export class Marks {
  past = [];
  future = [];
  #revision;
  #saving = null;
  #unsaved = false;

  constructor(path, onChange) {
    Object.assign(this, { path, onChange });
    addEventListener("beforeunload", (event) => this.failing && event.preventDefault());
  }

  async load() {
    await this.#fetch();
    const waiting = sessionStorage.getItem(this.path);
    if (waiting) this.#edit((marks) => Object.assign(marks, JSON.parse(waiting)));
    else if (this.#revision) byId("saved").textContent = `Saved in ${this.path}`;
  }

  // Resolves once the server has every change, or has failed to take one.
  async settled() {
    await this.#saving;
  }

  has(...place) {
    return this.now.points.some((mark) => isAt(mark, place));
  }

  get frames() {
    return [...new Set(this.now.points.map(([frame]) => frame))].sort((a, b) => a - b);
  }

  // A keypoint one past the last is made new.
  place(frame, animal, keypoint, x, y) {
    this.#edit((marks) => {
      if (keypoint === marks.keypoints.length) marks.keypoints.push(this.freeName("keypoints", "point"));
      marks.points = marks.points.filter((mark) => !isAt(mark, [frame, animal, keypoint]));
      marks.points.push([frame, animal, keypoint, +x.toFixed(2), +y.toFixed(2)]);
    });
  }

  unmark(...place) {
    this.#edit((marks) => (marks.points = marks.points.filter((mark) => !isAt(mark, place))));
  }

  // `kind` is "individuals" or "keypoints".
  add(kind, names) {
    this.#edit((marks) => marks[kind].push(...names));
  }

  rename(kind, index, name) {
    this.#edit((marks) => (marks[kind][index] = name));
  }

  remove(kind, index) {
    const column = COLUMN[kind];
    this.#edit((marks) => {
      marks[kind].splice(index, 1);
      marks.points = marks.points.filter((mark) => mark[column] !== index);
      for (const mark of marks.points) mark[column] -= mark[column] > index;
    });
  }

  freeName(kind, stem) {
    let number = this.now[kind].length + 1;
    while (this.now[kind].map(folded).includes(`${stem} ${number}`)) number += 1;
    return `${stem} ${number}`;
  }

  undo() {
    this.#travel(this.past, this.future);
  }

  redo() {
    this.#travel(this.future, this.past);
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(this.now);
    this.#become(from.pop());
  }

  #edit(change) {
    const next = structuredClone(this.now);
    change(next);
    const lists = [next.individuals, next.keypoints];
    if (lists.some((names) => names.includes("") || new Set(names.map(folded)).size < names.length)) {
      warn("Every animal and keypoint needs a name of its own.");
      this.onChange();
    } else if (!sameMarks(next, this.now)) {
      this.past.push(this.now);
      this.future = [];
      this.#become(next);
    }
  }

  #become(marks) {
    this.now = marks;
    this.#unsaved = true;
    sessionStorage.setItem(this.path, JSON.stringify(marks));
    this.#startSaving();
    this.onChange();
  }

  #startSaving() {
    this.#saving ??= this.#save().finally(() => (this.#saving = null));
  }

  async #fetch() {
    ({ marks: this.now, revision: this.#revision } = await askJson("marks"));
  }

  async #save() {
    byId("saved").textContent = "Saving…";
    try {
      while (this.#unsaved) {
        this.#unsaved = false;
        await this.#send();
      }
      sessionStorage.removeItem(this.path);
      this.failing = false;
      byId("saved").textContent = `Saved in ${this.path}`;
    } catch (error) {
      this.#unsaved = this.failing = true;
      byId("saved").textContent = "Not saved";
      warn(`Not saved: ${error.message}.`);
      setTimeout(() => this.#startSaving(), RETRY_MS);
    }
  }

  async #send() {
    try {
      this.#revision = (await askJson("marks", { marks: this.now, revision: this.#revision })).revision;
      warn("");
    } catch (error) {
      if (error.status !== 409) throw error;
      const ours = this.now;
      await this.#fetch();
      this.past.push(ours);
      this.#unsaved = false;
      warn(`${error.message}. Those marks are shown now; Undo brings back this tab's.`);
      this.onChange();
    }
  }
}

export function sameMarks(a, b) {
  const text = ({ individuals, keypoints, points }) =>
    JSON.stringify([individuals, keypoints, points.map(String).sort()]);
  return text(a) === text(b);
}
