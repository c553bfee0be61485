// Each drawing of data.json on a page of its own size.
#import "paper.typ": drawn
#let data = json("data.json")
#set document(title: data.title, date: if data.day != none { datetime(..data.day) })
#for paper in data.pages {
  page(width: paper.width * 1in, height: paper.height * 1in, margin: 0pt, place(drawn(paper)))
}
