package tools

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"stet/internal/text/plain"
	"stet/tools/permit"
	"stet/tools/sandbox"
)

// maxNotes bounds what one result says of the sandbox.
const maxNotes = 8

const blockPrefix = "the sandbox blocked "

// A guard goes with one command for as long as it runs. It asks the person when the command needs more than the
// sandbox gives, and remembers what was blocked. It is safe for concurrent use.
type guard struct {
	call
	script      string
	level       sandbox.Level
	scope       sandbox.Scope
	closedPorts []uint16 // the person's, where the sandbox has their loopback
	run         *sandbox.Run
	deletes     bool
	watched     bool
	reviewing   sync.Mutex

	asking       singleflight.Group
	firstSetting sync.Map // by a folder of settings, the first file in it that was asked about

	mu       sync.Mutex
	answers  map[string]bool // by the reason of the question
	notes    []string
	hints    []string
	reported int      // how many of notes a result has carried
	blocked  []string // short names of what was blocked since the last result
	open     int      // questions that await an answer
	since    time.Time
	paused   time.Duration
}

// allows obeys a decision about something that the running command needs, which what names in a few words. The
// person is asked each question once for a command, and a refusal is noted for the result.
func (g *guard) allows(ctx context.Context, d permit.Decision, what string) bool {
	if d.Verdict == permit.Allow {
		return true
	}
	allowed, _, _ := g.asking.Do(d.Reason, func() (any, error) {
		g.mu.Lock()
		allowed, answered := g.answers[d.Reason]
		g.mu.Unlock()
		if answered {
			return allowed, nil
		}
		return g.ask(ctx, d, what), nil
	})
	return allowed.(bool)
}

func (g *guard) ask(ctx context.Context, d permit.Decision, what string) bool {
	defer g.pause()()
	asker := g.call
	asker.StandIn = nil         // it answers for the call, not for what the command needs on the way
	asker.remarks = new(string) // the call that started a job has returned long ago
	d.Heading = cmp.Or(d.Heading, "Let the running command go on?")
	err := asker.obey(ctx, d, g.script, "")
	if *asker.remarks != "" {
		g.note(strings.Trim(*asker.remarks, "[]"))
	}
	if err != nil && ctx.Err() != nil {
		return false // withdrawn, not answered
	}
	if err != nil {
		g.block(what, err.Error())
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.answers == nil {
		g.answers = map[string]bool{}
	}
	g.answers[d.Reason] = err == nil
	return err == nil
}

// pause stops the command's clock until resume is called.
func (g *guard) pause() (resume func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.open == 0 {
		g.since = time.Now()
	}
	g.open++
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.open--
		if g.open == 0 {
			g.paused += time.Since(g.since)
		}
	}
}

// waited is how long the command has waited for the person so far.
func (g *guard) waited() time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.open > 0 {
		return g.paused + time.Since(g.since)
	}
	return g.paused
}

// block notes that the sandbox kept the command from something.
func (g *guard) block(what, why string) {
	if g.note(blockPrefix + what + ": " + why) {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.blocked = append(g.blocked, what)
	}
}

// note adds a line to the command's next result, and reports whether it is new.
func (g *guard) note(text string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.notes)-g.reported > maxNotes || slices.Contains(g.notes, text) {
		return false
	}
	g.notes = append(g.notes, text)
	return true
}

func (g *guard) hasNoted(name string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.ContainsFunc(g.notes, func(text string) bool { return strings.Contains(text, name) })
}

// report adds the new notes to a result's text, for the model, and what was blocked to its summary, for the person.
func (g *guard) report(out *Outcome) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for i, text := range g.notes[g.reported:] {
		if i == maxNotes {
			text = "and more of the kind"
		}
		out.Text = joinLines(out.Text, "["+text+"]")
		if strings.HasPrefix(text, blockPrefix) {
			out.Effect.Blocks = append(out.Effect.Blocks, g.clean(text))
		}
	}
	if len(g.blocked) > 0 {
		summary := out.Effect.Summary + ", sandbox blocked " + plain.Line(g.Redact(strings.Join(g.blocked, ", ")), 120)
		out.Effect.Summary = strings.TrimPrefix(summary, ", ")
	}
	g.reported, g.blocked = len(g.notes), nil
}
