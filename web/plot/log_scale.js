// Ticks and notes for logarithmic scales.
"use strict";

// Round numbers between two powers of ten, as dense as suits so many decades. `tickvals` are powers too.
function logTicks(low, high, decades = high - low) {
  const step = Math.max(1, Math.ceil(decades / 8));
  const mantissas =
    decades > 2.5 ? [1] : decades > 0.8 ? [1, 2, 5] : [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9];
  const powers = indices(Math.ceil((high - low) / step) + 2).map((i) => Math.floor(low) + i * step);
  const round = powers.flatMap((power) => mantissas.map((mantissa) => power + Math.log10(mantissa)));
  const within = round.filter((place) => place >= low && place <= high);
  const tickvals = within.length > 1 ? within : [low, high];
  return { tickvals, ticktext: tickvals.map((place) => formatValue(10 ** place, 3)) };
}

function blankOnLogScale(lists, noun) {
  const count = lists.reduce((sum, values) => sum + values.filter((value) => value < 0).length, 0);
  const hasZero = lists.some((values) => values.includes(0));
  if (count > 0) return `The log scale leaves out ${counted(count, `negative ${noun}`)}, and any that are 0.`;
  return hasZero && `The log scale leaves out ${noun}s that are 0.`;
}

// Each tick has its whole number, where plotly.js would put a lone digit between the decades.
function logAxis(lists) {
  const [low, high] = extent(lists, (value) => value > 0).map(Math.log10);
  if (!(high - low > 0.8)) return { type: "log" };
  const { tickvals, ticktext } = logTicks(low - 1, high + 1, high - low);
  return { type: "log", tickvals: tickvals.map((power) => 10 ** power), ticktext };
}
