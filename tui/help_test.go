package tui

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"stet/internal/config/keymap"
)

func manual(t *testing.T, page string) string {
	text, err := os.ReadFile("../docs/" + page)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheManualListsEveryCommand(t *testing.T) {
	page := regexp.MustCompile(`\[([^]]*)\]\(.*?\)`).ReplaceAllString(manual(t, "terminal.md"), "$1") // a link counts as its text
	_, commands := Help()
	for _, row := range commands {
		if line := "| `" + strings.ReplaceAll(row.Name, "|", `\|`) + "` | " + row.Text + " |\n"; !strings.Contains(page, line) {
			t.Errorf("docs/terminal.md should have this row:\n%s", line)
		}
	}
}

func TestTheManualListsEveryActionWithItsKey(t *testing.T) {
	page := manual(t, "keys.md")
	for _, action := range keymap.Actions() {
		line := "| `" + action + "` | "
		if keys := (keymap.Map{}).Keys(keymap.Action(action)); len(keys) > 0 {
			line += "`" + keys[0] + "`"
		}
		if !strings.Contains(page, line) {
			t.Errorf("docs/keys.md should have a row that starts:\n%s", line)
		}
	}
}
