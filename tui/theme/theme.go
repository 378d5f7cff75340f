// Package theme styles text with plain SGR sequences, and fits styled text to a terminal's columns.
package theme

import (
	"image/color"
	"strings"
)

// Style returns its text styled. Styles nest, and each line of the result stands alone.
type Style func(string) string

// Theme is the set of styles for one kind of terminal.
type Theme struct {
	Dark, Color bool

	Plain, Dim, Bold, Italic, Underline, Strike Style
	Reverse, Rule, Faint                        Style // the last two are for lines and bars, never for words
	Accent, Good, Warn, Bad, Selected           Style
	Heading, Link, Code                         Style

	// The signs and counts of a diff.
	Added, Removed Style

	// Backgrounds: of the person's words, of a diff's lines, and of the changed words within those.
	PromptBand, AddedBand, RemovedBand, AddedWord, RemovedWord Style
	// The number and sign of a diff's line.
	AddedMargin, RemovedMargin Style

	// Tokens of source code.
	Keyword, Type, Function, String, Number, Comment Style
}

// New returns the theme for a dark or a light background. Without colour it uses only weight, slant and lines.
func New(dark, colored bool) *Theme {
	plain := Style(func(s string) string { return s })
	bold, underline, reverse := sgr("1", "22"), sgr("4", "24"), sgr("7", "27")
	// Colours come from the fixed part of the 256, whose contrast does not depend on the user's palette.
	fg := func(onDark, onLight string, without Style) Style {
		switch {
		case !colored:
			return without
		case dark:
			return sgr("38;5;"+onDark, "39")
		}
		return sgr("38;5;"+onLight, "39")
	}
	t := &Theme{
		Dark: dark, Color: colored,
		Plain: plain, Bold: bold, Italic: sgr("3", "23"), Underline: underline, Strike: sgr("9", "29"), Reverse: reverse,
		Dim:    fg("247", "241", sgr("2", "22")),
		Rule:   fg("67", "110", sgr("2", "22")),
		Faint:  fg("240", "249", sgr("2", "22")),
		Accent: fg("75", "25", plain),
		Good:   fg("114", "28", plain),
		Warn:   fg("179", "130", bold),
		Bad:    fg("210", "160", bold),
		Code:   fg("116", "24", plain),

		Keyword:  fg("176", "90", plain),
		Type:     fg("80", "30", plain),
		Function: fg("111", "26", plain),
		String:   fg("150", "28", plain),
		Number:   fg("215", "130", plain),
		Comment:  fg("247", "241", plain),
	}
	t.Heading, t.Selected, t.Link = both(bold, t.Accent), both(bold, t.Accent), both(underline, t.Accent)
	t.Added, t.Removed = fg("114", "22", plain), fg("210", "124", plain)
	paper := color.Gray{Y: 255}
	if dark {
		paper.Y = 28
	}
	t.SetPaper(paper)
	return t
}

// Agent is the colour of a sub-agent, by its number among its siblings.
func (t *Theme) Agent(number int) Style {
	colors := [...]Style{t.Accent, t.Type, t.Keyword, t.Number, t.String}
	return colors[number%len(colors)]
}

func both(outer, inner Style) Style { return func(s string) string { return outer(inner(s)) } }

func sgr(set, unset string) Style {
	on, off := "\x1b["+set+"m", "\x1b["+unset+"m"
	lineEnd := off + "\n" + on
	return func(s string) string {
		if s == "" {
			return ""
		}
		// Where an inner style of the same kind ends, this one resumes.
		return on + strings.ReplaceAll(strings.ReplaceAll(s, off, off+on), "\n", lineEnd) + off
	}
}
