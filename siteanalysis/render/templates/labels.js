// Writes the labels afresh for each view, each where it covers no other.
function startLabels(map, names, toLatLng) {
  const REPEAT_PX = 480;
  const STEP_PX = 12;
  const LEAST_AREA_PX = 45;
  const MOST_AREA_HIDDEN = 0.25;
  const FT_PER_M = 3.28084;
  const covers = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const boxAt = ({ x, y }, width, height) =>
    ({ left: x - width / 2, right: x + width / 2, top: y - height / 2, bottom: y + height / 2 });
  const written = L.layerGroup().addTo(map);
  let placed = [];

  function boxOf(element) {
    const [own, frame] = [element.getBoundingClientRect(), map.getContainer().getBoundingClientRect()];
    return boxAt({ x: own.x + own.width / 2 - frame.x, y: own.y + own.height / 2 - frame.y }, own.width, own.height);
  }

  function claim(boxes) {
    const { x, y } = map.getSize();
    const isFree = (box) =>
      box.left > 0 && box.top > 0 && box.right < x && box.bottom < y && !placed.some((other) => covers(box, other));
    if (!boxes.every(isFree)) return false;
    placed.push(...boxes);
    return true;
  }

  function shortenCrowded() {
    const ftPerPixel = FT_PER_M * map.distance(map.containerPointToLatLng([0, 0]), map.containerPointToLatLng([100, 0])) / 100;
    for (const label of document.querySelectorAll(".label[data-sqft]")) {
      label.classList.remove("crowded");
      const hiddenSqft = label.offsetWidth * label.offsetHeight * ftPerPixel ** 2;
      label.classList.toggle("crowded", hiddenSqft > MOST_AREA_HIDDEN * label.dataset.sqft);
    }
  }

  // These have one place each. They may move a little, or else are hidden.
  function sortOutPinned() {
    for (const kind of ["outlet", "area", "soil"]) {
      for (const label of document.querySelectorAll(`.pin .${kind}`)) {
        const isFree = (shift) => {
          label.style.marginTop = `${shift}px`;
          const box = boxOf(label);
          return !placed.some((other) => covers(box, other));
        };
        const step = Math.max(24, label.offsetHeight / 2 + 14);
        const fits = kind === "outlet" || [0, step, -step, 2 * step, -2 * step].slice(0, kind === "area" ? 5 : 3).some(isFree);
        label.style.visibility = fits ? "" : "hidden";
        if (fits) placed.push(boxOf(label));
      }
    }
  }

  function write(name, point, angle = 0) {
    const label = Object.assign(document.createElement("div"), { className: `label ${name.kind}`, textContent: name.words });
    label.style.transform = `translate(-50%, -50%) rotate(${angle}rad)`;
    const icon = L.divIcon({ html: label, className: "name", iconSize: [0, 0] });
    const marker = L.marker(map.containerPointToLatLng(point), { icon, interactive: false, keyboard: false });
    return [marker.addTo(written), label];
  }

  function sizeOf(name) {
    if (!name.size) {
      const [marker, label] = write(name, [0, 0]);
      name.size = [label.offsetWidth, label.offsetHeight];
      written.removeLayer(marker);
    }
    return name.size;
  }

  function writeOnArea(name, [spots]) {
    const spot = spots.find((point) => claim([boxAt(point, ...sizeOf(name))]));
    if (spot) write(name, spot);
  }

  // Points at even steps along the runs of a line that are in view.
  function runsOf(line) {
    const view = L.bounds([0, 0], map.getSize());
    const runs = [[]];
    let ahead = 0;
    for (let i = 1; i < line.length; i++) {
      const [from, to] = L.LineUtil.clipSegment(line[i - 1], line[i], view) || [];
      const length = from ? from.distanceTo(to) : 0;
      for (; ahead < length; ahead += STEP_PX) runs.at(-1).push(from.add(to.subtract(from).multiplyBy(ahead / length)));
      ahead -= length;
      if (!view.contains(line[i]) && runs.at(-1).length) runs.push([]);
    }
    return runs.filter((run) => run.length > 2);
  }

  function writeAlong(name, lines, earlier) {
    const spots = [];
    for (const run of lines.flatMap(runsOf)) {
      const [width] = sizeOf(name);
      // A name may overhang a short line a little.
      const steps = Math.min(Math.ceil(width / STEP_PX), run.length - 1);
      for (let i = 0; i + steps < run.length && steps * STEP_PX > 0.6 * width; i++) {
        const [from, to] = [run[i], run[i + steps]];
        const bend = Math.max(...run.slice(i, i + steps).map((point) => L.LineUtil.pointToSegmentDistance(point, from, to)));
        const offMiddle = Math.abs(i + steps / 2 - run.length / 2);
        if (bend < 14 && from.distanceTo(to) > 0.5 * width) spots.push({ from, to, rank: 3 * bend + offMiddle - run.length / 4 });
      }
    }
    for (const { from, to } of spots.sort((a, b) => a.rank - b.rank)) {
      const [width, height] = name.size;
      // What is about upright reads from the bottom up.
      const slant = Math.atan((to.y - from.y) / (to.x - from.x));
      const angle = slant > 1.4 ? slant - Math.PI : slant;
      const along = L.point(Math.cos(angle), Math.sin(angle));
      // A street's name is on it, and a stream's is beside it.
      const aside = L.point(along.y, -along.x).multiplyBy(name.kind === "stream" ? 0.9 * height : 0);
      const center = from.add(to).divideBy(2).add(aside);
      if (earlier.some((other) => other.distanceTo(center) < REPEAT_PX)) continue;
      const count = Math.ceil(width / height);
      const squares = Array.from({ length: count }, (_, i) =>
        boxAt(center.add(along.multiplyBy(((i + 0.5) / count - 0.5) * width)), height, height));
      if (claim(squares)) {
        write(name, center, angle);
        earlier.push(center);
      }
    }
  }

  for (const name of names) {
    name.lines = name.lines.map((line) => line.map(toLatLng));
    name.bounds = L.latLngBounds(name.lines.flat());
  }
  const kinds = ["area", "ground", "stream", "street"];
  names.sort((a, b) => kinds.indexOf(a.kind) - kinds.indexOf(b.kind));

  return function writeLabels() {
    written.clearLayers();
    placed = [];
    shortenCrowded();
    sortOutPinned();
    placed.push(...[...document.querySelectorAll("#legend, #themes, .leaflet-control, .way-end")].map(boxOf));
    const pixelsOf = (line) => line.map((at) => map.project(at).subtract(map.getPixelBounds().min));
    map.eachLayer((layer) => {
      const points = layer.options.keepsLabelsOff ? runsOf(pixelsOf(layer.getLatLngs())).flat() : [];
      placed.push(...points.map((point) => boxAt(point, 4, 4)));
    });
    const view = map.getBounds();
    const writtenAt = new Map();
    for (const name of names.filter((each) => map.hasLayer(each.group) && view.intersects(each.bounds))) {
      const corners = [name.bounds.getSouthWest(), name.bounds.getNorthEast()].map((at) => map.project(at));
      if (corners[0].distanceTo(corners[1]) < LEAST_AREA_PX) continue;
      const lines = name.lines.map(pixelsOf);
      if (!writtenAt.has(name.words)) writtenAt.set(name.words, []);
      if (name.kind === "area" || name.kind === "ground") writeOnArea(name, lines);
      else writeAlong(name, lines, writtenAt.get(name.words));
    }
  };
}
