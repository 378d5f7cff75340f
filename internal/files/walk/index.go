package walk

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
)

const maxIndex = 256 << 20

// index says what git tracks. It is safe for concurrent use.
type index struct {
	repo     Repo
	searches atomic.Int32
	parse    sync.Once
	paths    []string
}

// maxSearches is how many searches through a large index take as long as parsing it.
const maxSearches = 4

// has says whether the index has a path or, for a folder, anything beneath it.
func (x *index) has(rel string, isDir bool) bool {
	if x.repo.Dir == "" || x.searches.Add(1) <= maxSearches && !x.mayHave(rel) {
		return false
	}
	x.parse.Do(func() { x.paths = x.repo.tracked() })
	if _, found := slices.BinarySearch(x.paths, rel); found || !isDir {
		return found
	}
	i, _ := slices.BinarySearch(x.paths, rel+"/")
	return i < len(x.paths) && strings.HasPrefix(x.paths[i], rel+"/")
}

// mayHave looks for a path among the bytes of an index that holds all its names, and holds them whole.
func (x *index) mayHave(rel string) bool {
	path := filepath.Join(x.repo.Dir, "index")
	if split, _ := fs.Glob(os.DirFS(x.repo.Dir), "sharedindex.*"); split != nil {
		return true
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return false
	}
	if was, known := absentFrom.Load(path + "/" + rel); known && sameVersion(was.(fs.FileInfo), info) {
		return false
	}
	buffer := make([]byte, 64<<10+len(rel))
	for at := int64(0); at < maxIndex; at += 64 << 10 {
		n, err := file.ReadAt(buffer, at)
		if at == 0 && bytes.HasPrefix(buffer, []byte("DIRC\x00\x00\x00\x04")) || bytes.Contains(buffer[:n], []byte(rel)) {
			return true
		}
		if err != nil {
			break
		}
	}
	absentFrom.Store(path+"/"+rel, info)
	return false
}

// absentFrom holds, for a path, the version of the index that lacks it. The same few are asked about after every command.
var absentFrom sync.Map

func sameVersion(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// tracked is the sorted paths in git's index.
func (r Repo) tracked() []string {
	hashSize := 20
	if r.SHA256() {
		hashSize = 32
	}
	paths, shared := parseIndex(readIndex(filepath.Join(r.Dir, "index")), hashSize)
	if shared != "" { // the shared part may name files untracked since, which errs towards listing
		more, _ := parseIndex(readIndex(filepath.Join(r.Dir, "sharedindex."+shared)), hashSize)
		paths = append(paths, more...)
		slices.Sort(paths)
	}
	return paths
}

func readIndex(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxIndex {
		return nil
	}
	data, _ := os.ReadFile(path)
	return data
}

// parseIndex reads the names in an index of version 2 to 4, as far as it is sound, and a split index's other half.
func parseIndex(data []byte, hashSize int) (paths []string, shared string) {
	const header, statSize, extendedFlag = 12, 40, 0x40
	if len(data) < header || string(data[:4]) != "DIRC" {
		return nil, ""
	}
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	data = data[header:]
	paths = make([]string, 0, min(int(count), len(data)/statSize))
	previous := ""
	for range count {
		at := statSize + hashSize + 2
		if len(data) < at+2 {
			return paths, ""
		}
		if data[at-2]&extendedFlag != 0 {
			at += 2
		}
		prefix := ""
		if version == 4 { // a name starts with how much of the previous one to drop
			drop, rest := cutNumber(data[at:])
			if drop < 0 || drop > len(previous) {
				return paths, ""
			}
			at = len(data) - len(rest)
			prefix = previous[:len(previous)-drop]
		}
		size := bytes.IndexByte(data[at:], 0)
		if size < 0 || len(prefix)+size > 4096 {
			return paths, ""
		}
		previous = prefix + string(data[at:at+size])
		paths = append(paths, previous)
		at += size + 1
		if version != 4 {
			at = (at + 7) &^ 7
		}
		data = data[min(at, len(data)):]
	}
	for len(data) >= 8+hashSize {
		if string(data[:4]) == "link" {
			return paths, hex.EncodeToString(data[8 : 8+hashSize])
		}
		data = data[min(8+int(binary.BigEndian.Uint32(data[4:])), len(data)):]
	}
	return paths, ""
}

// cutNumber reads a number in git's own encoding of varying length. It gives -1 for one that is cut short or absurd.
func cutNumber(data []byte) (n int, rest []byte) {
	n = -1
	for i, b := range data[:min(len(data), 8)] {
		if n = (n+1)<<7 | int(b&0x7f); b < 0x80 {
			return n, data[i+1:]
		}
	}
	return -1, nil
}
