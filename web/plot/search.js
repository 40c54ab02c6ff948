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
  return [
    `${counted(merits.values.length, "trial")} to ${maximizes ? "maximize" : "minimize"} ${expression}`,
    conditions.map((condition) => `subject to ${condition}`),
    best !== undefined && `the best, ringed, has ${settingsOfTrial(search, best).map(formatSetting).join(", ")}`,
    best !== undefined &&
      `with fresh rays it gives ${merit.error === null ? formatValue(merit.value) : formatEstimate(merit.value, merit.error, "")}`,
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
  const hasRange = low !== null && high !== null;
  figure.layout.shapes = [
    ...(hasRange ? [{ ...upright, type: "rect", x0: low, x1: high, fillcolor: "#e9edf2", line: { width: 0 } }] : []),
    { ...upright, type: "line", x0: best, x1: best, line: { color: BEST_MARKER.color, width: 1.5 } },
  ];
  const range = `in the shaded range, from ${low} to ${withUnit(`${high}`, unit)}, the merit changes by less than ${formatValue(search.tolerance)}`;
  return withNotes(
    figure,
    [],
    "The other parameters have their best values, and all these runs have the same rays",
    error === null ? formatSetting({ name, unit, value: best }) : `${name} = ${formatEstimate(best, error, unit)}`,
    hasRange && error === null && range,
  );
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
