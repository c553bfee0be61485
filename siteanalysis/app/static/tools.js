// What a click on the map does: choose a parcel, draw a shape, or follow the water.
import { $, closable, el } from "./dom.js";
import { draft, reshape } from "./draft.js";
import { frameAt } from "./feet.js";
import { cased, latLngOf, map, pointOf, zoomTo } from "./map.js";
import { adoptParcels, pickAt } from "./parcels.js";
import { get } from "./server.js";
import { KINDS, choose, dimensionsOf, layerOf } from "./shapes.js";
import { keep, recall } from "./storage.js";

const SAME_PLACE_PX = 10;
const FIRST_HINTS = {
  disturbance: "Outline all ground that is dug, graded or driven over. Click each corner, drag a box, or type its size:",
  impervious: "Outline a new roof, paving or gravel. Click each corner, drag a box, or type its size:",
  drives: "Click along the middle of the new drive or road.",
  trace: "Click anywhere to see what drains to it, and where its water goes.",
};
const sketch = L.layerGroup().addTo(map);
const water = L.featureGroup().addTo(map);
let tool = "choose";
let points = [];
let pressed = null;
let traces = 0;

const isDrawing = () => tool in KINDS;
const isArea = () => isDrawing() && tool !== "drives";
const canFinish = () => points.length > 1 + isArea();
const isNear = (a, b) => map.project(latLngOf(a)).distanceTo(map.project(latLngOf(b))) < SAME_PLACE_PX;
const box = ([west, south], [east, north]) => [[west, south], [east, south], [east, north], [west, north]];

function preview(ring) {
  sketch.clearLayers();
  points.forEach((point) => L.circleMarker(latLngOf(point), { radius: 5, className: "placed", interactive: false }).addTo(sketch));
  if (ring.length < 2) return;
  const shape = { kind: tool, rings: [ring] };
  [layerOf(shape, "sketch"), ...dimensionsOf(shape)].forEach((layer) => layer.addTo(sketch));
}

function render() {
  keep("sketch", [tool, points]);
  document.querySelectorAll("button[data-tool]").forEach((button) => (button.ariaPressed = button.dataset.tool === tool));
  $("#map").dataset.tool = tool;
  $("#hint").hidden = tool === "choose";
  $("#hint p").textContent = !points.length ? FIRST_HINTS[tool]
    : canFinish() ? `Click the ${isArea() ? "first" : "last"} point again to finish.` : "Click the next point.";
  $("#typed").hidden = !isArea() || points.length > 0;
  $("#finish").hidden = !canFinish();
  // Before the first corner, a drag draws a box instead of moving the map.
  map.dragging[isArea() && !points.length ? "disable" : "enable"]();
  preview(points);
}

export function use(next) {
  [tool, points, pressed] = [next, [], null];
  if (next !== "choose") choose(null);
  render();
}

export async function addShapes(shapes) {
  reshape([...draft.shapes, ...shapes]);
  use("choose");
  choose(shapes.length === 1 ? draft.shapes.length - 1 : null);
  await adoptParcels();
}

const finish = (ring = points) => addShapes([{ kind: tool, rings: [ring] }]);

async function trace(point) {
  const mine = ++traces;
  const card = $("#water");
  const clear = () => {
    traces++;
    water.clearLayers();
  };
  water.clearLayers();
  closable(card, clear, el("p.working", {}, "Following the water…"));
  const found = await get("trace", { lon: point[0], lat: point[1] }).catch((refusal) => ({ words: [refusal.message] }));
  if (mine !== traces) return;
  if (found.point) {
    cased(found.watershed, { color: "#332288", weight: 2.5, fillOpacity: 0.16, className: "upstream" }).addTo(water);
    cased(found.downstream, { color: "#0072B2", weight: 4, dashArray: "2 8", className: "downstream" }).addTo(water);
    L.circleMarker(latLngOf(found.point), { radius: 7, color: "#fff", fillColor: "#332288", fillOpacity: 1, interactive: false }).addTo(water);
  }
  closable(card, clear, found.words.map((line) => el("p", {}, line)),
    found.point && el("button.link", { onclick: () => zoomTo(water.getBounds()) }, "Show all of it"));
}

function act(point, adds) {
  if (tool === "trace") return trace(point);
  if (tool === "choose") return choose(null) === null && pickAt(point, adds);
  const closes = points.length > 0 && (isNear(point, points.at(-1)) || (isArea() && isNear(point, points[0])));
  if (closes) return canFinish() && finish();
  points.push(point);
  render();
}

export function takeBackPoint() {
  if (!points.pop()) return false;
  render();
  return true;
}

// Keys that belong to a shape half drawn. Tells whether it took the key.
export function keyWhileDrawing({ key, ctrlKey, metaKey, target }) {
  if (key === "Backspace" || (key === "z" && (ctrlKey || metaKey))) return takeBackPoint();
  if (key === "Escape" && tool !== "choose") use("choose");
  else if (key === "Enter" && canFinish() && !target.closest("button, summary")) finish();
  else return false;
  return true;
}

export function startTools() {
  [tool, points] = recall("sketch") ?? [tool, points];
  const under = (event) => pointOf(map.mouseEventToLatLng(event));
  // The click that ends a drag, or doubles the one that finished a shape, is not a new one.
  let ignoresClick = false;
  document.querySelectorAll("button[data-tool]").forEach((button) => (button.onclick = () => use(button.dataset.tool)));
  $("#cancel").onclick = () => use("choose");
  $("#finish").onclick = () => finish();
  $("#typed").onsubmit = (event) => {
    event.preventDefault();
    const [x, y] = [...event.target.querySelectorAll("input")].map((input) => input.valueAsNumber / 2);
    finish(box([-x, -y], [x, y]).map(frameAt(pointOf(map.getCenter())).toDegrees));
    $("#map").focus();
  };
  map.on("click", ({ latlng, originalEvent: { shiftKey, ctrlKey, metaKey, detail } }) => {
    if (!ignoresClick && (detail < 2 || isDrawing())) act(pointOf(latlng), shiftKey || ctrlKey || metaKey);
  });
  map.on("keydown", ({ originalEvent: { key, shiftKey, target } }) => {
    if (key === "Enter" && target === $("#map") && !isDrawing()) act(pointOf(map.getCenter()), shiftKey);
  });
  $("#map").addEventListener("pointerdown", (event) => {
    ignoresClick = false;
    const begins = isArea() && !points.length && event.isPrimary && !event.button && !event.target.closest(".leaflet-control");
    pressed = begins ? under(event) : null;
  });
  addEventListener("pointermove", (event) => {
    if (pressed) preview(isNear(pressed, under(event)) ? [] : box(pressed, under(event)));
    else if (points.length && $("#map").contains(event.target)) preview([...points, under(event)]);
  });
  addEventListener("pointerup", (event) => {
    const from = pressed;
    pressed = null;
    if (!from || isNear(from, under(event))) return;
    ignoresClick = true;
    finish(box(from, under(event)));
  });
  render();
}
