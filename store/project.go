package store

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const extension = ".db"

// Project is where the sessions, checkpoints and long outputs of one folder are kept.
type Project struct {
	Dir    string
	Folder string // empty where the project was found through one of its sessions
}

// ProjectOf gives the project for a real, absolute folder. It creates nothing.
func ProjectOf(dataDir, folder string) *Project {
	sum := sha256.Sum256([]byte(folder))
	return &Project{Dir: filepath.Join(dataDir, hex.EncodeToString(sum[:6])), Folder: folder}
}

// Projects lists every project that has sessions.
func Projects(dataDir string) (found []*Project) {
	entries, _ := os.ReadDir(dataDir)
	for _, entry := range entries {
		p := &Project{Dir: filepath.Join(dataDir, entry.Name())}
		if _, err := os.Stat(p.sessionDir()); err == nil {
			found = append(found, p)
		}
	}
	return found
}

// CheckpointDir holds the project's file states.
func (p *Project) CheckpointDir() string { return filepath.Join(p.Dir, "files") }

// SpillDir holds the whole text of shortened results.
func (p *Project) SpillDir() string { return filepath.Join(p.Dir, "out") }

func (p *Project) sessionDir() string    { return filepath.Join(p.Dir, "sessions") }
func (p *Project) path(id string) string { return filepath.Join(p.sessionDir(), id+extension) }

func idOf(path string) string {
	id, _, _ := strings.Cut(filepath.Base(path), extension)
	return id
}

func newID() string { return strings.ToLower(rand.Text()[:10]) }

// files lists the session files, the last written first.
func (p *Project) files() (found []fs.FileInfo) {
	entries, _ := os.ReadDir(p.sessionDir())
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), extension) {
			continue
		}
		if info, err := entry.Info(); err == nil {
			found = append(found, info)
		}
	}
	slices.SortFunc(found, func(a, b fs.FileInfo) int {
		return cmp.Or(b.ModTime().Compare(a.ModTime()), strings.Compare(a.Name(), b.Name()))
	})
	return found
}

// ErrNoSession is a reference that no session answers to.
var ErrNoSession = errors.New("no session")

// Locate finds a session by its id, by the title that it was given here, or by the start of its id, here or else in any
// project. An empty ref is the latest here.
func (p *Project) Locate(ref string) (*Project, string, error) {
	if ref == "" {
		if files := p.files(); len(files) > 0 {
			return p, idOf(files[0].Name()), nil
		}
		return nil, "", fmt.Errorf("no session in %s yet; `stet sessions --all` lists those of other folders", p.Folder)
	}
	in, id, err := p.locateID(ref)
	if strings.EqualFold(id, ref) {
		return in, id, err
	}
	switch ids := p.titled(ref); len(ids) {
	case 0:
		return in, id, err
	case 1:
		return p, ids[0], nil
	default:
		return nil, "", fmt.Errorf("%q is the title of %s; give one's id", ref, strings.Join(ids[:min(len(ids), 5)], ", "))
	}
}

func (p *Project) locateID(ref string) (*Project, string, error) {
	for _, in := range append([]*Project{p}, Projects(filepath.Dir(p.Dir))...) {
		var ids []string
		for _, file := range in.files() {
			if strings.HasPrefix(file.Name(), strings.ToLower(ref)) {
				ids = append(ids, idOf(file.Name()))
			}
		}
		if len(ids) == 1 {
			return in, ids[0], nil
		} else if len(ids) > 1 {
			return nil, "", fmt.Errorf("%q could be any of %s; give more of the id", ref, strings.Join(ids[:min(len(ids), 5)], ", "))
		}
	}
	return nil, "", fmt.Errorf("%w %q; `stet sessions --all` lists them", ErrNoSession, ref)
}

// Load opens the session that Locate finds.
func (p *Project) Load(ref string) (*Tree, error) {
	in, id, err := p.Locate(ref)
	if err != nil {
		return nil, err
	}
	return in.Open(id)
}
