// Draws the parcels, and runs the search box and the card.
function startVillage({ origin, bounds, headings, words, fills, thermal, short, rows, ways }) {
  const CHOSEN_COLOR = "#c2185b";
  const isPhone = matchMedia("(max-width: 760px)");
  const map = window.siteMap;
  const make = (tag, textContent = "", className = "") =>
    Object.assign(document.createElement(tag), { textContent, className });
  const bare = (text) => text.toLowerCase().replace(/[\s./-]/g, "");
  const wordsOf = (text) =>
    (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => (Object.hasOwn(short, word) ? short[word] : word));

  function pointsOf(steps) {
    const points = [];
    for (let i = 0, x = 0, y = 0; i < steps.length; i += 2) {
      points.push([origin[1] + (y += steps[i + 1]) / 1e6, origin[0] + (x += steps[i]) / 1e6]);
    }
    return points;
  }

  const legend = document.getElementById("legend");
  const legendWidth = () => (legend.open && !isPhone.matches ? legend.offsetWidth + 12 : 0);
  map.fitBounds(bounds, { paddingTopLeft: [0, 48], paddingBottomRight: [legendWidth(), 0], animate: false });

  const parcels = rows.map(([number, address, answer, card, rings, isRepeat], row) => (
    { row, number, address, answer, card, rings: rings.map(pointsOf), isRepeat }));
  const isPoint = (parcel) => parcel.rings[0]?.length === 1;

  map.createPane("parcels").style.zIndex = 350;
  const renderer = L.canvas({ pane: "parcels" });
  const outlines = parcels.filter((p) => p.rings.length && !isPoint(p) && !p.isRepeat).map((parcel) =>
    L.polygon(parcel.rings, { renderer, color: "#111", weight: 0.6, fillColor: fills[parcel.answer], fillOpacity: 0 })
      .on("click", () => show(parcel)).addTo(map));
  if (!outlines.length) {
    map.on("click", ({ latlng }) => {
      const away = (parcel) => (parcel.rings.length ? latlng.distanceTo(parcel.rings[0][0]) : Infinity);
      const nearest = parcels.reduce((best, parcel) => (away(parcel) < away(best) ? parcel : best));
      if (away(nearest) < 1000) show(nearest);
    });
  }

  // Lot lines that are a few pixels apart would hide the ground.
  const sizes = outlines.map((outline) => outline.getBounds()).map((box) => box.getSouthWest().distanceTo(box.getNorthEast()));
  const usualLotM = sizes.sort((a, b) => a - b)[sizes.length >> 1] ?? 0;
  function fadeLots() {
    const lotPx = usualLotM / map.distance(map.containerPointToLatLng([0, 0]), map.containerPointToLatLng([1, 0]));
    map.getPane("parcels").style.opacity = isFilled ? 1 : Math.min(1, 0.15 + lotPx / 30);
  }
  map.on("zoomend", fadeLots);

  map.createPane("chosen").style.zIndex = 450;
  const chosen = L.featureGroup().addTo(map);
  const wayOf = wayFinder(ways);
  function zoomTo(bounds) {
    map.fitBounds(bounds, {
      maxZoom: 17.5, paddingTopLeft: [45, 65], paddingBottomRight: [30 + legendWidth(), 45], animate: false });
  }

  function show(parcel) {
    const list = make("dl");
    parcel.card.forEach((word, i) => words[word] && list.append(make("dt", headings[i]), make("dd", words[word])));
    const title = parcel.number ? `Parcel ${parcel.number}` : "Parcel with no number";
    document.getElementById("card").replaceChildren(
      make("h2", title), make("p", parcel.address, "facts"), list, make("p", thermal[parcel.answer], "quiet"));
    document.getElementById("panel").scrollTop = 0;
    if (isPhone.matches) legend.open = false;
    chosen.clearLayers();
    for (const [color, weight] of parcel.rings.length ? [["#fff", 7], [CHOSEN_COLOR, 3]] : []) {
      const style = { color, weight, fill: false, interactive: false, pane: "chosen" };
      chosen.addLayer(isPoint(parcel) ? L.circleMarker(parcel.rings[0][0], style) : L.polygon(parcel.rings, style));
    }
    const way = wayOf(parcel.row);
    if (!way) return;
    wayLayers(map, way, CHOSEN_COLOR).forEach((layer) => chosen.addLayer(layer));
    map.fire("relabel");
    const button = Object.assign(make("button", "Show all of it"), { type: "button" });
    button.addEventListener("click", () => {
      zoomTo(chosen.getBounds());
      scrollTo(0, 0);
    });
    list.querySelector("dd").appendChild(make("p", `${way.words} `, "quiet")).append(button);
  }

  function goTo(parcel) {
    show(parcel);
    if (!parcel.rings.length) return;
    // A way of many miles would leave the parcel too small to see.
    const fitsWay = map.getBoundsZoom(chosen.getBounds()) >= 14;
    zoomTo(fitsWay ? chosen.getBounds() : L.latLngBounds(parcel.rings.flat()));
    box.blur();
    scrollTo(0, 0);
  }

  const form = document.getElementById("search");
  const [box, matches] = form.children;
  // The lower the rank, the better the fit. The last word may be half typed.
  function rank(parcel, number, typed, last) {
    parcel.bare ??= bare(parcel.number);
    parcel.words ??= wordsOf(parcel.address);
    if (parcel.bare === number) return 0;
    if (typed.length && typed.every((word) => parcel.words.includes(word))) {
      return typed.length === parcel.words.length ? 1 : 2;
    }
    const isStart = (word) => word.startsWith(last) || Object.keys(short).some((long) => short[long] === word && long.startsWith(last));
    if (last && typed.slice(0, -1).every((word) => parcel.words.includes(word)) && parcel.words.some(isStart)) return 3;
    return parcel.bare.includes(number) ? 4 : -1;
  }
  box.addEventListener("input", () => {
    const [number, typed] = [bare(box.value), wordsOf(box.value.split(",")[0])];
    const ranked = [[], [], [], [], []];
    if (number) parcels.forEach((parcel) => ranked[rank(parcel, number, typed, typed.at(-1))]?.push(parcel));
    const found = ranked.flat();
    matches.replaceChildren(...found.slice(0, 8).map((parcel) => {
      const button = Object.assign(make("button", parcel.address.slice(0, 60)), { type: "button" });
      button.append(make("span", parcel.number));
      button.addEventListener("click", () => {
        matches.replaceChildren();
        goTo(parcel);
      });
      return button;
    }));
    if (found.length > 8) matches.append(make("p", `And ${(found.length - 8).toLocaleString()} more.`, "quiet"));
    if (number && !found.length) matches.append(make("p", "No parcel fits that.", "quiet"));
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    matches.querySelector("button")?.click();
  });

  const answers = legend.querySelector("[data-themes=parcels]");
  let isFilled = false;
  map.on("layersshown", () => {
    if (isFilled === Boolean(answers?.checked)) return;
    isFilled = !isFilled;
    outlines.forEach((outline) => outline.setStyle({ fillOpacity: isFilled ? 0.6 : 0 }));
    fadeLots();
  });
  fadeLots();
}
