package acp

import (
	"path/filepath"
	"slices"
	"strings"

	"stet/cmd/internal/acp/protocol"
	"stet/cmd/internal/acp/rpc"
	"stet/cmd/internal/app"
	"stet/internal/config"
	"stet/internal/files/realpath"
	"stet/internal/text/plain"
	"stet/store"
)

func (a *agent) newSession(r *rpc.Request, params protocol.OpenRequest) error {
	return a.startNew(r, params, a.options)
}

func (a *agent) startNew(r *rpc.Request, params protocol.OpenRequest, opts app.Options) error {
	start, err := prepare(params, opts)
	if err != nil {
		return err
	}
	if err := needSignIn(start); err != nil {
		return err
	}
	return a.open(r, start, "")
}

// loadSession also resumes, which differs only in that the editor has the conversation already.
func (a *agent) loadSession(r *rpc.Request, params protocol.OpenRequest) error {
	a.reopening.Lock()
	defer a.reopening.Unlock()
	tree, opts, err := a.source(params)
	if err != nil {
		return err
	}
	if _, err := a.thread(params.ID); err == nil && tree.Saved() { // the terminal may have gone on with it meanwhile
		if tree, err = tree.Project().Open(tree.ID); err != nil {
			return err
		}
	}
	start, err := prepare(params, resuming(opts, tree))
	if err != nil {
		return err
	}
	a.drop(params.ID) // or its hold on the head would make this one a branch
	return a.open(r, start, params.ID)
}

func (a *agent) forkSession(r *rpc.Request, params protocol.OpenRequest) error {
	source, opts, err := a.source(params)
	if err != nil {
		return err
	}
	if !source.Saved() {
		return a.startNew(r, params, opts) // there is nothing to copy
	}
	id, err := source.Fork(source.Boundary(source.Head()))
	if err != nil {
		return err
	}
	fork, err := source.Project().Open(id)
	if err != nil {
		return err
	}
	start, err := prepare(params, resuming(opts, fork))
	if err != nil {
		return err
	}
	return a.open(r, start, "")
}

// source finds the session to load or fork, and the options that keep what the person has chosen in it if it is open.
// It refuses one of another folder, which would change files that the editor does not show.
func (a *agent) source(params protocol.OpenRequest) (tree *store.Tree, opts app.Options, err error) {
	if err := checkFolders(params); err != nil {
		return nil, opts, err
	}
	if tree, err = a.treeOf(params); err != nil {
		return nil, opts, err
	}
	shows := func(folder string) bool { return realpath.Inside(realpath.Of(folder), tree.Folder) }
	if realpath.IsDir(tree.Folder) && !slices.ContainsFunc(params.Folders(), shows) {
		return nil, opts, rpc.Errorf(rpc.InvalidParams, "session %s belongs to %s; open it from that folder", tree.ID, plain.Line(tree.Folder, 300))
	}
	opts = a.options
	if t, err := a.thread(params.ID); err == nil {
		now := settingsOf(t.session.Status())
		opts.Mode, opts.Model, opts.Effort = now.mode, now.model, now.effort
	}
	return tree, opts, nil
}

// resuming names no model, since looking at a session must not change that, and so reset its cache.
func resuming(opts app.Options, tree *store.Tree) app.Options {
	opts.Tree, opts.Model, opts.Effort = tree, "", ""
	return opts
}

// treeOf prefers the open session, whose head may not be the one that moved last.
func (a *agent) treeOf(params protocol.OpenRequest) (*store.Tree, error) {
	if t, err := a.thread(params.ID); err == nil {
		return t.session.Tree(), nil
	}
	// It must be a whole id, where a command line would take the start of one, or none.
	project, id, err := app.ProjectOf(params.Folder).Locate(params.ID)
	if err != nil || id != params.ID {
		return nil, rpc.Errorf(rpc.NotFound, "session %q was not found; a session is stored from its first prompt on", plain.Line(params.ID, 100))
	}
	return project.Open(id)
}

// prepare reads the settings afresh for each session.
func prepare(params protocol.OpenRequest, opts app.Options) (*app.App, error) {
	if err := checkFolders(params); err != nil {
		return nil, err
	}
	opts.AddDirs, opts.Servers = slices.Concat(opts.AddDirs, params.ExtraDirs), serversOf(params.Servers)
	return app.Load(params.Folder, opts)
}

func checkFolders(params protocol.OpenRequest) error {
	for _, folder := range params.Folders() {
		if !filepath.IsAbs(folder) || !realpath.IsDir(folder) {
			return rpc.Errorf(rpc.InvalidParams, "%q is not the absolute path of a folder", plain.Line(folder, 300))
		}
	}
	return nil
}

func serversOf(given []protocol.MCPServer) map[string]config.MCPServer {
	servers := map[string]config.MCPServer{}
	for _, s := range given {
		server := config.MCPServer{URL: s.URL, Headers: byName(s.Headers), SSE: s.Type == "sse", Env: byName(s.Env)}
		if s.Command != "" {
			server.Command = append([]string{s.Command}, s.Args...)
		}
		servers[strings.ReplaceAll(s.Name, "/", "-")] = server // a slash parts a server from its tool
	}
	return servers
}

func byName(list []protocol.NamedValue) map[string]string {
	values := map[string]string{}
	for _, entry := range list {
		values[entry.Name] = entry.Value
	}
	return values
}

// open starts a session and answers the request for it. known is its id, if the editor has that already.
func (a *agent) open(r *rpc.Request, start *app.App, known string) error {
	a.mu.Lock()
	editor := a.editor
	a.mu.Unlock()
	t, err := openThread(a.conn, editor, start)
	if err != nil {
		return err
	}
	if r.Method == "session/load" {
		if err := t.feed.replay(t.session.Tree()); err != nil {
			t.close()
			return err
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock() // so that no request finds the session before it has been introduced
	a.threads[t.id] = t
	t.introduce(r, known == "")
	return nil
}

func (a *agent) closeSession(r *rpc.Request, params protocol.Session) error {
	a.reopening.Lock()
	defer a.reopening.Unlock()
	if _, err := a.thread(params.ID); err != nil {
		return err
	}
	a.drop(params.ID)
	rpc.Reply(r, protocol.Empty{})
	return nil
}

// drop closes a session, if it is open.
func (a *agent) drop(id string) {
	a.mu.Lock()
	t := a.threads[id]
	delete(a.threads, id)
	a.mu.Unlock()
	if t != nil {
		t.close()
	}
}

func (a *agent) setTitle(r *rpc.Request, params protocol.TitleRequest) error {
	tree, err := a.treeOf(protocol.OpenRequest{Session: params.Session})
	if err != nil {
		return err
	}
	if err := tree.Rename(params.Title); err != nil {
		return rpc.Errorf(rpc.InvalidParams, "%v", err)
	}
	rpc.Reply(r, protocol.SessionInfo{Title: tree.Title()})
	return nil
}
