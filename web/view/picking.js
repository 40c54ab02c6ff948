// plotly.js finds only the corners of lines in three dimensions, and none behind a sheet. This finds whatever is
// drawn under the pointer.
"use strict";

const PICKING_DISTANCE = 7; // pixels

// Returns a function that gives [right, down] in the window for a place, or undefined behind the camera.
function projectionIn(plot) {
  const { glplot, dataScale, container } = plot._fullLayout.scene._scene;
  const { model, view, projection } = glplot.cameraParams;
  const box = container.getBoundingClientRect();
  const times = (vector, matrix) => indices(4).map((row) => dot(vector, indices(4).map((i) => matrix[4 * i + row])));
  const columns = indices(4).map((i) =>
    [model, view, projection].reduce(times, indices(4).map((j) => (i === j ? (dataScale[i] ?? 1) : 0))),
  );
  return (x, y, z) => {
    const part = (row) => x * columns[0][row] + y * columns[1][row] + z * columns[2][row] + columns[3][row];
    const depth = part(3);
    if (x === null || depth <= 0) return undefined;
    return [box.left + (box.width * (1 + part(0) / depth)) / 2, box.top + (box.height * (1 - part(1) / depth)) / 2];
  };
}

// Returns the distance from the origin to the line from a to b, and the share of that line at which it is least.
function nearestOn(a, b) {
  const step = [b[0] - a[0], b[1] - a[1]];
  const share = Math.min(Math.max(-dot(a, step) / dot(step, step) || 0, 0), 1);
  return [Math.hypot(a[0] + share * step[0], a[1] + share * step[1]), share];
}

function surroundsOrigin(corners) {
  const turns = corners.map((a, i) => a[0] * corners[(i + 1) % 3][1] - a[1] * corners[(i + 1) % 3][0]);
  return turns.every((turn) => turn > 0) || turns.every((turn) => turn < 0);
}

// A line that is near wins over a sheet. Outlines are drawn after rays, and win over those that are as near.
function targetAt(plot, { clientX, clientY }) {
  if (!plot._fullLayout.scene?._scene?.glplot) return undefined;
  const project = projectionIn(plot);
  let best = { distance: PICKING_DISTANCE };
  for (const trace of plot.data.filter(({ describeNear }) => describeNear)) {
    const pixels = trace.x.map((x, i) => project(x, trace.y[i], trace.z[i])).map((at) => at && [at[0] - clientX, at[1] - clientY]);
    if (trace.type === "mesh3d") {
      const corners = (n) => [trace.i[n], trace.j[n], trace.k[n]].map((corner) => pixels[corner]);
      const face = best.trace ? -1 : trace.i.findIndex((_, n) => corners(n).every(Boolean) && surroundsOrigin(corners(n)));
      if (face >= 0) best = { trace, index: trace.i[face] };
      continue;
    }
    for (const [i, at] of pixels.entries()) {
      if (!at) continue;
      const [distance, share] = nearestOn(at, pixels[i + 1] ?? at);
      const lead = trace.pick && !best.trace?.pick ? 2 : 0;
      if (distance <= Math.min(best.distance + lead, PICKING_DISTANCE)) best = { distance, trace, index: i + Math.round(share) };
    }
  }
  const { trace, index } = best;
  return trace && { lines: trace.describeNear(index), pick: () => trace.pick?.(index) };
}
