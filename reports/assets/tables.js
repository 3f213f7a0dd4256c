// Building tables, sorting them, and moving through them by keyboard.
"use strict";

const LONGEST_HEADING = 22;
const cellText = (cell) => cell.dataset.text ?? (cell.querySelector(".value") ?? cell).textContent.trim();
const heading = (text, attributes = {}) => make("th", { scope: "col", ...attributes }, make("span", { class: "value" }, text));
/** Long names often differ only at their ends, so the middle gives way. */
const shortHeading = (text) =>
  heading(text.length > LONGEST_HEADING ? `${text.slice(0, 10)}…${text.slice(11 - LONGEST_HEADING)}` : text, { title: text, "data-text": text });
const nameHeading = (text) => heading(text, { class: "name", "data-first": "ascending" });
const nameCell = (...children) => make("th", { scope: "row", class: "name" }, children);

function methodCell(method) {
  const cell = nameCell(methodLink(method), method.warnings.map((text) => [" ", make("span", { class: "badge warn" }, text)]));
  cell.dataset.marks = method.warnings.join(", ");
  return cell;
}

/** A figure, shaded by `share` from 0 to 100. The `data-` attributes given are exported with it. */
function figureCell(value, { text = figure(value), below, href, share, onclick, ...attributes } = {}) {
  const content = [make("span", { class: "value" }, text), below && make("small", {}, below)];
  const style = share === undefined || value === null ? null : `--share: ${share}`;
  return make("td", { "data-value": value, style, ...attributes }, href && value !== null ? make("a", { href, ...(onclick && { onclick }) }, content) : content);
}

/** A table with its scrolling frame and its downloads. */
function makeTable(name, classes, headings, rows) {
  const body = make("tbody", {}, rows.map((cells) => make("tr", {}, cells)));
  const table = make("table", { class: classes, "data-name": name }, make("thead", {}, make("tr", {}, headings)), body);
  table.style.setProperty("--columns", table.rows[0].cells.length - 1);
  const frame = make("div", {}, table);
  equip(table);
  return frame;
}

function equip(table) {
  const scroll = make("div", { class: "scroll", role: "region", "aria-label": table.dataset.name });
  table.replaceWith(scroll, tableDownloads(table));
  scroll.append(table);
  const fade = () => scroll.classList.toggle("more", scroll.scrollWidth - scroll.clientWidth - scroll.scrollLeft > 2);
  scroll.addEventListener("scroll", fade);
  new ResizeObserver(fade).observe(table);
  if (table.classList.contains("sortable")) makeSortable(table);
  if (table.querySelector("td > a")) makeWalkable(table);
  else scroll.tabIndex = 0;
}

function makeSortable(table) {
  for (const header of table.tHead.querySelectorAll("th")) {
    const onclick = () => {
      const now = header.getAttribute("aria-sort");
      sortBy(header, now ? { ascending: "descending", descending: "ascending" }[now] : header.dataset.first);
    };
    header.append(make("button", { onclick }, [...header.childNodes]));
  }
}

/** Empty cells go last, and figures of different `data-group`s are not mixed. */
function sortBy(header, direction = "descending") {
  const table = header.closest("table");
  const sign = direction === "ascending" ? 1 : -1;
  const compare = (...rows) => {
    const [a, b] = rows.map((row) => row.cells[header.cellIndex]);
    if (a.tagName === "TH") return sign * cellText(a).localeCompare(cellText(b), "en", { numeric: true });
    const emptiness = ("value" in b.dataset) - ("value" in a.dataset);
    return emptiness || a.dataset.group - b.dataset.group || sign * (a.dataset.value - b.dataset.value) || 0;
  };
  table.tBodies[0].append(...[...table.tBodies[0].rows].sort(compare));
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", direction);
}

/** Each row has one stop for Tab among its figures, and the arrow keys reach the others. */
function makeWalkable(table) {
  const linkIn = (cell) => cell?.querySelector("td > a");
  const isShown = (link) => link?.checkVisibility();
  for (const row of table.tBodies[0].rows) {
    row.querySelectorAll("td > a").forEach((link, index) => (link.tabIndex = index ? -1 : 0));
  }
  table.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
    const cell = event.target.closest("td");
    if (!step || !cell || event.altKey || event.metaKey) return;
    event.preventDefault();
    let [row, column] = [cell.parentElement.rowIndex, cell.cellIndex];
    do [row, column] = [row + step[0], column + step[1]];
    while (table.rows[row]?.cells[column] && !isShown(linkIn(table.rows[row].cells[column])));
    linkIn(table.rows[row]?.cells[column])?.focus();
  });
}

/** Long headings stand upright once there are too many to fit side by side. */
const uprightIfCrowded = (names) => (names.length > 7 && names.join("").length > 90 ? "upright" : "");
