package acp

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"

	"stet/cmd/internal/acp/protocol"
	"stet/cmd/internal/acp/rpc"
	"stet/cmd/internal/app"
	"stet/internal/text/plain"
	"stet/session/report"
	"stet/store"
)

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
