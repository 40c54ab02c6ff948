// This builds the page of `psim plot`.
"use strict";

// A file goes by its name alone, unless another has the same. A long label keeps the part that tells it apart.
function labelsFor(paths) {
  const LONGEST = 36;
  const nameOf = (path) => path.split("/").at(-1);
  const isShared = (texts, i) => texts.some((other, j) => j !== i && other === texts[i]);
  const wholes = paths.map((path, i) => [...(isShared(paths.map(nameOf), i) ? path : nameOf(path))]);
  const labels = wholes.map((whole) => {
    const sharedStart = (other) => whole.findIndex((letter, at) => letter !== other[at]);
    const differs = Math.max(...wholes.map(sharedStart));
    const start = Math.min(differs - LONGEST / 2, whole.length - LONGEST + 1);
    const isCut = whole.length > LONGEST && start > 0;
    return shortened((isCut ? ["…", ...whole.slice(start)] : whole).join(""), LONGEST);
  });
  return labels.map((label, i) => (isShared(labels, i) ? `${i + 1}: ${label}` : label));
}

function prepareFiles(files) {
  const labels = labelsFor(files.map((file) => file.path));
  for (const [i, file] of files.entries())
    Object.assign(file, { label: labels[i], colour: colourOf(i), hasPeers: files.length > 1 });
  return [...groupedBy(files, (file) => JSON.stringify(file.sweep)).values()].map((group) => {
    const sweep = new Sweep(group);
    for (const file of group) file.sweep = sweep;
    return sweep;
  });
}

function sweepControls(sweeps, page) {
  const names = [...new Set(sweeps.flatMap((sweep) => sweep.parameters.map((parameter) => parameter.name)))];
  const state = {};
  const along = choice(names, state, "along", () => {
    page.along = names[state.along];
    page.changed();
  });
  page.along = names[0];
  const rows = sweeps.map((sweep) => {
    const owners = sweeps.length > 1 && element("b", sweep.files.map((file) => file.label).join(", "));
    return element("div.controls", owners, sweep.makeSliders(page.changed));
  });
  return element(
    "div.card.sticky.bar",
    element("h3", "Sweep"),
    rows,
    along && element("div.controls", "Curves along", along),
  );
}

function section(heading, cards, ...more) {
  if (cards.length + more.length === 0) return undefined;
  return [
    element("h2", heading),
    element(
      "div.grid",
      cards.map((card) => card.element),
    ),
    more,
  ];
}

addEventListener("DOMContentLoaded", () => {
  const { version, files } = readData();
  const sweeps = prepareFiles(files).filter((sweep) => !sweep.isPlainRun);
  const holders = files.flatMap((file) => file.monitors.map((monitor) => ({ file, monitor })));
  const page = { files, monitors: groupedBy(holders, ({ monitor }) => monitor.name), matches: () => true };

  const binCards = new Map(
    [...page.monitors].map(([name, group]) => [name, monitorCards(name, group, page)]),
  );
  const names = [...page.monitors.keys()];
  const sweepCards = sweeps.length === 0 ? [] : names.map((name) => sweepCard(name, page.monitors.get(name), page));
  const counting = files.filter((file) => file.countsTraffic);
  const lossCards = counting.length > 0 ? [lossCard(counting)] : [];
  const totals = element("div.card");
  const faults = element("div");
  const reveal = (name) =>
    binCards.get(name)[0] && (() => binCards.get(name)[0].element.scrollIntoView({ block: "center" }));
  page.changed = () => {
    fill(totals, totalsTable(page, reveal));
    fill(faults, lossNotes(files));
    for (const card of [sweepCards, ...binCards.values(), lossCards].flat()) card.redraw();
  };
  const filter = filterBox(names.length, (matches) => {
    page.matches = matches;
    fill(totals, totalsTable(page, reveal));
    for (const [i, name] of names.entries()) {
      for (const card of [sweepCards[i] ?? [], binCards.get(name)].flat()) card.element.hidden = !matches(name);
    }
  });

  const body = element(
    "main",
    pageHeader(files),
    sweeps.length > 0 && sweepControls(sweeps, page),
    section("Optimization", files.filter((file) => file.search).map(searchCard)),
    section("Totals", [], filter, totals),
    element(
      "p.faint",
      "In a figure, drag to zoom and double-click to zoom out. Errors are one standard deviation, σ.",
    ),
    section("Totals along the sweep", sweepCards),
    section("Monitors", [...binCards.values()].flat()),
    section("Losses", lossCards, faults),
    pageFooter(version),
  );
  document.body.append(body);
  page.changed();
});
