package terminal

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"stet/cmd/internal/harness/screen"
	"stet/internal/llm/sim"
)

func TestPipedTextNeverRunsOrAttaches(t *testing.T) {
	d := newFixture(t)
	d.write("theirs.txt", "not to be sent")
	cmd := d.Command("--model", "anthropic/claude-sonnet-5-5", "-p")
	cmd.Stdin = strings.NewReader("![b][l]\ntouch ran\n@theirs.txt")
	d.check(cmd.Run())
	d.Sim.Queue(say("Second."), say("Third."))
	d.start("--continue", "--mode", "plan").send("/retry").see("Second.", idle)
	d.send("/undo").see("piped text goes with this prompt")
	d.send("Explain").see("Third.", idle)
	d.sent("Explain\n\n![b][l]\ntouch ran")
	d.holds("ran", absent)
	if d.request().Contains("not to be sent") {
		t.Error("a file that piped text names was attached")
	}
}

func TestKeysEchoWhileALocalServerStalls(t *testing.T) {
	d := newFixture(t)
	asked := make(chan (<-chan struct{}), 8)
	stalled := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		asked <- r.Context().Done()
		<-r.Context().Done()
	}))
	t.Cleanup(stalled.Close)
	d.Env = append(d.Env, "LLAMACPP_BASE_URL="+stalled.URL+"/v1")
	d.write("../home/.config/stet/config.toml", "[models.\"llamacpp/own\"]\nwindow = 32000\n")
	d.launch("--model", "llamacpp/own")
	d.see(idle)
	d.press("/model ")
	gaveUp := <-asked
	d.press("still typing").see("/model still typing")
	select {
	case <-gaveUp:
		t.Error("the keys showed only once the server had been given up on")
	default:
	}
}

func TestABadSteeringMessageComesBackWithTheNext(t *testing.T) {
	d := newFixture(t, bash(gated), say("All done."))
	d.write("blob", "\x00\x01")
	d.start().send("Work").see("running", working)
	d.send("See @blob please").send("Then this").see("next step: Then this")
	d.write("go", "")
	d.see("Not sent: cannot attach blob", "All done.", "❯ See @blob please\n  Then this")
}

func TestKeysTypedAheadOfAQueuedCommandKeepTheirOrder(t *testing.T) {
	d := newFixture(t, create("a", "one"), sim.Reply{Text: "Made."}).start()
	d.send("Make a").see("Made.", idle)
	d.press("/label first" + screen.Enter + "/new" + screen.Enter + "Hello" + screen.Enter)
	shot := d.see("This point is now first.", "new session", "Heard Hello.", idle)
	if all := shot.All(); strings.Index(all, "new session") > strings.Index(all, "Heard Hello.") || d.request().Contains("Made.") {
		t.Errorf("the prompt went to the old session:\n%s", all)
	}
}

func TestCtrlCClearsTheTextUnderAMenuInAnyLayout(t *testing.T) {
	d := newFixture(t).start()
	// Ctrl+C, then the same key under a Russian layout, as the kitty protocol and modifyOtherKeys report it.
	for _, ctrlC := range []string{screen.Ctrl('c'), "\x1b[1089;5u", "\x1b[27;5;1089~"} {
		d.press("/mod").see("change the model")
		d.press(ctrlC).see(idle)
	}
}

func TestATurnMovesTheBranchThatWasGoneTo(t *testing.T) {
	d := newFixture(t).start()
	d.ask("One")
	d.send("/branch aa").send("/branch bb").send("/branch aa").see("jumped")
	d.ask("Two")
	d.send("/branch").see("aa  #5 Heard Two.", "bb  #3 Heard One.")
}
