// The lists of animals and keypoints, and which of each the next click marks.
import { byId, clamp, colour, element } from "./shared.js";

export class Lists {
  // A keypoint one past the last stands for a new one.
  chosen = { individuals: 0, keypoints: 0 };

  constructor(marks, onChange) {
    Object.assign(this, { marks, onChange });
    byId("add-point").onclick = () => this.choose({ keypoints: marks.now.keypoints.length });
    byId("add-animal").onclick = () => {
      marks.add("individuals", [marks.freeName("individuals", "animal")]);
      this.choose({ individuals: marks.now.individuals.length - 1, keypoints: 0 });
    };
    byId("names").onchange = ({ target }) => {
      const keypoints = marks.now.keypoints.length;
      marks.add("keypoints", target.value.split(",").map(cleaned).filter(Boolean));
      target.value = "";
      target.blur();
      this.choose({ keypoints });
    };
  }

  choose(change) {
    Object.assign(this.chosen, change);
    this.onChange();
  }

  cycle(kind, step) {
    const count = Math.max(this.marks.now[kind].length, 1);
    this.choose({ [kind]: (this.chosen[kind] + step + count) % count });
    byId(kind).children[this.chosen[kind]]?.scrollIntoView({ block: "nearest" });
  }

  // Colours tell the animals apart or, if there is only one, its keypoints.
  colourOf(animal, keypoint) {
    return colour(this.marks.now.individuals.length > 1 ? animal : keypoint);
  }

  startRenaming(kind, index) {
    byId(kind).children[index].querySelector("input").select();
  }

  show(frame) {
    const { marks, chosen } = this;
    const { individuals, keypoints } = marks.now;
    chosen.individuals = clamp(chosen.individuals, 0, individuals.length - 1);
    chosen.keypoints = clamp(chosen.keypoints, 0, keypoints.length);
    this.#fill("individuals", colour, (index) => marks.has(frame, index));
    this.#fill("keypoints", (index) => this.colourOf(chosen.individuals, index),
      (index) => marks.has(frame, chosen.individuals, index));
    byId("individuals").querySelector("button").disabled = individuals.length < 2;
    byId("add-animal").disabled = !keypoints.length;
    byId("add-point").ariaPressed = chosen.keypoints === keypoints.length;
  }

  // Rows are kept and updated, so that one being typed in keeps its focus.
  #fill(kind, colourOf, isMarked) {
    const [list, names] = [byId(kind), this.marks.now[kind]];
    while (list.children.length > names.length) list.lastChild.remove();
    names.forEach((name, index) => {
      const row = list.children[index] ?? list.appendChild(this.#row(kind, index));
      const [swatch, input, remove] = row.children;
      row.classList.toggle("chosen", index === this.chosen[kind]);
      swatch.classList.toggle("marked", isMarked(index));
      swatch.style.color = colourOf(index);
      if (document.activeElement !== input) input.value = name;
      remove.ariaLabel = remove.title = `Remove ${name}`;
    });
  }

  #row(kind, index) {
    const input = element("input", { className: "wide", maxLength: 200, ariaLabel: "Name" });
    input.onchange = () => this.marks.rename(kind, index, cleaned(input.value));
    input.onblur = () => (input.value = this.marks.now[kind][index]);
    input.addEventListener("keydown", ({ key }) => ["Enter", "Escape"].includes(key) && input.blur());
    const remove = element("button", {}, "×");
    remove.onclick = (event) => {
      event.stopPropagation();
      this.marks.remove(kind, index);
    };
    const onclick = () => this.choose({ [kind]: index });
    return element("li", { onclick }, element("span", { className: "swatch" }), input, remove);
  }
}

const cleaned = (name) => name.replace(/[\p{Cc}\s]+/gu, " ").trim().slice(0, 200);
