package store

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.etcd.io/bbolt"

	"stet/internal/files/atomicfile"
	"stet/internal/llm/cache"
)

// indexVersion rises when a summary gains a field, so that those of an older stet are made again.
const indexVersion = 1

// Summary is a session as pickers and totals see it.
type Summary struct {
	ID          string    `json:"id"`
	Folder      string    `json:"folder"`
	Version     int       `json:"version"`
	Title       string    `json:"title"`
	Renamed     bool      `json:"renamed,omitzero"` // the person gave the title
	ForkOf      string    `json:"fork_of,omitempty"`
	Prompts     int       `json:"prompts"`
	Updated     time.Time `json:"updated"`
	Size        int64     `json:"size"`
	Checkpoints int64     `json:"checkpoints"` // the space that its saved files take, which other sessions may share
	Spent       []Spent   `json:"spent"`
	Problem     string    `json:"problem,omitempty"` // why it cannot be read
}

// Spent is what a session spent on one model in one day.
type Spent struct {
	Day   string      `json:"day"`
	Model string      `json:"model"`
	Total cache.Total `json:"total"`
}

// Total is all that the session spent.
func (s Summary) Total() (total cache.Total) {
	for _, spent := range s.Spent {
		total = total.Plus(spent.Total)
	}
	return total
}

// Bytes is the space that the session takes, with its checkpoints.
func (s Summary) Bytes() int64 { return s.Size + s.Checkpoints }

// Sessions summarises the project's sessions, the last used first. The index is only a cache of this: an entry
// is rebuilt whenever its file has changed, so no step has to maintain it.
func (p *Project) Sessions() []Summary {
	path := p.indexPath()
	var index map[string]Summary
	if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &index) != nil {
		index = nil
	}
	var list []Summary
	lasting, changed := map[string]Summary{}, false
	for _, file := range p.files() {
		s, ok := index[idOf(file.Name())]
		stale := !ok || s.Version != indexVersion || !s.Updated.Equal(file.ModTime()) || s.Size != file.Size()
		if stale {
			s = p.summarise(file)
		}
		list = append(list, s)
		if s.Problem == "" && s.cacheable() {
			lasting[s.ID], changed = s, changed || stale
		}
	}
	for id := range index {
		if _, kept := lasting[id]; !kept {
			_ = os.Remove(p.searchPath(id)) // its session has changed, or was deleted by other means than Remove
		}
	}
	if changed || len(lasting) != len(index) {
		if data, err := json.Marshal(lasting, jsontext.AllowInvalidUTF8(true)); err == nil {
			_ = atomicfile.Write(path, bytes.NewReader(data), 0o600) // the list is right without it
		}
	}
	return list
}

func (p *Project) indexPath() string { return filepath.Join(p.Dir, "index.json") }

// Recent gives the first prompts of the last few sessions, without reading more of them.
func (p *Project) Recent(limit int, except string) (found []Summary) {
	for _, file := range p.files() {
		s := Summary{ID: idOf(file.Name()), Updated: file.ModTime()}
		if len(found) == limit {
			break
		}
		if _, err := os.Stat(p.path(s.ID) + forgottenSuffix); err != nil && s.ID != except {
			s.Title = p.firstPrompt(s.ID)
			if s.Title != "" {
				found = append(found, s)
			}
		}
	}
	return found
}

const forgottenSuffix = ".forgotten"

// Forget keeps a session out of Recent.
func (p *Project) Forget(id string) error {
	return os.WriteFile(p.path(id)+forgottenSuffix, nil, 0o600)
}

func (p *Project) firstPrompt(id string) (title string) {
	_ = transact(p.path(id), reading, func(tx *bbolt.Tx) error { // a damaged session has no title
		return each(tx, tableNodes, 0, func(_ int, n *Node) error {
			if n.Kind != KindPrompt {
				return nil
			}
			title = n.Title
			return fs.SkipAll
		})
	})
	return title
}

func (p *Project) summarise(file fs.FileInfo) Summary {
	s := Summary{ID: idOf(file.Name()), Folder: p.Folder, Updated: file.ModTime(), Size: file.Size(), Version: indexVersion}
	t, err := p.Open(s.ID)
	if err != nil {
		s.Problem = err.Error()
		return s
	}
	s.Folder, s.Checkpoints = t.Folder, p.Checkpoints().SizeOf(Changes(t.Nodes()))
	s.Title, s.Renamed, s.ForkOf = t.Title(), t.GivenTitle != "", t.ForkOf
	for _, n := range t.Nodes() {
		if n.Kind == KindPrompt {
			s.Prompts++
		}
	}
	for _, r := range t.Requests() {
		day := r.Time.Format(time.DateOnly)
		i := slices.IndexFunc(s.Spent, func(s Spent) bool { return s.Day == day && s.Model == r.Model })
		if i < 0 {
			i, s.Spent = len(s.Spent), append(s.Spent, Spent{Day: day, Model: r.Model})
		}
		s.Spent[i].Total = s.Spent[i].Total.Plus(r.Total())
	}
	return s
}
