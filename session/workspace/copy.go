package workspace

import (
	"path/filepath"
	"strings"
	"sync"

	"stet/internal/config"
	"stet/internal/files/home"
	"stet/store/checkpoint"
	"stet/tools"
	"stet/tools/sandbox"
)

// Copy is a working copy of the project: its files, the tools that work on them, and their checkpoints. A runner
// reaches files only through its Copy, so another runner can be given a different one.
type Copy struct {
	Root        string
	ExtraDirs   []string
	Tools       *tools.Executor
	Checkpoints *checkpoint.Pool
	Sandbox     *sandbox.Sandbox

	warming sync.WaitGroup
}

// newCopy starts nothing until it is used.
func (w *Workspace) newCopy(root string, extraDirs []string, box *sandbox.Sandbox) *Copy {
	c := &Copy{Root: root, ExtraDirs: extraDirs, Sandbox: box}
	c.Checkpoints = checkpoint.Open(w.Store.CheckpointDir(), append([]string{root}, extraDirs...)...)
	c.Tools = tools.New(tools.Options{
		Root: root, SpillDir: w.Store.SpillDir(), Policy: w.Policy, Sandbox: c.Sandbox,
		Secrets: newSecrets(w.Config, append([]string{root}, extraDirs...)), KeyVars: w.Config.KeyVars(), MCP: w.MCP,
	})
	return c
}

// Warm gets the checkpoints and the sandbox ready in the background, while the model thinks.
func (c *Copy) Warm(mode config.Mode) {
	c.Checkpoints.Warm()
	if mode != config.ModeYolo {
		c.warming.Go(func() { _ = c.Sandbox.Available() }) // a failure is reported to the first command
	}
}

// Close ends every process that works on the copy.
func (c *Copy) Close() {
	c.warming.Wait()
	c.Tools.Close()
	c.Sandbox.Close()
	c.Checkpoints.Close()
}

// Path resolves a name as the person writes it.
func (c *Copy) Path(name string) string { return filepath.Clean(home.Resolve(c.Root, name)) }

// Short is a path relative to the root, where it is beneath it.
func (c *Copy) Short(path string) string {
	return strings.TrimPrefix(path, c.Root+string(filepath.Separator))
}
