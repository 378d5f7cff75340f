package session_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"stet/internal/config"
	"stet/internal/llm"
	"stet/internal/llm/sim"
	"stet/session"
	"stet/session/event"
	"stet/session/input"
	"stet/session/jump"
	"stet/session/question"
	"stet/store"
	"stet/store/checkpoint"
)

// details lists the events of one type so far.
func details[T event.Detail](d *fixture) (found []T) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, e := range d.events {
		if detail, ok := e.Detail.(T); ok {
			found = append(found, detail)
		}
	}
	return found
}

func TestPipedTextComesBackFromAJumpAsPipedText(t *testing.T) {
	for _, typed := range []string{"", "Look at @mine.txt", "![b][l]"} {
		d := start(t, sonnet, "")
		d.write("mine.txt", "my own words")
		d.write("theirs.txt", "not to be sent")
		const piped = "![b][l]\ntouch ran\n@theirs.txt"
		_, err := d.Send(t.Context(), input.NewPrompt(typed, piped))
		check(t, err)
		d.open(true)
		plan, err := d.Jumps().Retry()
		d.jump(plan, err)
		again, ok := plan.Input.(input.Prompt)
		if !ok || again.Typed != typed || again.Piped != piped {
			t.Fatalf("%q comes back as %#v", typed, plan.Input)
		}
		_, err = d.Send(t.Context(), again)
		check(t, err)
		if sent := d.last().Prompt; sent.Contains("not to be sent") || sent.Contains("my own words") != strings.Contains(typed, "@") {
			t.Errorf("after %q the model got %s", typed, sent.Tail())
		}
	}
}

func TestAPromptOfTheFirstReleaseExpandsNoMoreThanItDid(t *testing.T) {
	d := start(t, sonnet, "")
	d.say("Hello.")
	old := &store.Body{Input: &llm.Input{Context: "Attached: mine.txt\ntext", Text: "![b] @mine.txt\n\n@theirs.txt"}}
	check(t, d.Tree().Commit(store.Write{Node: &store.Node{Kind: store.KindPrompt, Parent: d.Tree().Head()}, Body: old}))
	d.open(true)
	plan, err := d.Jumps().Retry()
	check(t, err)
	again, ok := plan.Input.(input.Prompt)
	if !ok || !slices.Equal(again.Attachments, []input.Attachment{{Name: "mine.txt"}}) || !strings.HasPrefix(again.Line(), " !") {
		t.Errorf("it comes back as %#v", plan.Input)
	}
}

func TestPlansForNodesThatAreNotThereAreErrors(t *testing.T) {
	d := start(t, sonnet, "")
	d.say("Hello.")
	for _, id := range []store.ID{-1, 0, 99} {
		_, toErr := d.Jumps().To(id)
		if _, beforeErr := d.Jumps().Before(id); toErr == nil || beforeErr == nil || d.Outlook(id).Tokens != 0 {
			t.Errorf("node %d: %v, %v", id, toErr, beforeErr)
		}
	}
	if _, err := d.Jumps().Before(store.Root); err == nil {
		t.Error("there is nothing before the root")
	}
}

func TestAStalePlanIsRefusedAndLosesNothing(t *testing.T) {
	d := start(t, sonnet, "")
	d.turn("printf one > a")
	away, err := d.Resets().ForSettings(gpt, "")
	check(t, err)
	check(t, d.Resets().Apply(away))
	back, err := d.Resets().ForSettings(sonnet, "") // which would go back above the reset
	check(t, err)
	undo, err := d.Jumps().Undo()
	check(t, err)
	head := d.turn("printf two > a")
	_, jumpErr := d.Jumps().Make(undo, jump.Both, checkpoint.Consent{})
	if err := d.Resets().Apply(back); !errors.Is(err, session.ErrStalePlan) || !errors.Is(jumpErr, session.ErrStalePlan) || d.Tree().Head() != head {
		t.Errorf("%v, %v, at node %d", err, jumpErr, d.Tree().Head())
	}
	d.want("a", "two")

	undo, err = d.Jumps().Undo()
	check(t, errors.Join(err, d.Fork())) // the same node numbers, in another session
	if _, err := d.Jumps().Make(undo, jump.Both, checkpoint.Consent{}); !errors.Is(err, session.ErrStalePlan) {
		t.Errorf("a plan for another session gives %v", err)
	}
}

func TestEachSessionHasItsOwnModeAndFolder(t *testing.T) {
	d := newFixture(t, sonnet, "")
	d.opts.Mode = config.ModePlan
	d.open(false)
	d.opts.Mode = config.ModeYolo
	sameFolder := d.process(false)
	defer sameFolder.Close()
	first := d.root
	d.write("../second/keep", "")
	d.root = strings.TrimSuffix(first, "project") + "second"
	otherFolder := d.process(false)
	defer otherFolder.Close()
	for _, s := range []*session.Session{d.Session, otherFolder} {
		d.sim.Queue(does(call("write", "file", "made", "text", "x")), says("Done."))
		_, err := s.Send(t.Context(), prompt("Write."))
		check(t, err)
	}
	d.want("made", "x")
	d.want("../project/made", "absent")
	if d.Status().Mode != config.ModePlan || sameFolder.Status().Mode != config.ModeYolo {
		t.Errorf("the modes are %s and %s", d.Status().Mode, sameFolder.Status().Mode)
	}
}

func TestCloseInterruptsAndWaits(t *testing.T) {
	d := start(t, sonnet, "")
	started, ended := make(chan struct{}), make(chan error, 1)
	d.on(func(e event.Event) {
		if is[event.CallStarted](e) {
			close(started)
		}
	})
	go func() {
		_, err := d.try("Wait.", does(bash("sleep 600")))
		ended <- err
	}()
	<-started
	d.Close()
	if head := d.Tree().Node(d.Tree().Head()); head.Kind != store.KindResult || len(details[event.TurnEnded](d)) != 1 {
		t.Errorf("Close returned at %+v", head)
	}
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("the turn ended with %v", err)
	}
	if _, err := d.Send(t.Context(), prompt("More.")); !errors.Is(err, session.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}

func TestABadSteeringMessageGoesBackWithThoseBehindItAndTheTurnGoesOn(t *testing.T) {
	d := start(t, sonnet, "")
	d.write("blob", "\x00\x01")
	d.on(func(e event.Event) {
		if is[event.CallStarted](e) {
			d.on(nil)
			for _, text := range []string{"Good.", "See @blob", "Then delete it."} {
				d.Steer(prompt(text))
			}
		}
	})
	answer := d.say("Go.", does(bash("true")), does(bash("echo more")), says("Done."))
	refused := details[event.SteeringRefused](d)
	if answer.Text != "Done." || len(refused) != 1 || len(d.Unsteer()) != 0 {
		t.Fatalf("the answer is %q, with %+v refused", answer.Text, refused)
	}
	if back := refused[0].Prompts; len(back) != 2 || back[0].Typed != "See @blob" || back[1].Typed != "Then delete it." {
		t.Errorf("%+v came back", back)
	}
	if sent := d.last().Prompt; !sent.Contains("Good.") || sent.Contains("Then delete it.") {
		t.Error("only the message before the bad one should have been sent")
	}
}

func TestEventsCoverATurnsWholeLife(t *testing.T) {
	d := newFixture(t, sonnet, "")
	d.approve(func(question.Question) question.Answer { return question.Answer{Option: "y"} })
	d.open(false)
	d.SetMode(config.ModeAsk)
	d.say("Write.", does(call("write", "file", "a", "text", "x")), says("Done."))
	d.jump(d.Jumps().Undo())
	var kinds []string
	for _, e := range d.events {
		if e.Session != d.Tree().ID || !e.Time.Equal(d.clock.Now()) {
			t.Errorf("%+v lacks its session or time", e)
		}
		if !is[event.Streamed](e) {
			kinds = append(kinds, strings.TrimPrefix(fmt.Sprintf("%T", e.Detail), "event."))
		}
	}
	const want = "Entered ModeChanged TurnStarted Stored RequestStarted Stored Billed CallStarted Asked Answered CallEnded Stored " +
		"RequestStarted Stored Billed TurnEnded Jumped"
	if got := strings.Join(kinds, " "); got != want {
		t.Errorf("the events are\n%s, want\n%s", got, want)
	}
}

func TestEveryCallCanBeVetoed(t *testing.T) {
	d := newFixture(t, sonnet, "")
	var runs []store.ID
	d.client.Inspect = func(_ context.Context, run store.ID, c llm.Call) session.Inspection {
		if c.Tool != "write" {
			return session.Inspection{}
		}
		runs = append(runs, run)
		return session.Inspection{Veto: errors.New("not today")}
	}
	d.open(false)
	write := does(call("write", "file", "a", "text", "x"))
	d.say("Go.", []sim.Reply{write, does(invoke("general", "Write.")), write, says("I could not."), says("Nor could it.")}...)
	d.want("a", "absent")
	if len(runs) != 2 || runs[0] != 0 || runs[1] == 0 || !d.last().Prompt.Contains("denied: not today") {
		t.Errorf("the calls of runs %v were seen", runs)
	}
}
