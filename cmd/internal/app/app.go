// Package app is start-up: from a folder and the command line's choices to an open session.
package app

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"stet/internal/config"
	"stet/internal/files/home"
	"stet/internal/files/realpath"
	"stet/internal/llm"
	"stet/internal/llm/connect"
	"stet/session"
	"stet/session/command"
	"stet/session/guidance"
	"stet/session/trace"
	"stet/session/workspace"
	"stet/store"
	"stet/tools/permit"
)

// Options are the choices that a session starts with.
type Options struct {
	Model, Effort string
	Mode          config.Mode // empty leaves it to the settings
	Resume        bool
	Session       string      // to resume; empty is the folder's latest
	Tree          *store.Tree // to resume, or nil. Load finds it by Session, unless it is given
	From          string      // a node to branch after
	Worktree      string      // to work in, with the settings of the given folder
	AddDirs       []string
	Allow, Deny   []string                    // rules, in stet's words or Claude Code's
	Servers       map[string]config.MCPServer // beside those of the settings
	Instructions  string
	LongCache     bool
	MaxCost       float64
	MaxSteps      int
}

// App is a folder with its settings, before anything has been started there.
type App struct {
	Options
	Place workspace.Place
	Moved string // why the work is not in the session's folder or not in the given one, if so

	declinedTrust bool // the person has just seen what the project asks for
	attempt       *session.Attempt
}

// ErrNoModel is a start with nothing to talk to.
var ErrNoModel = errors.New(`no model is set up yet. Choose one of:
  a sign-in       stet login chatgpt, or stet login openrouter --browser
  a key           set ANTHROPIC_API_KEY, OPENAI_API_KEY, DEEPSEEK_API_KEY or the like, or run ` + "`stet login`" + `
  a local server  stet --model llamacpp, or --model ollama/NAME
  the demo        stet demo`)

// ProjectOf is where a folder's sessions are kept.
func ProjectOf(folder string) *store.Project {
	return store.ProjectOf(config.DataDir(), realpath.Of(folder))
}

// Load finds the session to resume and the folder to work in, which is a session's own unless that is gone. Then it
// reads that folder's settings.
func Load(folder string, opts Options) (*App, error) {
	project := ProjectOf(cmp.Or(opts.Worktree, folder))
	a := &App{Options: opts, Place: workspace.Place{Root: project.Folder, Store: project}}
	if opts.Resume {
		var err error
		if a.Tree, err = project.Load(opts.Session); err != nil {
			return nil, err
		}
	}
	if a.Tree != nil {
		a.moveToSession()
	}
	if opts.Worktree != "" && a.Place.Root == project.Folder {
		a.Place.Origin = realpath.Of(folder)
	}
	for _, dir := range opts.AddDirs {
		path := realpath.Of(home.Resolve(realpath.Of(folder), dir))
		if !realpath.IsDir(path) {
			return nil, command.UsageError("--add-dir " + dir + " is not a folder")
		}
		a.Place.ExtraDirs = append(a.Place.ExtraDirs, path)
	}
	return a, a.loadConfig()
}

func (a *App) moveToSession() {
	p := &a.Place
	if !realpath.IsDir(a.Tree.Folder) {
		a.Moved = "working in " + p.Root + ", since that session's folder is gone: " + cmp.Or(a.Tree.Folder, "unknown")
	} else if a.Tree.Folder != p.Root {
		p.Root = a.Tree.Folder
		a.Moved = "working in " + p.Root + ", where that session belongs"
	}
	p.Store = &store.Project{Dir: a.Tree.Project().Dir, Folder: p.Root}
}

func (a *App) settingsFolder() string { return cmp.Or(a.Place.Origin, a.Place.Root) }

func (a *App) loadConfig() (err error) {
	a.Place.Guidance = nil
	a.Place.Config, err = config.LoadWith(a.settingsFolder(), config.Options{CheckRule: permit.CheckRule})
	if err == nil {
		a.Place.Config.Use(a.Model)
	}
	return err
}

// ChosenModel is the one asked for. For a resumed session that is the option's alone; for a new one it is empty if none
// is set up.
func (a *App) ChosenModel() string {
	if a.Tree != nil {
		return a.Model
	}
	fallback, _ := a.Place.Config.DefaultModel()
	return cmp.Or(a.Model, a.Place.Config.Model, fallback)
}

func (a *App) needsModel() bool { return a.Tree == nil && a.ChosenModel() == "" }

// Untrusted lists all that the project asks for and has not been trusted with. The skills and the instructions that it
// reads for this are the ones that the session then starts with.
func (a *App) Untrusted() []string {
	if a.Place.Guidance == nil {
		a.Place.Guidance = guidance.Find(a.Place.Config, a.settingsFolder())
	}
	return a.Place.Config.Untrusted()
}

// Trust grants what Untrusted listed.
func (a *App) Trust() error {
	a.Place.Guidance = nil // its instructions may now import more
	return a.Place.Config.Trust()
}

// addRules takes the rules of a flag.
func addRules(cfg *config.Config, flag string, given []string, to *[]string) error {
	for _, rule := range given {
		rules := []string{rule}
		if err := permit.CheckRule(rule); err != nil {
			rules, _ = cfg.ClaudeRules(flag == "--deny").Translate(rule)
			if rules == nil {
				return fmt.Errorf("%s: %w", flag, err)
			}
		}
		*to = append(*to, rules...)
	}
	return nil
}

// Open starts the session.
func (a *App) Open(client session.Client) (*session.Session, error) {
	if a.needsModel() {
		return nil, ErrNoModel
	}
	cfg := a.Place.Config
	cfg.UseServers(a.Servers)
	cfg.LongCache = cfg.LongCache || a.LongCache
	if err := errors.Join(addRules(cfg, "--allow", a.Allow, &cfg.Permissions.Allow), addRules(cfg, "--deny", a.Deny, &cfg.Permissions.Deny)); err != nil {
		return nil, command.UsageError(err.Error())
	}
	a.Place.ExtraDirs = append(a.Place.ExtraDirs, cfg.ExtraDirs...)
	warnings := slices.Clone(cfg.Warnings)
	if requests := a.Untrusted(); len(requests) > 0 && a.declinedTrust {
		warnings = append(warnings, "This project is not trusted, so stet goes on without all that. `stet trust` allows it.")
	} else if len(requests) > 0 {
		warnings = append(warnings, "This project is not trusted, so it may not: "+strings.Join(requests, "; ")+". `stet trust` allows that.")
	}
	if a.attempt == nil { // the person's stet exports an attempt's spans
		client = trace.Attach(cfg, client, os.Stderr)
	}
	return session.Open(session.Options{
		Place: a.Place, Resume: a.Tree, From: a.From, Model: a.ChosenModel(), Effort: a.Effort, Mode: a.Mode,
		MaxCost: a.MaxCost, MaxSteps: a.MaxSteps, Instructions: a.Instructions, Warnings: warnings, Attempt: a.attempt,
		Connect:    func(ref string) (llm.Provider, llm.Model, error) { return connect.Model(cfg, ref) },
		Searcher:   func(model llm.Model) (llm.Searcher, error) { return connect.Searcher(cfg, model) },
		ListModels: func(provider string) []llm.Model { return connect.Usable(cfg, provider) },
	}, client)
}
