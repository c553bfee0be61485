// Draws the shapes, ties the legend to the layers, adds the scale bar, and hides labels that collide.
function startMap(map, rows, [lon, lat], focus) {
  const coordsToLatLng = ([x, y]) => L.latLng(lat + y / 1e7, lon + x / 1e7);
  function drawShapes() {
    for (const [group, shapes] of rows) {
      for (const [shape, style, tip] of shapes) {
        const layer = L.geoJSON(shape, { ...style, coordsToLatLng }).addTo(group);
        const words = Object.assign(document.createElement("span"), { textContent: tip });
        if (tip) layer.bindTooltip(words, { sticky: true });
      }
    }
  }

  const layers = rows.map(([group]) => group).reverse();
  const covers = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

  function declutter() {
    const placed = [];
    for (const kind of ["outlet", "area", "soil"]) {
      for (const label of document.querySelectorAll(`.pin .${kind}`)) {
        const isFree = (shift) => {
          label.style.marginTop = `${shift}px`;
          return !placed.some((other) => covers(label.getBoundingClientRect(), other));
        };
        const fits = kind === "outlet" || [0, 24, -24].some(isFree);
        label.style.visibility = fits ? "" : "hidden";
        if (fits) placed.push(label.getBoundingClientRect());
      }
    }
  }

  const legend = document.getElementById("legend");
  legend.open = innerWidth >= 1000;
  legend.querySelectorAll("input").forEach((box, index) => {
    box.checked = map.hasLayer(layers[index]);
    box.addEventListener("change", () => {
      if (box.checked) layers[index].addTo(map);
      else layers[index].remove();
      declutter();
    });
  });

  const north = L.control({ position: "topleft" });
  north.onAdd = () => Object.assign(L.DomUtil.create("div", "north"), { textContent: "▲\nN" });
  north.addTo(map);
  L.control.scale({ metric: false, maxWidth: 220 }).addTo(map);

  map.setMaxZoom(23);
  map.on("zoomend", declutter);
  map.invalidateSize();
  const margin = Math.min(map.getSize().x, map.getSize().y) / 9;
  map.fitBounds(focus, {
    paddingTopLeft: [margin, margin],
    paddingBottomRight: [margin + (legend.open ? legend.offsetWidth : 0), margin],
    maxZoom: 20.5,
    animate: false,
  });
  drawShapes();
  declutter();
  window.siteMap = map;
}
