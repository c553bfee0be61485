// Draws the shapes, ties the legend and the switch to the layers, and adds the scale bar.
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

  const names = rows.flatMap(([group, , own]) => own.map(([kind, words, lines]) => ({ group, kind, words, lines })));
  const writeLabels = startLabels(map, names, coordsToLatLng);
  const layers = rows.map(([group]) => group).reverse();
  const legend = document.getElementById("legend");
  const boxes = [...legend.querySelectorAll("input")];
  legend.open = innerWidth >= 1000;

  function showTicked() {
    boxes.forEach((box, index) => (box.checked ? layers[index].addTo(map) : layers[index].remove()));
    // A layer that comes back would otherwise lie over those that were above it.
    rows.forEach(([group]) => map.hasLayer(group) && group.eachLayer((shape) => shape instanceof L.GeoJSON && shape.bringToFront()));
    map.fire("layersshown");
    writeLabels();
  }
  boxes.forEach((box, index) => (box.checked = map.hasLayer(layers[index])));
  legend.addEventListener("change", showTicked);
  legend.addEventListener("toggle", writeLabels);

  const themes = document.getElementById("themes");
  function applyTheme() {
    const theme = themes?.querySelector(":checked").value;
    for (const box of boxes.filter((each) => each.dataset.themes)) {
      box.checked = box.dataset.themes.split(" ").includes(theme);
      box.closest(".row").hidden = !box.checked;
    }
    keepLegendOffSwitch();
    showTicked();
  }
  if (themes) {
    L.DomEvent.disableClickPropagation(map.getContainer().appendChild(themes));
    themes.addEventListener("change", applyTheme);
  }

  function keepLegendOffSwitch() {
    const isCrowded = themes?.getBoundingClientRect().right + 8 > legend.getBoundingClientRect().left;
    legend.classList.toggle("below-switch", isCrowded);
  }
  new ResizeObserver(keepLegendOffSwitch).observe(legend);
  map.on("resize", keepLegendOffSwitch);

  const north = L.control({ position: "topleft" });
  north.onAdd = () => Object.assign(L.DomUtil.create("div", "north"), { textContent: "▲\nN" });
  north.addTo(map);
  L.control.scale({ metric: false, maxWidth: Math.min(220, innerWidth / 3) }).addTo(map);

  map.setMaxZoom(23);
  map.invalidateSize();
  const margin = Math.min(map.getSize().x, map.getSize().y) / 9;
  map.fitBounds(focus, {
    paddingTopLeft: [margin, margin + (themes ? 20 : 0)],
    paddingBottomRight: [margin + (legend.open ? legend.offsetWidth : 0), margin],
    maxZoom: 20.5,
    animate: false,
  });
  map.on("moveend relabel", writeLabels);
  drawShapes();
  applyTheme();
  window.siteMap = map;
}
