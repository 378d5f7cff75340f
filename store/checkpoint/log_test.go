package checkpoint

import (
	"slices"
	"testing"
)

func TestCollectingLeavesOtherSessionsOfTheProcessTheirClaims(t *testing.T) {
	p := newProject(t, "")
	changes := []Change{{Path: "theirs.txt", After: State{Hash: p.saveBytes([]byte("theirs")), Mode: 0o644}}}
	commandBegan := p.logEnd()
	p.must(p.appendLog(changes))
	p.collect(changes)
	if claimed := p.claimedIn(&interval{claims: commandBegan}); !slices.Equal(claimed, changes) {
		t.Errorf("a running command would take another session's work for its own: %+v is claimed", claimed)
	}
}
