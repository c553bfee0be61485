// Lays out the blocks of data.json. Its words arrive as strings, so none is read as markup.
#import "paper.typ": drawn
#let data = json("data.json")
#let alarm = rgb("#9c3a00")
#let tones = (required: alarm, undetermined: rgb("#6b5a00"), not_required: rgb("#005a8e"), exempt: rgb("#005a8e"))

#set document(title: data.title, date: datetime(..data.day))
#set text(font: ("Libertinus Serif", "DejaVu Sans"), size: 10.5pt, lang: "en", number-width: "tabular", ligatures: false)
#set par(spacing: 0.8em)
#set page(
  paper: "us-letter",
  margin: (x: 0.85in, top: 0.9in, bottom: 0.8in),
  header: text(8.5pt, grid(columns: (1fr, auto), column-gutter: 1em, data.header, strong(data.flag))),
  footer: context text(8.5pt, [#data.footer #h(1fr) Page #here().page() of #counter(page).final().first()]),
)
#show heading.where(level: 1): it => block(
  width: 100%, above: 1.5em, below: 0.8em, sticky: true, stroke: (bottom: 0.8pt), inset: (bottom: 4pt), text(14pt, it.body))
#show heading.where(level: 2): it => block(above: 1.2em, below: 0.6em, sticky: true, text(11pt, it.body))
#set list(spacing: 0.55em, indent: 0.3em)
#set enum(spacing: 0.55em, indent: 0.3em)

#let cell(value) = if type(value) == str { value } else if "refs" in value {
  context {
    let pages = value.refs.map(ref => locate(label(ref)).page()).sorted().dedup()
    (value.sheets + pages.map(page => link((page: page, x: 0pt, y: 0pt), [Page #page]))).map(box).join(", ")
  }
} else {
  let words = if value.at("bold", default: false) { strong(value.text) } else { value.text }
  if value.at("alarm", default: false) { text(alarm, strong[#value.text ▲]) } else { words }
  if "note" in value { linebreak(); text(8.5pt, luma(70), value.note) }
}

#let tabled(part) = block(breakable: part.breakable, above: if part.title == "" { 0.8em } else { 1.3em }, below: 1.1em, {
  if part.title != "" { heading(level: 2, part.title) }
  let note = text(8.5pt, luma(60), part.note)
  // Below a table that runs over pages, a note could be left alone on the last.
  if part.note != "" and part.breakable { block(sticky: true, below: 0.5em, note) }
  set text(part.size * 1pt)
  set par(leading: 0.45em)
  let named = part.columns.any(name => name != "")
  table(
    columns: part.widths.map(width => if width == 0 { auto } else { width * 1fr }),
    align: (x, y) => (if part.right.at(x) { right } else { left }) + (if y == 0 and named { bottom } else { top }),
    inset: (x: 4pt, y: 3.2pt),
    stroke: (x, y) => (bottom: if y == 0 and named { 0.7pt } else { 0.3pt + luma(170) }),
    ..if named { (table.header(..part.columns.map(strong)),) },
    ..part.rows.flatten().map(value => table.cell(breakable: false, cell(value))),
  )
  if part.note != "" and not part.breakable { block(above: 0.5em, note) }
})

#let show-parts(parts) = for part in parts {
  if part.kind == "title" {
    text(20pt, strong(part.text))
    block(above: 0.9em, part.below)
  } else if part.kind == "heading" {
    [#heading(level: part.level, part.text) #if part.label != "" { label(part.label) }]
  } else if part.kind == "text" {
    block(sticky: part.leads, text(if part.small { 9pt } else { 1em }, part.text))
  } else if part.kind == "list" {
    list(..part.items)
  } else if part.kind == "steps" {
    enum(..part.items)
  } else if part.kind == "halves" {
    v(0.5em)
    grid(columns: (1fr, 1fr), column-gutter: 16pt, show-parts(part.left), show-parts(part.right))
  } else if part.kind == "table" {
    tabled(part)
  } else if part.kind == "figure" {
    align(center, drawn(part.paper))
  } else if part.kind == "verdicts" {
    grid(columns: (1fr, 1fr), column-gutter: 10pt, inset: 9pt, fill: luma(244),
      ..part.items.map(item => grid.cell(stroke: (left: 5pt + tones.at(item.status)), {
        item.name
        block(above: 0.6em, text(17pt, tones.at(item.status), strong(item.word)))
        for reason in item.reasons { block(above: 0.5em, text(9.5pt, reason)) }
      })))
  } else if part.kind == "beside" {
    grid(columns: (1fr, auto), column-gutter: 12pt, show-parts(part.left), show-parts(part.right))
  } else if part.kind == "page" {
    // However much there is to say, it stays on one page.
    page(flipped: part.wide, layout(room => {
      let at(share) = block(width: room.width / share, show-parts(part.parts))
      // Narrower type is shorter too, so a page that is twice too long needs no more than 71%.
      let over = measure(at(1)).height / room.height
      let most = calc.min(100, 4 * calc.ceil(26 / calc.sqrt(calc.max(over, 0.1))))
      let share = range(most, 30, step: -4).map(n => n / 100).find(n => measure(at(n)).height * n <= room.height)
      share = if share == none { 0.3 } else { share }
      place(top + left, scale(share * 100%, origin: top + left, reflow: true, at(share)))
    }))
  } else {
    pagebreak(weak: true)
  }
}

#context [#metadata(query(heading).filter(it => it.has("label")).map(it => (str(it.label), it.location().page()))) <pages>]
#show-parts(data.parts)
