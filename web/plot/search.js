// This shows the trials of `psim optimize`, and the merit along each of its parameters.
"use strict";

const BEST_MARKER = { symbol: "circle-open", size: 15, color: "#b2182b", line: { width: 2 } };

function settingsOfTrial({ trials }, trial) {
  return trials.parameters.map(({ name, unit, values }) => ({ name, unit, value: values[trial] }));
}

function meritAxis({ expression }) {
  return { label: shortened(expression), unit: "" };
}

function searchCaptions(search) {
  const { expression, maximizes, conditions, merits, best, merit } = search;
  const captions = [
    `${counted(merits.values.length, "trial")} to ${maximizes ? "maximize" : "minimize"} ${expression}`,
    conditions.map((condition) => `subject to ${condition}`),
  ];
  if (best === undefined) return captions;
  const value = merit.error === null ? formatValue(merit.value) : formatEstimate(merit.value, merit.error, "");
  return [
    ...captions,
    `the best, ringed, has ${settingsOfTrial(search, best).map(formatSetting).join(", ")}`,
    `with fresh rays it gives ${value}`,
  ];
}

// The trials stand in their order, or else along a parameter.
function trialsFigure({ search, colour }, parameter, isLog) {
  const { merits, rays, best } = search;
  const x = parameter ? parameterAxis(parameter) : { label: "Trial", unit: "", places: indices(rays.length) };
  const curve = {
    name: "Trials",
    colour,
    x: x.places,
    values: merits.values,
    ...(merits.errors.some(Number.isFinite) && { errors: merits.errors, rays }),
    isScattered: true,
    settings: (trial) => settingsOfTrial(search, trial),
  };
  const figure = curvesFigure([curve], x, meritAxis(search), isLog);
  if (best !== undefined)
    figure.traces.push({ x: [x.places[best]], y: [merits.values[best]], mode: "markers", marker: BEST_MARKER });
  const failed = merits.values.filter(Number.isNaN).length;
  return withNotes(figure, [failed > 0 && `${counted(failed, "trial")} failed.`], ...searchCaptions(search));
}

function profileFigure({ search, colour }, index, isLog) {
  const { name, unit, values } = search.trials.parameters[index];
  const { low, high, error, ...profile } = search.profiles[index];
  const curve = { name: "Merit", colour, ...profile };
  const figure = curvesFigure([curve], { label: name, unit }, meritAxis(search), isLog);
  const best = values[search.best];
  const upright = { yref: "paper", y0: 0, y1: 1, layer: "below" };
  const line = { type: "line", x0: best, x1: best, line: { color: BEST_MARKER.color, width: 1.5 } };
  const band = { type: "rect", x0: low, x1: high, fillcolor: "#e9edf2", line: { width: 0 } };
  const hasRange = low !== null && high !== null;
  figure.layout.shapes = (hasRange ? [band, line] : [line]).map((shape) => ({ ...upright, ...shape }));
  const captions = ["The other parameters have their best values, and all these runs have the same rays"];
  if (error !== null) return withNotes(figure, [], captions, `${name} = ${formatEstimate(best, error, unit)}`);
  captions.push(formatSetting({ name, unit, value: best }));
  if (hasRange) {
    const tolerance = Number(search.tolerance.toPrecision(2));
    captions.push(`from ${low} to ${withUnit(`${high}`, unit)}, it worsens by less than ${tolerance}`);
  }
  return withNotes(figure, [], captions);
}

// A search that has not ended has no profiles, so its trials stand in for them.
function searchCard(file) {
  const along = file.search.trials.parameters.map((parameter, index) => ({
    label: parameter.name,
    build: ({ isLog }) =>
      file.search.profiles[index].x.length > 1
        ? profileFigure(file, index, isLog)
        : trialsFigure(file, parameter, isLog),
  }));
  const progress = { label: "Trials", build: ({ isLog }) => trialsFigure(file, undefined, isLog) };
  return cardOf(file.hasPeers ? `Search in ${file.label}` : "Search", [progress, ...along]);
}
