// Numbers, units and names as a reader wants them.
"use strict";

// plotly.js reads tags, entities and templates in a label. This makes it show the text as it is.
function literal(text) {
  const wordJoiner = "\u2060"; // unseen; it keeps the export to SVG from making markup of "&name;" and "]]>"
  return String(text)
    .replace(/[\u0000-\u001f\ufffe\uffff]/g, " ")
    .replace(/[&\]]/g, `$&${wordJoiner}`)
    .replace(/[&<>%$]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function shortened(text, most = 40) {
  const characters = [...text];
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text;
}

// Text stays as it is.
function formatValue(value, digits = 6) {
  if (typeof value === "string") return value;
  if (!Number.isFinite(value)) return "none";
  const rounded = Number(value.toPrecision(digits));
  const isModest = rounded === 0 || (Math.abs(rounded) >= 1e-3 && Math.abs(rounded) < 1e6);
  return isModest ? String(rounded) : rounded.toExponential().replace("e+", "e");
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function formatUnit(unit) {
  return unit === "1"
    ? ""
    : unit
        .replaceAll("angstrom", "Å")
        .replace(/\bus\b/, "µs")
        .replaceAll("^2", "²");
}

function withUnit(text, unit) {
  return `${text} ${formatUnit(unit).replace(/^1\//, "/")}`.trimEnd();
}

function formatEstimate(value, error, unit) {
  return Number.isFinite(value)
    ? withUnit(`${formatValue(value, 5)} ± ${formatValue(error, 2)}`, unit)
    : "none";
}

function formatSetting({ name, value, unit }) {
  return withUnit(`${name} = ${formatValue(value)}`, unit);
}

// A quantity is {label, unit}.
function axisTitle({ label, unit }) {
  return { text: literal(formatUnit(unit) ? `${label} (${formatUnit(unit)})` : label), standoff: 8 };
}

function columnTitle({ label, unit }) {
  return unit && unit !== "1" ? `${label} (${unit})` : label;
}
