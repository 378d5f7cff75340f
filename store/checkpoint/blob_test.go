package checkpoint

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"testing"

	"stet/internal/files/realpath"
)

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func shortLines(size int) (text []byte) {
	for i := 0; len(text) < size; i++ {
		text = fmt.Appendf(text, "%d\n", i)
	}
	return text
}

func (p project) saveBytes(data []byte) string {
	p.Helper()
	sum, err := p.saveFile(bytes.NewReader(data), int64(len(data)))
	p.must(err)
	return sum
}

func (p project) expectBlob(sum string, want []byte) {
	p.Helper()
	var got bytes.Buffer
	p.must(p.copyBlob(&got, sum))
	if !bytes.Equal(got.Bytes(), want) || !p.has(sum, int64(len(want))) {
		p.Fatalf("the blob has %d bytes that are not the %d saved", got.Len(), len(want))
	}
}

func TestBlobsComeBackAsSaved(t *testing.T) {
	p := newProject(t, "")
	for _, size := range []int{0, 1, minChunk, maxChunk - 1, maxChunk, maxChunk + 1, 5*maxChunk + 3} {
		for _, data := range [][]byte{noise(1, size), make([]byte, size), shortLines(size)} {
			p.expectBlob(p.saveBytes(data), data)
		}
	}
}

func TestVersionsOfALargeFileShareTheirSpace(t *testing.T) {
	p := newProject(t, "")
	data := noise(2, 8<<20)
	p.saveBytes(data)
	p.grown.Store(0)
	random := rand.New(rand.NewPCG(3, 0))
	for range 10 {
		data = slices.Insert(data, random.IntN(len(data)), []byte("a new line\n")...)
		p.expectBlob(p.saveBytes(data), data)
	}
	if grown := p.grown.Swap(0); grown > 3<<20 {
		t.Errorf("ten small insertions took %d bytes", grown)
	}
	text := bytes.Repeat([]byte("the same line\n"), 20_000)
	p.saveBytes(text)
	if grown := p.grown.Load(); grown > int64(len(text))/10 {
		t.Errorf("%d bytes of text took %d", len(text), grown)
	}
}

func TestWhatAPowerCutShortenedIsSavedAgain(t *testing.T) {
	p := newProject(t, "")
	for _, data := range [][]byte{noise(3, 100), noise(4, 3*maxChunk)} {
		sum := p.saveBytes(data)
		for _, path := range p.filesOf(sum) {
			for _, length := range []int64{0, 50} {
				p.must(os.Truncate(path, length))
				if p.has(sum, int64(len(data))) {
					t.Fatalf("%s was cut to %d bytes, and counts as whole", path, length)
				}
				p.expectBlob(p.saveBytes(data), data)
			}
		}
	}
}

func TestHeldFiles(t *testing.T) {
	for name, c := range map[string]struct {
		size            int
		stays, stayOpen bool
		uncopied        bool
	}{
		"small":             {size: 100},
		"large":             {size: minVerbatim, uncopied: runtime.GOOS == "linux"},
		"the unlink failed": {size: minVerbatim, stays: true},
		"someone writes on": {size: minVerbatim, stayOpen: true},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "")
			data, path := noise(5, c.size), p.abs("f")
			p.must(os.WriteFile(path, data, 0o700))
			original, err := os.Stat(path)
			p.must(err)
			writer, err := os.OpenFile(path, os.O_WRONLY, 0)
			p.must(err)
			defer func() { _ = writer.Close() }()
			if !c.stayOpen {
				p.must(writer.Close())
			}
			held, err := p.hold(path)
			p.must(err)
			if !c.stays {
				p.must(os.Remove(path))
			}
			s, err := p.adopt(held)
			p.must(err)
			_, _ = writer.WriteString("later")
			p.sh("echo later >f")
			p.expectBlob(s.Hash, data)
			blob, err := os.Stat(p.verbatim(s.Hash))
			if uncopied := err == nil && os.SameFile(blob, original); uncopied != c.uncopied || s.Mode != 0o700 || realpath.Exists(p.heldPath(held)) {
				t.Errorf("uncopied: %v, mode %v", uncopied, s.Mode)
			}
		})
	}
}

func BenchmarkSave(b *testing.B) {
	for name, data := range map[string][]byte{"4KB": shortLines(4 << 10), "15MB": shortLines(15 << 20), "15MB-random": noise(6, 15<<20)} {
		b.Run(name+"/new", func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			p := newProject(b, "")
			for b.Loop() {
				p.saveBytes(data)
				b.StopTimer()
				p.must(os.RemoveAll(p.path("objects")))
				b.StartTimer()
			}
		})
		b.Run(name+"/appended", func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			p := newProject(b, "")
			p.saveBytes(data)
			for i := 0; b.Loop(); i++ {
				p.saveBytes(fmt.Append(data, i))
			}
		})
	}
}
