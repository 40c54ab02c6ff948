// The loss table shows what enters each component.
"use strict";

const MOST_NAMED_TICKS = 60;
const FAULTS = [
  ["pastEntrance", "were already past the entrance of"],
  ["loopLimit", "reached a loop limit in"],
  ["notANumber", "were lost to a NaN in"],
];

function faultNotes(file, frame) {
  return FAULTS.map(([field, fate]) => {
    const places = file.components.filter((_, i) => frame[field][i] > 0).map((component) => component.name);
    const rays = frame[field].reduce((sum, count) => sum + count, 0);
    const names = places.slice(0, 5).join(", ") + (places.length > 5 ? ` and ${places.length - 5} more` : "");
    return rays > 0 && `In ${file.label}, ${counted(rays, "ray")} ${fate} ${names}.`;
  });
}

function* lossRows(shown) {
  yield [
    "file",
    "component",
    "type",
    "distance (m)",
    "intensity entering (1/s)",
    "rays entering",
    "past entrance",
    "loop limit",
    "not a number",
  ];
  for (const { file, frame } of shown) {
    for (const [i, { name, type, distance }] of file.components.entries())
      yield [
        file.label,
        name,
        type,
        distance,
        frame.intensity[i],
        frame.rays[i],
        ...FAULTS.map(([field]) => frame[field][i]),
      ];
  }
}

// Rays come to the source with a weight of 1, which is no intensity, so the curve begins after it.
function firstWithIntensity(frame) {
  return Math.max(
    frame.intensity.findIndex((intensity) => Math.abs(intensity - 1) > 1e-9),
    0,
  );
}

function lossTrace({ file, frame }, values, placeOf) {
  const first = firstWithIntensity(frame);
  const describe = (step) => {
    const i = first + step;
    const { name, type, distance } = file.components[i];
    const passed = frame.intensity[i + 1] / frame.intensity[i];
    return [
      `${name} (${type})`,
      `at ${formatValue(distance, 5)} m`,
      `${formatValue(frame.intensity[i], 5)} /s enter, in ${counted(frame.rays[i], "ray")}`,
      Number.isFinite(passed) && `${formatValue(100 * passed, 3)} % of that goes on to the next`,
      file.hasPeers && file.label,
    ];
  };
  const style = { mode: "lines+markers", line: { color: file.colour, width: 2 }, marker: { size: 6 } };
  const x = file.components.slice(first).map(placeOf);
  return { ...style, x, y: values.slice(first), name: literal(shortened(file.label)), describe };
}

function lossFigure(files, { byDistance, ofRays, isLog }) {
  const all = files.map((file) => ({ file, ...chosenFrame(file, file.losses) }));
  const shown = all.filter(({ frame }) => frame);
  const notes = all.map(({ note }) => note);
  if (shown.length === 0) return emptyFigure(...notes);
  const charted = shown.flatMap(({ file, frame }) => file.components.slice(firstWithIntensity(frame)));
  const names = [...new Set(charted.map((component) => component.name))];
  const numbers = new Map(names.map((name, i) => [name, i]));
  const placeOf = (component) => (byDistance ? component.distance : numbers.get(component.name));
  const traces = shown.map((each) =>
    lossTrace(each, ofRays ? each.frame.rays : each.frame.intensity, placeOf),
  );
  const places = evenlyChosen(indices(names.length), MOST_NAMED_TICKS);
  const byName = {
    label: "",
    unit: "",
    ticks: { places, labels: places.map((i) => shortened(names[i], 24)) },
  };
  const y = ofRays ? { label: "Rays entering", unit: "" } : { label: "Intensity entering", unit: "1/s" };
  const lists = traces.map((trace) => trace.y);
  const layout = {
    xaxis: axisLayout(byDistance ? { label: "Distance along the instrument", unit: "m" } : byName),
    yaxis: axisLayout(y, isLog ? logAxis(lists, Infinity) : { rangemode: "tozero" }),
    showlegend: shown.length > 1,
  };
  if (isLog) notes.push(...logNotes(lists, "value", Infinity));
  const caption = shown[0].file.sweep.label(shown[0].frame.point);
  return { traces, layout, notes, caption, fit: fitLogTicks, rows: () => lossRows(shown) };
}

function lossCard(files) {
  const state = { isLog: true, byDistance: Number(files[0].components.length > MOST_NAMED_TICKS) };
  const card = new Card("Intensity along the instrument", () => lossFigure(files, state), state);
  card.element.classList.add("wide");
  return card
    .addChoice(["Components", "Distance"], "byDistance")
    .addChoice(["Intensity", "Rays"], "ofRays")
    .addToggle("Log", "isLog");
}

// Faults are counted in every run, and the rest only on request.
function lossNotes(files) {
  return files.flatMap((file) => {
    const { frame, note } = chosenFrame(file, file.losses);
    const hint = `${file.label} has no loss table. Run with --losses for a chart of the intensity along the instrument.`;
    const faults = frame ? faultNotes(file, frame).filter(Boolean) : [];
    if (frame && note) faults.unshift(`The count of faults in ${file.label} is another point's. ${note}`);
    return [!file.countsTraffic && element("p.faint", hint), faults.map((fault) => element("p.note", fault))];
  });
}
