package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"stet/internal/files/realpath"
	"stet/internal/files/walk"
	"stet/internal/text/plain"
)

// git asks the git program about a repository's objects and about copies of its index. It works in an empty repository
// of its own, so no hook or setting that a command may have written to the real one can make it run anything.
type git struct {
	dir     string   // the real repository's folder
	project []string // where commands write, so no program is taken from there
	scratch string
	needed  []string // objects that the planned steps refer to
}

func (p *Pool) gitIn(dir string) *git {
	return &git{dir: dir, project: slices.DeleteFunc(slices.Clone(p.places().watched), holdsHome)}
}

func (g *git) close() {
	if g.scratch != "" {
		_ = os.RemoveAll(g.scratch)
	}
}

func (g *git) sha256() bool { return walk.Repo{Common: g.dir}.SHA256() }

// noObject is the name that stands for no object.
func (g *git) noObject() string {
	if g.sha256() {
		return strings.Repeat("0", 64)
	}
	return strings.Repeat("0", 40)
}

func (g *git) prepare() (err error) {
	if g.scratch != "" {
		return nil
	}
	if g.scratch, err = os.MkdirTemp("", "stet-git-"); err != nil {
		return err
	}
	config := "[core]\nbare = true\n"
	if g.sha256() {
		config += "repositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
	}
	return errors.Join(os.Mkdir(filepath.Join(g.scratch, "refs"), 0o700),
		os.WriteFile(filepath.Join(g.scratch, "HEAD"), []byte("ref: refs/heads/none\n"), 0o600),
		os.WriteFile(filepath.Join(g.scratch, "config"), []byte(config), 0o600))
}

func (g *git) run(input string, args ...string) (string, error) {
	if err := g.prepare(); err != nil {
		return "", err
	}
	program, err := realpath.Program("git", g.project...)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stdin = g.scratch, strings.NewReader(input)
	cmd.Env = []string{"GIT_DIR=" + g.scratch, "GIT_OBJECT_DIRECTORY=" + filepath.Join(g.dir, "objects"),
		"GIT_SHALLOW_FILE=" + filepath.Join(g.dir, "shallow"), "GIT_CONFIG_NOSYSTEM=1", "HOME=" + g.scratch}
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%w: %s", err, plain.Line(string(exit.Stderr), 200))
	}
	return string(out), err
}

// onIndex runs git on a copy of an index, which is empty if there is none, and gives that back as git left it.
func (g *git) onIndex(index, input string, args ...string) (output, updated string, err error) {
	if err := g.prepare(); err != nil {
		return "", "", err
	}
	path := filepath.Join(g.scratch, "index")
	_ = os.Remove(path)
	if index != "" {
		if err := os.WriteFile(path, []byte(index), 0o600); err != nil {
			return "", "", err
		}
	}
	output, err = g.run(input, args...)
	data, _ := os.ReadFile(path) // absent if it was and stays empty
	return output, string(data), err
}

// contains says whether commit is tip or one of its ancestors. Where git cannot tell, it is not.
func (g *git) contains(tip, commit string) bool {
	if !isCommit(tip) || !isCommit(commit) {
		return false
	}
	_, err := g.run("", "merge-base", "--is-ancestor", commit, tip)
	return err == nil
}

func (g *git) need(object string) { g.needed = append(g.needed, object) }

// lacksAny says whether an object that is needed is known to be gone.
func (g *git) lacksAny() bool {
	if len(g.needed) == 0 {
		return false
	}
	found, _ := g.run(strings.Join(g.needed, "\n")+"\n", "cat-file", "--batch-check")
	return strings.Contains(found, " missing\n")
}
