package cli

import "testing"

func TestJobsAndAgentsAreListedWithoutAScreen(t *testing.T) {
	u := newUser(t)
	holds(t, u.ok("-p", "/jobs"), "Background jobs: none.")
	u.fails(1, "there is no job 1", "-p", "/jobs stop 1")
	u.will(call("invoke_skill", "skill", "explore", "task", "find it"), call("glob", "pattern", "*.go"))
	u.ok("-p", "Look.")
	holds(t, u.ok("-p", "-c", "/agents"), "1 done", "explore: find it · 2 steps")
	holds(t, u.ok("-p", "-c", "/agents 1"), "glob *.go")
	u.fails(2, "there is no number 2", "-p", "-c", "/agents 2")
}
