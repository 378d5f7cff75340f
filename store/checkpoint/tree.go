package checkpoint

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// entry is a path as last scanned. A file has a copy, a hash or neither: it may be large or unreadable.
type entry struct {
	stamp
	copy    packed
	hash    string
	link    string
	seen    uint32 // the latest scan that found it as it was
	trusted bool   // the stamp vouches for the content
}

func (e entry) exists() bool  { return e.Mode != 0 }
func (e entry) folder() bool  { return e.Mode&unix.S_IFMT == unix.S_IFDIR }
func (e entry) regular() bool { return e.Mode&unix.S_IFMT == unix.S_IFREG }

// opaque says that a file is there, but in no known state.
func (e entry) opaque() bool { return e.regular() && e.copy.length == 0 && e.hash == "" }

func (e entry) sameState(other entry) bool {
	return e.Mode == other.Mode && e.copy == other.copy && e.hash == other.hash && e.link == other.link && (!e.opaque() || e.stamp == other.stamp)
}

// fileMode is the entry's mode as a State holds it.
func (e entry) fileMode() fs.FileMode {
	mode := fs.FileMode(e.Mode) & fs.ModePerm
	for bit, flag := range map[uint32]fs.FileMode{unix.S_ISUID: fs.ModeSetuid, unix.S_ISGID: fs.ModeSetgid, unix.S_ISVTX: fs.ModeSticky} {
		if e.Mode&bit != 0 {
			mode |= flag
		}
	}
	switch e.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		return mode | fs.ModeDir
	case unix.S_IFLNK:
		return fs.ModeSymlink
	}
	return mode
}

// tree is the roots as last scanned.
type tree struct {
	claims  logPosition // when the last scan began; it may have missed what was claimed later
	entries map[string]*entry
	omitted map[string]bool // paths that the scan passed over
	scans   uint32
	copies  *copies
	// copiesName is the file that the entries' copies are in, in the folder of scans.
	copiesName string
}

const treeHeader = "stet tree 1\n"

// save writes the tree, which lets a new process skip reading the files, and compare them after a crash.
// It is not flushed: its checksum and those of the copies tell if a power cut has damaged it.
func (t *tree) save(path string) error {
	var file *os.File
	err := inFolder(path, func() (err error) {
		file, err = os.CreateTemp(filepath.Dir(path), filepath.Base(path))
		return err
	})
	if err != nil {
		return err
	}
	sum := crc32.NewIEEE()
	out := bufio.NewWriterSize(io.MultiWriter(file, sum), 64<<10)
	_, _ = out.WriteString(treeHeader + t.copiesName + "\n") // Flush reports any error
	for name, e := range t.entries {
		_, _ = out.Write(e.append(out.AvailableBuffer(), name))
	}
	for name := range t.omitted {
		_, _ = out.Write(entry{}.append(out.AvailableBuffer(), name))
	}
	err = out.Flush()
	_, sumErr := file.Write(sum.Sum(nil))
	if err = cmp.Or(err, sumErr, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

// numbers is how many fixed fields come before an entry's three strings, each of which ends with a NUL.
const numbers = 7

func (e entry) append(data []byte, name string) []byte {
	mode := uint64(e.Mode) << 1
	if e.trusted {
		mode |= 1
	}
	for _, n := range [numbers]uint64{uint64(e.Size), uint64(e.Modified), uint64(e.Changed), e.Inode, mode,
		uint64(e.copy.offset), uint64(e.copy.length)<<32 | uint64(e.copy.sum)} {
		data = binary.LittleEndian.AppendUint64(data, n)
	}
	for _, text := range [...]string{name, e.hash, e.link} {
		data = append(append(data, text...), 0)
	}
	return data
}

// loadTree gives the zero tree for a file that is missing or damaged. It does not open the copies.
func loadTree(path string) tree {
	data, _ := os.ReadFile(path)
	end := len(data) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return tree{}
	}
	data, ok := bytes.CutPrefix(data[:end], []byte(treeHeader))
	if !ok {
		return tree{}
	}
	text := func(until byte) string {
		before, after, _ := bytes.Cut(data, []byte{until})
		data = after
		return string(before)
	}
	t := tree{copiesName: text('\n'), entries: map[string]*entry{}, omitted: map[string]bool{}}
	for len(data) > 8*numbers {
		var n [numbers]uint64
		for i := range n {
			n[i], data = binary.LittleEndian.Uint64(data), data[8:]
		}
		name := text(0)
		e := &entry{
			stamp: stamp{int64(n[0]), int64(n[1]), int64(n[2]), n[3], uint32(n[4] >> 1)}, trusted: n[4]&1 != 0,
			copy: packed{int64(n[5]), uint32(n[6] >> 32), uint32(n[6])}, hash: text(0), link: text(0),
		}
		if e.exists() {
			t.entries[name] = e
		} else {
			t.omitted[name] = true
		}
	}
	return t
}

// usable says whether the tree's copies are all there, and not mostly those of versions that are gone.
func (t *tree) usable() bool {
	if t.copies == nil {
		return false
	}
	var live, end int64
	for _, e := range t.entries {
		live, end = live+int64(e.copy.length), max(end, e.copy.offset+int64(e.copy.length))
	}
	size := t.copies.size()
	return size >= end && size < 2*live+32<<20
}

// prepareTree gives the pool a tree to scan: its own, the one that a process saved last, or an empty one.
func (p *Pool) prepareTree() (err error) {
	t := &p.tree
	if t.usable() {
		return nil
	}
	t.copies.close()
	*t = loadTree(p.path("scan", "tree"))
	if t.copiesName != "" {
		t.copies, _ = openCopies(p.path("scan", filepath.Base(t.copiesName)), 0) // without them, all is copied again
	}
	if t.usable() {
		return nil
	}
	t.copies.close()
	*t = tree{entries: map[string]*entry{}}
	if t.copies, err = newCopies(p.path("scan")); err == nil {
		t.copiesName = filepath.Base(t.copies.file.Name())
	}
	return err
}
