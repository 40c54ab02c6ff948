// These functions write numbers, units and names as a reader wants them.
"use strict";

// plotly.js reads tags, entities and templates in a label. This makes it show the text as it is.
function literal(text) {
  // This unseen character keeps the export to SVG from making markup of "&name;" and "]]>".
  const wordJoiner = "\u2060";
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
        .replace(/angstrom|\bAA\b|\bAngs\b/g, "Å")
        .replace(/^sigma$/, "σ")
        .replace(/\bus\b/, "µs")
        .replaceAll("^2", "²");
}

function withUnit(text, unit) {
  return `${text} ${formatUnit(unit).replace(/^1\//, "/")}`.trimEnd();
}

// Rounds both to the error's second digit, as in (4.762 ± 0.046)e10, but the value to at most eight digits.
function formatEstimate(value, error, unit) {
  if (!Number.isFinite(value)) return "none";
  const powerOf = (number) => Math.floor(Math.log10(Math.abs(number)));
  const power = powerOf(Math.max(Math.abs(value), error));
  if (!(error > 0) || power - powerOf(error) > 6)
    return withUnit(`${formatValue(value, 8)} ± ${formatValue(error, 2)}`, unit);
  const shift = power >= -2 && power < 4 ? 0 : power;
  const digits = (number) => (number / 10 ** shift).toFixed(Math.max(shift - powerOf(error) + 1, 0));
  const both = `${digits(value)} ± ${digits(error)}`;
  return withUnit(shift === 0 ? both : `(${both})e${shift}`, unit);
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
