package checkpoint

import (
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/klauspost/compress/s2"
)

// maxPacked is the size up to which a scan's copy of a file goes into the file of copies. A larger one becomes a blob.
const maxPacked = 128 << 10

// copies is one file that holds a scan's copies of all the small files, each compressed. Nearly all of them are never
// needed, and appending one costs a fraction of a blob's time and space. Processes share the file by appending.
type copies struct {
	mu   sync.Mutex
	file *os.File
}

// packed locates one copy.
type packed struct {
	offset int64
	length uint32 // never 0
	sum    uint32 // CRC-32 of the content
}

// newCopies starts a file of copies in dir, in place of any others. A process that has one of those open keeps it.
func newCopies(dir string) (*copies, error) {
	path := filepath.Join(dir, rand.Text()+copiesSuffix)
	old, _ := os.ReadDir(dir) // the folder itself stays, since another process may be about to write in it
	for _, entry := range old {
		_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
	}
	var c *copies
	err := inFolder(path, func() (err error) {
		c, err = openCopies(path, os.O_CREATE)
		return err
	})
	return c, err
}

func openCopies(path string, flags int) (*copies, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|flags, 0o600)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errPool, err)
	}
	return &copies{file: file}, nil
}

// size is -1 once the file has been deleted.
func (c *copies) size() int64 {
	info, err := os.Stat(c.file.Name())
	if err != nil {
		return -1
	}
	return info.Size()
}

func (c *copies) close() {
	if c != nil {
		_ = c.file.Close()
	}
}

func (c *copies) add(content []byte) (packed, error) {
	buffer, giveBack := borrow(int64(s2.MaxEncodedLen(len(content))))
	defer giveBack()
	data := s2.Encode(buffer, content)
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err := c.file.Write(data)
	end, seekErr := c.file.Seek(0, io.SeekCurrent)
	if err = errors.Join(err, seekErr); err != nil {
		return packed{}, fmt.Errorf("%w: %w", errPool, err)
	}
	return packed{end - int64(len(data)), uint32(len(data)), crc32.ChecksumIEEE(content)}, nil
}

func (c *copies) get(at packed) ([]byte, error) {
	data := make([]byte, at.length)
	_, err := c.file.ReadAt(data, at.offset)
	if size, _ := s2.DecodedLen(data); err == nil && size <= maxPacked {
		content, err := s2.Decode(nil, data)
		if err == nil && crc32.ChecksumIEEE(content) == at.sum {
			return content, nil
		}
	}
	return nil, fmt.Errorf("%s is damaged", c.file.Name())
}
