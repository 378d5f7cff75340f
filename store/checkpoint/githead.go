package checkpoint

import (
	"path/filepath"
	"strings"

	"stet/internal/files/walk"
	"stet/internal/text/plain"
)

// Head is where git's HEAD points. Branch is empty when it is detached, and Commit before the first commit.
type Head struct {
	Branch string `json:"branch,omitzero"`
	Commit string `json:"commit,omitzero"`
}

// GitHead reads the HEAD of the repository that holds dir. It is zero outside one, and where refs are in a reftable.
func GitHead(dir string) (head Head) {
	repo, ok := walk.FindRepo(dir)
	if !ok {
		return head
	}
	read := func(dir, name string) string {
		text, _ := plain.ReadFile(filepath.Join(dir, name), 64<<20) // a missing file is an unborn or a packed ref
		return strings.TrimSpace(text)
	}
	value := read(repo.Dir, "HEAD")
	for range 5 { // git's own limit on refs that name refs
		ref, symbolic := strings.CutPrefix(value, "ref: ")
		if !symbolic || !filepath.IsLocal(ref) || ref == "refs/heads/.invalid" {
			break
		}
		head.Branch = strings.TrimPrefix(ref, "refs/heads/")
		if value = read(repo.Common, ref); value == "" {
			if before, _, found := strings.Cut(read(repo.Common, "packed-refs")+"\n", " "+ref+"\n"); found {
				value = before[strings.LastIndexByte(before, '\n')+1:]
			}
		}
	}
	if (len(value) == 40 || len(value) == 64) && strings.Trim(value, "0123456789abcdef") == "" {
		head.Commit = value
	}
	return head
}
