// Package notebook shows a Jupyter notebook as its cells, and finds where their text is stored.
package notebook

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxOutput bounds what is shown of one output of a cell, which may be a training run's whole log.
const maxOutput = 2000

// Is reports whether a file is a notebook by its name.
func Is(path string) bool { return strings.EqualFold(filepath.Ext(path), ".ipynb") }

type cell struct {
	Type    string         `json:"cell_type"`
	Source  jsontext.Value `json:"source"`
	Outputs []output       `json:"outputs"`
}

type output struct {
	Text      jsontext.Value            `json:"text"`
	Data      map[string]jsontext.Value `json:"data"`
	Name      string                    `json:"ename"`
	Value     string                    `json:"evalue"`
	Traceback []string                  `json:"traceback"`
}

// joined reads a text that the format allows to be a string or a list of its lines.
func joined(value jsontext.Value) string {
	var lines []string
	if json.Unmarshal(value, &lines) != nil {
		lines = []string{""}
		_ = json.Unmarshal(value, &lines[0]) // anything else is no text
	}
	return strings.Join(lines, "")
}

// Render gives the cells and their outputs as text. clean is applied to an output before it is cut.
func Render(file string, clean func(string) string) (text string, ok bool) {
	var book struct {
		Cells []cell `json:"cells"`
	}
	if json.UnmarshalRead(strings.NewReader(file), &book) != nil || len(book.Cells) == 0 {
		return "", false
	}
	var out strings.Builder
	for i, c := range book.Cells {
		fmt.Fprintf(&out, "[cell %d: %s]\n%s\n", i+1, c.Type, strings.TrimSuffix(joined(c.Source), "\n"))
		for _, o := range c.Outputs {
			shown := strings.TrimRight(clean(ansi.Strip(o.text())), "\n")
			if len(shown) > maxOutput {
				shown = strings.ToValidUTF8(fmt.Sprintf("%s\n[%d bytes left out; grep or jq has them]\n%s",
					shown[:maxOutput/2], len(shown)-maxOutput, shown[len(shown)-maxOutput/2:]), "")
			}
			fmt.Fprintf(&out, "[output]\n%s\n", shown)
		}
	}
	return out.String(), true
}

func (o output) text() string {
	if o.Name != "" {
		return cmp.Or(strings.Join(o.Traceback, "\n"), o.Name+": "+o.Value)
	}
	text := cmp.Or(joined(o.Text), joined(o.Data["text/markdown"]), joined(o.Data["text/plain"]))
	kinds := slices.Sorted(maps.Keys(o.Data))
	if text != "" {
		kinds = slices.DeleteFunc(kinds, func(kind string) bool { return !strings.HasPrefix(kind, "image/") })
	}
	if len(kinds) > 0 {
		text = strings.TrimSpace(text + " [" + strings.Join(kinds, ", ") + " left out]")
	}
	return text
}

// Source is a cell's text, and where in the file it is stored.
type Source struct {
	Cell       int // from 1
	Text       string
	Start, End int
	stored     string
}

// Sources gives the text of each cell, or none if the file is no notebook.
func Sources(file string) (sources []Source) {
	decoder := jsontext.NewDecoder(strings.NewReader(file))
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil
		}
		if decoder.StackDepth() == 0 {
			return sources
		}
		_, read := decoder.StackIndex(decoder.StackDepth())
		isName := read%2 == 1
		if decoder.StackDepth() != 3 || !isName || token.String() != "source" || !strings.HasPrefix(string(decoder.StackPointer()), "/cells/") {
			continue
		}
		value, err := decoder.ReadValue()
		if err != nil {
			return nil
		}
		end := int(decoder.InputOffset())
		start := end - len(value)
		sources = append(sources, Source{Cell: len(sources) + 1, Text: joined(value), Start: start, End: end, stored: file[start:end]})
	}
}

// Store gives what takes the place of the stored source for it to hold text, laid out as the old one was.
func (s Source) Store(text string) string {
	inside, isList := strings.CutPrefix(s.stored, "[")
	if !isList {
		return quoted(text)
	}
	inside = strings.TrimSuffix(inside, "]")
	const space = " \t\r\n"
	before := inside[:len(inside)-len(strings.TrimLeft(inside, space))]
	after := inside[len(strings.TrimRight(inside, space)):]
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, before+quoted(line))
	}
	if lines == nil {
		return "[]"
	}
	return "[" + strings.Join(lines, ",") + after + "]"
}

func quoted(text string) string {
	data, _ := jsontext.AppendQuote(nil, text) // it came from JSON, so it is UTF-8
	return string(data)
}
