// This saves figures as SVG or PNG, and their numbers as CSV.
"use strict";

function download(name, ending, address) {
  const plainName = name.replace(/[^\p{L}\p{N}]+/gu, "_").replace(/^_|_$/g, "");
  Object.assign(element("a"), {
    href: address,
    download: `${[...plainName].slice(0, 60).join("") || "psim"}.${ending}`,
  }).click();
}

// Saves the figure as it is zoomed, with its heading.
async function saveImage(plot, heading, format) {
  const room = 34;
  const { layout } = plot;
  const title = { text: literal(heading), font: { size: 14 }, y: 1, yanchor: "top", pad: { t: 12 } };
  const figure = {
    data: plot.data,
    layout: { ...layout, title, margin: { ...layout.margin, t: layout.margin.t + room } },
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
