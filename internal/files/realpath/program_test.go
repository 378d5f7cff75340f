package realpath

import (
	"errors"
	"os"
	"os/exec"
	"testing"
)

func TestProgramPassesOverTheProject(t *testing.T) {
	project, system, links := Of(t.TempDir()), Of(t.TempDir()), Of(t.TempDir())
	err := errors.Join(os.WriteFile(project+"/tool", nil, 0o755), os.WriteFile(system+"/tool", nil, 0o755), os.Symlink(project+"/tool", links+"/tool"))
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", ".:"+project+":"+links+":"+system)
	if path, err := Program("tool", project); path != system+"/tool" {
		t.Errorf("%q, %v", path, err)
	}
	if path, err := Program("tool", project, system); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("%q, %v", path, err)
	}
}
