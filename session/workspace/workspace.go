// Package workspace is what one session has in its project: permissions, a working copy, servers, guidance and memory.
package workspace

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"stet/internal/config"
	"stet/internal/files/realpath"
	"stet/session/guidance"
	"stet/session/hook"
	"stet/session/instructions"
	"stet/session/memory"
	"stet/store"
	"stet/tools/mcp"
	"stet/tools/permit"
	"stet/tools/sandbox"
)

// Place says where work happens.
type Place struct {
	Root      string // real and absolute
	ExtraDirs []string
	Config    *config.Config
	Store     *store.Project
	Guidance  *guidance.Guidance // if it has just been found; nil finds it
	// Origin is the folder whose instructions, skills and memory apply, if Root is a worktree or a copy of that.
	Origin string
	// Scratch is set for an attempt's copy of the project: a folder for what it must share with no other stet.
	Scratch string
}

// Workspace starts nothing until it is used. It is safe for concurrent use.
type Workspace struct {
	Config *config.Config
	Store  *store.Project
	Policy *permit.Policy
	MCP    *mcp.Hub
	Hooks  *hook.Runner
	Memory *memory.Store
	Copy   *Copy // the person's own files

	origin, scratch string
	guidance        atomic.Pointer[guidance.Guidance]
	reported        sync.Map // problems that the person has been told of
}

// Open sets up work in a place.
func Open(p Place) (*Workspace, error) {
	cfg := p.Config
	if err := cfg.CheckRules(permit.CheckRule); err != nil {
		return nil, err
	}
	origin := cmp.Or(p.Origin, p.Root)
	if p.Guidance == nil {
		p.Guidance = guidance.Find(cfg, origin)
	}
	w := &Workspace{Config: cfg, Store: p.Store, Memory: memory.Open(config.Dir(), origin), origin: origin, scratch: p.Scratch}
	w.MCP = newHub(cfg, append([]string{p.Root}, p.ExtraDirs...))
	w.guidance.Store(p.Guidance)
	readable := append(p.Guidance.Skills.Dirs(), p.Store.SpillDir())
	box := sandbox.New(sandbox.Options{
		Root: p.Root, Writable: p.ExtraDirs, Hidden: privateDirs(), Readable: readable, Home: filepath.Join(cmp.Or(p.Scratch, p.Store.Dir), "home"),
	})
	var err error
	w.Policy, err = permit.New(permit.Options{
		Root: p.Root, ExtraDirs: p.ExtraDirs, Readable: readable, Private: privateDirs(), Mode: config.Mode(cfg.Mode),
		Allow: slices.Concat(cfg.Permissions.Allow, cfg.SavedRules()), Ask: cfg.Permissions.Ask, Deny: cfg.Permissions.Deny,
		Save:    cfg.SaveRule,
		Sandbox: box, AlwaysConfine: p.Scratch != "", Sandboxed: func() bool { return box.Available() == nil },
		Checkpointed: func() bool { return w.Copy.Unrecorded() == "" },
		Watched:      func() bool { return w.Copy.Unwatched() == nil },
	})
	if err != nil {
		return nil, err
	}
	w.Hooks = hook.New(hook.Options{Hooks: cfg.Hooks, Root: p.Root, Env: cfg.Env, KeyVars: cfg.KeyVars, Matches: w.matches})
	w.Copy = w.newCopy(p.Root, p.ExtraDirs, box)
	return w, nil
}

// matches decides on a hook's "if". A rule that cannot be read matches, since the hook may be a guard.
func (w *Workspace) matches(written string, a permit.Action) bool {
	rules, err := w.Config.ClaudeRules(true).Translate(written)
	return err != nil || slices.ContainsFunc(rules, func(rule string) bool { return w.Policy.Matches(rule, a) })
}

// privateDirs hold stet's settings, keys and sessions.
func privateDirs() []string { return []string{config.Dir(), config.DataDir()} }

// newHub keeps the providers' keys from the servers. A cloud's may come into use later, so they are listed as each starts.
func newHub(cfg *config.Config, roots []string) *mcp.Hub {
	return mcp.New(cfg.MCP, roots, func() []string {
		keyVars := cfg.KeyVars()
		return slices.DeleteFunc(append(os.Environ(), cfg.Env...), func(entry string) bool {
			name, _, _ := strings.Cut(entry, "=")
			return slices.Contains(keyVars, name)
		})
	})
}

// Close ends every process that the workspace started.
func (w *Workspace) Close() {
	w.Hooks.Close()
	w.MCP.Close()
	w.Copy.Close()
}

// Guidance is the skills and the instructions as they were last found. It reads nothing.
func (w *Workspace) Guidance() *guidance.Guidance { return w.guidance.Load() }

// InstructionsFor gives the instructions that apply once work reaches a path of the copy.
func (w *Workspace) InstructionsFor(path string) []instructions.File {
	if realpath.Inside(w.Copy.Root, path) {
		path = filepath.Join(w.origin, path[len(w.Copy.Root):])
	}
	return w.Guidance().Instructions.Reached(path)
}

// RefreshGuidance finds the skills and the instructions again.
func (w *Workspace) RefreshGuidance() *guidance.Guidance {
	g := guidance.Find(w.Config, w.origin)
	w.Policy.AddReadable(g.Skills.Dirs()...)
	w.guidance.Store(g)
	return g
}

// FirstReport is true only the first time that it is given a problem, so that the person is told of each once.
func (w *Workspace) FirstReport(problem string) bool {
	_, reported := w.reported.LoadOrStore(problem, true)
	return !reported
}
