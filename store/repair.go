package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"stet/internal/files/atomicfile"
	"stet/internal/llm"
	"stet/internal/text/plain"
)

const damagedSuffix = ".damaged"

// Repaired is what a repair found.
type Repaired struct {
	Damaged bool
	Nodes   int      // whose text was recovered
	Lost    []string // a phrase for each kind of loss
}

// FreshPrefix makes the prefix of a new session in a folder. Either name may be empty or out of date.
type FreshPrefix func(folder, model string) (*llm.Prefix, error)

// Repair rebuilds a session from the records that still pass their checksums, with a stand-in for each that does not,
// so that it can always be continued. A damaged file is kept beside it. One that seems sound is rebuilt too, because
// some faults in bbolt's pages show only when a write needs them.
func (p *Project) Repair(id string, fresh FreshPrefix) (r Repaired, err error) {
	err = p.exclusively(id, func() error {
		path := p.path(id)
		info, err := os.Stat(path)
		data, failed := os.ReadFile(path)
		if err != nil || failed != nil {
			return errors.Join(err, failed)
		}
		s := search(data)
		if s.format > Format {
			return fmt.Errorf("session %s: %w", id, Meta{Format: s.format}.tooNew())
		}
		if err := s.readTables(path); err != nil {
			return err
		}
		var c contents
		if c, r, err = s.rebuild(Meta{Folder: p.Folder, Affinity: id}, info.ModTime(), fresh); err != nil {
			return fmt.Errorf("session %s: %w", id, err)
		}
		if r.Damaged {
			if err := atomicfile.Write(path+damagedSuffix, bytes.NewReader(data), 0o600); err != nil {
				return err
			}
		}
		if err := c.write(path); err != nil {
			return err
		}
		// Which session is the latest stays as it was, while the index sees that this one changed.
		return os.Chtimes(path, time.Time{}, info.ModTime().Add(time.Microsecond))
	})
	return r, err
}

func (s *salvage) rebuild(fallback Meta, written time.Time, fresh FreshPrefix) (c contents, r Repaired, err error) {
	c.meta = fallback
	if meta := decoded[Meta](s.records[tableMeta])[0]; meta != nil {
		c.meta = *meta
	}
	var lostRequests, lostNames int
	c.requests, lostRequests = inOrder(decoded[Request](s.records[tableRequests]))
	c.names, lostNames = inOrder(decoded[Name](s.records[tableNames]))
	m := &mender{headers: decoded[Node](s.records[tableNodes]), bodies: decoded[Body](s.records[tableBodies])}
	if err := m.mend(s.head.Node, written, func(model string) (*llm.Prefix, error) {
		if model == "" && len(c.requests) > 0 {
			model = c.requests[0].Model
		}
		return fresh(c.meta.Folder, model)
	}); err != nil {
		return c, r, err
	}
	c.nodes, c.head = m.nodes(), m.latest.ID
	c.body = func(id ID) (*Body, error) { return m.placed[id].body, nil }
	if at := m.placed[s.head.Node]; s.headKnown && at != nil && !at.InRun {
		c.head = at.ID
	}

	lost := func(applies bool, format string, args ...any) {
		if applies {
			r.Lost = append(r.Lost, fmt.Sprintf(format, args...))
		}
	}
	lost(m.renewed, "the frozen tools and instructions, for which today's stand in")
	lost(len(m.noText) > 0, "the text of %s", nodeRanges(m.noText))
	lost(len(m.noHeader) > 0, "the record of which files changed at %s, whose place in the tree is a guess", nodeRanges(m.noHeader))
	lost(lostRequests > 0, "%s of the bill", plain.Count(lostRequests, "line"))
	lost(lostNames > 0, "%s of nodes", plain.Count(lostNames, "name"))
	lost(!s.headKnown, "whatever followed node %d, if anything did", m.last.ID)
	r.Damaged, r.Nodes = !s.sound || len(r.Lost) > 0, m.recovered
	return c, r, nil
}

// nodeRanges writes sorted IDs as "nodes 2-4, 9".
func nodeRanges(ids []ID) string {
	if len(ids) == 1 {
		return "node " + ids[0].String()
	}
	var parts []string
	for first, i := 0, 0; i < len(ids); i++ {
		switch {
		case i+1 < len(ids) && ids[i+1] == ids[i]+1:
			continue
		case i == first:
			parts = append(parts, ids[i].String())
		default:
			parts = append(parts, ids[first].String()+"-"+ids[i].String())
		}
		first = i + 1
	}
	return "nodes " + strings.Join(parts, ", ")
}
