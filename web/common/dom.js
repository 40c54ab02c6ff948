// These functions make elements and controls. A string becomes a text node, and never markup.
"use strict";

// `tag` may end in classes, as "p.note". Children may be nested in lists; false and undefined are none.
function element(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  const made = document.createElement(name);
  made.classList.add(...classes);
  return fill(made, children);
}

function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) parent.append(child);
  return parent;
}

function swatch(colour) {
  const made = element("span.swatch");
  made.style.background = colour;
  return made;
}

function table(headings, rows) {
  const line = (tag, cells) =>
    element(
      "tr",
      cells.map((cell) => element(tag, cell)),
    );
  return element(
    "div.scroll",
    element(
      "table",
      line("th", headings),
      rows.map((row) => line("td", row)),
    ),
  );
}

function button(label, action) {
  return Object.assign(element("button", label), { onclick: action });
}

// The controls below each set `state[key]`, and then call `changed`.

function toggle(label, state, key, changed) {
  const made = button(label, () => {
    made.ariaPressed = state[key] = !state[key];
    changed();
  });
  made.ariaPressed = state[key] ??= false;
  return made;
}

// Sets the number of the chosen label. With nothing to choose from, there is no control.
function choice(labels, state, key, changed) {
  state[key] ??= 0;
  if (labels.length < 2) return undefined;
  const choose = (index) => {
    state[key] = index;
    changed();
  };
  if (labels.length > 4 || labels.join("").length > 44) {
    const menu = element(
      "select",
      labels.map((label) => element("option", label)),
    );
    return Object.assign(menu, { selectedIndex: state[key], onchange: () => choose(menu.selectedIndex) });
  }
  const mark = (index) => buttons.forEach((each, i) => (each.ariaPressed = i === index));
  const buttons = labels.map((label, index) =>
    button(label, () => {
      mark(index);
      choose(index);
    }),
  );
  mark(state[key]);
  return element("span.buttons", buttons);
}

// Sets a whole number up to `last`. After another control has set that number, `show` moves the slider.
function slider(label, last, describe, state, key, changed) {
  const input = Object.assign(element("input"), { type: "range", max: last });
  const output = element("output");
  const show = () => {
    input.value = state[key];
    output.textContent = describe(state[key]);
  };
  input.oninput = () => {
    state[key] = input.valueAsNumber;
    show();
    changed();
  };
  show();
  return Object.assign(element("label", label, input, output), { show });
}

// `changed` is given a test of whether a text has all the words typed. A short list gets no filter.
function filterBox(count, changed) {
  const LONGEST_WITHOUT = 8;
  if (count <= LONGEST_WITHOUT) return undefined;
  const input = Object.assign(element("input"), { type: "search", placeholder: "Filter", ariaLabel: "Filter" });
  input.oninput = () => {
    const words = input.value.toLowerCase().split(/\s+/);
    changed((text) => words.every((word) => text.toLowerCase().includes(word)));
  };
  return input;
}

function pageFooter(version) {
  return element("footer", `Made by psim ${version}. Drawn with plotly.js ${Plotly.version} (MIT licence).`);
}
