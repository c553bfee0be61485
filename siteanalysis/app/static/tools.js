// What a click on the map does: choose a parcel, draw a shape, or follow the water.
import { cursor, placeCursor, startCursor } from "./cursor.js";
import { $, closable, el, say } from "./dom.js";
import { draft, numbered, reshape } from "./draft.js";
import { frameAt, lengthFt } from "./feet.js";
import { cased, latLngOf, map, pixelOf, pointOf, zoomTo } from "./map.js";
import { pickAt } from "./parcels.js";
import { get } from "./server.js";
import { KINDS, choose, dimensionsOf, isAreaKind, layerOf, nounOf } from "./shapes.js";
import { clearSnap, snapped } from "./snapping.js";
import { keep, recall } from "./storage.js";

// The keyboard moves by the foot, so nearer than this it means the same place.
const SAME_PLACE_FT = 0.75;
const BY_KEYBOARD = "Arrows move the cross 1 ft, or 10 ft with Shift. Enter places a point, and a second Enter there finishes.";
const SAME_PLACE_PX = 10;
const FIRST_HINTS = {
  disturbance: "Outline all ground that is dug, graded or driven over. Click each corner, drag a box, or type its size:",
  impervious: "Outline a new roof, paving or gravel. Click each corner, drag a box, or type its size:",
  drives: "Click along the middle of the new drive or road.",
  trenches: "Click along the trench. Its width is all of the ground that is torn up, with the spoil.",
  trace: "Click anywhere to see what drains to it, and where its water goes.",
};
const sketch = L.layerGroup().addTo(map);
const water = L.featureGroup().addTo(map);
let tool = "choose";
let points = [];
let pressed = null;
let traces = 0;
let onSketch;

const isDrawing = () => tool in KINDS;
const isArea = () => isAreaKind(tool);
const sizeBoxes = () => [...document.querySelectorAll("#trench input")];
export const isSketching = () => points.length > 0;
const canFinish = () => points.length > 1 + isArea();
const isNear = (a, b) => pixelOf(a).distanceTo(pixelOf(b)) < SAME_PLACE_PX;
const isSame = (a, b) => lengthFt([a, b]) < SAME_PLACE_FT;
const box = ([west, south], [east, north]) => [[west, south], [east, south], [east, north], [west, north]];

function sketched(ring) {
  const sizes = tool === "trenches" ? sizeBoxes().map((box) => [box.name, box.value ? box.valueAsNumber : null]) : [];
  return { kind: tool, rings: [ring], ...Object.fromEntries(sizes) };
}

function preview(ring) {
  sketch.clearLayers();
  points.forEach((point) => L.circleMarker(latLngOf(point), { radius: 5, className: "placed", interactive: false }).addTo(sketch));
  if (ring.length < 2) return;
  const shape = sketched(ring);
  [layerOf(shape, "sketch"), ...dimensionsOf(shape)].forEach((layer) => layer.addTo(sketch));
}

function render() {
  keep("sketch", [tool, points, sizeBoxes().map((box) => box.value)]);
  document.querySelectorAll("button[data-tool]").forEach((button) => (button.ariaPressed = button.dataset.tool === tool));
  $("#map").dataset.tool = tool;
  $("#hint").hidden = tool === "choose";
  $("#hint p").textContent = isDrawing() && $("#map").classList.contains("has-cross") ? BY_KEYBOARD : !points.length ? FIRST_HINTS[tool]
    : canFinish() ? `Click the ${isArea() ? "first" : "last"} point again to finish.` : "Click the next point.";
  $("#typed").hidden = !isArea() || points.length > 0;
  $("#trench").hidden = tool !== "trenches";
  $("#finish").hidden = !canFinish();
  // Before the first corner, a drag draws a box instead of moving the map.
  map.dragging[isArea() && !points.length ? "disable" : "enable"]();
  preview(points);
  onSketch();
}

export function use(next) {
  [tool, points, pressed] = [next, [], null];
  placeCursor(null);
  clearSnap();
  if (next !== "choose") choose(null);
  render();
}

export function addShapes(words, shapes, kept = draft.shapes) {
  reshape(words, [...kept, ...numbered(shapes)]);
  use("choose");
  choose(shapes.length === 1 ? draft.shapes.at(-1).id : null);
}

function finish(ring = points) {
  if (tool === "trenches" && !sizeBoxes().every((box) => box.reportValidity())) return;
  const shape = sketched(ring);
  addShapes(`drawing ${nounOf(shape)}`, [shape]);
}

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

function act(point, adds, isAt = isNear) {
  if (tool === "trace") return trace(point);
  if (tool === "choose") return choose(null) === null && pickAt(point, adds);
  const closes = points.length > 0 && (isAt(point, points.at(-1)) || (isArea() && isAt(point, points[0])));
  if (closes) return canFinish() && finish();
  points.push(point);
  render();
}

export function takeBackPoint() {
  if (!points.pop()) return false;
  say("Undid the last point.");
  render();
  return true;
}

// Keys that belong to a shape half drawn. Tells whether it took the key.
export function keyWhileDrawing({ key, ctrlKey, metaKey, target }) {
  if (key === "Backspace" || (key === "z" && (ctrlKey || metaKey))) return takeBackPoint();
  if (key === "Escape" && tool !== "choose") use("choose");
  else if (key === "Enter" && canFinish() && !target.closest("button, summary, #map")) finish();
  else return false;
  return true;
}

export function startTools(showSteps) {
  let sizes;
  [tool, points, sizes = []] = recall("sketch") ?? [tool, points];
  sizeBoxes().forEach((box, i) => Object.assign(box, { value: sizes[i] ?? "", oninput: render }));
  onSketch = showSteps;
  const pointed = (event) => pointOf(map.mouseEventToLatLng(event));
  const under = (event) => (isDrawing() ? snapped(pointed(event), { altKey: event.altKey }) : pointed(event));
  // The click that ends a drag, or doubles the one that finished a shape, is not a new one.
  let ignoresClick = false;
  document.querySelectorAll("button[data-tool]").forEach((button) => (button.onclick = ({ detail }) => {
    use(button.dataset.tool);
    if (detail > 0 || !isDrawing()) return;
    placeCursor(cursor());
    render();
    $("#map").focus();
  }));
  startCursor(isDrawing, (point) => {
    render();
    preview([...points, point]);
  });
  $("#cancel").onclick = () => use("choose");
  $("#finish").onclick = () => finish();
  $("#typed").onsubmit = (event) => {
    event.preventDefault();
    const [x, y] = [...event.target.querySelectorAll("input")].map((input) => input.valueAsNumber / 2);
    finish(box([-x, -y], [x, y]).map(frameAt(pointOf(map.getCenter())).toDegrees));
    $("#map").focus();
  };
  map.on("click", ({ originalEvent }) => {
    const { shiftKey, ctrlKey, metaKey, detail } = originalEvent;
    if (!ignoresClick && (detail < 2 || isDrawing())) act(under(originalEvent), shiftKey || ctrlKey || metaKey);
  });
  map.on("keydown", ({ originalEvent: { key, shiftKey, target } }) => {
    if (key !== "Enter" || target !== $("#map")) return;
    // After clicks, Enter finishes the shape.
    if (canFinish() && !$("#map").classList.contains("has-cross")) finish();
    else act(isDrawing() ? snapped(cursor(), { reachFt: SAME_PLACE_FT / 2 }) : cursor(), shiftKey, isSame);
  });
  $("#map").addEventListener("pointerdown", (event) => {
    ignoresClick = false;
    placeCursor(null);
    const begins = isArea() && !points.length && event.isPrimary && !event.button && !event.target.closest(".leaflet-control");
    pressed = begins ? under(event) : null;
  });
  addEventListener("pointermove", (event) => {
    if (pressed) preview(isNear(pressed, under(event)) ? [] : box(pressed, under(event)));
    else if (isDrawing() && $("#map").contains(event.target)) preview([...points, under(event)]);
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
