// Every text comes from report.json as a string, which Typst never reads as markup.
#let report = json("report.json")
#let (ink, muted, rule) = (rgb("#1c2430"), rgb("#566173"), rgb("#dde2ea"))
#let warning = text(fill: rgb("#8a5a00"), weight: "bold", report.warning)

#set document(title: report.title, date: none)
#set text(font: "DejaVu Sans", size: 9pt, fill: ink)
#set page(
  paper: "a4",
  margin: (x: 16mm, y: 20mm),
  header: warning,
  footer: context text(fill: muted)[#report.font_note #h(1fr) #counter(page).display()],
)
#show heading.where(level: 1): set text(size: 13pt, fill: rgb("#1f5fa8"))
#show heading.where(level: 2): set text(size: 10pt)
#show heading: set block(above: 1.6em, below: 0.8em)

#let caption(words) = block(sticky: true, above: 1.2em, text(size: 8pt, fill: muted, words))
// A text runs from the right if most of its letters do.
#let right-to-left = regex("[\\p{Arabic}\\p{Hebrew}\\p{Syriac}\\p{Thaana}\\p{Nko}\\p{Adlam}]")
#let directed(words) = text(
  dir: if 2 * words.matches(right-to-left).len() > words.matches(regex("\\p{L}")).len() { rtl } else { ltr },
  words,
)

// Long names and signatures may break after these characters, rather than run out of their cell.
#let breakable(words) = words.replace(regex("[_|/]|\\.[^0-9]"), found => found.text + "\u{200b}")

#let figure-cell(value) = if type(value) == dictionary {
  if value.bold { strong(value.text) } else { value.text }
  // Every cell has room for the marks, so that a column's digits stay aligned.
  box(width: 0.6em, align(left, super(typographic: false, size: 0.8em, value.marks)))
} else {
  let (figure, ..limits) = value.split(" [")
  figure
  for part in limits { linebreak(); box(text(size: 5.5pt, fill: muted, "[" + part)) }
}

#let print-panel(found, panel) = {
  let words = found.word_columns
  let columns = range(panel.header.len())
  let cell(column, value) = if column < words { directed(breakable(value)) } else {
    figure-cell(value)
  }
  // Columns of sentences share the page by how much they hold.
  let width(column) = if found.prose and column < words {
    calc.sqrt((panel.header, ..panel.rows).map(row => row.at(column).len() + 1).sum()) * 1fr
  } else { auto }
  // Stacked headings over the figures leave a wide table's names their room.
  let title(column) = if column >= words and columns.len() > 7 {
    panel.header.at(column).replace(" ", "\n")
  } else { panel.header.at(column) }
  table(
    columns: columns.map(width),
    align: (x, _) => if x < words { left } else { right },
    stroke: (_, _) => (bottom: 0.5pt + rule),
    inset: (x: 4pt, y: 3.5pt),
    table.header(
      ..panel.spans.map(((group, span)) => table.cell(colspan: span, align: center, group)),
      ..columns.map(column => strong(directed(title(column)))),
    ),
    ..panel.rows.map(row => columns.map(column => cell(column, row.at(column)))).flatten(),
  )
}

#let print-table(found, level: 2) = {
  heading(level: level, found.title)
  if found.caption != "" { caption(found.caption) }
  set text(size: 7pt)
  for panel in found.panels { block(breakable: panel.rows.len() > 20, print-panel(found, panel)) }
}

#let print-gallery(found) = {
  caption(found.caption)
  let pictures = found.figures.map(figure => image(figure.file, alt: figure.alt))
  if found.wide { pictures.join() } else { grid(columns: (1fr, 1fr), gutter: 10pt, ..pictures) }
}

#text(size: 18pt, weight: "bold", directed(report.title))

#text(fill: muted, report.overview)

#for found in report.opening { print-table(found, level: 1) }

= Findings
#for (topic, sentences) in report.findings {
  heading(level: 2, topic)
  list(..sentences)
}

#for section in report.sections {
  heading(section.title)
  for found in section.blocks {
    if found.kind == "text" { par(found.text) }
    if found.kind == "gallery" { print-gallery(found) }
    if found.kind == "table" and found.in_print { print-table(found) }
  }
}
