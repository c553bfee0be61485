// Draws the parcels, and runs the search box, the themes and the card.
function startVillage({ origin, bounds, headings, words, fills, thermal, short, rows }) {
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
  map.fitBounds(bounds, { paddingBottomRight: [legend.open ? legend.offsetWidth : 0, 0], animate: false });

  const parcels = rows.map(([number, address, answer, card, rings, isRepeat]) => (
    { number, address, answer, card, rings: rings.map(pointsOf), isRepeat }));
  const isPoint = (parcel) => parcel.rings[0]?.length === 1;

  map.createPane("parcels").style.zIndex = 350;
  const renderer = L.canvas({ pane: "parcels" });
  const outlines = parcels.filter((p) => p.rings.length && !isPoint(p) && !p.isRepeat).map((parcel) =>
    L.polygon(parcel.rings, { renderer, color: "#444", weight: 0.7, fillColor: fills[parcel.answer] })
      .on("click", () => show(parcel)).addTo(map));
  if (!outlines.length) {
    map.on("click", ({ latlng }) => {
      const away = (parcel) => (parcel.rings.length ? latlng.distanceTo(parcel.rings[0][0]) : Infinity);
      const nearest = parcels.reduce((best, parcel) => (away(parcel) < away(best) ? parcel : best));
      if (away(nearest) < 1000) show(nearest);
    });
  }

  const chosen = L.featureGroup().addTo(map);
  function show(parcel) {
    const list = make("dl");
    parcel.card.forEach((word, i) => words[word] && list.append(make("dt", headings[i]), make("dd", words[word])));
    const title = parcel.number ? `Parcel ${parcel.number}` : "Parcel with no number";
    document.getElementById("card").replaceChildren(
      make("h2", title), make("p", parcel.address, "facts"), list, make("p", thermal[parcel.answer], "quiet"));
    document.getElementById("panel").scrollTop = 0;
    chosen.clearLayers();
    for (const [color, weight] of parcel.rings.length ? [["#fff", 8], ["#aa3377", 4]] : []) {
      const style = { color, weight, fill: false, interactive: false };
      chosen.addLayer(isPoint(parcel) ? L.circleMarker(parcel.rings[0][0], style) : L.polygon(parcel.rings, style));
    }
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
        show(parcel);
        if (parcel.rings.length) map.fitBounds(chosen.getBounds(), { maxZoom: 17.5, padding: [80, 80] });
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

  const themes = document.getElementById("themes");
  const boxesOf = (theme) => [...document.querySelectorAll(`#legend input[data-theme${theme ? `=${theme}` : ""}]`)];
  const answers = outlines.length ? boxesOf("cold").at(-1) : null;
  const fill = () => outlines.forEach((outline) => outline.setStyle({ fillOpacity: answers.checked ? 0.55 : 0 }));
  answers?.addEventListener("change", fill);
  function applyTheme() {
    const theme = themes.querySelector(":checked").value;
    boxesOf().filter((each) => each.checked !== (each.dataset.theme === theme)).forEach((each) => each.click());
  }
  themes.querySelectorAll("input").forEach((radio) => (radio.disabled = !boxesOf(radio.value).length));
  themes.addEventListener("change", applyTheme);
  applyTheme();
  fill();
}
