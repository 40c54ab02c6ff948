// This handles images that have more bins than the screen has pixels for them.
"use strict";

// Each of the image's values becomes the mean of its block of so many bins.
function blockMeans({ x, y, values }, [across, up]) {
  const height = y.centres.length;
  const blocksUp = Math.ceil(height / up);
  const blockOf = (bin) => Math.floor(bin / height / across) * blocksUp + Math.floor((bin % height) / up);
  const sums = new Float64Array(Math.ceil(x.centres.length / across) * blocksUp);
  const counts = sums.slice();
  values.forEach((value, bin) => {
    if (Number.isNaN(value)) return;
    sums[blockOf(bin)] += value;
    ++counts[blockOf(bin)];
  });
  return values.map((_, bin) => sums[blockOf(bin)] / counts[blockOf(bin)]);
}

// The second argument is the axis as plotly.js has drawn it.
function binsInAPixel({ centres }, { range, _length: pixels }) {
  const [low, high] = extent([range]);
  return Math.ceil(centres.filter((centre) => centre >= low && centre <= high).length / pixels) || 1;
}

// plotly.js skips a bin that falls between two pixels, and with it perhaps a Bragg spot. So bins that share a
// pixel show their mean, until a zoom parts them.
function pixelFitter(image, shadesOf) {
  let shown = [1, 1];
  return async (plot) => {
    const { xaxis, yaxis } = plot._fullLayout;
    const block = [binsInAPixel(image.x, xaxis), binsInAPixel(image.y, yaxis)];
    if (block.join() === shown.join()) return;
    shown = block;
    await Plotly.restyle(plot, { z: [shadesOf(blockMeans(image, block))] }, [0]);
  };
}
