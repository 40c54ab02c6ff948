// This draws curves with error bars, and below them their differences.
//
// A curve is {name, colour, x, values, errors, rays}. It may have `edges`, of its bins; `sigmas`, its difference
// from the first; `settings(i)`, what else sets a value apart; `pick(i)`; and `isScattered`, to have no line.
"use strict";

const MOST_ERROR_BARS = 400; // More error bars than this become a band.

function describeValue(curve, i, x, y) {
  const place = x.ticks ? x.ticks.labels[curve.x[i]] : curve.x[i];
  const settings = (curve.settings?.(i) ?? []).filter((setting) => setting.name !== x.label);
  return [
    curve.errors
      ? formatEstimate(curve.values[i], curve.errors[i], y.unit)
      : withUnit(formatValue(curve.values[i]), y.unit),
    formatSetting({ name: x.label, value: place, unit: x.unit }),
    ...settings.map(formatSetting),
    curve.rays && counted(curve.rays[i], "ray"),
    curve.sigmas && formatSigmas(curve.sigmas[i]),
  ];
}

// The outline runs through the values, or for bins along their tops.
function outlineOf({ x, edges }, y) {
  if (!edges) return { x, y };
  const ends = indices(2 * x.length);
  return { x: ends.map((end) => edges[(end + 1) >> 1]), y: ends.map((end) => y[end >> 1]) };
}

function errorBand(curve, y, below, floor) {
  const rim = (shift) => {
    const heights = y.map((value, i) => (Number.isNaN(value) ? Math.max(floor, 0) : value + shift(i)));
    return { ...outlineOf(curve, heights), mode: "lines", line: { width: 0 } };
  };
  const { colour, errors } = curve;
  const fillcolor = colour.startsWith("#")
    ? `${colour}44`
    : colour.replace("hsl", "hsla").replace(")", ", 0.27)");
  return [rim((i) => -below[i]), { ...rim((i) => errors[i]), fill: "tonexty", fillcolor }];
}

// On a log scale an error bar cannot reach 0, so it ends at `floor`.
function curveTraces(curve, floor, describe) {
  const { x, errors, edges, colour: color, isScattered, pick } = curve;
  const y = curve.values.map((value) => (value > floor ? value : NaN));
  const isSparse = x.length <= MOST_ERROR_BARS;
  const hasDots = isScattered || (isSparse && !edges);
  const look = hasDots
    ? { mode: "markers", marker: { color, size: isSparse ? 6 : 3 } }
    : { mode: "lines", line: { width: 0 } };
  const values = { x, y, ...look, describe, pick };
  const line = isScattered ? [] : [{ ...outlineOf(curve, y), mode: "lines", line: { color, width: 1.5 } }];
  const below = errors && y.map((value, i) => Math.min(errors[i], value - floor));
  const hasBars = isSparse || isScattered;
  if (errors && hasBars)
    values.error_y = { array: errors, arrayminus: below, symmetric: false, color, thickness: 1, width: 0 };
  const traces = [...(errors && !hasBars ? errorBand(curve, y, below, floor) : []), ...line, values];
  const legend = { name: literal(shortened(curve.name, 80)), legendgroup: `${curve.name} ` };
  return traces.map((trace) => ({ ...trace, ...legend, showlegend: trace === (line[0] ?? values) }));
}

function* curveRows(curves, x, y) {
  const has = (field) => curves.some((curve) => curve[field]);
  const settingsOf = (curve, i) => (curve.settings?.(i) ?? []).filter((setting) => setting.name !== x.label);
  const settings = [
    ...new Set(curves.flatMap((curve) => settingsOf(curve, 0).map((setting) => setting.name))),
  ];
  const columns = [
    ...settings.map((name) => [
      name,
      (curve, i) => settingsOf(curve, i).find((each) => each.name === name)?.value,
    ]),
    [
      columnTitle(x),
      (curve, i) => (x.ticks ? curve.settings(i).find((each) => each.name === x.label).value : curve.x[i]),
    ],
    has("edges") && ["from", (curve, i) => curve.edges[i]],
    has("edges") && ["to", (curve, i) => curve.edges[i + 1]],
    [columnTitle(y), (curve, i) => curve.values[i]],
    has("errors") && ["error", (curve, i) => curve.errors[i]],
    has("rays") && ["rays", (curve, i) => curve.rays[i]],
    has("sigmas") && [columnTitle(DIFFERENCE), (curve, i) => curve.sigmas?.[i]],
  ].filter(Boolean);
  yield columns.map(([heading]) => heading);
  for (const curve of curves) {
    for (let i = 0; i < curve.x.length; ++i) yield columns.map(([, cell]) => cell(curve, i));
  }
}

function curvesFigure(curves, x, y, isLog) {
  const lists = curves.map((curve) => curve.values);
  const [least, most] = extent(lists, (value) => value > 0);
  const floor = !isLog ? -Infinity : most > 0 ? least / 3 : 0;
  const describer = (curve) => (i) => describeValue(curve, i, x, y);
  const traces = curves.flatMap((curve) => curveTraces(curve, floor, describer(curve)));
  const layout = {
    // A zoom would lose sight of data that have moved.
    xaxis: axisLayout(x, { uirevision: extent(curves.map((curve) => curve.edges ?? curve.x)).join() }),
    yaxis: axisLayout(y, {
      uirevision: extent(lists).join(),
      ...(isLog && logAxis(lists, DECADES_OF_A_CURVE)),
      rangemode: curves[0]?.edges ? "tozero" : "normal",
    }),
    showlegend: curves.length > 1,
  };

  const compared = curves.filter((curve) => curve.sigmas);
  for (const curve of compared) {
    const dots = { mode: "markers", marker: { color: curve.colour, size: 4 }, legendgroup: `${curve.name} ` };
    traces.push({
      ...dots,
      x: curve.x,
      y: curve.sigmas,
      yaxis: "y2",
      showlegend: false,
      describe: describer(curve),
    });
  }
  if (compared.length > 0) {
    const reach =
      1.15 *
      Math.max(
        3.5,
        ...extent(compared.map((curve) => curve.sigmas))
          .filter(Number.isFinite)
          .map(Math.abs),
      );
    layout.yaxis.domain = [0.32, 1];
    layout.yaxis2 = axisLayout(DIFFERENCE, { domain: [0, 0.27], range: [-reach, reach], zeroline: true });
    Object.assign(layout.xaxis, { anchor: "y2", mirror: "all" });
    const band = { type: "rect", xref: "paper", x0: 0, x1: 1, yref: "y2", y0: -2, y1: 2 };
    layout.shapes = [{ ...band, layer: "below", fillcolor: "#e9edf2", line: { width: 0 } }];
  }
  const notes = isLog ? logNotes(lists, "value", DECADES_OF_A_CURVE) : [];
  return { traces, layout, notes, fit: fitLogTicks, rows: () => curveRows(curves, x, y) };
}
