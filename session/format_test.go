package session_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"stet/store"
)

// A session that holds every kind of node, as format 1 stored it. It is never to be made again: what people have
// stored must open, and encode to the bytes that were sent, in every later stet.
const format1 = "testdata/format1.db.gz"

func TestAFormat1SessionOpensWholeAndEncodesAsItWasSent(t *testing.T) {
	packed, err := os.ReadFile(format1)
	check(t, err)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	check(t, err)
	data, err := io.ReadAll(reader)
	check(t, err)
	d := start(t, sonnet, "")
	dir := filepath.Dir(d.Tree().Path())
	check(t, errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "old.db"), data, 0o600)))
	d.open(true)
	kinds := map[store.Kind]bool{}
	check(t, d.Tree().Bodies(d.Tree().Nodes(), func(n *store.Node, _ *store.Body) { kinds[n.Kind] = true }))
	if _, err := d.Tree().Find("first"); err != nil || len(kinds) != 9 || len(d.Status().Pins) != 1 || d.audit().Requests != 16 {
		t.Errorf("kinds %v, status %+v, audit %+v, %v", kinds, d.Status(), d.audit(), err)
	}
	d.say("Still there?")
	if d.verdict().Undeclared || !d.last().Prompt.Contains("A summary.") {
		t.Errorf("verdict %+v", d.verdict())
	}
}
