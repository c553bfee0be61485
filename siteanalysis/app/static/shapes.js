// The drawn shapes on the map and in the panel, with their dimensions.
import { $, el, figure, redraw } from "./dom.js";
import { draft, onChange, reshape } from "./draft.js";
import { areaSqft, edgesOf, frameAt, lengthFt, middleOf, signedSqft } from "./feet.js";
import { endNudging, focusHandle, showHandles } from "./handles.js";
import { label, latLngOf, map, pixelOf, zoomTo } from "./map.js";
import { keep, recall } from "./storage.js";

export const KINDS = { disturbance: "Disturbed ground", impervious: "Roof or paving", drives: "Drive", trenches: "Trench" };
const SHORTEST_LABELED_PX = 44;
const drawn = L.featureGroup().addTo(map);
// The shapes by their ids, since an undo may change their places.
let chosen = null;
let faulty = null;
let driveWidthFt;

export const isAreaKind = (kind) => kind === "disturbance" || kind === "impervious";
export const nounOf = ({ kind }) => `the ${KINDS[kind].toLowerCase()}`;
const isArea = (shape) => isAreaKind(shape.kind);
const widthFtOf = (shape) => shape.width_ft ?? (shape.kind === "drives" ? driveWidthFt : null);
const chosenShape = () => draft.shapes.find((shape) => shape.id === chosen);
const sizeOf = (shape) => (isArea(shape) ? `${figure(areaSqft(shape.rings))} sq ft` : `${figure(lengthFt(shape.rings[0]), 1)} ft`);
export const boundsOf = (shapes) => L.latLngBounds(shapes.flatMap((shape) => shape.rings[0].map(latLngOf)));

export function layerOf(shape, more = "") {
  const [rings, className] = [shape.rings.map((ring) => ring.map(latLngOf)), `drawn ${shape.kind} ${shape.in_doubt ? "in-doubt" : ""} ${more}`];
  if (isArea(shape)) return L.polygon(rings, { className });
  const [start] = shape.rings[0];
  const edge = frameAt(start).toDegrees([widthFtOf(shape) ?? 0, 0]);
  const weight = Math.max(pixelOf(edge).x - pixelOf(start).x, 4);
  return L.polyline(rings[0], { className, weight, lineCap: "butt", lineJoin: "miter" });
}

// Each side's length just outside it, and the whole size below.
export function dimensionsOf(shape) {
  const [ring] = shape.rings;
  const closed = isArea(shape) && ring.length > 2;
  const side = closed && signedSqft(ring) < 0 ? -1 : 1;
  const found = edgesOf(ring, closed).flatMap((edge) => {
    const along = pixelOf(edge[1]).subtract(pixelOf(edge[0]));
    const pixels = Math.hypot(along.x, along.y);
    const away = [(-along.y / pixels) * 40 * side, (along.x / pixels) * 19 * side];
    return pixels < SHORTEST_LABELED_PX ? [] : [label(middleOf(edge), "side", `${figure(lengthFt(edge), 1)} ft`, away)];
  });
  const below = [middleOf(ring)[0], Math.min(...ring.map((point) => point[1]))];
  return closed || !isArea(shape) ? [...found, label(below, "size", sizeOf(shape), [0, 44])] : found;
}

function replace(verb, shape, parts, continues) {
  reshape(`${verb} ${nounOf(shape)}`, draft.shapes.map((each) => (each.id === shape.id ? { ...each, ...parts } : each)), continues);
}

function drawShapes() {
  drawn.clearLayers();
  for (const kind of Object.keys(KINDS)) {
    for (const shape of draft.shapes.filter((each) => each.kind === kind)) {
      const layer = layerOf(shape, `${shape.id === chosen ? "chosen" : ""} ${shape.id === faulty ? "faulty" : ""}`);
      layer.options.bubblingMouseEvents = false;
      layer.on("click", () => choose(shape.id)).addTo(drawn);
    }
  }
  const shape = chosenShape();
  if (shape) dimensionsOf(shape).forEach((each) => each.addTo(drawn));
  showHandles(shape, shape && isArea(shape), (verb, rings, continues) => (rings ? replace(verb, shape, { rings }, continues) : drawShapes()));
}

// A trench's sizes may be left blank, and are then not known.
function sizeBox(shape, key, words, value) {
  const box = el("input", {
    type: "number", name: `${key} ${shape.id}`, min: 0.1, max: 200, step: "any", required: shape.kind === "drives", value: value ?? "",
    ariaLabel: `${KINDS[shape.kind]} ${key.replace("_ft", "")} in feet`,
    // By then Tab has moved the focus, which the redrawn list gives back.
    onchange: () => box.reportValidity() && setTimeout(() => replace("resizing", shape, { [key]: box.value ? box.valueAsNumber : null })),
  });
  return el("label.quiet", {}, box, ` ft ${words}`);
}

function row(shape) {
  const { id } = shape;
  const words = `${KINDS[shape.kind]}, ${sizeOf(shape)}${shape.in_doubt ? ", in doubt" : ""}`;
  const show = ({ detail }) => {
    const isByKeyboard = detail === 0;
    choose(id === chosen && !isByKeyboard ? null : id);
    if (!map.getBounds().contains(boundsOf([shape]))) zoomTo(boundsOf([shape]));
    if (isByKeyboard) focusHandle("move");
  };
  const other = shape.kind === "disturbance" ? "impervious" : "disturbance";
  return el(id === faulty ? "div.row.faulty" : "div.row", {},
    el("button.plain", { name: `shape ${id}`, ariaPressed: id === chosen, onclick: show }, el(`i.swatch.${shape.kind}`), words),
    Boolean(shape.in_doubt) && el("button.link", { title: shape.in_doubt, onclick: () => replace("counting", shape, { in_doubt: "" }) }, "Count it"),
    !shape.in_doubt && shape.rings.length > 1
      && el("button.link", { onclick: () => replace("filling the hole in", shape, { rings: shape.rings.slice(0, 1) }) }, "Fill its hole"),
    isArea(shape)
      ? id === chosen && el("button.link", { name: `kind ${id}`, onclick: () => replace("changing", shape, { kind: other }) }, `Make it ${other === "impervious" ? "paving" : "ground"}`)
      : sizeBox(shape, "width_ft", "wide", widthFtOf(shape)),
    shape.kind === "trenches" && sizeBox(shape, "depth_ft", "deep", shape.depth_ft),
    el("button.close", { name: `delete ${id}`, ariaLabel: `Delete ${words}`, title: "Delete", onclick: () => remove(id) }, "×"));
}

function render() {
  if (!chosenShape()) chosen = null;
  keep("chosen", chosen);
  drawShapes();
  redraw($("#shapes > div"), draft.shapes.map(row));
  $("#kept").textContent = draft.source?.kept.length ? `Also in its site file: ${draft.source.kept.join(", ")}.` : "";
  $("#shapes").hidden = !draft.shapes.length && !$("#kept").textContent;
}

export function choose(id) {
  const was = chosen;
  chosen = id;
  endNudging();
  if (was !== id) render();
  return was;
}

export function remove(id = chosen) {
  const shape = draft.shapes.find((each) => each.id === id);
  if (shape) reshape(`deleting ${nounOf(shape)}`, draft.shapes.filter((each) => each !== shape));
}

export function markFaulty(id) {
  if (faulty === id) return;
  faulty = id;
  render();
}

export function startShapes(study) {
  driveWidthFt = study.drive_width_ft;
  chosen = recall("chosen");
  onChange(render);
  map.on("zoomend", drawShapes);
}
