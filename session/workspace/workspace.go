// Package workspace is what one process has in one project, whichever session it is on: settings, permissions,
// tools, checkpoints, skills and memory.
package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"stet/internal/config"
	"stet/internal/files/home"
	"stet/session/memory"
	"stet/store"
	"stet/store/checkpoint"
	"stet/tools"
	"stet/tools/mcp"
	"stet/tools/permit"
	"stet/tools/sandbox"
)

// Workspace starts nothing until it is used. It is safe for concurrent use.
type Workspace struct {
	Root      string
	ExtraDirs []string
	Config    *config.Config
	Store     *store.Project
	Files     *checkpoint.Pool
	Policy    *permit.Policy
	Sandbox   *sandbox.Sandbox
	MCP       *mcp.Hub
	Tools     *tools.Executor
	Memory    *memory.Store

	warming  sync.WaitGroup
	reported sync.Map // problems that the person has been told of
}

// Open sets up work in root, a real and absolute folder, with its sessions kept in project.
func Open(cfg *config.Config, project *store.Project, root string, extraDirs []string) (*Workspace, error) {
	mode, err := config.ParseMode(cfg.Mode)
	if err != nil {
		return nil, err
	}
	if err := cfg.CheckRules(permit.CheckRule); err != nil {
		return nil, err
	}
	w := &Workspace{Root: root, ExtraDirs: extraDirs, Config: cfg, Store: project, Memory: memory.Open(config.Dir(), root)}
	w.Files = checkpoint.Open(project.CheckpointDir(), append([]string{root}, extraDirs...)...)
	w.Files.Transient = sandbox.Placeholder
	private := []string{config.Dir(), config.DataDir()}
	readable := append(w.discover().Dirs(), project.SpillDir())
	w.Policy, err = permit.New(permit.Options{
		Root: root, ExtraDirs: extraDirs, Readable: readable, Private: private, Mode: mode,
		Allow: slices.Concat(cfg.Permissions.Allow, cfg.SavedRules()), Deny: cfg.Permissions.Deny, Save: cfg.SaveRule,
		Sandboxed:    func() bool { return w.Sandbox.Available() == nil },
		Checkpointed: func() bool { return w.Files.Off() == "" },
	})
	if err != nil {
		return nil, err
	}
	w.Sandbox = sandbox.New(sandbox.Options{Root: root, Writable: extraDirs, Hidden: private, Readable: readable, Denied: w.Policy.Denied})
	servers := map[string]mcp.Server{}
	for name, server := range cfg.MCP {
		servers[name] = mcp.Server(server)
	}
	keyVars := cfg.KeyVars()
	w.MCP = mcp.New(servers, root, slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(keyVars, name)
	}))
	w.Tools = tools.New(tools.Options{
		Root: root, SpillDir: project.SpillDir(), Policy: w.Policy, Sandbox: w.Sandbox, Secrets: cfg.Secrets, KeyVars: keyVars, MCP: w.MCP,
	})
	return w, nil
}

// Warm gets the checkpoints and the sandbox ready in the background, while the model thinks.
func (w *Workspace) Warm() {
	w.Files.Warm()
	if w.Policy.Mode() != config.ModeYolo {
		w.warming.Go(func() { _ = w.Sandbox.Available() }) // the first command hears the answer
	}
}

// Close ends every process that the workspace started.
func (w *Workspace) Close() {
	w.warming.Wait()
	w.Tools.Close()
	w.MCP.Close()
	w.Sandbox.Close()
	w.Files.Close()
}

// Path resolves a name as the person writes it.
func (w *Workspace) Path(name string) string { return filepath.Clean(home.Resolve(w.Root, name)) }

// Short is a path relative to the root, where it is beneath it.
func (w *Workspace) Short(path string) string {
	return strings.TrimPrefix(path, w.Root+string(filepath.Separator))
}

// Diff shows changes to the files.
func (w *Workspace) Diff(changes []checkpoint.Change) string { return w.Files.Diff(changes) }
