// The map, with the study's own layers and their legend.
import { $, el } from "./dom.js";
import { get, oneAtATime } from "./server.js";
import { keep, recall } from "./storage.js";

export const map = L.map("map", { zoomSnap: 0.25, maxZoom: 22, doubleClickZoom: false, boxZoom: false });
export const pointOf = ({ lng, lat }) => [lng, lat];
export const latLngOf = ([lon, lat]) => L.latLng(lat, lon);
export const pixelOf = (point) => map.project(latLngOf(point));

const showing = new Map();
// The pieces of one of the study's layers that are on the map now.
export const inView = (name) => (showing.has(name) && map.hasLayer(showing.get(name).group) ? showing.get(name).pieces : []);

export function label(point, kind, words, [x, y] = [0, 0]) {
  const icon = L.divIcon({ html: el(`span.label.${kind}`, {}, words), className: "", iconSize: [0, 0], iconAnchor: [-x, -y] });
  return L.marker(latLngOf(point), { icon, interactive: false, keyboard: false });
}

// A shape with a white edge under it, so that it shows on any ground.
export const cased = (shape, style) => L.featureGroup([
  L.geoJSON(shape, { ...style, interactive: false, color: "#fff", weight: style.weight + 3, fill: false, dashArray: null }),
  L.geoJSON(shape, { ...style, interactive: false }),
]);

export const zoomTo = (bounds) => map.fitBounds(bounds, { padding: [70, 70], maxZoom: 20, animate: false });

export function legendRow(words, style, layer, shown) {
  const box = el("input", { type: "checkbox", checked: shown, onchange: () => (box.checked ? layer.addTo(map) : layer.remove()) });
  const swatch = el("i.swatch");
  if (style.fillColor) swatch.style.background = `color-mix(in srgb, ${style.fillColor} ${Math.max(style.fillOpacity, 0.25) * 100}%, white)`;
  if (style.weight) swatch.style[style.fillColor ? "border" : "borderTop"] = `${Math.min(style.weight, 3)}px ${style.dashArray ? "dashed" : "solid"} ${style.color}`;
  swatch.classList.toggle("line", !style.fillColor);
  const row = el("label", {}, box, swatch, words);
  $("#legend summary").after(row);
  if (shown) layer.addTo(map);
  return row;
}

export function startMap(study) {
  map.attributionControl.setPrefix(false);
  L.control.scale({ metric: false }).addTo(map);
  const view = recall("view");
  view ? map.setView(...view) : map.fitBounds(study.bounds);
  map.setMinZoom(Math.floor(map.getBoundsZoom(study.bounds)) - 3);
  new ResizeObserver(() => map.invalidateSize({ animate: false })).observe($("#map"));

  // Steep ground goes over the wash of the watersheds, and under all else.
  map.createPane("steep").style.zIndex = 301;
  study.pictures.forEach(({ words, url, style, shown, options }, zIndex) =>
    legendRow(words, style, L.tileLayer(url, { maxZoom: 22, zIndex, ...options }), shown));
  const groups = study.layers.map(({ name, words, style, shown }, order) => {
    Object.assign(map.createPane(name).style, { zIndex: 300 + 2 * order, pointerEvents: "none" });
    const group = L.layerGroup();
    legendRow(words, style, group, shown);
    return { name, group, style: { ...style, fill: "fillColor" in style, interactive: false, renderer: L.svg({ pane: name }) } };
  });
  $("#legend").open = $("#map").clientWidth > 900;

  const refresh = oneAtATime(async (isStale) => {
    const found = await get("view", { box: map.getBounds().toBBoxString(), pixels: map.getSize().x });
    if (isStale()) return;
    for (const { name, group, style } of groups) {
      group.clearLayers();
      showing.set(name, { group, pieces: found[name] ?? [] });
      for (const piece of found[name] ?? []) {
        group.addLayer(L.geoJSON(piece.shape, style));
        if (piece.label) group.addLayer(label(piece.at, name, piece.label));
      }
    }
  });
  map.on("moveend", () => {
    keep("view", [map.getCenter(), map.getZoom()]);
    refresh();
  });
  refresh();
}
