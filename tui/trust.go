package tui

import (
	"context"
	"errors"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"stet/internal/text/plain"
	"stet/tui/dialog"
	"stet/tui/theme"
)

// AskTrust asks whether the project may have what it requests.
func AskTrust(ctx context.Context, requests []string) (trusted bool, err error) {
	// The list is printed, so that it can be scrolled however long it is. The background is not known, so it has no colour.
	look, _ := firstLook("auto")
	fmt.Print(look.Theme.Bold("This project asks to:") + "\n\n")
	for _, request := range requests {
		fmt.Println("  • " + strings.Join(theme.Wrap(plain.Visible(request), look.Width-4), "\n    "))
	}
	fmt.Println()
	var a standalone
	a.ask("Trust this project?", "Say yes only if you trust whoever wrote these settings. You are asked again whenever its requests change.",
		dialog.Choice{Key: "n", Label: "No, go on without any of that"},
		dialog.Choice{Key: "y", Label: "Yes, I trust it", Do: func(string) tea.Cmd { trusted = true; return nil }})
	err = a.run(ctx)
	if a.left {
		err = errors.New("left without an answer; the project stays untrusted")
	}
	return trusted, err
}
