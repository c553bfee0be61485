// The handles that edit the chosen shape, by pointer or by keyboard.
import { stepOf } from "./cursor.js";
import { deeds } from "./draft.js";
import { edgesOf, frameAt, middleOf } from "./feet.js";
import { latLngOf, map, pixelOf, pointOf } from "./map.js";
import { clearSnap, snapped } from "./snapping.js";

const MOST_HANDLES = 200;
const SHORTEST_SPLIT_PX = 44;
const handles = L.layerGroup().addTo(map);
let isDragging = false;
// The handle that the keyboard last moved, and when. Its run of keys is one step to undo.
let nudged = null;
// The handle that takes the focus when they are next drawn.
let wanted = null;

export const focusHandle = (name) => handles.eachLayer((marker) => marker.options.name === name && marker.getElement().focus({ preventScroll: true }));
export const endNudging = () => (nudged = null);

// `dragged` and `stepped` give the shape's rings for a place, and for an arrow's step in feet. `keys` are its other keys.
function handle(edit, { name, point, title, verb, dragged, stepped, keys = {} }) {
  const [kind] = name.split(" ");
  const icon = L.divIcon({ className: `handle ${kind}`, iconSize: [28, 28] });
  const marker = L.marker(latLngOf(point), { icon, name, title, draggable: true, autoPanOnFocus: false, zIndexOffset: kind === "corner" ? 500 : 300 });
  marker.on("drag", ({ originalEvent }) => {
    const continues = isDragging;
    isDragging = true;
    handles.eachLayer((other) => other !== marker && other.setOpacity(0));
    edit(verb, dragged(pointOf(marker.getLatLng()), originalEvent), continues);
  });
  marker.on("dragend", () => {
    isDragging = false;
    clearSnap();
    edit();
  });
  marker.addTo(handles).getElement().addEventListener("keydown", (event) => {
    const step = stepped && stepOf(event);
    if (!step && !keys[event.key]) return;
    event.preventDefault();
    event.stopPropagation();
    if (!step) return keys[event.key]();
    edit(verb, stepped(step), nudged === `${name} ${deeds}`);
    nudged = `${name} ${deeds}`;
  });
  marker.getElement().addEventListener("keyup", () => map.panInside(marker.getLatLng(), { padding: [40, 40], animate: false }));
  return marker;
}

function addWholeHandles({ rings }, edit) {
  const center = middleOf(rings[0]);
  const { toFeet, toDegrees } = frameAt(center);
  const everywhere = (move) => rings.map((ring) => ring.map((point) => toDegrees(move(toFeet(point)))));
  const moved = ([east, north]) => everywhere(([x, y]) => [x + east, y + north]);
  const turned = (angle) => everywhere(([x, y]) => [x * Math.cos(angle) - y * Math.sin(angle), x * Math.sin(angle) + y * Math.cos(angle)]);
  // Both sit above the shape, clear of its corners however small it is.
  const top = pixelOf([center[0], Math.max(...rings[0].map((point) => point[1]))]);
  const [grip, crank] = [-17, 17].map((east) => pointOf(map.unproject(top.add([east, -48]))));
  handle(edit, {
    name: "move", point: grip, title: "Move it: drag, or use the arrow keys", verb: "moving", stepped: moved,
    dragged: (to) => moved(toFeet(to).map((feet, axis) => feet - toFeet(grip)[axis])),
  });
  handle(edit, {
    name: "turn", point: crank, title: "Turn it: drag, or use the arrow keys", verb: "turning",
    stepped: ([east, north]) => turned(((north - east) * Math.PI) / 180),
    dragged: (to) => turned(Math.atan2(...toFeet(crank)) - Math.atan2(...toFeet(to))),
  });
}

function addCornerHandles({ rings, id }, isArea, edit) {
  const near = (to, event) => snapped(to, { altKey: event?.altKey, besides: id });
  rings.forEach((ring, r) => {
    const spliced = (...splice) => rings.with(r, ring.toSpliced(...splice));
    const edges = edgesOf(ring, isArea);
    ring.forEach((point, i) => {
      const remove = () => {
        if (ring.length <= 2 + isArea) return;
        wanted = `corner ${r} ${Math.max(i - 1, 0)}`;
        edit("removing a corner of", spliced(i, 1));
      };
      handle(edit, {
        name: `corner ${r} ${i}`, point, title: `Corner ${i + 1}: drag or use the arrow keys; double-click or Delete removes it`,
        verb: "moving a corner of", keys: { Delete: remove, Backspace: remove },
        dragged: (to, event) => spliced(i, 1, near(to, event)),
        stepped: (step) => spliced(i, 1, frameAt(point).toDegrees(step)),
      }).on("dblclick contextmenu", remove);
      const edge = edges[i];
      if (!edge || pixelOf(edge[0]).distanceTo(pixelOf(edge[1])) < SHORTEST_SPLIT_PX) return;
      const split = () => {
        wanted = `corner ${r} ${i + 1}`;
        edit("adding a corner to", spliced(i + 1, 0, middleOf(edge)));
      };
      handle(edit, {
        name: `between ${r} ${i}`, point: middleOf(edge), title: "Add a corner: drag, or press Enter", verb: "adding a corner to",
        keys: { Enter: split }, dragged: (to, event) => spliced(i + 1, 0, near(to, event)),
      });
    });
  });
}

// `edit` takes a verb, the new rings, and whether it goes on from the last edit. With nothing, it only redraws.
export function showHandles(shape, isArea, edit) {
  if (isDragging) return;
  const focused = wanted ?? handles.getLayers().find((marker) => marker.getElement() === document.activeElement)?.options.name;
  wanted = null;
  handles.clearLayers();
  if (!shape) return;
  addWholeHandles(shape, edit);
  if (shape.rings.flat().length <= MOST_HANDLES) addCornerHandles(shape, isArea, edit);
  if (focused) focusHandle(focused);
}
