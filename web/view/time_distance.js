// This draws the rays' distance against time, and the times at which each chopper is closed.
"use strict";

const MOST_OPENINGS = 600;

// Returns {name, distance, gates} for each chopper. The members of a group at one place are the slits of one disc.
function choppersOf({ components }) {
  const gated = components.filter(({ gate }) => gate);
  const discs = groupedBy(gated, (each) =>
    each.groupEnd > 0 ? `${each.groupEnd} ${each.distance.toFixed(3)}` : each,
  );
  return [...discs.values()].map((members) => ({
    name: members[0].name + (members.length > 1 ? ` +${members.length - 1}` : ""),
    distance: members[0].gate.distance,
    gates: members.map(({ gate }) => gate),
  }));
}

// Returns the times, as [from, to] in ms, between a chopper's openings, which may be widened by their margins.
function closedTimes(gates, hasMargins, [start, end]) {
  const open = gates.flatMap(({ period, openings, margin }) =>
    openings.flatMap(({ centre, width }) => {
      const first = Math.floor((start / 1000 - centre) / period) - 1;
      const half = width / 2 + (hasMargins ? margin : 0);
      return indices(Math.ceil((end - start) / 1000 / period) + 4).map((turn) =>
        [-half, half].map((shift) => 1000 * (centre + (first + turn) * period + shift)),
      );
    }),
  );
  open.sort((a, b) => a[0] - b[0]);
  const closed = [];
  let since = start;
  for (const [from, to] of open) {
    if (from > since && since < end) closed.push([since, Math.min(from, end)]);
    since = Math.max(since, to);
  }
  return closed;
}

function describeGate({ period, openings }) {
  const widths = openings.map(({ width }) => formatValue(1e6 * width, 4)).join(", ");
  return `open for ${widths} µs in each ${formatValue(1000 * period, 5)} ms`;
}

// Choppers too close for a label each share one.
function chopperLabels(choppers, length) {
  const rows = [];
  for (const { name, distance } of [...choppers].sort((a, b) => a.distance - b.distance)) {
    if (!(distance - rows.at(-1)?.y < 0.07 * length)) rows.push({ names: [] });
    Object.assign(rows.at(-1), { y: distance }).names.push(name);
  }
  const look = {
    xref: "paper",
    x: 0.005,
    xanchor: "left",
    yshift: 12,
    showarrow: false,
    font: { color: "#5e2f80" },
  };
  return rows.map(({ names, y }) => ({ text: literal(shortened(names.join(", "), 80)), y, ...look }));
}

function chopperTraces(choppers, window) {
  const bars = (name, colour, hasMargins) => {
    const items = choppers.flatMap((chopper) =>
      closedTimes(chopper.gates, hasMargins, window).map((times) => ({ chopper, times })),
    );
    const placesOf = ({ chopper, times }) => times.map((time) => [time, chopper.distance]);
    const { coordinates, describe } = joinedLine(items, placesOf, ({ chopper, times }, i) => [
      chopper.name,
      `${name} ${i === 0 ? "from" : "until"} ${formatValue(times[i])} ms`,
      ...chopper.gates.map(describeGate),
    ]);
    const line = { color: colour, width: 4, simplify: false };
    return { name, x: coordinates[0], y: coordinates[1], mode: "lines", line, describe, showlegend: true };
  };
  return [
    bars("Closed in the middle of the beam", "#cdb4de", false),
    bars("Closed to all these rays", "#5e2f80", true),
  ];
}

// The window, in ms, spans the flights of the rays that arrive, and at least a period of the slowest chopper.
function timeWindow({ arriving, lost }, choppers) {
  const [first, last] = extent((arriving.length > 0 ? arriving : lost).map((ray) => ray.times));
  const slowest = Math.max(...choppers.flatMap(({ gates }) => gates.map(({ period }) => period)));
  const start = Number.isFinite(first) ? first : 0;
  const span = Math.max(last - start, slowest);
  return [1000 * (start - 0.05 * span), 1000 * (start + 1.05 * span)];
}

function timeDistanceFigure(instrument, state) {
  const choppers = choppersOf(instrument);
  const [start, end] = timeWindow(instrument, choppers);
  const reach = [2 * start - end, 2 * end - start]; // The extra range leaves more to pan to.
  const fits = ({ gates }) =>
    gates.every(({ openings, period }) => (openings.length * (end - start)) / 1000 / period <= MOST_OPENINGS);
  const rays = rayBundles(instrument, state).map(({ rays, colour }) => {
    const placesOf = ({ times, distances }) => Array.from(times, (time, i) => [1000 * time, distances[i]]);
    const { coordinates, describe } = joinedLine(rays, placesOf, (ray, i) =>
      describeRay(ray, i, instrument.components),
    );
    return {
      x: coordinates[0],
      y: coordinates[1],
      mode: "lines",
      line: { color: colour, width: 0.8 },
      describe,
      showlegend: false,
    };
  });
  const [, length] = extent([instrument.components.map(({ distance }) => distance)]);
  const layout = {
    xaxis: axisLayout({ label: "Time", unit: "ms" }, { range: [start, end] }),
    yaxis: axisLayout({ label: "Distance along the beam", unit: "m" }, { rangemode: "tozero" }),
    annotations: chopperLabels(choppers, length),
    showlegend: true,
  };
  const tooFast = choppers.filter((chopper) => !fits(chopper)).map(({ name }) => name);
  return {
    traces: [...rays, ...chopperTraces(choppers.filter(fits), reach), wavelengthKey(instrument, state)],
    layout,
    config: { doubleClick: "reset" },
    notes: [tooFast.length > 0 && `These open too often to be drawn: ${tooFast.join(", ")}.`],
    rows: () => rayRows(instrument),
  };
}
