package cli_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"stet/internal/llm/sim"
)

func TestAnEditorsDiffHoldsTheWholeFileOrIsText(t *testing.T) {
	u := newUser(t)
	th := u.editor(fullEditor, "--mode", "ask").open(u.Root)
	middle := strings.Repeat("line\n", 20)
	lines := "top\n" + middle + "old\n" + middle
	for name, c := range map[string]struct{ stored, shown string }{
		"plain.txt":   {lines, lines},
		"windows.txt": {"\uFEFF" + strings.ReplaceAll(lines, "\n", "\r\n"), lines},
		"unended.txt": {lines + "end", lines + "end"},
		"secret.txt":  {stored: lines + sim.Key + "\n"},
		"latin1.txt":  {stored: lines + "caf\xe9\n"},
		"large.txt":   {stored: lines + strings.Repeat("line\n", 60_000)},
	} {
		u.write(name, c.stored)
		u.will(sim.Call{Tool: "edit", Args: fmt.Sprintf(`{"file":%q,"hunks":[{"find":"top","replace":"head"},{"find":"old","replace":"new"}]}`, name)})
		finish := th.begin(textBlock("Edit " + name))
		q := th.question()
		th.press(q, "Yes")
		done := finish().stops(t, "end_turn").calls(t)[0]
		after := strings.NewReplacer("top", "head", "old", "new").Replace(c.shown)
		for _, content := range []string{string(q.Params.Call.Content), string(done.Content)} {
			if c.shown != "" {
				holds(t, content, fmt.Sprintf(`{"type":"diff","path":%q,"oldText":%q,"newText":%q}`, filepath.Join(u.Root, name), c.shown, after))
				continue
			}
			holds(t, content, "```diff", `-old\n+new\n`)
			lacks(t, content, "newText")
		}
	}

	// An empty file is no new one.
	u.write("empty.txt", "")
	u.will(call("write", "file", "empty.txt", "text", "filled"))
	finish := th.begin(textBlock("Fill"))
	q := th.question()
	th.press(q, "Yes")
	holds(t, string(q.Params.Call.Content), `"oldText":"","newText":"filled"`)
	holds(t, string(finish().calls(t)[0].Content), `"oldText":"","newText":"filled"`)
}

func TestAnEditorThatShowsOnlyTitlesGetsSuchATextInAMessage(t *testing.T) {
	u := newUser(t)
	u.write("a.txt", "old\n"+strings.Repeat("line\n", 60_000))
	u.will(sim.Call{Tool: "edit", Args: `{"file":"a.txt","hunks":[{"find":"old","replace":"new"}]}`})
	th := u.editor(neovim, "--mode", "ask").open(u.Root)
	th.begin(textBlock("Edit"))
	th.question()
	holds(t, transcript(th.all()).said(), "-old\n+new\n")
}
