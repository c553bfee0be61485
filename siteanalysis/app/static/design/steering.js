// Steering the design on the map: where a pond goes, and what ground is kept clear.
import { cursor, placeCursor, startCursor, stepOf } from "../cursor.js";
import { $, el, redraw, say } from "../dom.js";
import { frameAt, lengthFt } from "../feet.js";
import { latLngOf, map, pixelOf, pointOf } from "../map.js";
import { isDesigning, steer } from "./designing.js";
import { showView } from "./diagram.js";
import { onPlan, plan } from "./plan.js";
import { choosePart, edit, onSite, site } from "./site.js";
import { showTab, tab } from "./tabs.js";

const HINTS = { pin: "Click where the middle of a pond should be.", clear: "Click each corner of the ground to keep clear." };
const MARK = { color: "#aa3377", weight: 2, dashArray: "6 4", fillOpacity: 0.15, interactive: false };
const SAME_PLACE_PX = 10;
const [marks, sketch] = [L.layerGroup().addTo(map), L.layerGroup().addTo(map)];
let tool = "choose";
let points = [];

function use(next) {
  [tool, points] = [next, []];
  placeCursor(null);
  showSketch();
}

function showSketch(ahead = []) {
  document.querySelectorAll("button[data-tool]").forEach((button) => (button.ariaPressed = button.dataset.tool === tool));
  $("#map").dataset.tool = tool;
  $("#hint").hidden = tool === "choose";
  $("#hint p").textContent = HINTS[tool] ?? "";
  $("#finish").hidden = points.length < 3;
  sketch.clearLayers();
  L.polygon([...points, ...ahead].map(latLngOf), MARK).addTo(sketch);
  points.forEach((point) => L.circleMarker(latLngOf(point), { radius: 5, className: "placed", interactive: false }).addTo(sketch));
}

function finish(words, what) {
  use("choose");
  return steer(words, what);
}

const finishOutline = () => finish("keeping ground clear", { do: "keep_clear", ring: points });

function act(point, isAt) {
  if (tool === "pin") return finish("placing a pond", { do: "pin", points: [...plan.pins, point] });
  if (points.length && (isAt(point, points[0]) || isAt(point, points.at(-1)))) return points.length > 2 && finishOutline();
  points.push(point);
  showSketch();
}

// A pond is moved by asking for one at the new place, instead of at any place that it covers now.
function pondHandle({ shape, at, words, part }) {
  const bounds = L.geoJSON(shape).getBounds();
  const title = `Move ${words}: drag it, or use the arrow keys and then Enter`;
  const marker = L.marker(latLngOf(at), { icon: L.divIcon({ className: "handle move", iconSize: [28, 28] }), title, draggable: true, autoPanOnFocus: false });
  const to = () => pointOf(marker.getLatLng());
  const showMoved = () => {
    sketch.clearLayers();
    L.geoJSON(shape, { ...MARK, coordsToLatLng: (point) => latLngOf(point.map((degrees, axis) => degrees + to()[axis] - at[axis])) }).addTo(sketch);
  };
  const drop = () => {
    if (isDesigning()) return draw();
    finish(`moving ${words}`, { do: "pin", points: [...plan.pins.filter((pin) => !bounds.contains(latLngOf(pin))), to()] });
  };
  marker.on("drag", showMoved).on("dragend", drop).on("click", () => part && choosePart(part));
  marker.addTo(marks).getElement().addEventListener("keydown", (event) => {
    const step = stepOf(event);
    if (event.key === "Enter" && lengthFt([at, to()]) > 0.5) drop();
    if (!step) return;
    event.preventDefault();
    event.stopPropagation();
    marker.setLatLng(latLngOf(frameAt(to()).toDegrees(step)));
    showMoved();
  });
}

function draw() {
  marks.clearLayers();
  sketch.clearLayers();
  const { pins = [], keep_clear = [], pieces = [] } = plan ?? {};
  keep_clear.forEach((shape) => L.geoJSON(shape, { ...MARK, className: "kept-clear" }).addTo(marks));
  pins.forEach((pin) => L.circleMarker(latLngOf(pin), { ...MARK, radius: 7, dashArray: null, fillOpacity: 1, className: "pin" }).addTo(marks));
  pieces.filter(({ layer, words }) => layer === "ponds" && site.movable.includes(words)).forEach(pondHandle);
  const row = (words, undoing, what) => el("div.row", {}, words, el("button.close", { name: words, ariaLabel: `Remove: ${words}`, onclick: () => steer(undoing, what) }, "×"));
  redraw($("#marks"), [
    pins.map((_, i) => row(`Place ${i + 1} for a pond`, "removing a pond's place", { do: "pin", points: pins.toSpliced(i, 1) })),
    keep_clear.map((_, place) => row(`Area ${place + 1} to keep clear`, "releasing ground that was kept clear", { do: "release", place })),
  ]);
}

function render() {
  const { network = [], remarks = [], notes = [] } = site?.check ?? {};
  document.querySelectorAll("button[data-tool]").forEach((button) => (button.disabled = !site?.check));
  $("#steer-lead").textContent = site?.is_designed ? "Choose a part to change its sizes. Drag a pond, or change what is below, and the site is designed again, without any sizes that you changed."
    : `${site?.has_old_design ? "The layout has changed since it was last designed. " : ""}Press Design it to add the ponds, pipes and erosion controls.`;
  const parts = ["pond", "reach"].flatMap((wanted) => network.filter(({ kind }) => kind === wanted));
  const rows = parts.map(({ id, name, words, is_faulty }) => el(is_faulty ? "button.row.faulty" : "button.row", { name: id, onclick: () => choosePart(id) }, el("b", {}, name), words));
  redraw($("#structures"), rows.length ? [el("h2", {}, "Ponds, pipes and swales"), rows] : []);
  const remark = (words) => el("div.row", {}, el("span", {}, words),
    el("button.link", { name: words, onclick: () => edit("settling a remark", { do: "dismiss", words }) }, "Settled"));
  redraw($("#remarks"), [remarks.length > 0 && el("h2", {}, "The design asks"), remarks.map(remark),
    notes.length > 0 && el("details", {}, el("summary", {}, "Its notes"), notes.map((words) => el("p.row", {}, words)))]);
}

export function startSteering() {
  for (const button of document.querySelectorAll("button[data-tool]")) {
    button.onclick = ({ detail }) => {
      showView("plan");
      if (tab === "files") showTab("steer");
      use(tool === button.dataset.tool ? "choose" : button.dataset.tool);
      if (detail > 0 || tool === "choose") return;
      placeCursor(cursor());
      say("Arrows move the cross 1 ft, or 10 ft with Shift. Enter places a point.");
      $("#map").focus();
    };
  }
  $("#cancel").onclick = () => use("choose");
  $("#finish").onclick = finishOutline;
  startCursor(() => tool !== "choose", (point) => showSketch([point]));
  map.on("click", ({ latlng }) => tool !== "choose" && act(pointOf(latlng), (a, b) => pixelOf(a).distanceTo(pixelOf(b)) < SAME_PLACE_PX));
  map.on("mousemove", ({ latlng }) => points.length && showSketch([pointOf(latlng)]));
  map.on("keydown", ({ originalEvent: { key, target } }) => key === "Enter" && target === $("#map") && tool !== "choose" && act(cursor(), (a, b) => lengthFt([a, b]) < 0.75));
  addEventListener("keydown", ({ key }) => key === "Escape" && use("choose"));
  onPlan(draw);
  onSite(render);
}
