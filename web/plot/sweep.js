// A Sweep holds the points of a file, and the one that the sliders choose. A plain run is a sweep of one point.
"use strict";

class Sweep {
  // Files with equal sweeps share one Sweep.
  constructor(files) {
    Object.assign(this, files[0].sweep, { files, sliders: [] });
    const lengths = this.parameters.map((parameter) => parameter.values.length);
    this.shape = this.isTable ? lengths.slice(0, 1) : lengths;
    const firstWithResult = files[0].ncounts.findIndex((rays) => rays > 0);
    this.position = this.positionOf(Math.max(firstWithResult, 0));
  }

  get isPlainRun() {
    return this.parameters.length === 0;
  }

  get point() {
    return this.pointAt(this.position);
  }

  // The last parameter varies fastest.
  pointAt(position) {
    return position.reduce((point, index, i) => point * this.shape[i] + index, 0);
  }

  positionOf(point) {
    const stride = (i) => this.shape.slice(i + 1).reduce((product, length) => product * length, 1);
    return this.shape.map((length, i) => Math.floor(point / stride(i)) % length);
  }

  settingsAt(point) {
    const position = this.positionOf(point);
    return this.parameters.map(({ name, unit, values }, i) => ({
      name,
      unit,
      value: values[position[i] ?? point],
    }));
  }

  label(point, counts = () => true) {
    return this.settingsAt(point).filter(counts).map(formatSetting).join(", ");
  }

  // Returns a negative number if that parameter is not swept.
  indexOf(name) {
    return this.parameters.findIndex((parameter) => parameter.name === name);
  }

  // Returns the points along one parameter, in the order of its values, through the given position.
  line(index, through = this.position) {
    const dimension = this.isTable ? 0 : index;
    const pointOf = (step) => this.pointAt(through.map((place, i) => (i === dimension ? step : place)));
    const { places } = parameterAxis(this.parameters[index]);
    const steps = indices(this.shape[dimension]).sort((a, b) => places[a] - places[b]);
    return { points: steps.map(pointOf), x: steps.map((step) => places[step]) };
  }

  moveTo(point) {
    Object.assign(this.position, this.positionOf(point));
    for (const each of this.sliders) each.show();
  }

  makeSliders(changed) {
    this.sliders = this.shape.map((length, i) => {
      const { name, unit, values } = this.parameters[i];
      const describe = (step) =>
        this.isTable ? `${step}: ${this.label(step)}` : withUnit(formatValue(values[step]), unit);
      return slider(this.isTable ? "point" : name, length - 1, describe, this.position, i, changed);
    });
    return this.sliders;
  }
}

// Places a parameter's values on an axis. Texts are numbered, and become its ticks.
function parameterAxis({ name, unit, values }) {
  const axis = { label: name, unit, places: values };
  if (values.every((value) => typeof value === "number")) return axis;
  const numbers = new Map([...new Set(values)].map((value, i) => [value, i]));
  const ticks = {
    places: [...numbers.values()],
    labels: [...numbers.keys()].map((text) => shortened(String(text), 24)),
  };
  return { ...axis, places: values.map((value) => numbers.get(value)), ticks };
}

// Returns the settings that tell a value from the others on the page.
function settingsOf(file, point) {
  return [
    ...(file.hasPeers ? [{ name: "file", value: file.label, unit: "" }] : []),
    ...file.sweep.settingsAt(point),
  ];
}
