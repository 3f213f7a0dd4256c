// What all pages share. These are classic scripts, as a page opened from disk may not import modules.
"use strict";

const $ = (selector) => document.querySelector(selector);
const board = JSON.parse($("#board")?.textContent ?? "null");

/** An element. Its children may be text, which is never read as markup. */
function make(tag, attributes = {}, ...children) {
  const isSvg = tag.startsWith("svg:");
  const element = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag.slice(4)) : document.createElement(tag);
  const isGiven = (value) => value !== null && value !== undefined && value !== false;
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isGiven(value)) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(isGiven));
  return element;
}

const note = (...children) => make("p", { class: "muted" }, children);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const range = (length) => Array.from({ length }, (_, index) => index);

/** To one decimal. Exact halves go to the even digit, as in the tables that Python writes. */
function figure(value) {
  if (value === null || value === undefined) return "–";
  return (Math.abs(value % 1) === 0.25 ? Math.trunc(value * 10) / 10 : value).toFixed(1);
}

const signed = (value) => `${Math.abs(value) < 0.05 ? "" : value < 0 ? "−" : "+"}${figure(Math.abs(value))}`;

// The address holds the state, so that any view can be linked to.
const state = new URLSearchParams(location.hash === "#content" ? "" : location.hash.slice(1));

function remember(changes) {
  for (const [name, value] of Object.entries(changes)) {
    state.delete(name);
    for (const each of [value].flat()) if (each !== null) state.append(name, each);
  }
  history.replaceState(null, "", `#${state}`);
  carryMetric();
}

function carryMetric() {
  if (!state.has("metric")) return;
  for (const link of document.querySelectorAll("[data-keeps-metric]")) {
    link.hash = new URLSearchParams({ metric: state.get("metric") });
  }
}

/** As many as there are colours. */
const MOST_AT_FIRST = 10;
const scripts = new Map();

/** Resolves to what the script gives `receive`. */
function loadScript(src) {
  const start = (resolve, reject) => {
    const script = make("script", { src, onload: () => resolve(script.received), onerror: () => reject(new Error(`${src} is missing`)) });
    document.head.append(script);
  };
  if (!scripts.has(src)) scripts.set(src, new Promise(start));
  return scripts.get(src);
}

function receive(content) {
  document.currentScript.received = content;
}

const load = (part) => loadScript(`data/${board.key}-${part}.js`);
const methodNamed = (name) => board.methods.find((method) => method.name === name);
const swatch = ({ shape, colour }) => make("span", { class: `swatch ${shape}`, style: `background: ${colour}` });
const methodLink = (method) => make("a", { class: "method", href: method.page }, swatch(method), make("span", { class: "value" }, method.name));
const viewerLink = (method, choices) => board.viewer && `${board.viewer}#${new URLSearchParams({ method: method.name, ...choices })}`;

/** Ties a select to the state of its id, and calls back on each change. */
function bind(select, onChange, values = null, initial = null) {
  if (values) select.replaceChildren(...values.map((value) => new Option(value, value)));
  const known = [state.get(select.id), initial].find((value) => [...select.options].some((option) => option.value === value));
  if (known !== undefined) select.value = known;
  select.addEventListener("change", () => {
    remember({ [select.id]: select.value });
    onChange();
  });
  return select;
}

/** A menu of methods in #picker. Returns a function that gives the ticked ones. */
function pickMethods(methods, initial, onChange) {
  const names = state.has("show") ? state.getAll("show") : initial.map(({ name }) => name);
  const boxes = methods.map(({ name }) => make("input", { type: "checkbox", checked: names.includes(name) }));
  const picked = () => methods.filter((_, index) => boxes[index].checked);
  const summary = make("summary");
  const count = () => (summary.textContent = `${$("#picker").dataset.label}: ${picked().length} of ${counted(methods.length, "method")}`);
  const onchange = () => {
    count();
    remember({ show: picked().map(({ name }) => name) });
    onChange();
  };
  const labels = methods.map((method, index) => make("label", {}, boxes[index], swatch(method), method.name));
  const tickAll = (isTicked) => () => {
    for (const box of boxes) box.checked = isTicked;
    onchange();
  };
  const shortcuts = make("div", { class: "tools" }, make("button", { onclick: tickAll(true) }, "All"), make("button", { onclick: tickAll(false) }, "None"));
  $("#picker").replaceChildren(make("details", { class: "menu" }, summary, make("div", { onchange }, shortcuts, labels)));
  count();
  return picked;
}

function closeMenus(event) {
  for (const menu of document.querySelectorAll(".menu[open], .boards[open]")) {
    const inside = menu.contains(event.target);
    if (event.key === "Escape" && inside) menu.querySelector("summary").focus();
    if (event.key === "Escape" || !inside) menu.open = false;
  }
}

board?.methods.forEach((method, index) => (method.index = index));
for (const kind of ["click", "focusin", "keydown"]) document.addEventListener(kind, closeMenus);
addEventListener("hashchange", () => location.hash !== "#content" && location.reload());
carryMetric();
