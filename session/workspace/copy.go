package workspace

import (
	"path/filepath"
	"strings"
	"sync"

	"stet/internal/config"
	"stet/internal/config/claude"
	"stet/internal/files/home"
	"stet/store/checkpoint"
	"stet/tools"
	"stet/tools/sandbox"
	"stet/tools/watch"
)

// Copy is a working copy of the project: its files, the tools that work on them, and their checkpoints. A runner
// reaches files only through its Copy, so another runner can be given a different one.
type Copy struct {
	Root        string
	ExtraDirs   []string
	Tools       *tools.Executor
	Checkpoints *checkpoint.Pool
	Recorder    *checkpoint.Recorder
	Sandbox     *sandbox.Sandbox

	hooked         bool // hooks may change files, which only scans can record
	alwaysConfined bool
	warming        sync.WaitGroup
}

// newCopy starts nothing until it is used.
func (w *Workspace) newCopy(root string, extraDirs []string, confinement *sandbox.Sandbox) *Copy {
	c := &Copy{Root: root, ExtraDirs: extraDirs, Sandbox: confinement, alwaysConfined: w.scratch != ""}
	c.hooked = w.Hooks.Has(claude.PreToolUse, claude.PostToolUse, claude.Stop)
	c.Checkpoints = checkpoint.Open(w.Store.CheckpointDir(), append([]string{root}, extraDirs...)...)
	c.Checkpoints.KeepApart(w.scratch)
	c.Recorder = checkpoint.NewRecorder(c.Checkpoints)
	c.Tools = tools.New(tools.Options{
		Root: root, SpillDir: w.Store.SpillDir(), Policy: w.Policy, Sandbox: c.Sandbox, Recorder: c.Recorder, InCopy: w.scratch != "",
		Secrets: newSecrets(w.Config, append([]string{root}, extraDirs...)), KeyVars: w.Config.KeyVars, MCP: w.MCP, Env: w.Hooks.Env,
	})
	return c
}

// Warm gets the sandbox ready in the background while the model thinks, and the first scan if commands or hooks will need one.
func (c *Copy) Warm(mode config.Mode) {
	c.warming.Go(func() {
		if mode == config.ModeYolo && !c.alwaysConfined || c.hooked || c.Unwatched() != nil {
			c.Checkpoints.Warm()
		}
	})
}

// Unwatched says why the commands of modes other than yolo are recorded by scans, or is nil if their writes are watched.
func (c *Copy) Unwatched() error {
	if err := c.Sandbox.Available(); err != nil {
		return err
	}
	return watch.Available()
}

// Unrecorded says why those commands may change files for good, and is empty if a jump can undo all that they do.
func (c *Copy) Unrecorded() string {
	if c.Unwatched() == nil {
		return ""
	}
	return c.Checkpoints.Off()
}

// Close ends every process that works on the copy.
func (c *Copy) Close() {
	c.warming.Wait()
	c.Tools.Close()
	c.Sandbox.Close()
	c.Recorder.Close()
	c.Checkpoints.Close()
}

// Path resolves a name as the person writes it.
func (c *Copy) Path(name string) string { return filepath.Clean(home.Resolve(c.Root, name)) }

// Short is a path relative to the root, where it is beneath it.
func (c *Copy) Short(path string) string {
	return strings.TrimPrefix(path, c.Root+string(filepath.Separator))
}
