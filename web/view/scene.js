// This draws the instrument in three dimensions, or from above or the side.
"use strict";

const VIEWS = ["3-D", "From above", "From the side"];
const AXIS_NAMES = ["z", "x", "y"];
const AXIS_ROOM = 60; // pixels

// Returns {coordinates, describe, ...style} for each role's lines and points, and then for the rays.
function sceneLines(instrument, components, state, choose) {
  const placesOf = ({ points }) => allStretched(points, state.stretch);
  const outlines = [...groupedBy(components, (component) => component.role)].flatMap(([role, members]) => {
    const { colour } = ROLES[role];
    const trace = (parts, style) => {
      const line = joinedLine(parts, placesOf, ({ component }) => describeComponent(component));
      return parts.length > 0
        ? [{ ...line, ...style, pick: (index) => choose(line.owners[index][0].component) }]
        : [];
    };
    const lines = members.flatMap((component) => component.lines.map((points) => ({ component, points })));
    const bare = members
      .filter(({ lines }) => lines.length === 0)
      .map((component) => ({ component, points: component.middle }));
    return [
      ...trace(lines, { mode: "lines", line: { color: colour, width: 1.4 } }),
      ...trace(bare, { mode: "markers", marker: { color: colour, size: 5, symbol: "diamond" } }),
    ];
  });
  const rays = rayBundles(instrument, state).map(({ rays, colour }) => ({
    ...joinedLine(rays, placesOf, (ray, i) => describeRay(ray, i, instrument.components)),
    mode: "lines",
    line: { color: colour, width: 0.8 },
  }));
  return [...rays, ...outlines];
}

function sheetTrace(members, stretch, choose) {
  const mesh = { x: [], y: [], z: [], i: [], j: [], k: [] };
  const add = (names, values) => values.forEach((value, n) => mesh[names[n]].push(value));
  const owners = [];
  for (const member of members) {
    const { lines, sheets } = member;
    for (const [first, second] of sheets.map((pair) =>
      pair.map((line) => allStretched(lines[line], stretch)),
    )) {
      const start = mesh.x.length;
      const across = (n) => start + first.length + Math.min(n, second.length - 1);
      for (const place of [...first, ...second]) add("xyz", place);
      while (owners.length < mesh.x.length) owners.push(member);
      for (let n = 0; n + 1 < first.length; ++n) {
        add("ijk", [start + n, start + n + 1, across(n)]);
        if (second.length > 1) add("ijk", [start + n + 1, across(n + 1), across(n)]);
      }
    }
  }
  const { colour, name } = ROLES[members[0].role];
  const opacity = name === "Guides" || members.some((member) => !member.isStretched) ? 0.12 : 0.35;
  return {
    type: "mesh3d",
    ...mesh,
    color: colour,
    opacity,
    lighting: { ambient: 1, diffuse: 0, specular: 0 },
    describeNear: (index) => describeComponent(owners[index]),
    pick: (index) => choose(owners[index]),
  };
}

function spatialFigure({ lines, components, ranges, labels, key, choose }, state) {
  const filled = groupedBy(
    components.filter(({ sheets }) => sheets.length > 0),
    ({ role }) => role,
  );
  const traces = [
    ...lines.map(({ coordinates: [x, y, z], describe, pick, mode, line, marker }) => {
      const look = line
        ? { line: { ...line, width: 1.8 * line.width } }
        : { marker: { ...marker, size: 2.5 } };
      return { type: "scatter3d", x, y, z, describeNear: describe, pick, mode, ...look };
    }),
    ...[...filled.values()].map((members) => sheetTrace(members, state.stretch, choose)),
    { ...key, type: "scatter3d", z: [null] },
  ];
  const [xaxis, yaxis, zaxis] = ranges.map((range, axis) => {
    const hasScale = state.stretch === 1 || (axis === 0 && !state.chosen);
    const title = { text: hasScale ? `${AXIS_NAMES[axis]} (m)` : "" };
    return {
      range,
      title,
      showticklabels: hasScale,
      showgrid: hasScale,
      zeroline: false,
      showspikes: false,
      gridcolor: "#dde2e8",
      color: "#5f6b7a",
    };
  });
  // This turn shows the last arm from its side.
  const turn = components.at(-1).at[0] >= components[0].at[0] ? -0.35 : 0.35;
  const { aspectratio, camera, pixelOf } = state.chosen
    ? viewOf(ranges, state.size(), 0.8, 1.6)
    : viewOf(ranges, state.size(), turn, 0.9);
  const scene = {
    xaxis,
    yaxis,
    zaxis: { ...zaxis, showbackground: true, backgroundcolor: "#f6f8fa" },
    hovermode: false,
    aspectmode: "manual",
    aspectratio,
    camera,
    dragmode: state.pans ? "pan" : "turntable",
    annotations: annotationsOf(labels, pixelOf, ([x, y, z]) => ({ x, y, z })),
  };
  return { traces, layout: { scene, margin: { l: 0, r: 0, t: 0, b: 0 } } };
}

// `up` is the number of the axis that points up.
function flatFigure({ lines, ranges, labels, key }, state, up) {
  const traces = lines.map(({ coordinates, owners, ...rest }) => ({
    x: coordinates[0],
    y: coordinates[up],
    ...rest,
  }));
  const axis = (number, more) =>
    axisLayout({ label: AXIS_NAMES[number], unit: "m" }, { range: ranges[number], ...more });
  const unscaled = state.stretch > 1 && {
    showticklabels: false,
    ticks: "",
    showgrid: false,
    title: { text: `${AXIS_NAMES[up]}, stretched about the beam` },
  };
  const { width, height } = state.size();
  const span = (number) => ranges[number][1] - ranges[number][0];
  const scale = Math.min((width - AXIS_ROOM) / span(0), (height - AXIS_ROOM) / span(up));
  const pixelOf = (place) => [scale * place[0], -scale * place[up]];
  const layout = {
    xaxis: axis(0),
    yaxis: axis(up, { scaleanchor: "x", ...unscaled }),
    annotations: annotationsOf(labels, pixelOf, (place) => ({ x: place[0], y: place[up] })),
    dragmode: state.pans ? "pan" : "zoom",
  };
  return { traces: [...traces, key], layout };
}

function sceneNotes({ components, arriving, lost, warning }, shown, state) {
  const list = (names) => shortened([...new Set(names)].join(", "), 200);
  const toScale = list(
    shown.filter((each) => !each.isStretched && each.lines.length > 0).map(({ name }) => name),
  );
  const straight = list(
    [...arriving, ...lost].flatMap((ray) => ray.straightGuides).map((link) => components[link].name),
  );
  return [
    warning,
    state.stretch > 1 && toScale && `Not stretched, being volumes, or far wider than the beam, or beside it: ${toScale}.`,
    straight && `Some rays are drawn without their reflections in ${straight}.`,
  ];
}

function sceneFigure(instrument, state, choose) {
  const components = instrument.components.filter(({ isOff, isImplied }) => !isOff && !isImplied);
  if (components.length === 0) return emptyFigure("Every component is switched off.");
  const ranges = framedRanges(components, state);
  const parts = {
    components,
    ranges,
    lines: sceneLines(instrument, components, state, choose),
    labels: labelsOf(components, ranges, state),
    key: wavelengthKey(instrument, state),
    choose,
  };
  const { traces, layout } =
    state.view === 0 ? spatialFigure(parts, state) : flatFigure(parts, state, state.view);
  const caption =
    state.stretch > 1 ? `Distances from the beam's axis are stretched ${state.stretch} times` : "To scale";
  return {
    traces,
    layout: { ...layout, showlegend: false },
    config: { scrollZoom: true, doubleClick: "reset" },
    targetAt: state.view === 0 && targetAt,
    caption,
    notes: sceneNotes(instrument, components, state),
    rows: () => rayRows(instrument),
  };
}
