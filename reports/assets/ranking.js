// The ranking's metric switch and filters.
"use strict";

const ranking = $(".ranking");
const rankingRows = [...ranking.tBodies[0].rows];
const metricSelect = bind($("#metric"), () => {
  showMetric();
  drawSpeed();
});

function showMetric() {
  for (const cell of ranking.querySelectorAll("[data-metric]")) {
    const isChosen = cell.classList.toggle("chosen", cell.dataset.metric === metricSelect.value);
    cell.querySelector("a")?.setAttribute("tabindex", isChosen ? 0 : -1);
  }
  for (const row of rankingRows) {
    const { value = 0, low = value, high = value } = row.querySelector(".chosen").dataset;
    const { style } = row.querySelector(".interval");
    for (const [name, at] of Object.entries({ value, low, high })) style.setProperty(`--${name}`, `${at}%`);
  }
  ranking.tBodies[0].append(...rankingRows);
  sortBy(ranking.tHead.querySelector(".chosen"));
  fitColumns();
}

/** Leaves out the last metrics that do not fit, unless all are asked for. Downloads have them all. */
function fitColumns() {
  const cells = ranking.querySelectorAll("[data-metric]");
  for (const cell of cells) cell.hidden = false;
  let excess = ranking.offsetWidth - ranking.parentElement.offsetWidth;
  const spare = [...ranking.tHead.querySelectorAll("[data-metric]:not(.chosen)")];
  const dropped = new Set();
  const fits = excess <= 0;
  while (!$("#every").checked && excess > 0 && spare.length) {
    excess -= spare.at(-1).getBoundingClientRect().width;
    dropped.add(spare.pop().dataset.metric);
  }
  $("#every").parentElement.hidden = fits;
  for (const cell of cells) cell.hidden = dropped.has(cell.dataset.metric);
}

function filterRows() {
  const words = $("#search").value.toLowerCase().split(/\s+/);
  const unwanted = [...document.querySelectorAll(".hide:checked")].map((box) => box.value);
  for (const row of rankingRows) {
    const { method, kind, kinds } = row.dataset;
    const matches = words.every((word) => `${method} ${kind}`.toLowerCase().includes(word));
    row.hidden = !matches || kinds.split(",").some((each) => unwanted.includes(each));
  }
  const shown = shownMethods().length;
  $("#shown").textContent = shown < rankingRows.length ? `Showing ${shown} of ${rankingRows.length}` : "";
}

const shownMethods = () => board.methods.filter(({ index }) => !rankingRows[index].hidden);

for (const control of document.querySelectorAll("#search, .hide")) {
  control.addEventListener("input", () => {
    filterRows();
    drawSpeed();
  });
}
$("#every").addEventListener("change", fitColumns);
addEventListener("resize", fitColumns);
showMetric();
filterRows();
