// Returns a function that gives a parcel's way to the stream, by its row: its points, and its words.
function wayFinder(ways) {
  if (!ways) return () => null;
  const { steps, skips, firsts, ends, words } = ways;
  for (let i = 2; i < steps.length; i++) steps[i] += steps[i - 2];
  for (let i = 1; i < firsts.length; i++) firsts[i] += firsts[i - 1];
  return (row) => {
    if (firsts[row] < 0) return null;
    const points = [];
    for (let at = firsts[row], before = -1; at !== before; before = at, at += skips[at] + 1) {
      points.push([steps[2 * at + 1] / 1e5, steps[2 * at] / 1e5]);
    }
    return { points, words: words[ends[row]] };
  };
}

// A line with a dot where the water starts, and an arrowhead where it ends.
function wayLayers(map, { points }, color) {
  const style = { pane: "chosen", interactive: false };
  const layers = [
    L.polyline(points, { ...style, color: "#fff", weight: 7.5 }),
    L.polyline(points, { ...style, color, weight: 3.5, className: "way", keepsLabelsOff: true }),
    L.circleMarker(points[0], { ...style, radius: 4.5, color: "#fff", weight: 1.5, fillColor: color, fillOpacity: 1 }),
  ];
  const end = points.at(-1);
  const before = points.findLast((point) => map.distance(point, end) > 12);
  if (before) {
    const heading = map.project(end, 20).subtract(map.project(before, 20));
    const html = `<svg class="way-end" viewBox="-20 -12 24 24" style="rotate: ${Math.atan2(heading.y, heading.x)}rad">
      <path d="M2 0L-17 -9V9z" fill="${color}" stroke="#fff" stroke-width="1.5"/></svg>`;
    const icon = L.divIcon({ html, className: "", iconSize: [24, 24], iconAnchor: [20, 12] });
    layers.push(L.marker(end, { icon, interactive: false, keyboard: false }));
  }
  return layers;
}
