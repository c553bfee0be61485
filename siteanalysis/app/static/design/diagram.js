// The routing diagram: what drains to what, from the left to each outlet on the right.
import { $, el, redraw } from "../dom.js";
import { svg } from "./charts.js";
import { choosePart, onSite, partId, site } from "./site.js";

const [WIDTH, HEIGHT, COLUMN, ROW] = [132, 36, 152, 43];

// Each part is as far left as it is steps from its outlet, and level with the middle of all that feeds it.
function placed(items) {
  const places = new Map();
  let rows = 0;
  function place(item, steps) {
    const above = items.filter(({ to }) => to === item.id).map((each) => place(each, steps + 1));
    const row = above.length ? (above[0] + above.at(-1)) / 2 : rows++;
    places.set(item.id, { steps, row });
    return row;
  }
  items.filter(({ to }) => !to).forEach((item) => place(item, 0));
  const longest = Math.max(...[...places.values()].map(({ steps }) => steps));
  const corners = new Map([...places].map(([id, { steps, row }]) => [id, [(longest - steps) * COLUMN, row * ROW]]));
  return { corners, width: longest * COLUMN + WIDTH, height: rows * ROW };
}

function render() {
  const items = site?.check?.network ?? [];
  if (!items.length) return redraw($("#diagram"), [el("p.quiet", {}, "There is no diagram until the runoff can be worked out. See what is still to answer, under Check.")]);
  const { corners, width, height } = placed(items);
  const links = items.filter(({ to }) => to).map(({ id, to }) => {
    const [[x, y], [toX, toY]] = [corners.get(id), corners.get(to)];
    return svg("path", { d: `M${x + WIDTH} ${y + HEIGHT / 2}H${toX - 11}V${toY + HEIGHT / 2}H${toX}m-5 -4l5 4l-5 4` });
  });
  const buttons = items.map(({ id, name, kind, words, is_faulty }) => {
    const button = el(`button.${kind}${is_faulty ? ".faulty" : ""}`, { name: id, title: name, ariaPressed: id === partId, onclick: () => choosePart(id) }, name, el("small", {}, words));
    const [left, top] = corners.get(id);
    Object.assign(button.style, { left: `${left}px`, top: `${top}px`, width: `${WIDTH}px`, height: `${HEIGHT}px` });
    return button;
  });
  const sheet = el("div", {}, svg("svg", { width, height }, links), buttons);
  Object.assign(sheet.style, { width: `${width}px`, height: `${height}px` });
  const [years] = site.check.peaks[0].storms.at(-1);
  redraw($("#diagram"), [el("p.quiet", {}, `After the work, with the peaks of the ${years}-year storm and all of the run-on. Choose any part.`), sheet]);
}

export function showView(view) {
  $("#diagram").hidden = view !== "diagram";
  $("#map").inert = $("#legend").hidden = view === "diagram";
  document.querySelectorAll("[data-view]").forEach((button) => (button.ariaPressed = button.dataset.view === view));
}

export function startDiagram() {
  document.querySelectorAll("[data-view]").forEach((button) => (button.onclick = () => showView(button.dataset.view)));
  onSite(render);
}
