package checkpoint

import (
	"os"
	"slices"

	"stet/internal/files/filelock"
)

// A scan also finds the work of other calls and other stets. Each notes in its crash log what it is about to change, and
// takes that off only once it has claimed the change. So nothing is missed if the crash logs are read before the claims.

// doubtUnclaimed marks the changes that another stet may be making. own is this one's crash log.
func (p *Pool) doubtUnclaimed(changes []Change, own string) {
	scanning, changing := false, map[string]bool{}
	for _, path := range p.crashLogs("*") {
		if path == own {
			continue
		}
		for _, line := range linesUnderWay(path) {
			if line.Change == nil {
				scanning = true
			} else {
				changing[p.name(line.Change.Path)] = true
			}
		}
	}
	for i, c := range changes {
		if scanning || changing[c.Path] {
			changes[i].Author = ByAnyStet
		}
	}
}

// linesUnderWay gives the open lines of a crash log, unless its process is dead.
func linesUnderWay(path string) []logLine {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer filelock.Release(file)
	if filelock.Try(file, filelock.Shared) == nil {
		return nil
	}
	_, open := readCrashLog(file)
	return open
}

// withoutClaimed leaves of a scan's changes those that are worth keeping, and that nobody else has claimed.
func (p *Pool) withoutClaimed(changes []Change, in *interval) []Change {
	if len(changes) == 0 {
		return nil
	}
	return p.sift(without(changes, p.claimedIn(in)))
}

// without takes out of a scan's changes what is known to be the work of others.
func without(changes, others []Change) []Change {
	theirs := map[string][]Change{}
	for _, c := range others {
		theirs[c.Path] = append(theirs[c.Path], c)
	}
	for i, c := range changes {
		claims := theirs[c.Path]
		for at, claim := range slices.Backward(claims) {
			if claim.After == c.Before { // the earlier scan has seen this much
				claims = claims[at+1:]
				break
			}
		}
		switch net := Net(claims); {
		case len(net) == 0:
		case net[0].After == c.After:
			changes[i].After = net[0].Before
		default:
			changes[i].Before = net[0].After
		}
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return c.Before == c.After })
}
