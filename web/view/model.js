// This turns components and rays into lines, which every view draws in its own way.
//
// Each point is six numbers: its true position, and its offset from the beam.
"use strict";

// The order is that of Role in lib/components/component_type.hpp. If labels are too many, lower ranks are left out.
const ROLES = [
  { name: "Sources", colour: "#d99100", rank: 3 },
  { name: "Guides", colour: "#5b7c99", rank: 1 },
  { name: "Apertures", colour: "#333b45", rank: 1 },
  { name: "Choppers", colour: "#8a4fb0", rank: 3 },
  { name: "Crystals and mirrors", colour: "#0a9396", rank: 3 },
  { name: "Samples", colour: "#d1342f", rank: 3 },
  { name: "Monitors", colour: "#2e8b47", rank: 2 },
  { name: "Other", colour: "#9c6b3f", rank: 1 },
  { name: "Markers", colour: "#8b95a1", rank: 0 },
];
const LOST_COLOUR = "#b9c0c9";
const WAVELENGTH_CLASSES = 12;

function pointCount(points) {
  return points.length / 6;
}

// Returns the point as [z, x, y]: along the beam, to the left of it, and up.
function stretched(points, i, stretch) {
  return [2, 0, 1].map((axis) => points[6 * i + axis] + (stretch - 1) * points[6 * i + 3 + axis]);
}

function allStretched(points, stretch) {
  return indices(pointCount(points)).map((i) => stretched(points, i, stretch));
}

function formatPosition(position) {
  return `x, y, z = ${Array.from(position, (metres) => formatValue(Number(metres.toFixed(5)))).join(", ")} m`;
}

function describeComponent({ name, type, at, distance, parameters }) {
  const settings = shortened(parameters.map(formatSetting).join(", "), 300);
  return [`${name} (${type})`, `${formatValue(distance, 5)} m along the beam`, formatPosition(at), settings];
}

function describeRay(ray, i, components) {
  return [
    `Ray ${ray.source} at ${components[ray.links[i]].name}`,
    `${formatValue(ray.wavelength, 4)} Å from the source`,
    `t = ${formatValue(1000 * ray.times[i])} ms`,
    formatPosition(ray.points.subarray(6 * i, 6 * i + 3)),
  ];
}

// Joins many lines into one, with gaps between them. `placesOf(item)` gives a line's points, and `describe(item, i)`
// what to show on hover.
function joinedLine(items, placesOf, describe) {
  const coordinates = [[], [], []];
  const owners = [];
  for (const item of items) {
    for (const [i, place] of [...placesOf(item), []].entries()) {
      coordinates.forEach((list, axis) => list.push(place[axis] ?? null));
      owners.push([item, i]);
    }
  }
  return { coordinates, describe: (index) => describe(...owners[index]), owners };
}

function wavelengthRange(rays) {
  const [low, high] = extent([rays.map((ray) => ray.wavelength)]);
  return high - low > 1e-6 * high ? [low, high] : [0.99 * low, 1.01 * high];
}

// Returns {rays, colour} for the lost rays first, so that they lie beneath, and then for the others by wavelength.
function rayBundles({ arriving, lost }, { showsRays, showsLost }) {
  const [low, high] = wavelengthRange(arriving);
  const classOf = (ray) => Math.round(((ray.wavelength - low) / (high - low)) * WAVELENGTH_CLASSES) || 0;
  const coloured = [...groupedBy(showsRays ? arriving : [], classOf)].map(([step, rays]) => ({
    rays,
    colour: rampColour(step / WAVELENGTH_CLASSES),
  }));
  return [{ rays: showsLost ? lost : [], colour: LOST_COLOUR }, ...coloured].filter(
    ({ rays }) => rays.length > 0,
  );
}

// This empty trace shows what the rays' colours mean.
function wavelengthKey({ arriving }, { showsRays }) {
  const [cmin, cmax] = wavelengthRange(arriving);
  const colorscale = indices(WAVELENGTH_CLASSES + 1).map((i) => [
    i / WAVELENGTH_CLASSES,
    rampColour(i / WAVELENGTH_CLASSES),
  ]);
  const title = { text: "Wavelength (Å)", side: "right" };
  const colorbar = { title, thickness: 10, len: 0.6, outlinewidth: 0 };
  const showscale = showsRays && arriving.length > 0;
  const marker = showscale ? { color: [cmin], cmin, cmax, colorscale, colorbar, showscale } : {};
  return { x: [null], y: [null], mode: "markers", marker, showlegend: false };
}

function* rayRows({ arriving, lost, components }) {
  yield [
    "ray",
    "fate",
    "wavelength (angstrom)",
    "component",
    "time (s)",
    "distance (m)",
    "x (m)",
    "y (m)",
    "z (m)",
  ];
  for (const [fate, rays] of Object.entries({ arriving, lost })) {
    for (const { source, wavelength, links, times, distances, points } of rays) {
      for (const [i, link] of links.entries())
        yield [
          source,
          fate,
          wavelength,
          components[link].name,
          times[i],
          distances[i],
          ...points.subarray(6 * i, 6 * i + 3),
        ];
    }
  }
}
