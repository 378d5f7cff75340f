package theme

import (
	"fmt"
	"image/color"
	"os"
	"strings"
	"sync"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
)

const bandOff = "\x1b[49m"

// exactColors is whether the terminal takes any colour, and not only one of the 256.
var exactColors = sync.OnceValue(func() bool { return colorprofile.Env(os.Environ()) == colorprofile.TrueColor })

// SetPaper tints the bands from the terminal's own background, so that they are gentle on any.
func (t *Theme) SetPaper(paper color.Color) {
	// tint mixes in so many hundredths of a colour. The 256 have few such shades, so there it takes a given one.
	tint := func(ink color.RGBA, share uint32, onDark, onLight int, without Style) Style {
		switch {
		case !t.Color:
			return without
		case exactColors():
			r, g, b, _ := paper.RGBA()
			mix := func(paper uint32, ink uint8) uint32 { return ((paper>>8)*(100-share) + uint32(ink)*share) / 100 }
			return sgr(fmt.Sprintf("48;2;%d;%d;%d", mix(r, ink.R), mix(g, ink.G), mix(b, ink.B)), "49")
		case t.Dark:
			return sgr(fmt.Sprint("48;5;", onDark), "49")
		}
		return sgr(fmt.Sprint("48;5;", onLight), "49")
	}
	blue, green, red := color.RGBA{R: 80, G: 140, B: 240}, color.RGBA{R: 40, G: 190, B: 80}, color.RGBA{R: 250, G: 70, B: 70}
	t.PromptBand = tint(blue, 20, 237, 189, t.Plain)
	t.AddedBand, t.AddedWord = tint(green, 16, 22, 194, t.Plain), tint(green, 33, 28, 157, t.Reverse)
	t.RemovedBand, t.RemovedWord = tint(red, 16, 52, 224, t.Plain), tint(red, 33, 88, 217, t.Reverse)
	switch {
	case !t.Color:
		t.AddedMargin, t.RemovedMargin = t.Plain, t.Plain
	case t.Dark && !exactColors(): // the darkest green and red of the 256 are too bright for the usual inks
		white, paler := sgr("38;5;231", "39"), t.paler()
		t.AddedBand, t.AddedWord = both(t.AddedBand, paler), both(t.AddedWord, white)
		t.RemovedBand, t.RemovedWord = both(t.RemovedBand, paler), both(t.RemovedWord, white)
		t.AddedMargin, t.RemovedMargin = t.AddedWord, t.RemovedWord
	default:
		t.AddedMargin, t.RemovedMargin = both(t.AddedWord, t.Added), both(t.RemovedWord, t.Removed)
	}
}

// paler gives the tokens in a line of code a paler shade of their colour.
func (t *Theme) paler() Style {
	var pairs []string
	for shade, token := range map[int]Style{219: t.Keyword, 123: t.Type, 153: t.Function, 193: t.String, 222: t.Number, 251: t.Comment} {
		on, _, _ := strings.Cut(token(" "), " ")
		pairs = append(pairs, on, fmt.Sprintf("\x1b[38;5;%dm", shade))
	}
	return strings.NewReplacer(pairs...).Replace
}

// Band gives one line of styled text a background up to width.
func (t *Theme) Band(band Style, line string, width int) string {
	if !t.Color {
		return line
	}
	// A wrapped row ends by resetting every style, which would end the band with it.
	return band(Pad(strings.ReplaceAll(line, reset, reset+bandOff), width))
}

// Unpad has the terminal fill the end of a band by erasing, in place of the spaces there. Those would be copied with
// the text, and would wrap into rows of their own when the window narrows.
func Unpad(line string) string {
	if padded, ok := strings.CutSuffix(line, " "+bandOff); ok {
		return strings.TrimRight(padded, " ") + ansi.EraseLineRight + bandOff
	}
	return line
}
