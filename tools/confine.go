package tools

import (
	"os/exec"

	"stet/tools/permit"
	"stet/tools/sandbox"
)

// command prepares the process. watched says whether its system calls will be reported to the guard.
func (g *guard) command(env []string, _ bool) (*exec.Cmd, error) {
	return g.opts.Sandbox.Command(g.level, g.script, g.opts.Root, env)
}

func (c call) newGuard(script string, d permit.Decision) *guard {
	return &guard{call: c, script: script, level: d.Confine}
}

// confined reports whether the command runs in the sandbox.
func (g *guard) confined() bool { return g.level != sandbox.None }
