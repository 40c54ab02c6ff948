// This sets the first view of a box in three dimensions, from the beam's right and above.
"use strict";

const RISE = 0.55; // rad
const TANGENT = Math.tan(Math.PI / 8); // The angle is half of plotly.js's field of view.

function dot(a, b) {
  return a.reduce((sum, part, i) => sum + part * b[i], 0);
}

// `turn` is towards the source, in radians. At a `nearness` of 1 the box just fits a picture of that size.
// `pixelOf(place)` is [right, down] from the middle of the picture.
function viewOf(ranges, { width, height }, turn, nearness) {
  const longest = Math.max(...ranges.map(([low, high]) => high - low));
  const inScene = (place) => ranges.map(([low, high], axis) => (2 * place[axis] - low - high) / longest);
  const back = [-Math.sin(turn) * Math.cos(RISE), -Math.cos(turn) * Math.cos(RISE), Math.sin(RISE)];
  const right = [Math.cos(turn), -Math.sin(turn), 0];
  const up = [Math.sin(turn) * Math.sin(RISE), Math.cos(turn) * Math.sin(RISE), Math.cos(RISE)];
  const corners = indices(8).map((corner) => inScene(ranges.map((ends, axis) => ends[(corner >> axis) & 1])));
  const distanceToShow = (at) =>
    dot(at, back) + Math.max((Math.abs(dot(at, right)) * height) / width, Math.abs(dot(at, up))) / TANGENT;
  const distance = Math.max(...corners.map(distanceToShow)) / nearness;
  const scaled = ([x, y, z], factor) => ({ x: x * factor, y: y * factor, z: z * factor });
  return {
    aspectratio: scaled(corners[7], 2),
    camera: { eye: scaled(back, distance), center: { x: 0, y: 0, z: 0 }, up: { x: 0, y: 0, z: 1 } },
    pixelOf(place) {
      const at = inScene(place);
      const scale = height / 2 / TANGENT / (distance - dot(at, back));
      return [scale * dot(at, right), -scale * dot(at, up)];
    },
  };
}
