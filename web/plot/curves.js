// Curves with error bars, and below them their differences.
//
// A curve is {name, colour, x, values, errors, rays}. It may have `edges`, of its bins; `sigmas`, its difference
// from the first; `settings(i)`, what else sets a value apart; `pick(i)`; and `isScattered`, to have no line.
"use strict";

const MOST_ERROR_BARS = 400; // more become a band

function blankOnLogScale(lists, noun) {
  const count = lists.reduce((sum, values) => sum + values.filter((value) => value < 0).length, 0);
  const hasZero = lists.some((values) => values.includes(0));
  if (count > 0) return `The log scale leaves out ${counted(count, `negative ${noun}`)}, and any that are 0.`;
  return hasZero && `The log scale leaves out ${noun}s that are 0.`;
}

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

// Plotly would draw a bar that reaches below 0 on a log scale upside down, so it ends at `floor`.
function curveTraces(curve, floor, describe) {
  const { x, errors, colour } = curve;
  const y = curve.values.map((value) => (value > floor ? value : NaN));
  const style = { x, name: literal(shortened(curve.name)), legendgroup: `${curve.name} `, mode: "lines" };
  const line = { color: colour, width: 1.5, shape: curve.edges ? "hvh" : "linear" };
  const isSparse = x.length <= MOST_ERROR_BARS;
  const mode = curve.isScattered
    ? "markers"
    : (curve.edges && x.length > 1) || !isSparse
      ? "lines"
      : "lines+markers";
  const main = {
    ...style,
    y,
    mode,
    line,
    marker: { color: colour, size: isSparse ? 6 : 3 },
    describe,
    pick: curve.pick,
  };
  if (!errors) return [main];
  const below = y.map((value, i) => Math.min(errors[i], value - floor));
  if (isSparse || curve.isScattered) {
    const bars = {
      array: errors,
      arrayminus: below,
      symmetric: false,
      color: colour,
      thickness: 1,
      width: 0,
    };
    return [{ ...main, error_y: bars }];
  }
  const rim = { ...style, line: { ...line, width: 0 }, showlegend: false };
  const edge = (shift) => y.map((value, i) => (Number.isNaN(value) ? Math.max(floor, 0) : value + shift(i)));
  const fillcolor = colour.startsWith("#")
    ? `${colour}44`
    : colour.replace("hsl", "hsla").replace(")", ", 0.27)");
  return [
    { ...rim, y: edge((i) => -below[i]) },
    { ...rim, y: edge((i) => errors[i]), fill: "tonexty", fillcolor },
    main,
  ];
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
    has("sigmas") && ["difference (sigma)", (curve, i) => curve.sigmas?.[i]],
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
    xaxis: axisLayout(x),
    yaxis: axisLayout(y, {
      type: isLog ? "log" : "linear",
      rangemode: curves[0]?.edges ? "tozero" : "normal",
    }),
    showlegend: curves.length > 1,
  };
  if (isLog && most > 100 * least) layout.yaxis.dtick = Math.ceil(Math.log10(most / least) / 8);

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
    layout.xaxis.anchor = "y2";
    const band = { type: "rect", xref: "paper", x0: 0, x1: 1, yref: "y2", y0: -2, y1: 2 };
    layout.shapes = [{ ...band, layer: "below", fillcolor: "#e9edf2", line: { width: 0 } }];
  }
  const notes = [isLog && blankOnLogScale(lists, "value")];
  return { traces, layout, notes, rows: () => curveRows(curves, x, y) };
}
