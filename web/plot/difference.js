// How far two results lie apart, in standard deviations.
"use strict";

const DIFFERENCE = { label: "Difference", unit: "σ" };
const RAYS_FOR_A_NORMAL_ERROR = 20;

// Of b's value number j from a's number i, as if they were independent. NaN where neither has an error.
function sigmasApart(a, i, b, j = i) {
  const error = Math.hypot(a.errors[i], b.errors[j]);
  return error > 0 ? (b.values[j] - a.values[i]) / error : NaN;
}

function formatSigmas(sigmas) {
  return Number.isFinite(sigmas) ? `${sigmas < 0 ? "−" : "+"}${formatValue(Math.abs(sigmas), 3)} σ` : "";
}

// For results with the same bins.
function binDifferences(a, b) {
  return b.values.map((_, i) => sigmasApart(a, i, b));
}

// Noise alone makes it about 1.
function differenceSummary(a, b, name) {
  const isSound = (i) => Math.min(a.rays[i], b.rays[i]) >= RAYS_FOR_A_NORMAL_ERROR;
  const sigmas = binDifferences(a, b).filter((value, i) => isSound(i) && Number.isFinite(value));
  if (sigmas.length === 0) return "";
  const rms = Math.sqrt(sigmas.reduce((sum, value) => sum + value * value, 0) / sigmas.length);
  const bins = `${counted(sigmas.length, "bin")} of ${RAYS_FOR_A_NORMAL_ERROR} rays or more`;
  return `${name} differs by ${formatValue(rms, 3)} σ rms in ${bins}`;
}
