package syntax

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"stet/tui/theme"
)

var dark = theme.New(true, true)

func TestEveryLanguageKeepsItsCodeExact(t *testing.T) {
	code := `curl -H "a: b"  ` + strings.Repeat("--flag=1 ", 32) + "\n<script>let a = 1</script><style>a{}</style>\nRUN [\"a\"]\nall:\n\techo 'é' # 1\n+ if (true) return 1; // c\nkey = \"v\"\n/* a\nb */ `c\nd`"
	for _, l := range languages {
		name := strings.Fields(l.names)[0]
		h, lines := For(name), strings.Split(code, "\n")
		for i, line := range lines {
			lines[i] = h.Line(line, dark)
		}
		if got := strings.Join(lines, "\n"); ansi.Strip(got) != code || got == code {
			t.Errorf("%s is changed or has no colour: %q", name, got)
		}
	}
}

func TestAFilesNameTellsItsLanguage(t *testing.T) {
	for name, known := range map[string]bool{"a/b.GO": true, "x.d/Makefile": true, "Dockerfile": true, "a.test.tsx": true, "a.go/notes": false, "a.txt": false, "": false} {
		if got := ForFile(name).lexer != nil; got != known {
			t.Errorf("%q has a language: %v", name, got)
		}
	}
}
