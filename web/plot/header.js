// The header says which runs the page shows.
"use strict";

function progressNote(file) {
  const unfinished = file.statuses.filter((status) => status !== "done");
  if (unfinished.length === 0) return file.shards > 0 && `${file.label} holds only some of a run's shards.`;
  if (file.sweep.isPlainRun) return `${file.label} is from a run that has not finished (${unfinished[0]}).`;
  const kinds = groupedBy(unfinished, (status) => status.split(":")[0]);
  const counts = [...kinds].map(([kind, points]) => `${points.length} ${kind}`).join(", ");
  return `${file.label} is not complete. Of its ${counted(file.statuses.length, "point")}: ${counts}.`;
}

function seedNote(files) {
  const sharing = files.filter((file) =>
    files.some((other) => other !== file && other.seeds.some((seed) => file.seeds.includes(seed))),
  );
  const names = sharing.map((file) => file.label).join(", ");
  return (
    names &&
    `A seed occurs in several files (${names}). Unless they are shards, they share rays, so that ` +
      "noise makes their differences less than 1 σ."
  );
}

function fileSummary(file, hasOtherInstruments) {
  const { sweep, seeds } = file;
  const rays = file.ncounts.reduce((sum, count) => sum + count, 0);
  const facts = [
    hasOtherInstruments && file.name,
    !sweep.isPlainRun && counted(file.ncounts.length, "point"),
    `${formatValue(rays, 4)} rays`,
    seeds.length > 0 && (seeds.length > 3 ? counted(seeds.length, "seed") : `seed ${seeds.join(", ")}`),
    file.gravity && "gravity",
    file.parameters
      .filter(({ name }) => sweep.indexOf(name) < 0)
      .map(formatSetting)
      .join(", "),
  ];
  const line = element("p", file.hasPeers && swatch(file.colour), element("b", file.label), " ");
  line.append(element("span.faint", facts.filter(Boolean).join(" · ")));
  line.title = `${file.path}\n${file.started}\n${file.command}`;
  return line;
}

function pageHeader(files) {
  const distinct = (field) => [...new Set(files.map((file) => file[field]))];
  document.title = `${distinct("name").join(", ")} · psim plot`;
  const notes = [...files.map(progressNote), seedNote(files)].filter(Boolean);
  return element(
    "header",
    element("h1", distinct("name").join(", ")),
    distinct("description").length === 1 && element("p", shortened(files[0].description, 400)),
    files.map((file) => fileSummary(file, distinct("name").length > 1)),
    notes.map((note) => element("p.note", note)),
  );
}
