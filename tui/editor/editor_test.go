package editor

import (
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"stet/internal/property"
	"stet/tui/theme"
)

func open(opts Options) *Editor {
	opts.Theme = theme.New(true, true)
	opts.Commands = func() []Item { return []Item{{"models", "list them"}, {"/model", "choose one"}, {"help", "keys"}} }
	opts.Files = func() []string { return []string{"cmd/main.go", "main.go", "my docs/a b.txt"} }
	return New(opts)
}

func keyMsg(name string) tea.KeyPressMsg {
	var key tea.KeyPressMsg
	for prefix, mod := range map[string]tea.KeyMod{"ctrl+": tea.ModCtrl, "alt+": tea.ModAlt, "shift+": tea.ModShift} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			name, key.Mod = rest, mod
		}
	}
	key.Code = map[string]rune{"enter": tea.KeyEnter, "tab": tea.KeyTab, "esc": tea.KeyEscape, "backspace": tea.KeyBackspace,
		"up": tea.KeyUp, "down": tea.KeyDown, "left": tea.KeyLeft}[name]
	if key.Code == 0 {
		key.Code = rune(name[0])
	}
	return key
}

// play types a script, in which keys are named in angle brackets. File lists arrive at once.
func play(e *Editor, script string) {
	for script != "" {
		var cmd tea.Cmd
		if name, rest, ok := strings.Cut(script[1:], ">"); ok && script[0] == '<' {
			cmd, script = e.Update(keyMsg(name)), rest
		} else {
			r := []rune(script)[0]
			cmd, script = e.Update(tea.KeyPressMsg{Code: r, Text: string(r)}), script[len(string(r)):]
		}
		if cmd != nil && e.opts.DraftFile == "" {
			e.Update(cmd())
		}
	}
}

func expect(t *testing.T, e *Editor, want string) {
	t.Helper()
	if got := e.Value(); got != want {
		t.Errorf("the text is %.80q, want %.80q", got, want)
	}
}

func TestKeys(t *testing.T) {
	for script, want := range map[string]string{
		`a<shift+enter>b<ctrl+j>c\<enter>d`:             "a\nb\nc\nd",
		"b<ctrl+a>a<ctrl+e>c":                           "abc",
		"one two-six<alt+b><alt+b>X<alt+f>Y":            "one XtwoY-six",
		"a b/c d<ctrl+w><ctrl+w>X<ctrl+y>":              "a Xb/c d",
		"a b<ctrl+a><alt+d><ctrl+k><ctrl+y><ctrl+y>":    "a ba b",
		"old<ctrl+u>new<ctrl+u><ctrl+y><alt+y>":         "old",
		"a<ctrl+j>b<up><ctrl+k>":                        "ab",
		"ab<ctrl+t>":                                    "ba",
		"one two<ctrl+_>":                               "one",
		"one two<ctrl+u><ctrl+_><ctrl+_><alt+_>":        "one two",
		"abc<ctrl+j><ctrl+j>def<up><up>X":               "abcX\n\ndef",
		"ae\u0301👍🏽🇫🇷<backspace><backspace><backspace>": "a",
		"/he<tab>":          "/help ",
		"/mod<down><enter>": "/model ",
		"see @mai<tab>now":  "see @main.go now",
		"@abt<enter>":       `@"my docs/a b.txt" `,
		"@my<tab> a<tab>":   `@"my docs/" a`,
		"@my<tab>a<tab>":    `@"my docs/a b.txt" `,
		"@cm<tab>m<tab>":    "@cmd/main.go ",
		"<backspace><ctrl+w><ctrl+y><alt+y><ctrl+t><ctrl+_>": "",
	} {
		t.Run(script, func(t *testing.T) {
			e := open(Options{})
			play(e, script)
			expect(t, e, want)
		})
	}
}

func TestEnterSendsWhatIsTypedInFull(t *testing.T) {
	for script, want := range map[string]bool{
		"hello": false, "/model": false, "/model x": false, "/nothing": false, "/mod<esc>": false, "a /mod": false,
		"@main.go": false, "@main.go:1-5": false, "me@main": false, `@"my docs/a b.txt"`: false,
		"/mod": true, "/model<down>": true, "@mai": true, `a\`: true, "<ctrl+r>": true,
	} {
		e := open(Options{})
		play(e, script)
		if e.WantsEnter() != want {
			t.Errorf("after %s, WantsEnter is %v", script, !want)
		}
	}
}

func TestPastes(t *testing.T) {
	e := open(Options{})
	e.Update(tea.PasteMsg{Content: "a\tb\rc\x1b[2J"})
	e.Update(tea.PasteMsg{Content: strings.Repeat("你好\r\n", 200)})
	whole := "a\tb\nc\x1b[2J" + strings.Repeat("你好\n", 200)
	if got, want := ansi.Strip(e.View()), "❯ a    b\n  c␛[2J[pasted 200 lines, 1.4 KB]"; got != want {
		t.Errorf("the view is %q, want %q", got, want)
	}
	play(e, "<backspace>")
	expect(t, e, "a\tb\nc\x1b[2J")
	play(e, "<ctrl+_>")
	e.Update(tea.PasteMsg{Content: strings.Repeat("x", MaxSize)})
	if !strings.Contains(e.View(), "limit of 8 MB") {
		t.Errorf("no refusal in %q", e.View())
	}
	megabyte := strings.Repeat("x", 1<<20)
	e.Update(tea.PasteMsg{Content: megabyte})
	if e.Submit() != whole+megabyte || !e.Empty() {
		t.Error("the prompt was not sent whole")
	}
}

func TestCursorAcrossAWrap(t *testing.T) {
	e := open(Options{})
	e.SetWidth(10)
	play(e, "ab你好世🙂界")
	if view, c := ansi.Strip(e.View()), e.Cursor(); view != "❯ ab你好\n  世🙂界" || c.X != 8 || c.Y != 1 {
		t.Errorf("cursor at %v in %q", c.Position, view)
	}
}

func TestAnyKeysKeepTheViewTrueAndCanBeUndone(t *testing.T) {
	steps := rapid.SampledFrom([]string{"a", "word", "a-long-long-word", " ", "世", "🙂", "\u0301", "\t", "@", "/", "<tab>", "<ctrl+j>", "<left>", "<up>", "<down>",
		"<alt+b>", "<ctrl+a>", "<backspace>", "<ctrl+d>", "<ctrl+w>", "<ctrl+k>", "<ctrl+y>", "<alt+y>", "<ctrl+t>", "<ctrl+_>", "<alt+_>", "chip"})
	property.Check(t, func(t *rapid.T) {
		e, width := open(Options{}), rapid.IntRange(6, 30).Draw(t, "width")
		e.SetWidth(width)
		e.SetMaxHeight(4)
		for _, step := range rapid.SliceOfN(steps, 20, 100).Draw(t, "steps") {
			if step == "chip" {
				e.Update(tea.PasteMsg{Content: strings.Repeat("\n", 20)})
			} else {
				play(e, step)
			}
			lines, c := strings.Split(e.View(), "\n"), e.Cursor()
			if len(lines) > 4 || c.Y >= len(lines) || c.X >= width || c.X > theme.Width(lines[c.Y]) ||
				slices.ContainsFunc(lines, func(line string) bool { return theme.Width(line) > width }) {
				t.Fatalf("cursor at %v in %q", c.Position, lines)
			}
			fresh := buffer{cells: e.cells, width: e.width}
			fresh.row(len(e.cells))
			if len(e.starts) > len(fresh.starts) || !slices.Equal(e.starts, fresh.starts[:len(e.starts)]) {
				t.Fatalf("kept rows %v, fresh rows %v", e.starts, fresh.starts)
			}
		}
		for len(e.undo) > 0 {
			play(e, "<ctrl+_>")
		}
		if !e.Empty() || e.size != 0 {
			t.Fatalf("undoing everything leaves %q", e.Value())
		}
	})
}

func BenchmarkKeyIn60KB(b *testing.B) {
	e := open(Options{})
	e.SetValue(strings.Repeat("word ", 12_000))
	for b.Loop() {
		play(e, "a<backspace>")
		e.View()
		e.Cursor()
	}
}
