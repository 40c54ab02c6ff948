// This chooses which part of the instrument is in the picture, and which of its components get a label.
"use strict";

const MOST_LABELS = 16;
// These sizes are in pixels.
const LABEL_HEIGHT = 20;
const LETTER_WIDTH = 7.5;
const LEADER_LENGTHS = [-56, 56, -78, 78, -100, 100, -122, 122];

function placesIn(component, stretch) {
  return [component.middle, ...component.lines].flatMap((points) => allStretched(points, stretch));
}

// Returns [low, high] for each axis, around the chosen component or around all that have a shape.
function framedRanges(components, { chosen, stretch }) {
  const shaped = components.filter((component) => component.lines.length > 0);
  const places = (chosen ? [chosen] : shaped.length > 1 ? shaped : components).flatMap((each) =>
    placesIn(each, stretch),
  );
  const ranges = indices(3).map((axis) => extent([places.map((place) => place[axis])]));
  const size = Math.max(...ranges.map(([low, high]) => high - low)) || 0.1 * stretch;
  const margin = size * (chosen ? 0.4 : 0.03);
  return ranges.map(([low, high]) => [low - margin, high + margin]);
}

// Returns {text, place, colour}, the most important first. Repeats share one label, and so do monitors at one place.
function labelsOf(components, ranges, { showsNames, chosen, stretch }) {
  if (!showsNames) return [];
  const placeOf = (component) => stretched(component.middle, 0, stretch);
  const isFramed = (component) =>
    placeOf(component).every((place, axis) => place > ranges[axis][0] && place < ranges[axis][1]);
  const framed = components.filter((component) => ROLES[component.role].rank > 0 && isFramed(component));
  const stemOf = (component) => component.name.replace(/_\d+$/, "");
  const repeats = [...groupedBy(framed, stemOf).values()].flatMap((members) =>
    members.length > 3 ? [members] : members.map((member) => [member]),
  );
  const families = repeats.map((members) => {
    const component = members.includes(chosen) ? chosen : members[Math.floor(members.length / 2)];
    return {
      component,
      text: members.length > 1 && component !== chosen ? stemOf(component) : component.name,
    };
  });
  const spots = groupedBy(families, ({ component }) =>
    [component.role, ...component.at.map((metres) => metres.toFixed(2))].join(),
  );
  const all = [...spots.values()].map((group) => {
    const first = group.find(({ component }) => component === chosen) ?? group[0];
    return { ...first, text: shortened(first.text, 24) + (group.length > 1 ? ` +${group.length - 1}` : "") };
  });
  const kept = new Set(all.filter(({ component }) => component === chosen));
  for (const rank of [3, 2, 1]) {
    const ranked = all.filter(({ component }) => ROLES[component.role].rank === rank);
    for (const label of evenlyChosen(ranked, Math.max(MOST_LABELS - kept.size, 0))) kept.add(label);
  }
  return [...kept].map(({ component, text }) => ({
    text,
    place: placeOf(component),
    colour: ROLES[component.role].colour,
  }));
}

// Each label gets the shortest leader that keeps it clear of those before it, or is left out if there is no room.
// `pixelOf(place)` gives [right, down] in the first picture, and `positionOf(place)` what plotly.js wants.
function annotationsOf(labels, pixelOf, positionOf) {
  const taken = [];
  const annotations = labels.flatMap(({ text, place, colour }) => {
    const [x, y] = pixelOf(place);
    const half = (LETTER_WIDTH * (text.length + 1)) / 2;
    const covers = (other, ay) =>
      Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y - ay) < LABEL_HEIGHT;
    const ay = LEADER_LENGTHS.find((length) => !taken.some((other) => covers(other, length)));
    if (ay === undefined) return [];
    taken.push({ x, y: y + ay, half });
    const leader = { ax: 0, ay, arrowhead: 0, arrowwidth: 0.6, arrowcolor: colour };
    const look = { font: { color: colour }, bgcolor: "rgba(255, 255, 255, 0.8)" };
    return [{ text: literal(text), ...look, ...leader, ...positionOf(place) }];
  });
  // In this order, no leader strikes out a label.
  return annotations.sort((a, b) => Math.abs(b.ay) - Math.abs(a.ay));
}
