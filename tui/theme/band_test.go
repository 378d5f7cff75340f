package theme

import (
	"image/color"
	"math"
	"regexp"
	"strconv"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

// indexed finds the colour among the 256 that styled text sets, as its ink (38) or its background (48).
func indexed(t *testing.T, styled, layer string) color.Color {
	t.Helper()
	found := regexp.MustCompile(layer + `;5;(\d+)m`).FindStringSubmatch(styled)
	if found == nil {
		t.Fatalf("%q sets no colour %s", styled, layer)
	}
	index, _ := strconv.ParseUint(found[1], 10, 8)
	return ansi.IndexedColor(index)
}

// luminance is as WCAG defines it.
func luminance(c color.Color) float64 {
	r, g, b, _ := c.RGBA()
	linear := func(v uint32) float64 { return math.Pow((float64(v)/0xffff+0.055)/1.055, 2.4) }
	return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b)
}

func TestADarkDiffIn256ColoursIsGreenAndRedAndReadable(t *testing.T) {
	exact := exactColors
	exactColors = func() bool { return false }
	t.Cleanup(func() { exactColors = exact })
	th := New(true, true)
	if r, g, _, _ := indexed(t, th.AddedBand("x"), "48").RGBA(); g <= r {
		t.Errorf("an added line is not green: %q", th.AddedBand("x"))
	}
	if r, g, _, _ := indexed(t, th.RemovedBand("x"), "48").RGBA(); r <= g {
		t.Errorf("a removed line is not red: %q", th.RemovedBand("x"))
	}
	texts := []string{th.AddedWord("x"), th.RemovedWord("x"), th.AddedMargin("1 +"), th.RemovedMargin("1 -")}
	for _, token := range []Style{th.Keyword, th.Type, th.Function, th.String, th.Number, th.Comment} {
		texts = append(texts, th.AddedBand(token("x")), th.RemovedBand(token("x")))
	}
	for _, text := range texts {
		if contrast := (luminance(indexed(t, text, "38")) + 0.05) / (luminance(indexed(t, text, "48")) + 0.05); contrast < 4.5 {
			t.Errorf("%q has a contrast of %.1f", text, contrast)
		}
	}
}
