package cli_test

import "testing"

func TestATitleIsListedAndNamesItsSession(t *testing.T) {
	u := newUser(t)
	u.ok("-p", "Hello!")
	u.ok("-p", "Sort the invoices", "-c")
	holds(t, u.ok("sessions"), "TITLE", "Sort the invoices")
	u.ok("-p", "/rename Tax  return", "-c")
	u.ok("-p", "Another matter")
	holds(t, u.ok("sessions", "--json"), `"title":"Tax return"`, `"title":"Another matter"`)
	for _, args := range [][]string{{"--resume", "tax return"}, {"--resume=Tax return"}, {"-r", "Tax return"}} {
		u.ok(append(args, "-p", "More")...)
		equal(t, "the history is the session's", u.last().Contains("Sort the invoices"), true)
	}
	holds(t, u.ok("sessions", "rename", "Tax return", "Paid", "up"), "is now “Paid up”")
	u.fails(1, "no session", "stats", "Tax return")
	u.ok("-p", "/rename paid up")
	u.ok("-p", "Third")
	u.ok("-p", "/rename paid up", "-c")
	u.fails(1, "is the title of", "sessions", "rm", "Paid up")
}

func TestABareResumeNeedsAScreen(t *testing.T) {
	u := newUser(t)
	u.ok("-p", "One")
	for _, args := range [][]string{{"-p", "Two", "--resume"}, {"-r", "-p", "Two"}, {"Two", "-pr"}, {"--resume"}} {
		u.fails(2, "--resume needs an ID", args...)
	}
	u.fails(2, "--resume is empty", "-p", "Two", "--resume", "")
	equal(t, "requests", len(u.Sim.Ledger()), 1)
}
