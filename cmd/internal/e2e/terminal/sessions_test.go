package terminal

import (
	"strings"
	"testing"

	"stet/cmd/internal/harness/screen"
)

// threeSessions leaves two stored sessions, and stands in a third.
func threeSessions(t *testing.T) *fixture {
	d := newFixture(t, say("Use a Bloom filter."), say("Fine."), say("They ripen in autumn.")).start()
	d.send("find duplicates").see("Bloom", idle)
	d.send("go on").see("Fine.", idle)
	d.send("/label sieve").see("is now sieve")
	d.send("/new").see("new session")
	d.send("/rename Orchard notes").see("is now “Orchard notes”")
	d.send("/effort low").see("· low ·") // which starts the empty session anew
	d.send("about pears").see("autumn", idle)
	d.send("/new")
	d.ask("about plums")
	return d
}

func TestResumeSearchesAnswersAndLabelsAndPreviewsThem(t *testing.T) {
	d := threeSessions(t)
	d.send("/resume").see("2 sessions", "› Orchard notes", "you     about pears", "answer  They ripen")
	d.press("BLOOM").see("1 of 2 sessions", "› find duplicates", "answer  Use a Bloom filter.")
	d.press(screen.Ctrl('u'), "sieve").see("label   sieve")
	d.press(" quince").see("No session of this folder")
	d.press(screen.Enter, screen.Esc).see(idle)
	// Enter comes with the words, before their search has ended.
	d.send("/resume").see("2 sessions")
	d.press("bloom\r").see("resumed session")
	d.ask("more")
	d.sent("Use a Bloom filter.")
}

func TestResumeTakesATitleOrWords(t *testing.T) {
	d := threeSessions(t)
	d.send("/resume orchard NOTES").see("resumed session")
	d.send("/rename").see("This session is “Orchard notes”")
	d.send("/resume bloom filter").see("1 of 2 sessions", "› find duplicates")
}

func TestABareResumeOpensTheSearch(t *testing.T) {
	d := threeSessions(t)
	d.quit()
	d.launch("--resume")
	d.see("3 sessions")
	d.press("autumn\r").see("resumed session", "They ripen in autumn.")
	d.ask("more")
	d.sent("about pears")
}

func TestTheTreeFiltersAndLabels(t *testing.T) {
	d := twoTurns(t)
	d.ask("only talk")
	d.send("/tree").see("❯ ● only talk")
	d.press(screen.Up, screen.Up, "L", "12", screen.Enter).see("no digit")
	d.press("L", "good", screen.Enter).see("❯ ● [good] write it")
	d.press("L", "er", screen.Enter).see("❯ ● [gooder] write it")
	lacks := func(shown, hidden string) {
		t.Helper()
		d.until(shown+" without "+hidden, func(s screen.Shot) bool { return s.Shows(shown) && !s.Shows(hidden) })
	}
	d.press("fff")
	lacks("only labelled", "● change it")
	d.press("f").see("● change it")
	lacks("only changed files", "● only talk")
	d.press(screen.Esc).see("● only talk")
	d.press("q").send("/branch gooder").see("Go to the end of “write it”?")
	d.press(screen.Esc).see(idle)
	d.send("/tree").see("[gooder]")
	d.press(screen.Up, screen.Up, "L", screen.Ctrl('u'), screen.Enter)
	lacks("● write it", "[good")
}

func TestARowAndItsPreviewAgreeOnWhatTheTurnChanged(t *testing.T) {
	d := newFixture(t, create("a.txt", "one\n"), say("Wrote it."), say("Only talked."),
		bash("echo two >a.txt"), bash("echo three >a.txt"), say("Changed it.")).start()
	d.send("write it").see("Wrote it.", idle)
	d.send("talk").see("Only talked.", idle)
	d.send("change it").see("Changed it.", idle)
	d.write("a.txt", "mine\n")
	d.send("/undo").see("CONFLICT a.txt")
	d.press("b").see("Left alone")
	d.press(screen.Ctrl('u')).send("/redo").see("jumped to the end of “change it”")
	d.send("/tree").see("❯ ● change it", "1 file +1 -1", "a.txt +1 -1", "+ three")
	d.press(screen.Up).see("❯ ● talk", "Only talked.")
	d.until("no diff", func(s screen.Shot) bool { return s.Shows("Only talked.") && !strings.Contains(s.Text(), "a.txt") })
}

func TestGoingToOneOfTwoNamesOnANodeMovesThatOne(t *testing.T) {
	for name, filesStay := range map[string]bool{"at once": false, "after an undo": true} {
		t.Run(name, func(t *testing.T) {
			d := twoTurns(t)
			d.send("/branch aa").see("On the branch aa")
			d.send("/branch bb").see("On the branch bb")
			if filesStay { // so that the jump back ends on a mark below the names
				d.send("/undo").see("Conversation only")
				d.press("b").see("❯ change it")
				d.press(screen.Ctrl('u')).send("/branch aa").see("Conversation only")
				d.press("c")
			} else {
				d.send("/branch aa")
			}
			d.see("jumped to the end of “change it”", idle)
			d.ask("more")
			d.send("/tree").see("[bb] change it", "[aa] you are here")
		})
	}
}

func TestAConfirmedResetIsNoAlert(t *testing.T) {
	d := newFixture(t).start()
	d.ask("one")
	d.write("AGENTS.md", "Use tabs.\n")
	d.send("/reload").see("Reset the cache?")
	d.press("y").see("reset: instructions reloaded")
	d.ask("two")
	d.send("/cache").until("the price, and no alert", func(s screen.Shot) bool { return s.Shows("Your reset cost $") && !s.Shows("Cache lost") })
}

func TestTheTreeSearchesPastATitle(t *testing.T) {
	long := strings.Repeat("some words ", 30)
	d := newFixture(t, say("One."), say(long+"walrus"), say("Three.")).start()
	d.send("first "+long+"Zebra").see("One.", idle)
	d.send("second").see("walrus", idle)
	d.send("third").see("Three.", idle)
	d.send("/tree").see("❯ ● third")
	d.press("/zebra").until("only the first turn shows", func(s screen.Shot) bool { return s.Shows("❯ ● first") && !s.Shows("● third") })
	d.press(screen.Ctrl('u'), "walrus").until("only the answer shows", func(s screen.Shot) bool {
		return s.Shows("walrus") && !s.Shows("● first") && !s.Shows("Nothing matches")
	})
}
