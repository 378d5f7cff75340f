package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
)

func TestAFailedWriteLeavesTheOldBytesAndNothingElse(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	if err := Write(path, strings.NewReader("old"), 0o750); err != nil {
		t.Fatal(err)
	}
	full := errors.New("disk full")
	if err := Write(path, io.MultiReader(strings.NewReader("new"), iotest.ErrReader(full)), 0o600); !errors.Is(err, full) {
		t.Fatalf("the write gave %v", err)
	}
	data, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if info, _ := entries[0].Info(); string(data) != "old" || len(entries) != 1 || info.Mode() != 0o750 {
		t.Errorf("%q in mode %v, among %d files", data, info.Mode(), len(entries))
	}
}
