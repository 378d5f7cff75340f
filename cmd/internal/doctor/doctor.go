// Package doctor checks a set-up, and whether an endpoint really passes cache discounts through.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"stet/internal/config"
	"stet/internal/llm/connect"
	"stet/internal/text/plain"
	"stet/session/workspace"
	"stet/tools/mcp"
)

// Level is how much a finding matters.
type Level string

// The levels. Only Failed keeps stet from working.
const (
	OK     Level = "ok"
	Warned Level = "warn"
	Failed Level = "FAIL"
)

// Finding is the outcome of one check.
type Finding struct {
	Level       Level
	Topic, Text string
}

// Check looks at everything that needs no request to the model.
func Check(ctx context.Context, w *workspace.Workspace, model string) (found []Finding) {
	add := func(level Level, topic, good string, err error) {
		if err != nil {
			found = append(found, Finding{level, topic, err.Error()})
		} else {
			found = append(found, Finding{OK, topic, good})
		}
	}
	add(Warned, "config", config.Dir(), joined(w.Config.Warnings))
	found = append(found, checkModel(ctx, w, model)...)
	if changes, file := connect.Learned(w.Config, model); len(changes) > 0 {
		add(OK, "adapted", strings.Join(changes, "\n")+"\nDelete "+file+" to try the usual requests again.", nil)
	}
	add(Failed, "data", config.DataDir(), writable(config.DataDir()))
	bash, err := exec.LookPath("bash")
	add(Failed, "shell", bash, err)
	if err = w.Copy.Sandbox.Available(); err != nil {
		err = fmt.Errorf("commands will ask first: %w", err)
	}
	add(Warned, "sandbox", "commands are confined in auto mode", err)
	recorded := "what commands change can be undone; their writes are watched"
	if why := w.Copy.Unwatched(); why != nil {
		recorded = "what commands change can be undone; it is found by scans, which cannot tell whose change it was (" + why.Error() + ")"
	}
	add(Warned, "checkpoints", recorded, joined([]string{w.Copy.Unrecorded()}))
	add(Warned, "skills", plain.Count(len(w.Guidance().Skills.All()), "skill"), joined(w.Guidance().Problems))
	found = slices.Concat(found, services(w.Config, model), otherAgents(w), hooks(w))
	if requests := w.Config.Untrusted(); len(requests) > 0 {
		add(Warned, "trust", "", errors.New("`stet trust` would let this project "+strings.Join(requests, "; ")))
	}
	var damaged []string
	sessions := w.Store.Sessions()
	for _, s := range sessions {
		if s.Problem != "" {
			damaged = append(damaged, s.Problem)
		}
	}
	add(Warned, "sessions", plain.Count(len(sessions), "session")+" here", joined(damaged))
	for _, server := range w.MCP.Try(ctx) {
		var err error
		if server.State != mcp.Running {
			err = fmt.Errorf("%s %s", server.Name, w.Copy.Tools.Redact(server.Condition()))
		}
		add(Warned, "mcp", server.Name+": "+plain.Count(server.Tools, "tool"), err)
	}
	return found
}

func writable(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, "check")
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

func joined(problems []string) error {
	if text := strings.Join(problems, "\n"); text != "" {
		return errors.New(text)
	}
	return nil
}
