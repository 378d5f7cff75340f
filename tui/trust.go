package tui

import (
	"context"
	"errors"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"stet/internal/text/plain"
	"stet/tui/dialog"
)

// AskTrust asks whether the project may have what it requests.
func AskTrust(ctx context.Context, requests []string) (trusted bool, err error) {
	// The list is printed, so that it can be scrolled however long it is.
	fmt.Println("This project asks to:\n  - " + plain.Visible(strings.Join(requests, "\n  - ")))
	var a standalone
	a.ask("Trust this project?", "You are asked again whenever its requests change.",
		dialog.Choice{Key: "n", Label: "No, go on without any of that"},
		dialog.Choice{Key: "y", Label: "Yes, I trust it", Do: func(string) tea.Cmd { trusted = true; return nil }})
	err = a.run(ctx)
	if a.left {
		err = errors.New("left without an answer; the project stays untrusted")
	}
	return trusted, err
}
