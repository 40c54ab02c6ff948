// This makes the cards of a monitor's bins. A source is {file, monitor, frames}: one histogram of one file.
"use strict";

const MOST_CURVES = 10;

// Gives each source the frame that its sliders choose. A source without one leaves only a note.
function atSliders(sources) {
  const all = sources.map((source) => ({ ...source, ...chosenFrame(source.file, source.frames) }));
  const shown = all.filter((source) => source.frame);
  const notes = [
    all.map((source) => source.note),
    shown.map((each) => frameNotes(each.file, each.monitor, each.frame)),
  ];
  return { shown, notes: notes.flat(2) };
}

function withNotes(figure, notes, ...captions) {
  return {
    ...figure,
    notes: [...notes, ...figure.notes],
    caption: captions.flat().filter(Boolean).join(" · "),
  };
}

function captionOf({ file, monitor, frame }) {
  return [monitor.title, file.sweep.label(frame.point)];
}

function curveOf({ file, frame }, name, colour) {
  const { centres, edges } = binnedAxis(frame.axes[0]);
  return { ...frame, name, colour, x: centres, edges, settings: () => settingsOf(file, frame.point) };
}

function imageOf({ frame }) {
  return { ...frame, x: binnedAxis(frame.axes[0]), y: binnedAxis(frame.axes[1]) };
}

function overlayFigure(sources, isLog) {
  const { shown, notes } = atSliders(sources);
  if (shown.length === 0) return emptyFigure(...notes);
  const [first] = shown;
  const summaries = [];
  const curves = shown.map((source) => {
    const curve = curveOf(source, source.file.label, source.file.colour);
    if (source === first) return curve;
    notes.push(mismatch(first, source));
    if (notes.at(-1)) return curve;
    summaries.push(differenceSummary(first, source));
    return { ...curve, sigmas: binDifferences(first.frame, source.frame) };
  });
  const figure = curvesFigure(curves, first.frame.axes[0], signalOf(first.monitor), isLog);
  return withNotes(figure, notes, captionOf(first), summaries);
}

// The figure has one curve for each of several values of the parameter `along`.
function familyFigure(sources, along, isLog) {
  const notes = [];
  const members = sources.flatMap((source) => {
    const { file, frames } = source;
    const index = file.sweep.indexOf(along);
    const points = index < 0 ? [file.sweep.point] : file.sweep.line(index).points;
    const byPoint = new Map(frames.map((frame) => [frame.point, frame]));
    const held = points.map((point) => byPoint.get(point)).filter(Boolean);
    const chosen = evenlyChosen(held, Math.ceil(MOST_CURVES / sources.length));
    if (chosen.length < points.length)
      notes.push(
        `These are ${chosen.length} of the ${points.length} points along ${along} in ${file.label}.`,
      );
    return chosen.map((frame) => ({ ...source, frame }));
  });
  if (members.length === 0) return emptyFigure(...notes);
  const curves = members.map((member, i) => {
    const { file, monitor, frame } = member;
    notes.push(...frameNotes(file, monitor, { ...frame, shareOutside: 0 }));
    const name = [
      sources.length > 1 && file.label,
      file.sweep.label(frame.point, ({ name }) => name === along),
    ];
    return curveOf(member, name.filter(Boolean).join(": "), rampColour(i / Math.max(members.length - 1, 1)));
  });
  const [{ file, monitor, frame }] = members;
  const figure = curvesFigure(curves, frame.axes[0], signalOf(monitor), isLog);
  const others = !file.sweep.isTable && file.sweep.label(frame.point, ({ name }) => name !== along);
  return withNotes(figure, notes, monitor.title, others);
}

// The files share their colours.
function pictureFigure(sources, chosen, isLog) {
  const { shown, notes } = atSliders([chosen]);
  if (shown.length === 0) return emptyFigure(...notes);
  const peers = atSliders(sources).shown;
  const colours = colouring(
    peers.map((peer) => peer.frame.values),
    isLog,
  );
  const figure = imageFigure(imageOf(shown[0]), signalOf(chosen.monitor), isLog, colours);
  return withNotes(figure, notes, chosen.file.hasPeers && chosen.file.label, captionOf(shown[0]));
}

function pictureDifference(first, other) {
  const { shown, notes } = atSliders([first, other]);
  const fault = shown.length === 2 && mismatch(...shown);
  if (shown.length < 2 || fault) return emptyFigure(...notes, fault);
  const summary = differenceSummary(...shown);
  const figure = differenceImage(...shown.map(imageOf));
  return withNotes(figure, notes, summary);
}

// `pictures` are {label, build(state)}; a card shows one at a time.
function cardOf(heading, pictures, hasLogScale = true) {
  const card = new Card(heading, (state) => pictures[state.picture].build(state));
  card.addChoice(
    pictures.map((picture) => picture.label),
    "picture",
  );
  return hasLogScale ? card.addToggle("Log", "isLog") : card;
}

// `holders` are the {file, monitor} of one name. An event list has several histograms, and others have one.
function monitorCards(name, holders, page) {
  const all = holders.flatMap(({ file, monitor }) =>
    monitor.histograms.map((histogram) => ({ file, monitor, ...histogram })),
  );
  const usable = all.filter((source) => source.frames.length > 0);
  const groups = groupedBy(usable, kindOfHistogram);
  const pictures = [];
  const differences = [];
  for (const sources of groups.values()) {
    const [first, ...others] = sources;
    const absent = page.files.filter((file) => !sources.some((source) => source.file === file));
    const namesakes = usable.filter((source) => source.name === first.name && !sources.includes(source));
    const lack = (file) =>
      namesakes.some((source) => source.file === file) ? "another quantity under this name" : "no such histogram";
    const notes = absent.map((file) => `${file.label} has ${lack(file)}.`);
    const quantities = [...first.frames[0].axes, signalOf(first.monitor)].map(columnTitle).join(", ");
    const title = namesakes.length > 0 ? quantities : first.name;
    const picture = (parts, build) => ({
      label: [groups.size > 1 && title, parts].filter(Boolean).join(": ") || first.file.label,
      build: (state) => {
        const figure = build(state);
        return { ...figure, notes: [...notes, ...figure.notes] };
      },
    });
    if (first.frames[0].axes.length === 1) {
      const isSwept = sources.some((source) => !source.file.sweep.isPlainRun);
      pictures.push(picture(isSwept && "One point", (state) => overlayFigure(sources, state.isLog)));
      if (isSwept)
        pictures.push(picture("Curves", (state) => familyFigure(sources, page.along, state.isLog)));
      continue;
    }
    for (const source of sources)
      pictures.push(
        picture(source.file.hasPeers && source.file.label, (state) =>
          pictureFigure(sources, source, state.isLog),
        ),
      );
    for (const other of others)
      differences.push(picture(other.file.label, () => pictureDifference(first, other)));
  }
  return [
    pictures.length > 0 && cardOf(name, pictures),
    differences.length > 0 && cardOf(`${name}, difference`, differences, false),
  ].filter(Boolean);
}
