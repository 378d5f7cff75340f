package checkpoint

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"io/fs"
	"os"

	"stet/internal/files/atomicfile"
)

const statsHeader = "stet stats 1\n"

// statRecord precedes each name in the stats file.
type statRecord struct {
	Stamp    stamp
	Sum      [32]byte
	Mode     fs.FileMode
	NameSize uint16
}

// loadStats returns what it can: the file is only a cache, and each entry is checked against its file and its blob.
func (p *Pool) loadStats() map[string]*entry {
	entries := map[string]*entry{}
	data, _ := os.ReadFile(p.path("stats"))
	data, ok := bytes.CutPrefix(data, []byte(statsHeader))
	for r := new(statRecord); ok; {
		n, err := binary.Decode(data, binary.LittleEndian, r)
		end := n + int(r.NameSize)
		if err != nil || end > len(data) {
			break
		}
		entries[string(data[n:end])] = &entry{State: State{Hash: hex.EncodeToString(r.Sum[:]), Mode: r.Mode & permissions}, stamp: r.Stamp, settled: true}
		data = data[end:]
	}
	return entries
}

// saveStats writes the cache once that is cheaper than reading the files which it lacks.
func (p *Pool) saveStats() {
	t := &p.tree
	if t.unsaved < 32+len(t.entries)/50 {
		return
	}
	t.unsaved = 0
	data := append(make([]byte, 0, 128*len(t.entries)), statsHeader...)
	for name, e := range t.entries {
		if e.settled && e.Hash != "" {
			r := statRecord{Stamp: e.stamp, Mode: e.Mode, NameSize: uint16(len(name))}
			_, _ = hex.Decode(r.Sum[:], []byte(e.Hash))            // we encoded it
			data, _ = binary.Append(data, binary.LittleEndian, &r) // its size is fixed
			data = append(data, name...)
		}
	}
	_ = atomicfile.Write(p.path("stats"), bytes.NewReader(data), 0o600) // failing costs the next process time, no more
}
