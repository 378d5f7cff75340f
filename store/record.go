package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.etcd.io/bbolt"
)

// Format is the version of the session files that this program writes. Format 2 has the same records as format 1, with
// more fields, and its checkpoints are compressed. A file becomes format 2 when it is first written to, since an older
// stet would misread what is added.
const Format = 2

// table is a bucket, named by one letter.
type table byte

const (
	tableMeta     table = 'm'
	tableNodes    table = 'n'
	tableBodies   table = 'b'
	tableRequests table = 'r'
	tableHeads    table = 'h'
	tableNames    table = 'l'
)

// A stored value is magic, checksum, table, key, length and JSON. It describes itself so that it can be found
// again in a file whose pages are damaged.
const (
	magic      = "\xffST1"
	sumAt      = len(magic)
	tableAt    = sumAt + 4
	keyAt      = tableAt + 1
	lengthAt   = keyAt + 4
	headerSize = lengthAt + 4
)

var errChecksum = errors.New("a record fails its checksum")

type record struct {
	table   table
	key     int
	payload []byte
}

func (r record) bytes() []byte {
	data := make([]byte, headerSize, headerSize+len(r.payload))
	copy(data, magic)
	data[tableAt] = byte(r.table)
	binary.BigEndian.PutUint32(data[keyAt:], uint32(r.key))
	binary.BigEndian.PutUint32(data[lengthAt:], uint32(len(r.payload)))
	data = append(data, r.payload...)
	binary.BigEndian.PutUint32(data[sumAt:], crc32.ChecksumIEEE(data[tableAt:]))
	return data
}

// parseRecord reads the record at the start of data.
func parseRecord(data []byte) (record, error) {
	if len(data) < headerSize || !bytes.HasPrefix(data, []byte(magic)) {
		return record{}, errChecksum
	}
	end := headerSize + int(binary.BigEndian.Uint32(data[lengthAt:]))
	if end > len(data) || crc32.ChecksumIEEE(data[tableAt:end]) != binary.BigEndian.Uint32(data[sumAt:]) {
		return record{}, errChecksum
	}
	return record{table(data[tableAt]), int(binary.BigEndian.Uint32(data[keyAt:])), data[headerSize:end]}, nil
}

func keyBytes(key int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(key)) }

func (r record) put(tx *bbolt.Tx) error {
	bucket, err := tx.CreateBucketIfNotExists([]byte{byte(r.table)})
	if err != nil {
		return err
	}
	bucket.FillPercent = 1 // keys only grow
	return bucket.Put(keyBytes(r.key), r.bytes())
}

func put[T any](tx *bbolt.Tx, t table, key int, value *T) error {
	payload, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true)) // a stray byte in a title must not lose the node
	if err != nil {
		return err
	}
	return record{t, key, payload}.put(tx)
}

// recordAt checks a stored value, also against where it was found.
func recordAt(t table, key, data []byte) (record, error) {
	r, err := parseRecord(data)
	if err == nil && (r.table != t || !bytes.Equal(keyBytes(r.key), key)) {
		err = errors.New("a record is out of place")
	}
	if err != nil {
		return r, damage{err}
	}
	return r, nil
}

func decode[T any](r record) (*T, error) {
	value := new(T)
	if err := json.Unmarshal(r.payload, value); err != nil {
		return nil, damage{err}
	}
	return value, nil
}

func get[T any](tx *bbolt.Tx, t table, key int) (*T, error) {
	bucket := tx.Bucket([]byte{byte(t)})
	if bucket == nil {
		return nil, damage{errors.New("a table is missing")}
	}
	r, err := recordAt(t, keyBytes(key), bucket.Get(keyBytes(key)))
	if err != nil {
		return nil, err
	}
	return decode[T](r)
}

// each visits a table's values from a key on.
func each[T any](tx *bbolt.Tx, t table, from int, visit func(key int, value *T) error) error {
	return eachRecord(tx, t, from, func(r record) error {
		value, err := decode[T](r)
		if err != nil {
			return err
		}
		return visit(r.key, value)
	})
}

// eachRecord is each without decoding. A payload is valid only during the transaction.
func eachRecord(tx *bbolt.Tx, t table, from int, visit func(record) error) error {
	bucket := tx.Bucket([]byte{byte(t)})
	if bucket == nil {
		return nil
	}
	cursor := bucket.Cursor()
	for key, data := cursor.Seek(keyBytes(from)); key != nil; key, data = cursor.Next() {
		r, err := recordAt(t, key, data)
		if err == nil && r.key < from {
			err = damage{errors.New("its records are out of order")}
		}
		if err == nil {
			err = visit(r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
