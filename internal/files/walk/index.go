package walk

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
)

const maxIndex = 256 << 20

// tracked is the sorted paths in git's index.
func (r Repo) tracked() []string {
	if r.Dir == "" {
		return nil
	}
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
			drop := -1
			for more := true; more && at < len(data) && drop <= len(previous); at++ {
				drop, more = (drop+1)<<7|int(data[at]&0x7f), data[at] >= 0x80
			}
			if drop < 0 || drop > len(previous) {
				return paths, ""
			}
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
