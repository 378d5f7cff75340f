package input

import (
	"slices"
	"testing"
)

func TestAttachmentsAreFoundInTypedTextAlone(t *testing.T) {
	for typed, want := range map[string][]Attachment{
		"see @a.go:3-9, and (@b.go)":    {{Name: "a.go", From: 3, To: 9}, {Name: "b.go"}},
		`@"my docs/a b.txt":7`:          {{Name: "my docs/a b.txt", From: 7, To: 7}},
		`look at /tmp/my\ shot.PNG.`:    {{Name: "/tmp/my shot.PNG", Implied: true}},
		"'/tmp/a b.jpg' is wrong":       {{Name: "/tmp/a b.jpg", Implied: true}},
		"mail a@b.c about a.png or x/y": nil,
	} {
		if got := NewPrompt(typed, "@piped.txt /tmp/piped.png").Attachments; !slices.Equal(got, want) {
			t.Errorf("%q names %+v, want %+v", typed, got, want)
		}
	}
}
