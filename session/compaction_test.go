package session_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"strings"
	"testing"
	"time"

	"stet/internal/llm/sim"
	"stet/session"
	"stet/store"
)

func pngOf(t *testing.T, side int) string {
	var out bytes.Buffer
	check(t, png.Encode(&out, image.NewGray(image.Rect(0, 0, side, side))))
	return out.String()
}

func summarising(p *sim.Prompt) bool {
	return strings.Contains(p.Tail(), "Summarise this conversation")
}

// work has the model print so many distinct texts in one turn, and answer summary requests with summary.
func (d *fixture) work(prompt string, steps, tokens int, summary sim.Reply) (session.Answer, error) {
	step := 0
	d.sim.Set(func(o *sim.Options) {
		o.Script = func(p *sim.Prompt) sim.Reply {
			if summarising(p) {
				return summary
			}
			step++
			if step > steps {
				return says("Finished.")
			}
			name := fmt.Sprint(prompt[1:4], step)
			d.write(name, prose(name, tokens))
			return does(bash("cat " + name))
		}
	})
	return d.try(prompt)
}

func (d *fixture) compactions() (found []*store.Body) {
	for _, n := range d.Tree().Nodes() {
		if n.Kind == store.KindCompaction {
			body, err := d.Tree().Body(n.ID)
			check(d.t, err)
			found = append(found, body)
		}
	}
	return found
}

func (d *fixture) peak() (tokens int) {
	for _, e := range d.steps() {
		tokens = max(tokens, e.Prompt.Tokens())
	}
	return tokens
}

func TestNothingIsTrimmedUnderTheBudget(t *testing.T) {
	d := start(t, sonnet, "context_budget = 400000")
	for turn := range 4 {
		_, err := d.work(fmt.Sprint("job", turn), 10, 5500, sim.Reply{})
		check(t, err)
	}
	d.linear()
	d.quiet()
}

func TestCompactionInMidTurnKeepsWhatMattersAndReadsTheCache(t *testing.T) {
	eachWire(t, func(t *testing.T, model string) {
		d := start(t, model, "context_budget = 40000")
		check(t, d.Pin(store.Pin{Text: "Never touch  vendor/."}))
		d.say("First request: mind the commas.", does(sim.Call{Tool: "todo", Args: `{"items":[{"status":"active","text":"Polish the parser"}]}`}), says("Yes."))
		d.skill("long", "", "Work by THE SKILL.")
		answer, err := d.work("/long job.", 30, 2500, says("THE SUMMARY"))
		check(t, err)
		if answer.Text != "Finished." || len(d.compactions()) < 2 || d.peak() > 40000 {
			t.Fatalf("%q after %d compactions, peak %d", answer.Text, len(d.compactions()), d.peak())
		}
		steps := d.steps()
		for i, e := range steps {
			if !summarising(e.Prompt) {
				continue
			}
			check(t, e.Prompt.Extends(steps[i-1].Prompt))
			next := steps[i+1].Prompt
			if e.Read < steps[i-1].Prompt.Tokens()-2200 || next.Tokens() > 40000/3 {
				t.Errorf("the summary read %d of %d, and left %d", e.Read, e.Prompt.Tokens(), next.Tokens())
			}
			for _, kept := range []string{"THE SUMMARY", "mind the commas", "THE SKILL", "/long job.", "Polish the parser", "Never touch  vendor/.", "Mode: yolo"} {
				if !next.Contains(kept) {
					t.Errorf("%q was lost", kept)
				}
			}
		}
		for _, n := range d.Tree().Nodes() {
			if n.Kind == store.KindCompaction {
				texts := ""
				check(t, d.Tree().Bodies([]*store.Node{d.Tree().Node(n.Parent), n}, func(_ *store.Node, b *store.Body) {
					if !strings.Contains(b.Text(), texts) {
						t.Error("the result that the model had not acted on was cut")
					}
					texts = strings.TrimSpace(b.Text())
				}))
			}
		}
		d.quiet()
		d.billed()
	})
}

func TestCompactionWaitsUntilItPaysOrMust(t *testing.T) {
	for name, c := range map[string]struct{ steps, tokens, atLeast, atMost int }{
		"many small steps": {200, 450, 72_000, 85_000},
		"few large steps":  {12, 9000, 88_000, 100_000},
	} {
		t.Run(name, func(t *testing.T) {
			d := start(t, sonnet, "context_budget = 100000")
			_, err := d.work("Long job.", c.steps, c.tokens, says("Summary."))
			check(t, err)
			if len(d.compactions()) != 1 || d.peak() < c.atLeast || d.peak() > c.atMost {
				t.Errorf("%d compactions, peak %d", len(d.compactions()), d.peak())
			}
		})
	}
}

func TestABadSummaryIsNeverUsed(t *testing.T) {
	for name, bad := range map[string]sim.Reply{
		"cut": {Text: "BAD BAD BAD", CutAtLimit: true}, "empty": {}, "a call": {Text: "BAD", Calls: []sim.Call{bash("touch ran")}},
	} {
		t.Run(name, func(t *testing.T) {
			d := start(t, sonnet, "[models.\"anthropic/claude-sonnet-5-5\"]\nwindow = 40000")
			_, err := d.work("Tiny job.", 1, 100, bad)
			check(t, err)
			if _, err := d.Compact(t.Context(), ""); err == nil || len(d.compactions()) > 0 {
				t.Fatalf("/compact gave %v", err)
			}
			// Where the window would be passed, the work goes on from the requests and the last steps alone.
			_, err = d.work("Long job.", 20, 2500, bad)
			check(t, err)
			if len(d.compactions()) == 0 || d.last().Prompt.Contains("BAD") || d.file("ran") != "absent" || d.peak() > 40000 {
				t.Errorf("%d compactions, peak %d", len(d.compactions()), d.peak())
			}
		})
	}
}

func TestAWindowSmallerThanExpectedIsSurvived(t *testing.T) {
	eachWire(t, func(t *testing.T, model string) {
		d := start(t, model, "")
		d.tolerant = true
		d.sim.Set(func(o *sim.Options) { o.Window = 90_000 })
		answer, err := d.work("Long job.", 30, 6000, says("Summary."))
		check(t, err)
		if answer.Text != "Finished." || len(d.compactions()) == 0 {
			t.Errorf("%q after %d compactions", answer.Text, len(d.compactions()))
		}
		if answer, err = d.try(prose("huge", 95_000)); err == nil || answer.Kept {
			t.Errorf("a prompt larger than the window gave %+v, %v", answer, err)
		}
		d.say("A small one.")
	})
}

func TestAPromptThatOverflowsIsSentWholeAfterACompaction(t *testing.T) {
	eachWire(t, func(t *testing.T, model string) {
		d := start(t, model, "")
		d.tolerant = true
		d.sim.Set(func(o *sim.Options) { o.Window = 30_000 })
		d.say(prose("history", 20_000))
		prompt := prose("large", 12_000)
		if answer := d.say(prompt, says("Summary."), says("Read.")); answer.Text != "Read." || !answer.Kept || len(d.compactions()) != 1 {
			t.Errorf("%+v after %d compactions", answer, len(d.compactions()))
		}
		d.tailHas(strings.TrimSpace(prompt))
	})
}

func TestManyImagesNeverMakeASessionUnusable(t *testing.T) {
	d := start(t, "anthropic/claude-haiku-4-5", "")
	var calls []sim.Call
	for i := range 120 {
		d.write(fmt.Sprint(i, ".png"), pngOf(t, 20+i))
		calls = append(calls, call("read", "file", fmt.Sprint(i, ".png")))
	}
	d.write("0.png", pngOf(t, 3000))
	d.say("Look.", does(calls[:10]...), does(calls[10:]...))
	d.say("And now?")
	if len(d.compactions()) != 1 {
		t.Errorf("%d compactions", len(d.compactions()))
	}
}

func TestRecallAndRewindReachWhatCompactionLeftOut(t *testing.T) {
	d := start(t, sonnet, "")
	d.write("notes", prose("early", 1000)+"the codeword is ZEBRA\n"+prose("late", 1000))
	d.say("Read.", does(call("read", "file", "notes"), bash("seq 100000 140000 | sed 's/120000/the QUAGGA line/'")), says("Read."))
	before := d.say("Anything else?").Node
	d.sim.Queue(says("Summary."))
	_, err := d.Compact(t.Context(), "the parser")
	check(t, err)
	d.tailHas("Focus on: the parser")
	for query, want := range map[string]string{"Codeword zebra": "is ZEBRA", "quagga": "QUAGGA line", "#4": "is ZEBRA", "okapi": "Nothing", "#999": "no #999"} {
		d.say("Recall.", does(call("recall", "query", query)), says("Found."))
		if !strings.Contains(d.result(), want) {
			t.Errorf("recall %q gave %s", query, d.result())
		}
	}
	d.say("Again.", does(call("read", "file", "notes")), says("Read."))
	if !strings.Contains(d.result(), "ZEBRA") {
		t.Errorf("a read pointed across the compaction: %s", d.result())
	}
	d.jump(d.Jumps().To(before))
	d.say("Undone.")
	check(t, d.last().Prompt.Extends(d.steps()[2].Prompt))
}

func TestUndoTakesBackACompactionAlone(t *testing.T) {
	d := start(t, sonnet, "")
	end := d.turn("printf one > a")
	d.sim.Queue(says("Summary."))
	_, err := d.Compact(t.Context(), "")
	check(t, err)
	d.jump(d.Jumps().Undo())
	if d.Tree().Head() != end {
		t.Errorf("the head is %d, want %d", d.Tree().Head(), end)
	}
	d.want("a", "one")
}

func TestALargeColdContextIsOfferedCompaction(t *testing.T) {
	d := start(t, sonnet, "keep_alive = false")
	d.say(prose("trunk", 60_000))
	if d.Status().Offer != nil {
		t.Error("offered while warm")
	}
	d.clock.pass(time.Hour)
	if st := d.Status(); st.Offer == nil || *st.Offer.Cost <= *st.Outlook.Cost || *st.Offer.PerStep <= 0 {
		t.Errorf("status %+v", st)
	}
}
