// This finds how far two results lie apart, in standard deviations.
"use strict";

const DIFFERENCE = { label: "Difference", unit: "sigma" };
const RAYS_FOR_A_NORMAL_ERROR = 20;

// Compares b's value j with a's value i, as if they were independent. Returns NaN where neither has an error.
function sigmasApart(a, i, b, j = i) {
  const error = Math.hypot(a.errors[i], b.errors[j]);
  return error > 0 ? (b.values[j] - a.values[i]) / error : NaN;
}

function formatSigmas(sigmas) {
  return Number.isFinite(sigmas) ? `${sigmas < 0 ? "−" : "+"}${Math.abs(sigmas).toFixed(2)} σ` : "";
}

// The two results must have the same bins.
function binDifferences(a, b) {
  return b.values.map((_, i) => sigmasApart(a, i, b));
}

// Both arguments are {file, frame}. Noise alone makes the rms about 1.
function differenceSummary(first, other) {
  const [a, b] = [first.frame, other.frame];
  const name = `${other.file.label} − ${first.file.label}`;
  const isSound = (i) => Math.min(a.rays[i], b.rays[i]) >= RAYS_FOR_A_NORMAL_ERROR;
  const sigmas = binDifferences(a, b).filter((value, i) => isSound(i) && Number.isFinite(value));
  if (sigmas.length === 0) return name;
  const rms = Math.sqrt(sigmas.reduce((sum, value) => sum + value * value, 0) / sigmas.length);
  return `${name}: ${rms.toFixed(2)} σ rms in ${counted(sigmas.length, "bin")} of ${RAYS_FOR_A_NORMAL_ERROR} rays or more`;
}
