// Downloads of a table as it stands, sorted and filtered.
"use strict";

const EXPORTED_PARTS = ["low", "high", "p", "hardware", "marks"];
const LATEX = {
  "\\": "\\textbackslash{}", "~": "\\textasciitilde{}", "^": "\\textasciicircum{}", "<": "\\textless{}",
  ">": "\\textgreater{}", "|": "\\textbar{}", '"': "\\textquotedbl{}", "[": "{[}", "]": "{]}", "*": "{*}",
  "–": "--", "−": "$-$", "†": "\\dag{}", "×": "$\\times$", "·": "$\\cdot$",
};

function download(name, extension, text) {
  const stem = `${board?.key.replace("board-", "") ?? ""} ${name}`.toLowerCase().replace(/[^a-z0-9]+/g, "-").replace(/^-|-$/g, "");
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  make("a", { href, download: `${stem.slice(0, 120)}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const tools = (...buttons) => make("div", { class: "tools" }, make("span", {}, "Download"), buttons);

const exportedCells = (table) =>
  [...table.rows].filter((row) => !row.hidden).map((row) => [...row.cells].filter((cell) => !cell.classList.contains("plot")));

/** As it reads: the figure or name, then in brackets the small print and the marks. */
function inWords(cell) {
  const asides = [cell.querySelector("small")?.textContent, cell.dataset.marks].filter(Boolean);
  return [cellText(cell), ...asides.map((text) => `(${text})`)].join(" ").replace(/\s+/g, " ");
}

/** Intervals and marks get columns of their own. A name that a spreadsheet would run is guarded. */
function asCsv(table) {
  const [head, ...rows] = exportedCells(table);
  const quoted = (text) => (text ? `"${text.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"` : "");
  const field = (text = "") => (/^-?[\d.]+(e[-+]?\d+)?$/.test(text) ? text : quoted(text));
  const parts = head.map((_, column) => EXPORTED_PARTS.filter((part) => rows.some((row) => row[column].dataset[part])));
  const main = (cell) => cell.dataset.value ?? quoted(cellText(cell).replace(/^–$/, ""));
  const lines = [
    head.flatMap((cell, column) => ["", ...parts[column]].map((part) => quoted(`${inWords(cell)} ${part}`.trim()))),
    ...rows.map((row) => row.flatMap((cell, column) => [main(cell), ...parts[column].map((part) => field(cell.dataset[part]))])),
  ];
  // Without the byte-order mark, Excel misreads names beyond ASCII.
  return `\ufeff${lines.map((line) => `${line.join(",")}\r\n`).join("")}`;
}

const isWords = (cell) => cell.matches(".name, .words");

function asMarkdown(table) {
  const cells = exportedCells(table);
  const [head, ...rows] = cells.map((row) => row.map((cell) => inWords(cell).replace(/[\\`*_[\]<>|&~$]/g, "\\$&")));
  const rule = cells[0].map((cell) => (isWords(cell) ? ":--" : "--:"));
  return [head, rule, ...rows].map((row) => `| ${row.join(" | ")} |\n`).join("");
}

function asLatex(table) {
  const cells = exportedCells(table);
  const escaped = (cell) => [...inWords(cell)].map((each) => LATEX[each] ?? each.replace(/[&%$#_{}]/, "\\$&")).join("");
  const [head, ...rows] = cells.map((row) => `${row.map(escaped).join(" & ")} \\\\`);
  const columns = cells[0].map((cell) => (isWords(cell) ? "l" : "r")).join("");
  const lines = [`\\begin{tabular}{${columns}}`, "\\toprule", head, "\\midrule", ...rows, "\\bottomrule", "\\end{tabular}"];
  return `% Needs \\usepackage{booktabs} and \\usepackage[T1]{fontenc}\n${lines.join("\n")}\n`;
}

function tableDownloads(table) {
  const formats = [["CSV", "csv", asCsv], ["Markdown", "md", asMarkdown], ["LaTeX", "tex", asLatex]];
  const button = ([label, extension, write]) => make("button", { onclick: () => download(table.dataset.name, extension, write(table)) }, label);
  return tools(formats.map(button));
}

document.querySelectorAll("table").forEach(equip);
