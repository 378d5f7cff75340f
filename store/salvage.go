package store

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"go.etcd.io/bbolt"
)

// records are the payloads that pass their checksums, by table and key.
type records map[table]map[int][]byte

func (rs records) add(r record) {
	if rs[r.table] == nil {
		rs[r.table] = map[int][]byte{}
	}
	rs[r.table][r.key] = r.payload
}

// salvage is what can be read of a session file.
type salvage struct {
	records
	sound  bool // bbolt reads all of it
	format int
	head   head // the latest to be found, which is perhaps an old copy unless headKnown
	// headKnown also means that no later node can be missing unnoticed, since each moves the head.
	headKnown bool
}

// search finds records in a file's bytes without trusting its pages. Free pages hold old copies, which often stand in
// for a lost one.
func search(data []byte) *salvage {
	s := &salvage{records: records{}}
	for at := bytes.Index(data, []byte(magic)); at >= 0; at = bytes.Index(data, []byte(magic)) {
		if r, err := parseRecord(data[at:]); err == nil {
			s.take(r)
		}
		data = data[at+1:]
	}
	return s
}

func (s *salvage) take(r record) {
	s.add(r)
	var h head
	var meta Meta
	if r.table == tableHeads && json.Unmarshal(r.payload, &h) == nil && h.Move > s.head.Move {
		s.head = h
	}
	if r.table == tableMeta && json.Unmarshal(r.payload, &meta) == nil {
		s.format = max(s.format, meta.Format)
	}
}

// readTables prefers the records that bbolt still reaches, since a crash can leave a copy that was never committed.
// It fails only for a reason other than damage.
func (s *salvage) readTables(path string) error {
	s.sound = true
	for _, t := range []table{tableMeta, tableNodes, tableBodies, tableRequests, tableNames, tableHeads} {
		reached := 0
		err := transact(path, reading, func(tx *bbolt.Tx) error {
			return eachRecord(tx, t, 0, func(r record) error {
				r.payload = bytes.Clone(r.payload)
				s.take(r)
				if tx.Bucket([]byte{byte(t)}).Get(keyBytes(r.key)) != nil { // a search takes another way than a scan
					reached++
				}
				return nil
			})
		})
		if err != nil && !isDamage(err) {
			return err
		}
		whole := err == nil && reached == len(s.records[t])
		s.sound = s.sound && whole
		if t == tableHeads {
			s.headKnown = whole && reached > 0
		}
	}
	// Only a writer reads the list of free pages.
	undo := errors.New("nothing to write")
	err := transact(path, writing, func(*bbolt.Tx) error { return errors.Join(checkMetaPages(path), undo) })
	s.sound = s.sound && s.headKnown && !isDamage(err)
	return nil
}

func isDamage(err error) bool { return errors.As(err, new(*DamagedError)) }

// decoded gives the values of a table by key, apart from those that are not JSON of their type.
func decoded[T any](payloads map[int][]byte) map[int]*T {
	values := map[int]*T{}
	for key, payload := range payloads {
		if value := new(T); json.Unmarshal(payload, value) == nil {
			values[key] = value
		}
	}
	return values
}

// inOrder also counts the keys that are missing below the highest.
func inOrder[T any](values map[int]*T) (list []T, missing int) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		list = append(list, *values[key])
		missing = key + 1 - len(list)
	}
	return list, missing
}
