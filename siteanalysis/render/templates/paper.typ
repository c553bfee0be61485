// A drawing at its own size. Its words are set here, since those of an SVG cannot be searched.
#let drawn(paper) = box(width: paper.width * 1in, height: paper.height * 1in, {
  set align(top + left)
  set text(font: "DejaVu Sans", top-edge: "baseline", bottom-edge: "baseline", kerning: false, ligatures: false, overhang: false)
  place(image(paper.file))
  for (x, y, turn, size, weight, style, color, words) in paper.texts {
    let line = box(width: 100in, text(size * 1pt, rgb(color), weight: weight, style: style, words))
    place(dx: x * 1in, dy: y * 1in, if turn == 0 { line } else { rotate(turn * 1deg, origin: top + left, line) })
  }
})
