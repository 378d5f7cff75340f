package tui

import (
	"os"
	"strings"
	"testing"

	"stet/tui/editor"
)

func TestTheManualListsEveryKeyAndCommand(t *testing.T) {
	manual, err := os.ReadFile("../docs/terminal.md")
	if err != nil {
		t.Fatal(err)
	}
	keyList, commandList := Help()
	for heading, rows := range map[string][]editor.Key{"Key": keyList, "Command": commandList} {
		table := "| " + heading + " | Does |\n|---|---|\n"
		for _, row := range rows {
			table += "| `" + strings.ReplaceAll(row.Keys, "|", `\|`) + "` | " + row.Help + " |\n"
		}
		if !strings.Contains(string(manual), table+"\n") {
			t.Errorf("docs/terminal.md should have this table:\n%s", table)
		}
	}
}
