// This shows the trials of `psim optimize`.
"use strict";

function searchFigure(file, parameter, isLog) {
  const { expression, maximizes, trials, merits, best, confirmed } = file.search;
  const x = parameter
    ? parameterAxis(parameter)
    : { label: "Trial", unit: "", places: indices(merits.length) };
  const settings = (i) =>
    trials.parameters.map(({ name, unit, values }) => ({ name, unit, value: values[i] }));
  const curve = {
    name: "Trials",
    colour: file.colour,
    x: x.places,
    values: merits,
    isScattered: true,
    settings,
  };
  const figure = curvesFigure([curve], x, { label: shortened(expression), unit: "" }, isLog);
  if (best !== undefined) {
    const marker = { symbol: "circle-open", size: 15, color: "#b2182b", line: { width: 2 } };
    figure.traces.push({ x: [x.places[best]], y: [merits[best]], mode: "markers", marker });
  }
  const failed = merits.filter(Number.isNaN).length;
  return withNotes(
    figure,
    [failed > 0 && `${counted(failed, "trial")} failed.`],
    `${counted(merits.length, "trial")} to ${maximizes ? "maximize" : "minimize"} ${expression}`,
    best !== undefined && `the best, ringed, has ${settings(best).map(formatSetting).join(", ")}`,
    confirmed && `with a fresh seed it gives ${formatEstimate(confirmed.value, confirmed.error, "")}`,
  );
}

function searchCard(file) {
  const pictures = [undefined, ...file.search.trials.parameters].map((parameter) => ({
    label: parameter?.name ?? "Trials",
    build: (state) => searchFigure(file, parameter, state.isLog),
  }));
  return cardOf(file.hasPeers ? `Search in ${file.label}` : "Search", pictures);
}
