package walk

import (
	"bufio"
	"encoding/binary"
	"encoding/hex"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// tabledRef looks a ref up in a git folder's stack of reftables, in which the newest that names it decides.
func tabledRef(gitDir, name string) string {
	dir := filepath.Join(gitDir, "reftable")
	for _, table := range slices.Backward(strings.Fields(readText(filepath.Join(dir, "tables.list")))) {
		if value, found := searchTable(filepath.Join(dir, filepath.Base(table)), name); found {
			return value
		}
	}
	return ""
}

// searchTable reads only as far as the name. HEAD and the branches come before the remote branches and the tags.
func searchTable(path, name string) (value string, found bool) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", false
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	for listed, value := range tableRefs(bufio.NewReader(io.LimitReader(file, maxIndex))) {
		if listed >= name {
			return value, listed == name
		}
	}
	return "", false
}

// tableRefs yields a table's names and values in order, as far as it is sound. A deleted ref has an empty value.
func tableRefs(table *bufio.Reader) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		start, _ := table.Peek(28)
		headerSize, hashSize := 24, 20
		switch {
		case len(start) < 28 || string(start[:4]) != "REFT":
			return
		case start[4] == 2 && string(start[24:]) == "s256":
			headerSize, hashSize = 28, 32
		case start[4] == 2:
			headerSize = 28
		}
		_, _ = table.Discard(headerSize)
		for records := readRefBlock(table, headerSize); records != nil; records = readRefBlock(table, 0) {
			for name, value := "", ""; len(records) > 0; {
				if name, value, records = cutRef(records, name, hashSize); name == "" || !yield(name, value) {
					return
				}
			}
		}
	}
}

// readRefBlock gives the records of the next block, or nil if it holds no refs. The first block's size counts the
// table's header too.
func readRefBlock(table *bufio.Reader, counted int) []byte {
	kind, err := table.ReadByte()
	for err == nil && kind == 0 { // padding
		kind, err = table.ReadByte()
	}
	var size [4]byte
	if _, err := io.ReadFull(table, size[1:]); err != nil || kind != 'r' {
		return nil
	}
	block := make([]byte, max(int(binary.BigEndian.Uint32(size[:]))-counted-len(size), 2))
	if _, err := io.ReadFull(table, block); err != nil {
		return nil
	}
	// It ends in three bytes for each place to start a search at, and their number.
	places := int(binary.BigEndian.Uint16(block[len(block)-2:]))
	return block[:max(len(block)-2-3*places, 0)]
}

// cutRef reads one record, whose name starts with part of the previous one. The name is empty if it is not sound.
func cutRef(records []byte, previous string, hashSize int) (name, value string, rest []byte) {
	const deleted, object, peeledTag, symbolic = 0, 1, 2, 3
	shared, rest := cutNumber(records)
	packed, rest := cutNumber(rest)
	ownSize, kind := packed>>3, packed&7
	if shared < 0 || shared > len(previous) || packed < 0 || ownSize > len(rest) || kind > symbolic {
		return "", "", nil
	}
	name = previous[:shared] + string(rest[:ownSize])
	_, rest = cutNumber(rest[ownSize:]) // when it was updated
	size := [...]int{deleted: 0, object: hashSize, peeledTag: 2 * hashSize, symbolic: 0}[kind]
	if kind == symbolic {
		size, rest = cutNumber(rest)
	}
	switch {
	case size < 0 || size > len(rest):
		return "", "", nil
	case kind == symbolic:
		value = "ref: " + string(rest[:size])
	case kind != deleted:
		value = hex.EncodeToString(rest[:hashSize])
	}
	return name, value, rest[size:]
}
