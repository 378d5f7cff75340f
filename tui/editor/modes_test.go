package editor

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"pgregory.net/rapid"

	"stet/internal/property"
)

// inNormalMode has the caret at the text's start.
func inNormalMode(text string) *Editor {
	e := open(Options{Vim: true})
	e.SetValue(text)
	play(e, "<esc>gg0")
	return e
}

func TestVimCommands(t *testing.T) {
	const code = "say(\"a b\", x[1]) now\n  two words\n\nlast.one"
	// Each result is the line that the caret ends on, with a bar for the caret.
	for keys, want := range map[string]string{
		"w": `say|("a b", x[1]) now`, "2W": `say("a b", |x[1]) now`, "$b": `say("a b", x[1]) |now`, "e": `sa|y("a b", x[1]) now`,
		"%": `say("a b", x[1]|) now`, "fa;": `say("|a b", x[1]) now`, "$Ta": `say("a| b", x[1]) now`, "t ;": `say("a b"|, x[1]) now`,
		"j^": "  |two words", "G": "|last.one", "}": "|", "2G$": "  two word|s", "ll9j": "la|st.one",
		"dw": `|("a b", x[1]) now`, "$bdw": `say("a b", x[1])| `, "d2f ": `|x[1]) now`, "fxD": `say("a b",| `, "3x": `|("a b", x[1]) now`,
		`ci"z<esc>`: `say("|z", x[1]) now`, "f1di(": `say(|) now`, "f1da[": `say("a b", x|) now`, "jwdaw": "  |words", "j$daw": "  tw|o",
		"jwcwsix<esc>": "  si|x words", "jwcwsix<esc>w.": "  six si|x", "jwdw.": " | ", "jwcwsix<esc>u": "  |two words",
		"jwcwa b c<esc>u<ctrl+r>$": "  a b c word|s", "dd": "  |two words", "3dd": "|last.one", "Gdd": "|", "ddp": `|say("a b", x[1]) now`,
		"Gyiw$p": "last.onelas|t", "Gxp": "a|lst.one", "Gyyp": "|last.one", "jJ": "  two word|s", "GkkkJ": `say("a b", x[1]) now| two words`,
		"G2~": "LA|st.one", "G2rx": "x|xst.one", "G3ih<esc>": "hh|hlast.one", "GA!<esc>": "last.one|!", "jIx<esc>": "  |xtwo words",
		"onew<esc>": "ne|w", "GOnew<esc>": "ne|w", "jSz<esc>": "|z", "Gved": "|.one", "GveU": "|LAST.one", "Vjjd": "|last.one",
		"Gyiw$viwp": "last.las|t", "Gd<esc>w": "last|.one", "GA<alt+b>": "last.|one", "Gdzx": "|ast.one",
	} {
		e := inNormalMode(code)
		play(e, keys)
		if got := join(e.cells[e.lineStart():e.caret]) + "|" + join(e.cells[e.caret:e.lineEnd()]); got != want {
			t.Errorf("%s gives %q, want %q", keys, got, want)
		}
	}
}

func TestVimLeavesNormalModeForTheNextPromptAndForACommand(t *testing.T) {
	e := inNormalMode("first")
	e.Submit()
	play(e, "dd<esc>ddk")
	expect(t, e, "first")
	play(e, "dd/he<tab>")
	expect(t, e, "/help ")
}

func TestVimRefusesToGrowPastTheLimit(t *testing.T) {
	e := inNormalMode("a")
	e.Update(tea.PasteMsg{Content: strings.Repeat("x", 1<<20)})
	play(e, "yy9999p")
	if e.size != 1<<20+1 || !strings.Contains(e.notice, "over the limit") {
		t.Errorf("the text has %d bytes, and the notice is %q", e.size, e.notice)
	}
}

func TestAnyVimKeysCanBeUndone(t *testing.T) {
	keys := append(strings.Split(`hjklwWeEbB0^$G{}%fFtT;,dcyxXDCsSYiaIAoOpPr~JuvVU.g23"([ é`, ""), "<esc>", "<esc>", "<ctrl+r>", "<ctrl+u>", "<left>", "<backspace>")
	property.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("ab \n(\")[é汉")), 0, 30, -1).Draw(t, "text")
		e := inNormalMode(text)
		e.undo = nil
		for _, key := range rapid.SliceOfN(rapid.SampledFrom(keys), 1, 60).Draw(t, "keys") {
			play(e, key)
			e.View()
			if e.caret < 0 || e.caret > len(e.cells) || e.size != len(e.Value()) {
				t.Fatalf("after %s the caret is at %d and the size %d in %q", key, e.caret, e.size, e.Value())
			}
		}
		play(e, "<esc><esc>999u")
		if e.Value() != text {
			t.Fatalf("undoing all gives %q, want %q", e.Value(), text)
		}
	})
}
