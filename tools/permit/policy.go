// Package permit decides whether a tool call goes ahead, needs the person's approval or is refused, and how far a
// command is confined.
package permit

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"stet/internal/config"
	"stet/internal/files/home"
	"stet/internal/files/realpath"
	"stet/tools/sandbox"
)

// Options sets up a Policy. Its functions may be nil.
type Options struct {
	Root             string
	ExtraDirs        []string // count as the project
	Readable         []string // spill and skill folders, read unasked even inside Private
	Private          []string // stet's own config and data folders
	Mode             config.Mode
	Allow, Ask, Deny []string
	AlwaysConfine    bool                    // commands run in the sandbox in yolo too, where all that they need is opened unasked
	Sandboxed        func() bool             // whether commands can be confined
	Sandbox          *sandbox.Sandbox        // tells what commands see; may be nil
	Checkpointed     func() bool             // whether what a command changes can be undone
	Watched          func() bool             // whether a confined command's calls are reported, which records its whole repository
	Save             func(rule string) error // stores a rule that the person has added
}

// Policy holds the mode and the rules. It is safe for concurrent use.
type Policy struct {
	save    func(string) error
	writing sync.Mutex
	current atomic.Pointer[state]
}

// A state is never changed once published, so one judgement sees one mode and takes no lock.
type state struct {
	mode                       config.Mode
	root                       string
	project, readable, private []string // real paths
	allow, ask, deny           []*rule
	alwaysConfine              bool
	sandboxed, checkpointed    func() bool
	watched                    func() bool
	sandbox                    *sandbox.Sandbox
	parsed                     *sync.Map // the rules that Limits have brought, by their text
}

// New checks the mode and every rule.
func New(opts Options) (*Policy, error) {
	no := func() bool { return false }
	s := &state{
		root: realpath.Of(opts.Root), readable: realPaths(opts.Readable), private: realPaths(opts.Private),
		sandboxed: no, checkpointed: no, watched: no, parsed: new(sync.Map), sandbox: opts.Sandbox, alwaysConfine: opts.AlwaysConfine,
	}
	s.project = append(realPaths(opts.ExtraDirs), s.root)
	if opts.Sandboxed != nil {
		s.sandboxed = opts.Sandboxed
	}
	if opts.Checkpointed != nil {
		s.checkpointed = opts.Checkpointed
	}
	if opts.Watched != nil {
		s.watched = opts.Watched
	}
	var modeErr, allowErr, askErr, denyErr error
	s.mode, modeErr = config.ParseMode(string(opts.Mode))
	s.allow, allowErr = s.rules(opts.Allow)
	s.ask, askErr = s.rules(opts.Ask)
	s.deny, denyErr = s.rules(opts.Deny)
	if err := errors.Join(modeErr, allowErr, askErr, denyErr); err != nil {
		return nil, err
	}
	p := &Policy{save: opts.Save}
	p.current.Store(s)
	return p, nil
}

func realPaths(paths []string) (resolved []string) {
	for _, path := range paths {
		if path != "" {
			resolved = append(resolved, realpath.Of(path))
		}
	}
	return resolved
}

// rules parses texts, and drops repeats.
func (s *state) rules(texts []string) (rules []*rule, err error) {
	for _, text := range texts {
		r, ruleErr := s.rule(text)
		err = errors.Join(err, ruleErr)
		if ruleErr == nil && !slices.Contains(rules, r) {
			rules = append(rules, r)
		}
	}
	return rules, err
}

// rule gives the same pointer for the same text.
func (s *state) rule(text string) (*rule, error) {
	known, ok := s.parsed.Load(text)
	if !ok {
		r, err := parseRule(text, s.root)
		if err != nil {
			return nil, err
		}
		known, _ = s.parsed.LoadOrStore(text, r)
	}
	return known.(*rule), nil
}

func (p *Policy) update(change func(*state)) {
	p.writing.Lock()
	defer p.writing.Unlock()
	s := *p.current.Load()
	change(&s)
	p.current.Store(&s)
}

// Mode is the mode in force.
func (p *Policy) Mode() config.Mode { return p.current.Load().mode }

// SetMode holds from the next call on.
func (p *Policy) SetMode(mode config.Mode) { p.update(func(s *state) { s.mode = mode }) }

// AddReadable lets more folders be read unasked.
func (p *Policy) AddReadable(dirs ...string) {
	p.update(func(s *state) {
		s.readable = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.readable, realPaths(dirs)))))
	})
}

// Allow adds rules and saves those that are new. A rule that could not be saved still holds for this process.
func (p *Policy) Allow(texts ...string) error {
	rules, err := p.current.Load().rules(texts)
	if err != nil {
		return err
	}
	p.update(func(s *state) {
		for _, r := range rules {
			if slices.Contains(s.allow, r) {
				continue
			}
			s.allow = append(slices.Clip(s.allow), r)
			if p.save == nil {
				continue
			}
			if saveErr := p.save(r.text); saveErr != nil {
				err = errors.Join(err, fmt.Errorf("%s holds until stet exits, but could not be saved: %w", r.text, saveErr))
			}
		}
	})
	return err
}

// Revoke drops an allow rule from this process. Removing it from where it was saved is the caller's part.
func (p *Policy) Revoke(text string) {
	p.update(func(s *state) {
		s.allow = slices.DeleteFunc(slices.Clone(s.allow), func(r *rule) bool { return r.text == text })
	})
}

// Rules lists the rules that give a verdict, as they were written.
func (p *Policy) Rules(v Verdict) (texts []string) {
	s := p.current.Load()
	for _, r := range [][]*rule{Allow: s.allow, Ask: s.ask, Deny: s.deny}[v] {
		texts = append(texts, r.text)
	}
	return texts
}

// Secret reports whether path leads to a key file, a .env file or stet's own data.
func (p *Policy) Secret(path string) bool {
	s := p.current.Load()
	return s.secret(s.locate(s.root, path).real)
}

// Denied reports whether a deny rule forbids reading path.
func (p *Policy) Denied(path string) bool {
	return forbidding(p.current.Load().deny, Read, place{path, path}) != nil
}

// Hidden reports whether a search must skip a file. It touches no disk, so path is real: one found beneath a
// Decision's Path without following links. A relative path starts at the root.
func (p *Policy) Hidden(path string, l Limits) bool {
	s := p.current.Load()
	path = home.Resolve(s.root, path)
	at := place{path, path}
	if forbidding(s.deny, Read, at) != nil {
		return true
	}
	if pinned, err := s.rules(l.Deny); err != nil || forbidding(pinned, Read, at) != nil {
		return true
	}
	return s.mode != config.ModeYolo && s.withheld(path) && !s.unlocks(Read, path, s.secret)
}
