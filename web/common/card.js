// A card is a figure with its heading, controls and notes. It is drawn only while it is in sight.
"use strict";

// These colours stay apart for the colour-blind too (after Okabe and Ito).
const PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a5195", "#555555"];

const TICK_NUMBERS = { exponentformat: "power", minexponent: 4 };

function colourOf(index) {
  return PALETTE[index % PALETTE.length];
}

// The colour runs from blue at 0 to red at 1.
function rampColour(share) {
  return `hsl(${Math.round(250 * (1 - share))}, 75%, 44%)`;
}

function axisLayout(quantity, more = {}) {
  const rules = { showline: true, mirror: true, linecolor: "#9aa5b1", gridcolor: "#eceff3", zeroline: false };
  const ticks = quantity.ticks && {
    tickvals: quantity.ticks.places,
    ticktext: quantity.ticks.labels.map(literal),
  };
  const numbers = { type: "linear", ticks: "outside", ...TICK_NUMBERS, automargin: true };
  return { title: axisTitle(quantity), ...rules, ...numbers, ...ticks, ...more };
}

// These notes stand in place of a figure.
function emptyFigure(...notes) {
  const hidden = () => ({ visible: false, title: { text: "" } });
  return { traces: [], layout: { xaxis: hidden(), yaxis: hidden() }, notes, rows: () => [] };
}

// `build(state)` gives the figure: {traces, layout, caption, notes, rows}. `rows()` gives its CSV, headings first.
// It may have `fit(plot)`, which is called after each drawing, zoom and change of size.
// It may have `clickAt(x, y)`, which is told where a click has fallen.
// A figure in three dimensions has `targetAt(plot, event)`, which gives what is under the pointer: {lines, pick}.
// A trace may have `describe(index)`, the lines to show on hover, and `pick(index)`, what a click does.
class Card {
  constructor(heading, build, state = {}) {
    Object.assign(this, { heading, build, state, isStale: true, isInSight: false, resets: 0 });
    this.controls = element("div.controls");
    this.caption = element("p.faint");
    this.plot = element("div.figure");
    this.notes = element("div");
    const title = () => [heading, this.figure.caption].filter(Boolean).join(": ");
    const saving = element(
      "span.buttons",
      ["SVG", "PNG"].map((format) =>
        button(format, () => saveImage(this.plot, title(), format.toLowerCase())),
      ),
      button("CSV", () => saveTable(title(), this.figure.rows())),
    );
    saving.title = "Save the figure, or its numbers";
    const bar = element("div.bar", element("h3", heading), this.controls, element("div.controls", saving));
    this.element = element("section.card", bar, this.caption, this.plot, this.notes);
    new IntersectionObserver(
      (sightings) => {
        this.isInSight = sightings.at(-1).isIntersecting;
        this.drawSoon();
      },
      { rootMargin: "200px" },
    ).observe(this.element);
  }

  redraw = () => {
    this.isStale = true;
    this.drawSoon();
  };

  addControl(control) {
    if (control) this.controls.append(control);
    return this;
  }

  addChoice(labels, key) {
    return this.addControl(choice(labels, this.state, key, this.redraw));
  }

  addToggle(label, key) {
    return this.addControl(toggle(label, this.state, key, this.redraw));
  }

  resetZoom() {
    ++this.resets;
    this.redraw();
  }

  // Several changes before the next frame make one drawing.
  drawSoon() {
    if (!this.isInSight || !this.isStale) return;
    this.element.ariaBusy = true;
    const finish = () => (this.element.ariaBusy = this.isStale && this.isInSight);
    requestAnimationFrame(() => this.isStale && this.draw().finally(finish));
  }

  async draw() {
    this.isStale = false;
    const isFirst = !this.figure;
    const { traces, layout, caption, notes = [] } = (this.figure = this.build(this.state));
    fill(this.caption, caption);
    fill(
      this.notes,
      [...new Set(notes.filter(Boolean))].map((note) => element("p.note", note)),
    );
    for (const trace of traces) trace.hoverinfo = trace.describe ? "none" : "skip";
    // A zoom lasts until its axis comes to mean something else, or its own `uirevision` changes.
    for (const axis of [layout.xaxis, layout.yaxis].filter(Boolean))
      axis.uirevision = `${this.resets} ${axis.title.text} ${axis.type} ${axis.uirevision}`;
    const look = {
      font: { family: "system-ui, sans-serif", size: 12, color: "#1d2733" },
      margin: { l: 64, r: 16, t: 12, b: 46 },
      legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom" },
      hovermode: "closest",
      uirevision: `revision ${this.resets}`,
    };
    const config = { responsive: true, displayModeBar: false, showTips: false, ...this.figure.config };
    await Plotly.react(this.plot, traces, { ...look, ...layout }, config);
    if (isFirst) this.listen();
    await this.figure.fit?.(this.plot);
  }

  listen() {
    this.plot.on("plotly_hover", ({ points: [point] }) => {
      if (point.data.describe) tooltip.show(point.data.describe(point.pointNumber));
    });
    this.plot.on("plotly_click", ({ points: [point] }) => point.data.pick?.(point.pointNumber));
    // plotly.js loses a click that comes just after the pointer has moved.
    this.plot.addEventListener("click", ({ clientX, clientY, target }) => {
      if (!this.figure.clickAt || !target.matches(".nsewdrag")) return;
      const { xaxis, yaxis } = this.plot._fullLayout;
      const box = target.getBoundingClientRect();
      this.figure.clickAt(xaxis.p2c(clientX - box.left), yaxis.p2c(clientY - box.top));
    });
    this.plot.on("plotly_relayout", () => this.figure.fit?.(this.plot));
    this.plot.on("plotly_unhover", () => tooltip.box.remove());
    this.plot.onmouseleave = () => tooltip.box.remove();
    this.listenInSpace();
  }

  // A click waits, in case it is the first of two.
  listenInSpace() {
    const DOUBLE_CLICK_TIME = 350; // ms
    let pressed, click;
    const on = (kind, handle) =>
      this.plot.addEventListener(kind, (event) => this.figure.targetAt && handle(event), true);
    on("mousemove", (event) => {
      const target = event.buttons === 0 && this.figure.targetAt(this.plot, event);
      if (target) tooltip.show(target.lines);
      else tooltip.box.remove();
    });
    on("mousedown", (event) => (pressed = event));
    on("click", (event) => {
      clearTimeout(click);
      if (event.detail > 1) return this.resetZoom();
      if (Math.hypot(event.clientX - pressed?.clientX, event.clientY - pressed?.clientY) > 3) return;
      const target = this.figure.targetAt(this.plot, event);
      click = setTimeout(() => target?.pick?.(), DOUBLE_CLICK_TIME);
    });
  }
}
