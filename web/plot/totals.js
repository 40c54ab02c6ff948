// This shows a monitor's total in a table, and along the parameters of a sweep.
"use strict";

function totalOf(monitor) {
  return { label: monitor.isMean ? "Mean" : "Total intensity", unit: monitor.unit };
}

function totalsAt({ totals }, points) {
  const pick = (list) => points.map((point) => list[point]);
  return { values: pick(totals.values), errors: pick(totals.errors), rays: pick(totals.rays) };
}

// The table has the totals at the sliders' points. A click on a name calls `reveal`.
function totalsTable(page, reveal) {
  const shown = [...page.monitors].filter(([name]) => page.matches(name));
  const rows = shown.map(([name, holders]) => {
    const [first] = holders;
    const cells = page.files.map((file, number) => {
      const monitor = holders.find((holder) => holder.file === file)?.monitor;
      if (!monitor) return number > 0 ? ["absent", "", ""] : ["absent", ""];
      const { point } = file.sweep;
      const { values, errors, rays } = monitor.totals;
      const cells = [
        formatEstimate(values[point], errors[point], monitor.unit),
        rays[point].toLocaleString("en"),
      ];
      const isComparable = first.file === page.files[0] && kindOfSignal(first.monitor) === kindOfSignal(monitor);
      const sigmas = sigmasApart(first.monitor.totals, first.file.sweep.point, monitor.totals, point);
      return number > 0 ? [...cells, isComparable ? formatSigmas(sigmas) : ""] : cells;
    });
    const link = reveal(name) ? Object.assign(element("a", name), { onclick: reveal(name) }) : name;
    return [[link, first.monitor.isMean && " (mean)"], ...cells.flat()];
  });
  const headings = page.files.flatMap((file, number) => [
    file.hasPeers ? [swatch(file.colour), file.label] : "Total",
    "Rays",
    ...(number > 0 ? ["Difference"] : []),
  ]);
  return rows.length > 0 ? table(["Monitor", ...headings], rows) : element("p", page.monitors.size > 0 ? "No monitor fits the filter." : "There are no monitors.");
}

function totalCurve({ file, monitor }, { points, x }, name, colour, page) {
  const pick = (i) => {
    file.sweep.moveTo(points[i]);
    page.changed();
  };
  const isScattered = file.sweep.isTable && file.sweep.parameters.length > 1;
  return {
    ...totalsAt(monitor, points),
    x,
    name,
    colour,
    isScattered,
    pick,
    settings: (i) => settingsOf(file, points[i]),
  };
}

// A lone grid of two parameters gives a curve for each value of the other. Otherwise the sliders hold the others.
function totalCurves(holder, page) {
  const { file } = holder;
  const { sweep } = file;
  const index = sweep.indexOf(page.along);
  const other = 1 - index;
  if (file.hasPeers || sweep.shape.length !== 2 || sweep.shape[other] > PALETTE.length)
    return [totalCurve(holder, sweep.line(index), file.label, file.colour, page)];
  return indices(sweep.shape[other]).map((step) => {
    const line = sweep.line(index, [step, step]);
    const name = sweep.label(line.points[0], (setting) => setting.name !== page.along);
    return totalCurve(holder, line, name, colourOf(step), page);
  });
}

function sweepFigure(holders, page, isLog) {
  const axisOf = ({ file }) => parameterAxis(file.sweep.parameters[file.sweep.indexOf(page.along)]);
  const swept = holders.filter(({ file }) => file.sweep.indexOf(page.along) >= 0);
  const kindOf = (holder) => JSON.stringify([kindOfSignal(holder.monitor), axisOf(holder).unit, axisOf(holder).ticks]);
  const shown = swept.filter((holder) => kindOf(holder) === kindOf(swept[0]));
  const notes = holders
    .filter((holder) => !shown.includes(holder))
    .map(({ file }) => `${file.label} has no such sweep of ${page.along}, so it is not in this figure.`);
  if (shown.length === 0) return emptyFigure(...notes);

  const curves = shown.flatMap((holder) => totalCurves(holder, page));
  const [first] = curves;
  const places = new Map(first.x.map((x, i) => [x, i]));
  for (let k = 1; k < shown.length; ++k) {
    const sharesSweep = shown[k].file.sweep === shown[0].file.sweep;
    if (!sharesSweep && (first.isScattered || curves[k].isScattered)) continue;
    curves[k].sigmas = curves[k].x.map((x, i) =>
      sigmasApart(first, sharesSweep ? i : places.get(x), curves[k], i),
    );
  }
  const { sweep } = shown[0].file;
  const axis = axisOf(shown[0]);
  const figure = curvesFigure(curves, axis, totalOf(shown[0].monitor), isLog);
  const here = axis.places[sweep.position[sweep.isTable ? 0 : sweep.indexOf(page.along)]];
  const mark = {
    type: "line",
    x0: here,
    x1: here,
    yref: "paper",
    y0: 0,
    y1: 1,
    line: { color: "#9aa5b1", width: 1, dash: "dot" },
  };
  figure.layout.shapes = [...(figure.layout.shapes ?? []), mark];
  const isSlice = curves.length === shown.length && !sweep.isTable;
  return withNotes(
    figure,
    notes,
    `against ${page.along}`,
    isSlice && sweep.label(sweep.point, ({ name }) => name !== page.along),
  );
}

// The map spans the parameter `along` and the next one of the grid.
function sweepMap({ file, monitor }, page, isLog) {
  const { sweep } = file;
  const across = Math.max(sweep.indexOf(page.along), 0);
  const up = (across + 1) % sweep.shape.length;
  const lines = [across, up].map((index) => sweep.line(index));
  const points = lines[0].points.flatMap((point) => sweep.line(up, sweep.positionOf(point)).points);
  const [x, y] = [across, up].map((index, i) => ({
    ...parameterAxis(sweep.parameters[index]),
    centres: lines[i].x,
  }));
  const figure = imageFigure({ x, y, ...totalsAt(monitor, points) }, totalOf(monitor), isLog);
  figure.clickAt = (...place) => {
    const [column, row] = [x, y].map(({ centres }, i) => {
      const distances = centres.map((centre) => Math.abs(centre - place[i]));
      return distances.indexOf(Math.min(...distances));
    });
    sweep.moveTo(points[column * y.centres.length + row]);
    page.changed();
  };
  const ring = { symbol: "circle-open", size: 12, color: "#e4572e", line: { width: 2 } };
  const [here, height] = [points.indexOf(sweep.point), y.centres.length];
  const place = { x: [x.centres[Math.floor(here / height)]], y: [y.centres[here % height]] };
  figure.traces.push({ ...place, mode: "markers", marker: ring, showlegend: false });
  const held = sweep.label(sweep.point, ({ name }) => name !== x.label && name !== y.label);
  return withNotes(figure, [], file.hasPeers && file.label, `against ${x.label} and ${y.label}`, held);
}

function sweepCard(name, holders, page) {
  const maps = holders
    .filter(({ file }) => file.sweep.shape.length > 1)
    .map((holder) => ({
      label: holder.file.hasPeers ? `Map: ${holder.file.label}` : "Map",
      build: (state) => sweepMap(holder, page, state.isLog),
    }));
  return cardOf(`${name}, total`, [
    { label: "Curves", build: (state) => sweepFigure(holders, page, state.isLog) },
    ...maps,
  ]);
}
