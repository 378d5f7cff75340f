package shell

import (
	"bytes"
	"context"
	"io"
	"slices"
	"time"

	"github.com/charmbracelet/x/ansi"
)

// keptUnseen is how much of a command's earlier output is shown when it gets the screen.
const keptUnseen = 32 << 10

// Write types keys. They are not recorded, except as the command echoes them.
func (t *Terminal) Write(keys []byte) (int, error) {
	t.process.Output.withDisplay((*display).typing)
	return t.master.Write(keys)
}

// TakeKeys lets Write work again after an Attach has ended. It comes before the next one, for keys that are typed ahead.
func (t *Terminal) TakeKeys() { _ = t.master.SetWriteDeadline(time.Time{}) }

// show passes on what the command has printed, or keeps it for when there is a screen.
func (t *Terminal) show(printed []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.screen != nil {
		_, _ = t.screen.Write(printed) // a screen that has gone ends stet
		return
	}
	t.unseen = append(t.unseen, printed...)
	if len(t.unseen) > 2*keptUnseen {
		last := t.unseen[len(t.unseen)-keptUnseen:]
		var start []byte
		t.process.Output.withDisplay(func(d *display) {
			if d.alternate {
				start = []byte(ansi.SetModeAltScreenSaveCursor)
			}
		})
		t.unseen = slices.Concat(start, last[bytes.IndexByte(last, '\n')+1:])
	}
}

// Attach shows the command on a screen in raw mode, and lets it read what is written to t. That lasts until the
// command ends, the person suspends it or ctx ends. The screen is left as a shell would want it.
func (t *Terminal) Attach(ctx context.Context, screen io.Writer) {
	select {
	case <-t.suspended: // by a signal from elsewhere, since the person has yet to see the command
	default:
	}
	t.mu.Lock()
	_, _ = screen.Write(t.unseen)
	t.screen, t.unseen = screen, nil
	t.mu.Unlock()
	if t.stopped.Load() || !startsForward { // a needless SIGCONT would cancel a Ctrl+Z that came just before it
		t.resume()
	}
	select {
	case <-t.process.Exited:
	case <-t.suspended:
		time.Sleep(lingering) // for its last words
		defer t.resume()
	case <-ctx.Done():
	}
	_ = t.master.SetWriteDeadline(time.Now()) // keys that it never read must not hold up their writer
	t.mu.Lock()
	defer t.mu.Unlock()
	t.screen = nil
	var tidy string
	t.process.Output.withDisplay(func(d *display) { tidy = d.tidy() })
	_, _ = io.WriteString(screen, tidy)
}
