// Which part of the instrument is in the picture, and which of its components get a label.
"use strict";

const MOST_LABELS = 16;

function placesIn(component, stretch) {
  return [component.middle, ...component.lines].flatMap((points) => allStretched(points, stretch));
}

// For each axis, [low, high]: around the chosen component, or all that have a shape.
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

// {text, place, colour, level}. Repeats share one label, and so do monitors at one place. Neighbours take turns in
// the level at which they stand.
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
  return all
    .filter((label) => kept.has(label))
    .sort((a, b) => a.component.distance - b.component.distance)
    .map(({ component, text }, i) => ({
      text: literal(text),
      place: placeOf(component),
      colour: ROLES[component.role].colour,
      level: [-1, 1, -1.5, 1.5, -2, 2][i % 6],
    }));
}

function annotationOf({ text, colour, level }, position) {
  const arrow = { ax: 0, ay: 56 * level, arrowhead: 0, arrowwidth: 0.6, arrowcolor: colour };
  return { text, font: { color: colour }, bgcolor: "rgba(255, 255, 255, 0.8)", ...arrow, ...position };
}
