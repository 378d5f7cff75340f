package chat

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

// OllamaWindow is the context size that Ollama has loaded a model with, or 0.
func OllamaWindow(ctx context.Context, e llm.Endpoint, id string) int {
	var running struct {
		Models []struct {
			Name   string `json:"name"`
			Window int    `json:"context_length"`
		} `json:"models"`
	}
	if wire.Fetch(ctx, e, wire.RootURL(e, "/api/ps"), nil, &running) != nil {
		return 0
	}
	for _, m := range running.Models {
		if strings.TrimSuffix(m.Name, ":latest") == strings.TrimSuffix(id, ":latest") {
			return m.Window
		}
	}
	return 0
}

// checkTruncation compares the estimated size of a prompt with what the server says it has read.
func (f Format) checkTruncation(ctx context.Context, sent, read int) error {
	if read == 0 || read >= sent {
		return nil
	}
	// The estimate may just be high, so the window decides. Without a sure one, only a gross gap counts.
	loaded := OllamaWindow(ctx, f.endpoint, f.model.ID)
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
