// The site's map: its ground, its subcatchments, and all that is built on it.
import { $, el } from "../dom.js";
import { calibrate } from "../feet.js";
import { cased, label, latLngOf, legendRow, map, zoomTo } from "../map.js";
import { get, oneAtATime } from "../server.js";
import { choosePart, partId, site } from "./site.js";
import { onTab, tab } from "./tabs.js";

// One that `isNamed` says what it is under the pointer, even with no words of its own.
const named = (style) => ({ ...style, isNamed: true });
const area = (color, fillOpacity, weight = 1.2, dashArray = null) => ({ color, weight, dashArray, fillColor: color, fillOpacity });
const line = (color, weight, dashArray = null) => ({ color, weight, dashArray });
// The rows of the legend, the lowest first: the server's layers that each shows, its words, and its style.
const ROWS = [
  [["floodplain"], "Floodplain", area("#0072b2", 0.15, 0)],
  [["wetlands"], "Wetland", area("#009e73", 0.25, 0)],
  [["protective"], "Protective area", area("#009e73", 0.1, 1.5, "6 4")],
  [["roads"], "Road", line("#b5b5b5", 4)],
  [["parcels"], "Parcel", line("#777777", 0.8)],
  [["existing"], "Paving now", area("#8c8c8c", 0.35, 0)],
  [["paving"], "New roofs and paving", area("#3c4650", 0.38, 0.8)],
  [["contours"], "Contours, after", line("#a8865a", 0.7)],
  [["streams"], "Stream or channel", line("#56b4e9", 1.6)],
  [["limits"], "Limits of disturbance", line("#d55e00", 1.6, "9 4")],
  [["site"], "Property line", line("#1b1b1b", 2)],
  [["run_on"], "Run-on", area("#332288", 0.04, 1, "2 5")],
  [["pre"], "Subcatchments now", area("#8c510a", 0.16, 2, "6 4"), false],
  [["post"], "Subcatchments after", area("#332288", 0.16, 1.3)],
  [["pads", "ramps"], "Raised pad or ramp", line("#8c510a", 1.5, "3 3")],
  [["mat"], "Erosion mat", area("#009e73", 0.2, 0)],
  [["sediment_basin", "sediment_trap", "vegetative_buffer"], "Sediment basin or trap", named(line("#b8860b", 1.6, "4 3"))],
  [["tracking_pad"], "Tracking pad", named(area("#e69f00", 0.55))],
  [["silt_fence", "straw_bales"], "Silt fence", named(line("#e69f00", 3))],
  [["ponds"], "Pond or vault", area("#0072b2", 0.45, 2)],
  [["aprons", "stone_cribs", "spillways", "forebays", "walls"], "Stone, spillway or wall", area("#59626b", 0.35)],
  [["ditches"], "Swale or ditch", line("#00785a", 4)],
  [["pipes"], "Pipe", line("#003a66", 3.5)],
  [["ditch_check", "inlet_protection"], "Check or inlet protection", named(area("#e69f00", 0.9))],
  [["inlets"], "Inlet", area("#003a66", 1)],
  [["outlets"], "Outlet", area("#1b1b1b", 1, 6)],
];
const TINTS = ["#88ccee", "#ddcc77", "#cc6677", "#44aa99", "#aa4499", "#999933", "#332288"];
const [ground, chosen] = [L.layerGroup().addTo(map), L.layerGroup().addTo(map)];
const listeners = [];
let rows;
let fitted;
// The map that is drawn. It is asked for again only when the site's `map_id` changes.
export let plan = null;
export const onPlan = (listener) => listeners.push(listener);

export function fitOnce(bounds) {
  if (fitted !== site.folder) zoomTo(bounds);
  fitted = site.folder;
}

function drawn({ layer, shape, words, part, at }, rowWords, style) {
  const options = { ...style, fill: "fillColor" in style, interactive: Boolean(words || part || style.isNamed) };
  const made = L.geoJSON(shape.geometries ?? shape, { ...options, pointToLayer: (_, point) => L.circleMarker(point, { ...options, radius: 3 }) });
  if (options.interactive) made.bindTooltip(el("span", {}, words || rowWords), { sticky: true });
  if (part) made.on("click", () => choosePart(part));
  return at ? L.featureGroup([made, label(at, "name", words, [0, layer === "ponds" ? -26 : -16])]) : made;
}

function draw() {
  ground.clearLayers();
  plan?.pictures.forEach(({ url, bounds }) => L.imageOverlay(url, bounds, { pane: "tilePane" }).addTo(ground));
  for (const { layers, words, style, group, row } of rows) {
    const pieces = plan?.pieces.filter(({ layer }) => layers.includes(layer)) ?? [];
    group.clearLayers();
    const tinted = (i) => (["pre", "post"].includes(layers[0]) ? { ...style, fillColor: TINTS[i % TINTS.length] } : style);
    pieces.forEach((piece, i) => drawn(piece, words, tinted(i)).addTo(group));
    row.hidden = !pieces.length;
  }
  if (plan) {
    calibrate(plan);
    fitOnce(plan.bounds);
  }
}

function markChosen() {
  chosen.clearLayers();
  for (const { shape } of plan?.pieces.filter(({ part }) => site?.part && part === partId) ?? []) {
    const style = { color: "#aa3377", weight: 4, fill: false, pane: "chosen", className: "cause" };
    (shape.type === "Point" ? L.circleMarker(latLngOf(shape.coordinates), { ...style, radius: 11 }) : cased(shape, style)).addTo(chosen);
  }
}

const refresh = oneAtATime(async (isStale) => {
  const id = site?.check?.map_id;
  if (id !== plan?.id) {
    const next = id ? await get("design/plan", { folder: site.folder }) : null;
    if (isStale() && next?.id !== site?.check?.map_id) return;
    plan = next;
    draw();
    listeners.forEach((listener) => listener());
  }
  markChosen();
  $("#map").dataset.plan = plan?.id ?? "";
});

export function startPlan() {
  map.attributionControl.setPrefix(false);
  map.setView([0, 0], 17);
  L.control.scale({ metric: false }).addTo(map);
  new ResizeObserver(() => map.invalidateSize({ animate: false })).observe($("#map"));
  Object.assign(map.createPane("chosen").style, { zIndex: 450, pointerEvents: "none" });
  const pane = map.createPane("plan");
  rows = ROWS.map(([layers, words, style, isShown = true], order) => {
    map.createPane(layers[0], pane).style.zIndex = order;
    const group = L.layerGroup();
    return { layers, words, style: { ...style, pane: layers[0] }, group, row: legendRow(words, style, group, isShown) };
  });
  onTab(() => {
    // The files' own layers take the place of what was made of them.
    const showsFiles = tab === "files" && !site?.part;
    pane.hidden = map.getPane("markerPane").hidden = showsFiles;
    $("#legend").style.visibility = showsFiles ? "hidden" : "";
    refresh();
  });
}
