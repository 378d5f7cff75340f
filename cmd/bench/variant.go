package main

import (
	"math/rand/v2"
	"slices"
	"time"

	"stet/internal/llm"
	"stet/session/notice"
)

// variant is an agent that does the same work as stet, but for one habit.
type variant struct {
	name        string
	rewrite     func(*draft)
	noKeepAlive bool
}

// draft is a request that a variant may alter. It must replace a message, not change it in place.
type draft struct {
	llm.Prefix
	messages []llm.Message
	now      time.Time
	turn     int // counts the prompts so far
}

func mistakes() []variant {
	return []variant{
		{name: "a clock in the system prompt", rewrite: func(d *draft) { d.System = d.clock() + "\n" + d.System }},
		{name: "unsorted tools", rewrite: shuffleTools},
		{name: "pruning old results", rewrite: prune},
		{name: "cleaning out old notices", rewrite: passingNotice},
		{name: "no keep-alive", rewrite: func(*draft) {}, noKeepAlive: true},
	}
}

func (d *draft) clock() string { return "The time is " + d.now.Format(time.RFC3339) + "." }

// prompt gives the place of the nth prompt from the end, or -1.
func (d *draft) prompt(n int) int {
	for i, m := range slices.Backward(d.messages) {
		if input, ok := m.(*llm.Input); ok && input.Text != "" {
			n--
			if n == 0 {
				return i
			}
		}
	}
	return -1
}

// results gives new text to the results before a place.
func (d *draft) results(before int, text func(*llm.Result) string) {
	for i, m := range d.messages[:max(before, 0)] {
		if r, ok := m.(*llm.Result); ok {
			changed := *r
			changed.Text = text(r)
			if changed.Text != r.Text {
				d.messages[i] = &changed
			}
		}
	}
}

// shuffleTools lists them in a new order for each prompt, as a registry kept in a hash map would.
func shuffleTools(d *draft) {
	d.Tools = slices.Clone(d.Tools)
	rand.New(rand.NewPCG(uint64(d.turn), 0)).Shuffle(len(d.Tools), func(i, j int) { d.Tools[i], d.Tools[j] = d.Tools[j], d.Tools[i] })
}

// prune keeps the results of the last three prompts.
func prune(d *draft) {
	d.results(d.prompt(3), func(*llm.Result) string { return "[Old result cleared]" })
}

// passingNotice sends a notice with the newest prompt, and leaves it out once there is a newer one.
func passingNotice(d *draft) {
	if i := d.prompt(1); i >= 0 {
		input := *d.messages[i].(*llm.Input)
		input.Context += notice.Wrap("This is the newest request.")
		d.messages[i] = &input
	}
}
