// Drawing a point onto a lot line, a building or another shape that is near it.
import { draft } from "./draft.js";
import { edgesOf, frameAt } from "./feet.js";
import { inView, latLngOf, map } from "./map.js";

const REACH_PX = 9;
const mark = L.circleMarker([0, 0], { radius: 9, className: "snapped", interactive: false });

function linesOf({ type, coordinates }) {
  return type === "MultiPolygon" ? coordinates.flat() : type === "LineString" ? [coordinates] : coordinates;
}

function edgesBesides(shapeId) {
  const mapped = ["parcels", "buildings"].flatMap(inView).flatMap((piece) => linesOf(piece.shape));
  const drawn = draft.shapes.filter((shape) => shape.id !== shapeId);
  return [
    ...mapped.flatMap((line) => edgesOf(line, false)),
    ...drawn.flatMap((shape) => shape.rings.flatMap((ring) => edgesOf(ring, ["disturbance", "impervious"].includes(shape.kind)))),
  ];
}

function reachFtAt(point) {
  const beside = map.unproject(map.project(latLngOf(point)).add([REACH_PX, 0]));
  return frameAt(point).toFeet([beside.lng, beside.lat])[0];
}

export const clearSnap = () => mark.remove();

// A corner within reach comes before a side. With Alt held, or nothing near, the point stays where it is.
export function snapped(point, { altKey = false, besides = null, reachFt = reachFtAt(point) } = {}) {
  const { toFeet, toDegrees } = frameAt(point);
  let corner = { feet: reachFt };
  let side = { feet: reachFt };
  for (const edge of altKey ? [] : edgesBesides(besides)) {
    const ends = edge.map((end) => L.point(toFeet(end)));
    ends.forEach(({ x, y }, i) => Math.hypot(x, y) < corner.feet && (corner = { feet: Math.hypot(x, y), at: edge[i] }));
    const { x, y } = L.LineUtil.closestPointOnSegment(L.point(0, 0), ...ends);
    if (Math.hypot(x, y) < side.feet) side = { feet: Math.hypot(x, y), at: toDegrees([x, y]) };
  }
  const at = corner.at ?? side.at;
  at ? mark.setLatLng(latLngOf(at)).addTo(map) : clearSnap();
  return at ?? point;
}
