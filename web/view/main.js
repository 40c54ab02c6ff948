// This builds the page of `psim view`.
"use strict";

const STRETCHES = [1, 1.5, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 1000];

function instrumentHeader({
  name,
  description,
  parameters,
  gravity,
  components,
  arriving,
  lost,
  reached,
  searched,
}) {
  document.title = `${name} · psim view`;
  const facts = [
    counted(components.filter((each) => !each.isImplied).length, "component"),
    gravity && "gravity",
  ];
  const rays =
    arriving.length > 0 &&
    `In colour are ${counted(arriving.length, "ray")} that get to ${components[reached].name}, chosen by ` +
      `weight from ${counted(searched, "source ray")}. In grey are ${lost.length} that do not.`;
  return element(
    "header",
    element("h1", name),
    element("p", shortened(description, 400)),
    element("p.faint", [...facts, parameters.map(formatSetting).join(", ")].filter(Boolean).join(" · ")),
    element("p.faint", rays),
  );
}

// `mark(component)` shows which is chosen.
function componentList(components, choose) {
  const entries = components
    .filter(({ isImplied }) => !isImplied)
    .map((component) => {
      const type = element("small.faint", ` ${component.type}${component.isOff ? ", off" : ""}`);
      const entry = button([swatch(ROLES[component.role].colour), component.name, type], () =>
        choose(component),
      );
      Object.assign(entry, { title: describeComponent(component).join("\n"), disabled: component.isOff });
      return { component, entry };
    });
  const mark = (chosen) =>
    entries.forEach(({ component, entry }) => (entry.ariaPressed = component === chosen));
  const list = element(
    "div.scroll",
    entries.map(({ entry }) => entry),
  );
  const filter = filterBox(entries.length, (matches) => {
    for (const { component, entry } of entries) entry.hidden = !matches(`${component.name} ${component.type}`);
  });
  const hint = element("p.faint", "Click one to go to it.");
  return Object.assign(element("div.card", element("h3", "Components"), hint, filter, list), { mark });
}

addEventListener("DOMContentLoaded", () => {
  const instrument = readData();
  const step = STRETCHES.findLastIndex((stretch) => stretch <= instrument.stretch);
  const state = { step, stretch: STRETCHES[step], showsRays: true, showsLost: true, showsNames: true };
  if (!document.createElement("canvas").getContext("webgl")) state.view = VIEWS.indexOf("From above");
  const choose = (component) => {
    list.mark((state.chosen = component));
    scene.resetZoom();
  };
  const list = componentList(instrument.components, choose);
  const scene = new Card("Instrument", () => sceneFigure(instrument, state, choose), state);
  // The size is what the colour bar leaves.
  state.size = () => ({ width: scene.plot.clientWidth - 90, height: scene.plot.clientHeight });
  const hasChoppers = instrument.components.some(({ gate }) => gate);
  const diagram = hasChoppers && new Card("Time and distance", () => timeDistanceFigure(instrument, state));
  const redraw = () => [scene, diagram].forEach((card) => card && card.redraw());
  const restretch = () => {
    state.stretch = STRETCHES[state.step];
    scene.resetZoom();
  };

  scene.addControl(choice(VIEWS, state, "view", () => scene.resetZoom()));
  const tools = element(
    "div.controls",
    slider("Stretch", STRETCHES.length - 1, (each) => `× ${STRETCHES[each]}`, state, "step", restretch),
    element(
      "span.buttons",
      toggle("Rays", state, "showsRays", redraw),
      toggle("Lost rays", state, "showsLost", redraw),
      toggle("Names", state, "showsNames", scene.redraw),
    ),
    element(
      "span.buttons",
      toggle("Pan", state, "pans", scene.redraw),
      button("Show all", () => choose(undefined)),
    ),
    element("span.faint", "Drag to turn or frame, scroll to zoom, double-click to go back."),
  );
  scene.caption.before(tools);
  const stage = element("div.stage", scene.element, list);
  document.body.append(
    element("main", instrumentHeader(instrument), stage, diagram?.element, pageFooter(instrument.version)),
  );
});
