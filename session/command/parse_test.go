package command

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"stet/internal/property"
	"stet/session/input"
)

func TestLinesAreToldApart(t *testing.T) {
	for typed, want := range map[string]string{
		"!ls -l": "Shell", "!": "Prompt", " !ls": "Prompt", "/undo": "Invocation", "/UNDO now": "Invocation", "/clear": "Invocation",
		" /undo": "Prompt", "/tmp/x is full": "Prompt", "/review this": "Prompt", "/": "Prompt",
	} {
		if got := reflect.TypeOf(Parse(typed, "")).Name(); got != want {
			t.Errorf("%q is a %s, want a %s", typed, got, want)
		}
	}
	if in, err := ParseArgument("![b][l]", ""); err != nil || reflect.TypeOf(in).Name() != "Prompt" {
		t.Errorf("an argument became %#v, %v", in, err)
	}
	if _, err := ParseArgument("/compact", "piped"); err == nil {
		t.Error("a command took piped text, which would be lost")
	}
}

// A prompt that is put back in the editor and sent again must not turn into anything that runs.
func TestAPromptsLineIsAPromptAgain(t *testing.T) {
	word := rapid.SampledFrom([]string{"!", "/", "undo", "new", "touch ran", " ", "\n", "@a", "."})
	property.Check(t, func(t *rapid.T) {
		typed := strings.Join(rapid.SliceOfN(word, 1, 5).Draw(t, "typed"), "")
		literal := input.Prompt{Typed: typed} // as a stored prompt that expanded nothing comes back
		again, ok := Parse(literal.Line(), "").(input.Prompt)
		if !ok || again.Skill != "" || strings.TrimSpace(again.Typed) != strings.TrimSpace(typed) {
			t.Fatalf("%q came back as %#v", typed, Parse(literal.Line(), ""))
		}
	})
}
