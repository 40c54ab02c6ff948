// A frame is one histogram of one file, at one point of its sweep.
"use strict";

// Adds the centres and edges of the bins as they are shown.
function binnedAxis(axis) {
  const { low, high, bins, merged } = axis;
  const at = (bin) => (low * (bins - bin) + high * bin) / bins;
  const firsts = indices(Math.ceil(bins / merged) + 1).map((i) => Math.min(i * merged, bins));
  return {
    ...axis,
    edges: firsts.map(at),
    centres: firsts.slice(1).map((end, i) => at((firsts[i] + end) / 2)),
  };
}

// Returns the frame for the sliders' point, or else the nearest that is on the page, with a note that says so.
function chosenFrame(file, frames) {
  const { point } = file.sweep;
  const missing = (reason) => ({ note: `${file.label} ${reason}.` });
  if (file.ncounts[point] === 0) return missing(`has no result at this point (${file.statuses[point]})`);
  const frame = frames.reduce((best, each) =>
    Math.abs(each.point - point) < Math.abs(best.point - point) ? each : best,
  );
  if (frame.point === point) return { frame };
  const kept = `To keep the page small, it holds this at ${frames.length} of ${counted(file.ncounts.length, "point")}`;
  return { frame, note: `${kept}. The nearest is shown: ${file.sweep.label(frame.point)}. ${TO_KEEP_MORE}` };
}

const TO_KEEP_MORE = "psim plot keeps more with --monitor or --max-bins.";

function frameNotes(file, monitor, frame) {
  const merged = frame.axes.map((axis) => axis.merged);
  const notes = [];
  if (merged.some((count) => count > 1)) {
    const of = `${merged.join(" × ")} of the monitor's ${frame.axes.map((axis) => axis.bins).join(" × ")}`;
    const rest = frame.axes.some((axis) => axis.bins % axis.merged !== 0) ? "; the last has fewer" : "";
    notes.push(
      `To keep the page small, each bin is the ${monitor.isMean ? "mean" : "sum"} of ${of}${rest}. ${TO_KEEP_MORE}`,
    );
  }
  if (frame.errorsMayBeLow)
    notes.push("Some copies of a split ray count as independent here, so the errors may be too small.");
  if (frame.shareOutside > 0) {
    const fault = monitor.isList ? "has a value that is not finite" : "fell outside the axes";
    notes.push(`In ${file.label}, ${formatValue(100 * frame.shareOutside, 2)} % of the intensity ${fault}.`);
  }
  return notes;
}

function kindOfSignal({ unit, isMean }) {
  return `${unit} ${isMean}`;
}

// Only histograms of the same kind may share a figure.
function kindOfHistogram({ name, monitor, frames }) {
  return JSON.stringify([name, kindOfSignal(monitor), frames[0].axes.map(({ name, unit }) => [name, unit])]);
}

// Says why two frames of one kind cannot be subtracted, or returns false if they can.
function mismatch(a, b) {
  const binsOf = ({ frame }) => JSON.stringify(frame.axes.map(({ low, high, bins, merged }) => [low, high, bins, merged]));
  return binsOf(a) !== binsOf(b) && `${b.file.label} has other bins than ${a.file.label}, so there is no difference to show.`;
}

function signalOf(monitor) {
  return { label: monitor.isMean ? "Mean" : "Intensity per bin", unit: monitor.unit };
}
