package oauth

import (
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/charmbracelet/x/term"

	"stet/internal/files/realpath"
)

// OpenBrowser may do nothing, so the address must be shown too. Without a desktop, xdg-open would take the terminal.
func OpenBrowser(address string) {
	name := os.Getenv("BROWSER")
	switch {
	case name != "":
	case !term.IsTerminal(os.Stdout.Fd()):
		return
	case runtime.GOOS == "darwin" && os.Getenv("SSH_CONNECTION") == "":
		name = "open"
	case os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "":
		name = "xdg-open"
	default:
		return
	}
	if !strings.Contains(name, "/") {
		name, _ = realpath.Program(name, realpath.Of("."))
	}
	go func() { _ = exec.Command(name, address).Run() }()
}
