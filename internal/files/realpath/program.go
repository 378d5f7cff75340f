package realpath

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// Program finds a program on the PATH, passing over any within the real folders in avoid. A project often has a folder
// on the PATH, and what a sandboxed command puts there must not be run outside the sandbox.
func Program(name string, avoid ...string) (string, error) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		path, err := exec.LookPath(filepath.Join(dir, name))
		avoided := func(folder string) bool {
			return Inside(folder, dir) || Inside(folder, Of(dir)) || Inside(folder, Of(path))
		}
		if err == nil && !slices.ContainsFunc(avoid, avoided) {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s: %w", name, exec.ErrNotFound)
}
