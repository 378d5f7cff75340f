package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"stet/internal/config"
	"stet/internal/files/realpath"
	"stet/internal/llm"
	"stet/internal/llm/connect"
	"stet/session"
	"stet/session/workspace"
	"stet/store"
)

// place is where a run happens, before anything has been started there.
type place struct {
	root    string
	project *store.Project
	tree    *store.Tree // to resume, or nil
	cfg     *config.Config
}

var errNoModel = errors.New(`no model is set up yet. Choose one of:
  a key           set ANTHROPIC_API_KEY, OPENAI_API_KEY, DEEPSEEK_API_KEY or the like, or run ` + "`stet login`" + `
  a local server  stet --model llamacpp, or --model ollama/NAME
  the demo        stet demo`)

func realPath(path string) string {
	abs, _ := filepath.Abs(path) // the current folder has been checked
	return realpath.Of(abs)
}

// locate finds the session to resume and the folder to work in: a session's own, unless that is gone.
func locate(f flags) (p place, err error) {
	p.project = here()
	if p.root = p.project.Folder; f.resumes() {
		if p.tree, err = p.project.Load(f.resume); err != nil {
			return p, err
		}
		if info, err := os.Stat(p.tree.Folder); err != nil || !info.IsDir() {
			warn("working in " + p.root + ", since that session's folder is gone: " + cmp.Or(p.tree.Folder, "unknown"))
		} else if p.tree.Folder != p.root {
			p.root = p.tree.Folder
			warn("working in " + p.root + ", where that session belongs")
		}
		p.project = &store.Project{Dir: p.tree.Project().Dir, Folder: p.root}
	}
	p.cfg, err = config.Load(p.root)
	return p, err
}

// model is the one asked for. For a resumed session that is the flag's alone; for a new one it is empty if none is set up.
func (p place) model(f flags) string {
	if p.tree != nil {
		return f.model
	}
	fallback, _ := p.cfg.DefaultModel()
	return cmp.Or(f.model, p.cfg.Model, fallback)
}

func (p place) workspace(f flags) (*workspace.Workspace, error) {
	var dirs []string
	for _, dir := range f.addDirs {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return nil, misuse("--add-dir %s is not a folder", dir)
		}
		dirs = append(dirs, realPath(dir))
	}
	p.cfg.LongCache = p.cfg.LongCache || f.longCache
	return workspace.Open(p.cfg, p.project, p.root, dirs)
}

// run opens the session, and closes it and all that it started once use returns.
func (p place) run(f flags, client session.Client, use func(*session.Session) error) error {
	opts := session.Options{
		Model: p.model(f), Effort: f.effort, From: f.from, MaxCost: f.maxCost, MaxSteps: f.maxSteps,
		Connect: func(ref string) (llm.Provider, llm.Model, error) { return connect.Model(p.cfg, ref) },
	}
	if f.mode != "" {
		opts.Mode, _ = config.ParseMode(f.mode) // checked with the flags
	}
	if opts.Model == "" && p.tree == nil {
		return errNoModel
	}
	w, err := p.workspace(f)
	if err != nil {
		return err
	}
	defer w.Close()
	for _, warning := range p.cfg.Warnings {
		client.Emit(session.Warned(warning))
	}
	if requests := workspace.Requests(p.cfg, p.root); len(requests) > 0 {
		client.Emit(session.Warned("This project is not trusted, so it may not: " + strings.Join(requests, "; ") + ". `stet trust` allows that."))
	}
	s, err := session.Open(w, p.tree, opts, client)
	if err != nil {
		return err
	}
	defer s.Close()
	return use(s)
}
