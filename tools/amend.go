package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"stet/internal/text/linediff"
	"stet/internal/text/plain"
	"stet/store/checkpoint"
	"stet/store/effect"
)

const (
	maxShownDiff = 4000   // of what a hook did to the file that the model has just changed
	maxHookText  = 10_000 // of a hook's words
	maxDraft     = 1 << 20
	maxDrafts    = 32
)

// Record runs the person's hooks under a checkpoint, and names the files that changed meanwhile.
func (x *Executor) Record(ctx context.Context, caller Caller, hooks func()) (changed []string) {
	c := call{Executor: x, Caller: caller}
	var mu sync.Mutex // another call's scan may deliver the changes
	c.Changed = func(d checkpoint.Delta) {
		if caller.Changed != nil {
			caller.Changed(d)
		}
		mu.Lock()
		defer mu.Unlock()
		for _, change := range d.Changes {
			if !change.Ignored && !strings.HasPrefix(change.Path+"/", ".git/") {
				changed = append(changed, change.Path)
			}
		}
	}
	// A hook may be a guard, so it runs even if nothing can be recorded.
	recording, err := c.startRecording(ctx, false, true)
	hooks()
	if err == nil {
		_ = recording.Close() // what fails is listed as skipped
	}
	mu.Lock()
	defer mu.Unlock()
	return slices.Compact(slices.Sorted(slices.Values(changed)))
}

// Amend is Record for the hooks that follow a call. It gives what the model must hear of their changes, and brings
// what out says that the model knows up to date.
func (x *Executor) Amend(ctx context.Context, caller Caller, out *Outcome, hooks func()) (told string) {
	seen, name := out.Effect.Seen, ""
	if seen != nil && seen.How == effect.Changed && !out.Failed {
		name = x.display(seen.Path)
		plainHooks := hooks
		hooks = func() { told = x.followFile(ctx, caller, seen, plainHooks) }
	}
	others := slices.DeleteFunc(x.Record(ctx, caller, hooks), func(path string) bool { return path == name })
	if len(others) > listed {
		others = append(others[:listed], "and more")
	}
	if len(others) > 0 {
		told = joinLines(told, "[changed while hooks ran: "+strings.Join(others, ", ")+"]")
	}
	return told
}

// followFile runs hooks that may change the file which a call has just written, as a formatter does.
func (x *Executor) followFile(ctx context.Context, caller Caller, seen *effect.Seen, hooks func()) (told string) {
	before, after := original{path: seen.Path}, original{path: seen.Path}
	loaded := before.load() == nil && before.hash == seen.Hash
	// This one file is recorded even where the project is too large to scan.
	once := sync.OnceFunc(hooks)
	_, _ = call{Executor: x, Caller: caller, remarks: new(string)}.track(ctx, seen.Path, func() (Outcome, error) { once(); return Outcome{}, nil })
	once()
	name := x.display(seen.Path)
	switch {
	case !loaded || after.load() != nil || after.hash == before.hash:
		return ""
	case after.info == nil:
		return "[a hook then removed " + name + "]"
	}
	x.drafts.follow(seen.Path, before, after.hash)
	lines := compare(name, before.text, replaceAll(before.text, after.text))
	if len(lines.diff) > maxShownDiff || plain.Binary(after.text) {
		return fmt.Sprintf("[a hook then changed %s (+%d -%d); edit still finds the text as you left it]", name, lines.added, lines.removed)
	}
	seen.Hash = after.hash
	if seen.Base == "" {
		seen.To = linediff.Count(after.text)
	} else {
		seen.Splices = append(seen.Splices, lines.splices...)
	}
	_, hunks, _ := strings.Cut(lines.diff, "\n@@")
	return "[a hook then changed " + name + ":]\n" + strings.TrimSuffix("@@"+hunks, "\n")
}

// Sendable makes a hook's words fit to send: blanked, and shortened with the whole saved.
func (x *Executor) Sendable(text string) string {
	text = x.clean(text)
	return x.shorten(new(effect.Record), text, text, maxHookText)
}

// Extend adds lines to a result, and keeps the promises of Outcome.
func (x *Executor) Extend(out *Outcome, lines ...string) {
	x.bound(out, joinLines(append([]string{out.Text}, lines...)...))
}
