// This draws values over two axes as colours.
//
// An image is {x, y, values, errors, rays}, with y varying fastest. An axis is {label, unit, centres}, and may have
// `edges`, or `ticks`.
"use strict";

const DIVERGING = [
  [0, "#1f4e9c"],
  [0.3, "#a8c8e8"],
  [0.5, "#ffffff"],
  [0.7, "#f4b6a0"],
  [1, "#b2182b"],
];

// `peers` are the values of all the images that share these colours.
function colouring(peers, isLog) {
  const colorscale = "Viridis";
  const [low, high] = extent(peers);
  if (!(high > (isLog ? 0 : -Infinity))) return { colorscale, zmin: 0, zmax: 1, showscale: false };
  if (!isLog) return { colorscale, zmin: low, zmax: high > low ? high : low + (Math.abs(low) || 1) };
  const { low: zmin, high: top } = logRange(peers, DECADES_OF_AN_IMAGE);
  const zmax = top > zmin ? top : zmin + 1;
  return { colorscale, zmin, zmax, colorbar: logTicks(zmin, zmax) };
}

function placeOn(axis, i) {
  return axis.ticks ? axis.ticks.labels[axis.centres[i]] : axis.centres[i];
}

function* imageRows({ x, y, values, errors, rays }, quantity) {
  yield [columnTitle(x), columnTitle(y), columnTitle(quantity), ...(errors ? ["error", "rays"] : [])];
  for (let bin = 0; bin < values.length; ++bin) {
    const place = [placeOn(x, Math.floor(bin / y.centres.length)), placeOn(y, bin % y.centres.length)];
    yield [...place, values[bin], ...(errors ? [errors[bin], rays[bin]] : [])];
  }
}

// A metre is as long on one axis as on the other, unless that would make a sliver.
function keepsShape(x, y) {
  if (!x.edges || x.unit !== y.unit || !formatUnit(x.unit)) return false;
  const ratio = (x.edges.at(-1) - x.edges[0]) / (y.edges.at(-1) - y.edges[0]);
  return ratio > 1 / 3 && ratio < 3;
}

function imageFigure(image, quantity, isLog, colours = colouring([image.values], isLog)) {
  const { x, y, values, errors, rays } = image;
  const [width, height] = [x.centres.length, y.centres.length];
  const shade = (value) => (!isLog ? value : value > 0 ? Math.log10(value) : NaN);
  const shadesOf = (shown) =>
    indices(height).map((row) => indices(width).map((column) => shade(shown[column * height + row])));
  const describe = ([row, column]) => {
    const bin = column * height + row;
    const place = (axis, i) => formatSetting({ name: axis.label, value: placeOn(axis, i), unit: axis.unit });
    return [
      errors ? formatEstimate(values[bin], errors[bin], quantity.unit) : formatSigmas(values[bin]) || "none",
      place(x, column),
      place(y, row),
      rays && counted(rays[bin], "ray"),
    ];
  };
  const title = { ...axisTitle(quantity), side: "right" };
  const colorbar = { title, thickness: 14, outlinewidth: 0, ...TICK_NUMBERS, ...colours.colorbar };
  const trace = {
    type: "heatmap",
    x: x.edges ?? x.centres,
    y: y.edges ?? y.centres,
    z: shadesOf(values),
    ...colours,
    colorbar,
    describe,
  };
  const limits = [trace.x, trace.y].map((places) => extent([places])).join();
  const layout = {
    xaxis: axisLayout(x, { showgrid: false, constrain: "domain", uirevision: limits }),
    yaxis: axisLayout(y, {
      showgrid: false,
      constrain: "domain",
      uirevision: limits,
      ...(keepsShape(x, y) && { scaleanchor: "x" }),
    }),
    plot_bgcolor: "#e9edf2",
  };
  const notes = isLog ? logNotes([values], "bin", DECADES_OF_AN_IMAGE) : [];
  const fit = errors && pixelFitter(image, shadesOf); // A mean of differences would no longer be in σ.
  return { traces: [trace], layout, notes, fit, rows: () => imageRows(image, quantity) };
}

function differenceImage(a, b) {
  const colours = { colorscale: DIVERGING, zmin: -5, zmax: 5 };
  return imageFigure({ x: a.x, y: a.y, values: binDifferences(a, b) }, DIFFERENCE, false, colours);
}
