// Pointing by keyboard: a cross that the arrow keys move by the foot.
import { $ } from "./dom.js";
import { frameAt } from "./feet.js";
import { latLngOf, map, pointOf } from "./map.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const cross = L.marker([0, 0], { icon: L.divIcon({ className: "cross", iconSize: [28, 28] }), interactive: false, keyboard: false });
let at = null;

// The feet east and north that a key asks for: one, or ten with Shift.
export const stepOf = ({ key, shiftKey }) => ARROWS[key]?.map((feet) => feet * (shiftKey ? 10 : 1));
export const cursor = () => (at && map.getBounds().contains(latLngOf(at)) ? at : pointOf(map.getCenter()));

export function placeCursor(point) {
  at = point;
  point ? cross.setLatLng(latLngOf(point)).addTo(map) : cross.remove();
  $("#map").classList.toggle("has-cross", Boolean(point));
}

// While `isWanted`, the arrows move the cross instead of the map.
export function startCursor(isWanted, onMove) {
  $("#map").addEventListener("keydown", (event) => {
    const step = event.target === $("#map") && isWanted() && stepOf(event);
    if (!step) return;
    event.preventDefault();
    event.stopPropagation();
    placeCursor(frameAt(cursor()).toDegrees(step));
    map.panInside(latLngOf(at), { padding: [70, 70], animate: false });
    onMove(at);
  });
}
