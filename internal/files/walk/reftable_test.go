package walk

import (
	"bufio"
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"stet/internal/property"
)

// The tables were written by git 2.56 with blocks of 256 bytes, and refs.txt is what git lists in them. Later tables
// delete topic/15, and move HEAD and topic/22.
func TestRefsInAReftable(t *testing.T) {
	for _, hash := range []string{"sha1", "sha256"} {
		dir := filepath.Join("testdata", hash)
		repo := Repo{Dir: dir, Common: dir}
		listed, err := os.ReadFile(filepath.Join(dir, "refs.txt"))
		must(t, err)
		for line := range strings.Lines(string(listed) + "refs/heads/topic/15\nrefs/heads/topic/1\nrefs/z\n") {
			name, want, _ := strings.Cut(strings.TrimSpace(line), " ")
			if got := repo.Ref(name); got != want {
				t.Errorf("%s: %s is %q, want %q", hash, name, got, want)
			}
		}
		if got := repo.Head(); got != "ref: refs/heads/topic/22" {
			t.Errorf("%s: HEAD is %q", hash, got)
		}
	}
}

func TestADamagedReftableIsReadAsFarAsItIsSound(t *testing.T) {
	first, _, _ := strings.Cut(readText("testdata/sha1/reftable/tables.list"), "\n")
	sound, err := os.ReadFile(filepath.Join("testdata/sha1/reftable", first))
	must(t, err)
	property.Check(t, func(t *rapid.T) {
		const secondBlock = 256
		table := bytes.Clone(sound[:rapid.IntRange(secondBlock+1, len(sound)).Draw(t, "size")])
		for _, at := range rapid.SliceOf(rapid.IntRange(secondBlock, len(table)-1)).Draw(t, "damaged") {
			table[at] = rapid.Byte().Draw(t, "byte")
		}
		refs := maps.Collect(tableRefs(bufio.NewReader(bytes.NewReader(table))))
		if refs["HEAD"] != "ref: refs/heads/main" {
			t.Fatalf("HEAD is %q", refs["HEAD"])
		}
	})
}
