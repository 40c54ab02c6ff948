// A tooltip is the lines that appear beside the pointer. They are plain text, which plotly.js's own would not be.
"use strict";

const tooltip = {
  box: Object.assign(document.createElement("div"), { className: "tooltip" }),
  show(lines) {
    document.body.append(fill(this.box, lines.filter(Boolean).join("\n")));
    this.place();
  },
  place() {
    const { clientX = 0, clientY = 0 } = this.pointer ?? {};
    const beside = (at, size, room) => `${at + 16 + size < room ? at + 16 : Math.max(0, at - 16 - size)}px`;
    this.box.style.left = beside(clientX, this.box.offsetWidth, innerWidth);
    this.box.style.top = beside(clientY, this.box.offsetHeight, innerHeight);
  },
};
addEventListener("mousemove", (event) => Object.assign(tooltip, { pointer: event }).place(), true);
