package checkpoint

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/sys/unix"
)

// objectKind says what follows an object's header.
type objectKind byte

const (
	compressed objectKind = 'z' // one zstd frame
	chunkList  objectKind = 'l' // the hashes of chunks, one a line
)

// header starts each file in objects/.
type header struct {
	Kind   objectKind
	Size   int64  // of the content that the object stands for
	Length uint32 // of what follows
}

const (
	headerSize = 13
	// maxCompressors bounds the memory that a machine with many cores spends on compression.
	maxCompressors = 4
)

var errBadObject = errors.New("an object is cut off or overwritten")

// The options are fixed and valid, so neither constructor can fail.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(maxChunk), zstd.WithEncoderCRC(false),
			zstd.WithLowerEncoderMem(true), zstd.WithEncoderConcurrency(min(runtime.GOMAXPROCS(0), maxCompressors)))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(2*maxChunk))
		return d
	})
)

func (p *Pool) object(sum string) string { return p.path("objects", filepath.Base(sum)) }

// objectHeader fails unless the object has the length that it says.
func (p *Pool) objectHeader(sum string) (head header, err error) {
	fd, err := unix.Open(p.object(sum), unix.O_RDONLY|unix.O_CLOEXEC, 0) // an os.File would double the system calls
	if err != nil {
		return head, err
	}
	defer func() { _ = unix.Close(fd) }()
	var data [headerSize]byte
	var st unix.Stat_t
	_, err = unix.Pread(fd, data[:], 0)
	if err = errors.Join(err, unix.Fstat(fd, &st)); err != nil {
		return head, err
	}
	_, _ = binary.Decode(data[:], binary.BigEndian, &head) // the sizes agree
	if head.Kind != compressed && head.Kind != chunkList || st.Size != headerSize+int64(head.Length) {
		return head, errBadObject
	}
	return head, nil
}

func (p *Pool) hasObject(sum string) bool {
	_, err := p.objectHeader(sum)
	return err == nil
}

func (p *Pool) readObject(sum string) ([]byte, error) {
	data, err := os.ReadFile(p.object(sum))
	if err != nil {
		return nil, err
	}
	if len(data) < headerSize {
		return nil, errBadObject
	}
	return data[headerSize:], nil
}

func (p *Pool) chunksOf(sum string) ([]string, error) {
	list, err := p.readObject(sum)
	return strings.Fields(string(list)), err
}

// readChunk appends a chunk's content to buffer.
func (p *Pool) readChunk(sum string, buffer []byte) ([]byte, error) {
	frame, err := p.readObject(sum)
	if err != nil {
		return nil, err
	}
	data, err := decoder().DecodeAll(frame, buffer)
	if err != nil {
		return nil, errBadObject
	}
	return data, nil
}

func (p *Pool) saveChunk(data []byte) (string, error) {
	digest := sha256.Sum256(data)
	sum := hex.EncodeToString(digest[:])
	if p.hasObject(sum) {
		return sum, nil
	}
	buffer, giveBack := borrow(int64(len(data)))
	defer giveBack()
	return sum, p.putObject(sum, compressed, int64(len(data)), encoder().EncodeAll(data, buffer[:0]))
}

// putObject does not flush: see makeDurable.
func (p *Pool) putObject(sum string, kind objectKind, size int64, payload []byte) error {
	draft := p.object(fmt.Sprint("new-", rand.Uint64()))
	var file *os.File
	err := inFolder(draft, func() (err error) {
		file, err = os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		return err
	})
	if err != nil {
		return fmt.Errorf("%w: %w", errPool, err)
	}
	err = binary.Write(file, binary.BigEndian, header{kind, size, uint32(len(payload))})
	_, failed := file.Write(payload)
	if err = errors.Join(err, failed, file.Close()); err == nil {
		err = os.Rename(draft, p.object(sum))
	}
	if err != nil {
		_ = os.Remove(draft)
		return fmt.Errorf("%w: %w", errPool, err)
	}
	p.grown.Add(onDisk(headerSize + int64(len(payload))))
	return nil
}

// inFolder creates something at path, and makes the folder for it if that turns out to be missing.
func inFolder(path string, create func() error) error {
	err := create()
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		return create()
	}
	return err
}

// onDisk is the space that a file of a given length takes on a usual file system.
func onDisk(length int64) int64 {
	const block = 4096
	return (length + block - 1) / block * block
}
