package chat

import (
	"cmp"
	"context"
	"fmt"

	"stet/internal/llm/provider/wire"
)

// checkTruncation compares the estimated size of a prompt with what the server says it has read.
func (f Format) checkTruncation(ctx context.Context, sent, read int) error {
	if read == 0 || read >= sent {
		return nil
	}
	// The estimate may just be high, so the window decides. Without a sure one, only a gross gap counts.
	loaded := f.LoadedWindow(ctx)
	window := cmp.Or(loaded, f.model.Window)
	if window == 0 || sent <= window {
		if loaded > 0 || read > sent/2 {
			return nil
		}
		window = 0
	}
	return wire.Overflow(fmt.Sprintf("the server read only %d of about %d tokens and dropped the oldest messages", read, sent),
		"Restart it with a larger OLLAMA_CONTEXT_LENGTH, or use /compact.", window)
}
