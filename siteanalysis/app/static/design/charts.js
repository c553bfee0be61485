// A chart of lines, as SVG.
import { el, figure } from "../dom.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [400, 200, 56, 12, 8, 36];

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.append(...children.flat());
  return element;
}

// Round values within a span: steps of 1, 2 or 5 times a power of ten.
function ticks([low, high], most) {
  const power = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = [1, 2, 5, 10].map((each) => each * power).find((each) => (high - low) / each <= most);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step + 0);
}

export function chart({ title, x, y, series }) {
  const points = series.flatMap((line) => line.points).filter(Boolean);
  if (!points.length) return null;
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [low, high] = [y === "cfs" ? 0 : Math.min(...ys), Math.max(...ys)];
  const room = 0.06 * Math.max(high - low, 0.1);
  const [xSpan, ySpan] = [[Math.min(...xs), Math.max(...xs) + 1e-6], [low && low - room, high + room]];
  const across = (value) => LEFT + ((value - xSpan[0]) / (xSpan[1] - xSpan[0])) * (WIDTH - LEFT - RIGHT);
  const down = (value) => TOP + ((ySpan[1] - value) / (ySpan[1] - ySpan[0])) * (HEIGHT - TOP - BOTTOM);
  const pathOf = (line) => line.points.map((point, i) => (point ? `${line.points[i - 1] ? "L" : "M"}${across(point[0]).toFixed(1)} ${down(point[1]).toFixed(1)}` : "")).join("");
  const text = (left, top, anchor, words, more = {}) => svg("text", { x: left, y: top, "text-anchor": anchor, ...more }, words);
  const drawing = svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title },
    ticks(xSpan, 7).flatMap((value) => [
      svg("path", { class: "grid", d: `M${across(value)} ${TOP}V${HEIGHT - BOTTOM}` }), text(across(value), HEIGHT - BOTTOM + 15, "middle", figure(value, 2))]),
    ticks(ySpan, 6).flatMap((value) => [
      svg("path", { class: "grid", d: `M${LEFT} ${down(value)}H${WIDTH - RIGHT}` }), text(LEFT - 5, down(value) + 4, "end", String(+value.toFixed(3)))]),
    text((LEFT + WIDTH) / 2, HEIGHT - 4, "middle", x),
    text((BOTTOM - HEIGHT) / 2, 11, "middle", y, { transform: "rotate(-90)" }),
    series.map((line) => svg("path", { class: line.style, d: pathOf(line) })));
  const key = series.map(({ name, style }) => el("span", {}, svg("svg", { width: 26, height: 10 }, svg("path", { class: style, d: "M0 5H22" })), name));
  return el("figure", {}, el("figcaption", {}, title), drawing, el("div.key", {}, key));
}
