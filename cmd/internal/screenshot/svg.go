package main

import (
	"cmp"
	"fmt"
	"html"
	"image/color"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"

	"stet/cmd/internal/harness/screen"
)

// Sizes in pixels.
const cellWidth, cellHeight, fontSize, margin = 9, 19, 15, 16

// svg draws shots one under another.
func svg(shots ...screen.Shot) string {
	var body strings.Builder
	width, top := len(shots[0].Rows[0])*cellWidth+2*margin, 0
	for _, shot := range shots {
		rows := shot.Rows[:strings.Count(shot.Text(), "\n")+1]
		height := len(rows)*cellHeight + 2*margin
		fmt.Fprintf(&body, `<rect y="%d" width="%d" height="%d" rx="8" fill="%s"/>`+"\n", top, width, height, hex(shot.Paper))
		for y, row := range rows {
			body.WriteString(drawRow(row, top+margin+y*cellHeight, shot.Ink))
		}
		top += height + margin
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" font-size="%[3]d"`+
		` font-family="'DejaVu Sans Mono',Menlo,Consolas,monospace">`+"\n%s</svg>\n", width, top-margin, fontSize, body.String())
}

// drawRow places each word on the grid by itself, so that columns line up in any font.
func drawRow(row uv.Line, y int, ink color.Color) (out string) {
	for start, end := 0, 0; start < len(row); start = end {
		style := row[start].Style
		for end < len(row) && row[end].Style.Equal(&style) && (row[end].Content == " ") == (row[start].Content == " ") {
			end++
		}
		x, width := margin+start*cellWidth, (end-start)*cellWidth
		if style.Bg != nil {
			out += fmt.Sprintf(`<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`, x, y, width, cellHeight, hex(style.Bg))
		}
		var text, font string
		for _, cell := range row[start:end] {
			text += cell.Content
		}
		if style.Attrs&uv.AttrBold != 0 {
			font += ` font-weight="bold"`
		}
		if style.Attrs&uv.AttrItalic != 0 {
			font += ` font-style="italic"`
		}
		if strings.TrimSpace(text) != "" {
			out += fmt.Sprintf(`<text x="%d" y="%d" textLength="%d" fill="%s"%s>%s</text>`+"\n",
				x, y+fontSize-1, width, hex(cmp.Or(style.Fg, ink)), font, html.EscapeString(text))
		}
	}
	return out
}

func hex(c color.Color) string {
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}
