// These functions give the ranges, ticks and notes of logarithmic scales.
"use strict";

// A ray that has passed a mirror's cut-off may weigh 1e-100 of the rest, and a scale down to it would show nothing.
const DECADES_OF_A_CURVE = 12;
const DECADES_OF_AN_IMAGE = 6;

// {low, high} are powers of ten, and are not finite if no value is positive.
function logRange(lists, decades) {
  const [least, high] = extent(lists, (value) => value > 0).map(Math.log10);
  return { low: Math.max(least, high - decades), high, isCut: least < high - decades };
}

// Writes a number as plotly.js writes its own ticks.
function withPowerOfTen(value) {
  const [mantissa, power] = value.toExponential(2).split("e").map(Number);
  return `${mantissa === 1 ? "" : `${mantissa}×`}10<sup>${String(power).replace("-", "−")}</sup>`;
}

// Returns round numbers between two powers of ten, as dense as suits so many decades. `tickvals` are powers too.
function logTicks(low, high, decades = high - low) {
  const step = Math.max(1, Math.ceil(decades / 8));
  const mantissas =
    decades > 2.5 ? [1] : decades > 0.8 ? [1, 2, 5] : [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9];
  const powers = indices(Math.ceil((high - low) / step) + 2).map((i) => (Math.floor(low / step) + i) * step);
  const round = powers.flatMap((power) => mantissas.map((mantissa) => power + Math.log10(mantissa)));
  const within = round.filter((place) => place >= low && place <= high);
  const tickvals = within.length > 1 ? within : [low, high];
  const areModest = tickvals.every((place) => place >= -3 && place < 5);
  const label = (place) => (areModest ? formatValue(10 ** place, 3) : withPowerOfTen(10 ** place));
  return { tickvals, ticktext: tickvals.map(label) };
}

function logNotes(lists, noun, decades) {
  const negative = lists.reduce((sum, values) => sum + values.filter((value) => value < 0).length, 0);
  const blank =
    negative > 0
      ? `${counted(negative, `negative ${noun}`)}, and any that are 0`
      : lists.some((values) => values.includes(0)) && `${noun}s that are 0`;
  const limits = [
    logRange(lists, decades).isCut && `ends ${decades} decades below the peak`,
    blank && `leaves out ${blank}`,
  ].filter(Boolean);
  return limits.length > 0 ? [`The log scale ${limits.join(", and ")}.`] : [];
}

function logAxis(lists, decades) {
  const { low, high, isCut } = logRange(lists, decades);
  return { type: "log", ...(isCut && { range: [low, high + 0.05 * decades] }) };
}

// Each tick in sight gets its whole number, where plotly.js would put a lone digit between the decades. Within a
// narrow range, its own ticks are whole.
async function fitLogTicks(plot) {
  const { type, range } = plot._fullLayout.yaxis;
  if (type !== "log") return;
  const [low, high] = extent([range]);
  const ticks = high - low > 0.6 && logTicks(low, high, Math.max(high - low, 0.9));
  const [tickvals, ticktext] = ticks ? [ticks.tickvals.map((power) => 10 ** power), ticks.ticktext] : [null, null];
  if (String(tickvals) === String(plot.layout.yaxis.tickvals ?? null)) return;
  await Plotly.relayout(plot, { "yaxis.tickvals": tickvals, "yaxis.ticktext": ticktext });
}
