package claude

import (
	"path/filepath"
	"strings"

	"stet/internal/files/realpath"
)

// Paths gives the files and folders that the manifest names under a key, as one text or a list. ok is false if it has
// anything else there.
func (p Plugin) Paths(key string) (paths []string, ok bool) {
	names := make([]string, 1)
	if p.Manifest[key] == nil {
		return nil, true
	}
	if Decode(p.Manifest[key], &names[0]) != nil && Decode(p.Manifest[key], &names) != nil {
		return nil, false
	}
	ok = true
	for _, name := range names {
		path := filepath.Join(p.Root, strings.TrimPrefix(name, "${CLAUDE_PLUGIN_ROOT}"))
		if realpath.Inside(p.Root, path) {
			paths = append(paths, path)
		} else {
			ok = false
		}
	}
	return paths, ok
}
