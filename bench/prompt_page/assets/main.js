// Joins the parts of the page, and binds the keys.
import { Lists } from "./lists.js";
import { Marks } from "./marks.js";
import { Player } from "./player.js";
import { askJson, byId, warn } from "./shared.js";
import { Tracking } from "./tracking.js";
import { Viewer } from "./viewer.js";

const LABELLED_UP_TO = 8; // keypoints; with more, only the chosen one has its name beside it
const ZOOM_STEP = 1.5;

addEventListener("error", ({ message }) => warn(message));
addEventListener("unhandledrejection", ({ reason }) => warn(`${reason.message}.`));
addEventListener("hashchange", () => location.reload());

const setting = await askJson("setting").catch((error) => {
  setTimeout(() => warn(`To use this page, ${error.message}.`));
  throw error;
});
const marks = new Marks(setting.prompt_path, showAll);
const lists = new Lists(marks, showFrame);
const player = new Player(setting, (frame) => tracking.prepare(frame), showFrame);
const tracking = new Tracking(setting, marks, player, showAll);
const viewer = new Viewer(byId("picture"), setting.size, {
  grab(point) {
    player.pause();
    if (point) lists.choose({ individuals: point.animal, keypoints: point.keypoint });
  },
  move: (point, x, y) => marks.place(player.frame, point.animal, point.keypoint, x, y),
  click: markChosen,
});

// Then on to the next keypoint that is nowhere on this frame, or to another new one.
function markChosen(x, y) {
  const { individuals: animal, keypoints: keypoint } = lists.chosen;
  const isNew = keypoint === marks.now.keypoints.length;
  marks.place(player.frame, animal, keypoint, x, y);
  const isShown = (index) => viewer.points.some((p) => p.animal === animal && p.keypoint === index);
  const next = marks.now.keypoints.findIndex((_, index) => index > keypoint && !isShown(index));
  lists.choose({ keypoints: isNew ? keypoint + 1 : Math.max(next, keypoint) });
  if (isNew) lists.startRenaming("keypoints", keypoint);
}

function pointsOn(frame) {
  const { individuals, keypoints, points } = marks.now;
  const here = points.filter(([on]) => on === frame);
  return individuals.flatMap((individual, animal) =>
    keypoints.flatMap((name, keypoint) => {
      const mark = here.find(([, a, k]) => a === animal && k === keypoint);
      const found = mark
        ? { x: mark[3], y: mark[4], marked: true, visible: true }
        : tracking.at(frame, individual, name);
      const ours = animal === lists.chosen.individuals;
      const chosen = ours && keypoint === lists.chosen.keypoints;
      const label = (chosen || (ours && keypoints.length <= LABELLED_UP_TO)) && name;
      return found ? { ...found, animal, keypoint, chosen, label, colour: lists.colourOf(animal, keypoint) } : [];
    }));
}

function showFrame() {
  lists.show(player.frame);
  Object.assign(viewer, { picture: player.picture, points: pointsOn(player.frame) }).draw();
  const { individuals, keypoints } = marks.now;
  const name = keypoints[lists.chosen.keypoints] ?? "a new point";
  const whose = individuals.length > 1 ? ` of ${individuals[lists.chosen.individuals]}` : "";
  const correct = tracking.result ? ", or drag a point to correct it" : "";
  byId("hint").textContent = player.playing ? "" : `Click to mark ${name}${whose}${correct}`;
  if (!player.picture) return;
  byId("picture").dataset.frame = player.frame;
  sessionStorage.setItem(`frame of ${setting.prompt_path}`, player.frame);
}

function showAll() {
  showFrame();
  tracking.show();
  player.drawStrip(marks.frames, tracking.result);
  byId("undo").disabled = !marks.past.length;
  byId("redo").disabled = !marks.future.length;
}

const press = (id) => () => byId(id).click();
const unmark = () => marks.unmark(player.frame, lists.chosen.individuals, lists.chosen.keypoints);
const KEYS = {
  arrowleft: (shift) => player.step(shift ? -10 : -1),
  arrowright: (shift) => player.step(shift ? 10 : 1),
  home: () => player.go(0),
  end: () => player.go(player.last),
  "[": () => player.go(marks.frames.findLast((frame) => frame < player.wanted) ?? player.wanted),
  "]": () => player.go(marks.frames.find((frame) => frame > player.wanted) ?? player.wanted),
  arrowup: () => lists.cycle("keypoints", -1),
  arrowdown: () => lists.cycle("keypoints", 1),
  a: (shift) => lists.cycle("individuals", shift ? -1 : 1),
  n: () => tracking.nextDoubt(),
  delete: unmark,
  backspace: unmark,
  " ": press("play"),
  p: press("add-point"),
  t: press("track"),
  "+": press("in"),
  "=": press("in"),
  "-": press("out"),
  0: press("fit"),
  "control z": (shift) => (shift ? marks.redo() : marks.undo()),
  "control y": () => marks.redo(),
};

addEventListener("keydown", (event) => {
  if (event.target.matches("input:not([type=range]), select")) return;
  // AltGr, which many keyboards need for brackets, counts as Ctrl and Alt together.
  const control = (event.ctrlKey && !event.altKey) || event.metaKey;
  const action = KEYS[(control ? "control " : "") + event.key.toLowerCase()];
  if (!action || (event.altKey && event.key.startsWith("Arrow"))) return;
  event.preventDefault();
  action(event.shiftKey);
});
byId("undo").onclick = () => marks.undo();
byId("redo").onclick = () => marks.redo();
byId("in").onclick = () => viewer.zoom(ZOOM_STEP);
byId("out").onclick = () => viewer.zoom(1 / ZOOM_STEP);
byId("fit").onclick = () => viewer.fit();

document.title = byId("name").textContent = setting.name;
Object.assign(byId("warning"), { textContent: setting.warning, hidden: !setting.warning });
await marks.load();
await tracking.load();
await player.go(+(sessionStorage.getItem(`frame of ${setting.prompt_path}`) ?? marks.frames[0] ?? 0));
new ResizeObserver(showAll).observe(byId("profile"));
