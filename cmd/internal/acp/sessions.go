package acp

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"stet/cmd/internal/acp/protocol"
	"stet/cmd/internal/acp/rpc"
	"stet/cmd/internal/app"
	"stet/internal/config"
	"stet/internal/files/realpath"
	"stet/internal/text/plain"
	"stet/session/report"
	"stet/store"
)

func (a *agent) newSession(r *rpc.Request, params protocol.OpenRequest) error {
	start, err := a.prepare(params, "")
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
	if _, err := locate(params); err != nil {
		return err
	}
	start, err := a.prepare(params, params.ID)
	if err != nil {
		return err
	}
	a.drop(params.ID) // or its hold on the head would make this one a branch
	return a.open(r, start, params.ID)
}

func (a *agent) forkSession(r *rpc.Request, params protocol.OpenRequest) error {
	if err := checkFolders(params); err != nil {
		return err
	}
	source, err := a.treeOf(params)
	if err != nil {
		return err
	}
	if !source.Saved() {
		return a.newSession(r, params) // there is nothing to copy
	}
	id, err := source.Fork(source.Boundary(source.Head()))
	if err != nil {
		return err
	}
	start, err := a.prepare(params, id)
	if err != nil {
		return err
	}
	return a.open(r, start, "")
}

// treeOf prefers the open session, whose head may not be the one that moved last.
func (a *agent) treeOf(params protocol.OpenRequest) (*store.Tree, error) {
	if t, err := a.thread(params.ID); err == nil {
		return t.session.Tree(), nil
	}
	project, err := locate(params)
	if err != nil {
		return nil, err
	}
	return project.Open(params.ID)
}

// locate takes only a whole id, where a command line would take the start of one, or none.
func locate(params protocol.OpenRequest) (*store.Project, error) {
	project, id, err := app.ProjectOf(params.Folder).Locate(params.ID)
	if err != nil || id != params.ID {
		return nil, rpc.Errorf(rpc.NotFound, "session %q was not found; a session is stored from its first prompt on", plain.Line(params.ID, 100))
	}
	return project, nil
}

// prepare reads the settings afresh for each session. stored is empty for a new one.
func (a *agent) prepare(params protocol.OpenRequest, stored string) (*app.App, error) {
	if err := checkFolders(params); err != nil {
		return nil, err
	}
	opts := a.options
	opts.AddDirs, opts.Servers = slices.Concat(opts.AddDirs, params.ExtraDirs), serversOf(params.Servers)
	if stored != "" {
		// Looking at a session must not change its model, and so reset its cache.
		opts.Resume, opts.Session, opts.Model, opts.Effort = true, stored, "", ""
	}
	return app.Load(params.Folder, opts)
}

func checkFolders(params protocol.OpenRequest) error {
	for _, folder := range append([]string{params.Folder}, params.ExtraDirs...) {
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
		return err
	}
	rpc.Reply(r, protocol.SessionInfo{Title: tree.Title()})
	return nil
}

const pageSize = 100

func listSessions(r *rpc.Request, params protocol.ListRequest) error {
	from, err := strconv.Atoi(cmp.Or(params.Cursor, "0"))
	if err != nil || from < 0 {
		return rpc.Errorf(rpc.InvalidParams, "the cursor is not one that stet has given")
	}
	if params.Folder != "" && !filepath.IsAbs(params.Folder) {
		return rpc.Errorf(rpc.InvalidParams, "%q is not an absolute path", plain.Line(params.Folder, 300))
	}
	// One that is too damaged to name its folder could not be opened.
	sessions := slices.DeleteFunc(app.Sessions(params.Folder), func(s store.Summary) bool { return s.Folder == "" })
	sessions = sessions[min(from, len(sessions)):]
	var page protocol.ListResponse
	if len(sessions) > pageSize {
		sessions, page.Next = sessions[:pageSize], strconv.Itoa(from+pageSize)
	}
	for _, s := range sessions {
		// The editor compares the folder with its own name for it, which may lead through a link.
		page.Sessions = append(page.Sessions, protocol.ListedSession{
			ID: s.ID, Folder: cmp.Or(params.Folder, s.Folder), Title: plain.Line(report.Title(s), maxTitle), Updated: s.Updated.UTC(),
		})
	}
	rpc.Reply(r, page)
	return nil
}
