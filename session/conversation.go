package session

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"stet/internal/config"
	"stet/session/event"
	"stet/session/history"
	"stet/session/notice"
	"stet/store"
)

// conversation is a Session's hold on one tree. A new, resumed or forked session replaces it.
type conversation struct {
	tree     *store.Tree
	reporter reporter
	main     *runner
	meter    *meter
	users    atomic.Int32 // the Session while this is current, and each side question

	mu   sync.Mutex
	redo []store.ID // where jumps have left from, since the last prompt
}

// release gives up the head once nobody uses the conversation any more.
func (c *conversation) release() {
	if c.users.Add(-1) == 0 {
		c.tree.Close()
	}
}

// New leaves this conversation for an empty one with the same model.
func (s *Session) New() error {
	return s.change(func(c *conversation) error {
		s.workspace.RefreshGuidance()
		return s.enterNew(c.main.branch.Prefix.Settings.Model, effortOf(c.main.branch), false, "clear")
	})
}

// Resume leaves this conversation for a stored one of the same folder.
func (s *Session) Resume(ref string) error {
	return s.change(func(c *conversation) error {
		tree, err := s.workspace.Store.Load(ref)
		switch {
		case err != nil:
			return err
		case tree.ID == c.tree.ID:
			return nil
		case tree.Project().Dir != s.workspace.Store.Dir:
			return fmt.Errorf("session %s belongs to %s; open it with `stet --resume %[1]s`", tree.ID, tree.Folder)
		}
		return s.enterStored(tree, "resume")
	})
}

// Fork copies this branch into a session of its own, and continues there.
func (s *Session) Fork() error {
	return s.change(func(c *conversation) error {
		if !c.tree.Saved() {
			return errors.New("there is nothing to fork yet")
		}
		id, err := c.tree.Fork(c.main.head())
		if err != nil {
			return err
		}
		tree, err := s.workspace.Store.Open(id)
		if err != nil {
			return err
		}
		return s.enterStored(tree, "fork")
	})
}

// enterNew makes a new session current. insist makes an effort that the model lacks an error. Here and below, source
// is the reason as SessionStart hooks know it.
func (s *Session) enterNew(model, effort string, insist bool, source string) error {
	tree, err := s.newTree(model, effort, insist)
	if err != nil {
		return err
	}
	return s.enterUnsaved(tree, source)
}

func (s *Session) newTree(model, effort string, insist bool) (*store.Tree, error) {
	settings, err := s.models.settings(model, effort, insist, s.workspace.Config.LongCache)
	if err != nil {
		return nil, err
	}
	prefix := freeze(s.workspace, settings)
	root := &store.Node{Kind: store.KindStart, Time: s.now(), Base: true, Model: settings.Model, Size: history.PrefixSize(prefix)}
	return s.workspace.Store.New(root, &store.Body{Prefix: prefix}), nil
}

func (s *Session) enterUnsaved(tree *store.Tree, source string) error {
	c, err := s.enter(tree, source)
	if err == nil {
		c.main.briefer.reportProblems()
	}
	return err
}

// enterStored makes a stored session current.
func (s *Session) enterStored(tree *store.Tree, source string) error {
	shared, err := tree.Claim()
	if err != nil {
		return err
	}
	c, err := s.enter(tree, source)
	if err != nil {
		tree.Close()
		return err
	}
	if shared {
		c.reporter.warn("Another stet has this session open, so this one continues on a branch of its own.")
	}
	// History may tighten the mode to plan or ask, but never loosen it.
	stored, err := config.ParseMode(c.main.branch.Told[notice.TopicMode])
	if err == nil && s.opts.Mode == "" && stored.Stricter(config.ModeAuto) && stored.Stricter(s.workspace.Policy.Mode()) {
		s.SetMode(stored)
	}
	start, cut := c.cutTurn()
	if err := c.main.calls.closeOpen(); err != nil {
		return err
	}
	if err := c.main.calls.storeJobChanges(false); err != nil || !cut || shared {
		return err
	}
	return c.moveBranchName(start)
}

func (s *Session) enter(tree *store.Tree, source string) (*conversation, error) {
	c := &conversation{tree: tree, reporter: s.reporter, meter: newMeter(tree, s.opts)}
	c.reporter.session = tree.ID
	c.users.Store(1)
	c.main = newRunner(s.environment, c, s.workspace.Copy, role{kind: store.RequestStep})
	if err := c.main.load(tree.Head()); err != nil {
		return nil, err
	}
	old := s.conversation()
	if old != nil {
		if err := old.main.calls.storeJobChanges(true); err != nil {
			return nil, err
		}
	}
	if old != nil {
		old.main.hooks.session.end(map[bool]string{true: "resume", false: "clear"}[tree.Saved()])
	}
	unrecovered := c.main.calls.recoverChanges()
	s.mu.Lock()
	s.current = c
	s.mu.Unlock()
	if old != nil {
		old.main.keepAlive.stop()
		old.release()
	}
	c.reporter.emit(event.Entered{Tree: tree})
	if unrecovered != nil {
		c.reporter.warn("What was running when stet last stopped may not be undoable: " + unrecovered.Error())
	}
	c.main.keepAlive.start()
	c.main.hooks.session.start(source)
	return c, nil
}

// hold gives the current conversation, which stays open until it is released even if the Session leaves it.
func (s *Session) hold() *conversation {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current.users.Add(1)
	return s.current
}
