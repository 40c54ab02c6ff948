// This reads the data that psim has put in the page.
"use strict";

function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < bytes.length; ++i) bytes[i] = text.charCodeAt(i);
  return new Float64Array(bytes.buffer);
}

function readData() {
  const revive = (key, value) => (value?.packed === undefined ? value : unpack(value.packed));
  return JSON.parse(document.getElementById("data").textContent, revive);
}

function indices(count) {
  return Array.from({ length: count }, (_, i) => i);
}

// Returns the least and the greatest finite number in some lists, or [Infinity, -Infinity] if there is none.
function extent(lists, counts = () => true) {
  let low = Infinity;
  let high = -Infinity;
  for (const list of lists) {
    for (const value of list) {
      if (!Number.isFinite(value) || !counts(value)) continue;
      if (value < low) low = value;
      if (value > high) high = value;
    }
  }
  return [low, high];
}

function groupedBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// Returns at most so many items, from the first to the last.
function evenlyChosen(items, most) {
  if (items.length <= most) return items;
  return indices(most).map((i) => items[Math.round((i * (items.length - 1)) / Math.max(most - 1, 1))]);
}
