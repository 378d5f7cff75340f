package tui

import (
	"os"
	"strings"
	"testing"

	"stet/session/command"
)

func TestTheManualListsEveryKeyAndCommand(t *testing.T) {
	manual, err := os.ReadFile("../docs/terminal.md")
	if err != nil {
		t.Fatal(err)
	}
	keyList, commandList := Help()
	for heading, rows := range map[string][]command.Row{"Key": keyList, "Command": commandList} {
		lines := []string{"| " + heading + " | Does |", "|---|---|"}
		for _, row := range rows {
			lines = append(lines, "| `"+strings.ReplaceAll(row.Name, "|", `\|`)+"` | "+row.Text+" |")
		}
		if table := strings.Join(lines, "\n"); !strings.Contains(string(manual), table+"\n\n") {
			t.Errorf("docs/terminal.md should have this table:\n%s", table)
		}
	}
}
