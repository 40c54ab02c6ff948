// This saves figures as SVG or PNG, and their numbers as CSV.
"use strict";

function download(name, ending, address) {
  const plainName = name.replace(/[^\p{L}\p{N}]+/gu, "_").replace(/^_|_$/g, "");
  Object.assign(element("a"), {
    href: address,
    download: `${[...plainName].slice(0, 60).join("") || "psim"}.${ending}`,
  }).click();
}

// Breaks a text into lines of at most so many characters, between words where it can.
function wrapped(text, most) {
  return text.match(new RegExp(`\\S.{0,${most - 1}}(?=\\s|$)|\\S{${most}}`, "gsu")) ?? [];
}

// Saves the figure as it is zoomed, with its heading.
async function saveImage(plot, heading, format) {
  const [fontSize, widestLetter, lineHeight] = [14, 9, 19]; // pixels
  const lines = wrapped(heading, Math.max(Math.floor(plot.clientWidth / widestLetter), 10));
  const room = 15 + lineHeight * lines.length;
  const { layout } = plot;
  const text = lines.map(literal).join("<br>");
  const title = { text, font: { size: fontSize }, y: 1 - 22 / (plot.clientHeight + room), yanchor: "bottom" };
  const figure = {
    data: plot.data,
    layout: { ...layout, title, margin: { ...layout.margin, t: plot._fullLayout._size.t + room } },
  };
  const size = { width: plot.clientWidth, height: plot.clientHeight + room, scale: format === "png" ? 2 : 1 };
  download(heading, format, await Plotly.toImage(figure, { format, ...size }));
}

// A number reads back exactly. An apostrophe keeps a spreadsheet from taking text for a formula.
function csvCell(value) {
  if (typeof value !== "string") return Number.isFinite(value) ? String(value) : "";
  const text = /^\s*[=+\-@]|^[\t\r]/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function saveTable(name, rows) {
  const lines = Array.from(rows, (row) => `${row.map(csvCell).join(",")}\r\n`);
  const address = URL.createObjectURL(new Blob([lines.join("")], { type: "text/csv" }));
  download(name, "csv", address);
  URL.revokeObjectURL(address);
}
