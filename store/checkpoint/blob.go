package checkpoint

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"stet/internal/files/realpath"
)

// A blob is a file's content, named by its SHA-256. It is stored in one of three ways:
//
//   - as one object, if it fits a chunk;
//   - as an object that lists its chunks, each an object, so that versions of a large file share most of their space;
//   - verbatim in blobs/, as the first release stored everything and as a large deleted file is kept.

// errPool marks a fault of the pool, as opposed to a file that cannot be read.
var errPool = errors.New("cannot write a checkpoint")

func (p *Pool) verbatim(sum string) string { return p.path("blobs", filepath.Base(sum)) }

// has says whether a blob is whole. It checks lengths, because a power cut may shorten what was never flushed.
func (p *Pool) has(sum string, size int64) bool {
	if head, err := p.objectHeader(sum); err == nil {
		return head.Kind != chunkList || p.hasChunks(sum)
	}
	var st unix.Stat_t
	return unix.Stat(p.verbatim(sum), &st) == nil && st.Size == size
}

func (p *Pool) hasChunks(sum string) bool {
	chunks, err := p.chunksOf(sum)
	return err == nil && !slices.ContainsFunc(chunks, func(chunk string) bool { return !p.hasObject(chunk) })
}

// sizeOf gives the length of a blob's content, and whether the blob is there and whole.
func (p *Pool) sizeOf(sum string) (size int64, whole bool) {
	if head, err := p.objectHeader(sum); err == nil {
		return head.Size, head.Kind != chunkList || p.hasChunks(sum)
	}
	info, err := os.Stat(p.verbatim(sum))
	if err != nil {
		return 0, false
	}
	return info.Size(), true
}

// saveFile stores the first size bytes of a file, unless they are stored already, and returns their hash.
func (p *Pool) saveFile(file io.ReaderAt, size int64) (string, error) {
	if size <= maxChunk {
		buffer, giveBack := borrow(size)
		defer giveBack()
		n, err := file.ReadAt(buffer[:size], 0)
		if err != nil && !errors.Is(err, io.EOF) {
			return "", err
		}
		return p.saveChunk(buffer[:n])
	}
	sum, err := digest(file, size)
	if err != nil || p.has(sum, size) {
		return sum, err
	}
	return p.saveChunks(io.NewSectionReader(file, 0, size))
}

// saveChunks hashes the content afresh, since a file may have changed after it was first read.
func (p *Pool) saveChunks(content io.Reader) (string, error) {
	whole := sha256.New()
	scanner := bufio.NewScanner(io.TeeReader(content, whole))
	scanner.Buffer(make([]byte, 2*maxChunk), 2*maxChunk)
	scanner.Split(splitChunks)
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxCompressors))
	var chunks []*string
	var size int64
	for scanner.Scan() {
		buffer, giveBack := borrow(maxChunk)
		sum := new(string)
		n := copy(buffer, scanner.Bytes())
		chunks, size = append(chunks, sum), size+int64(n)
		group.Go(func() (err error) {
			defer giveBack()
			*sum, err = p.saveChunk(buffer[:n])
			return err
		})
	}
	if err := errors.Join(group.Wait(), scanner.Err()); err != nil {
		return "", err
	}
	switch len(chunks) {
	case 0:
		return p.saveChunk(nil)
	case 1:
		return *chunks[0], nil
	}
	var list []byte
	for _, chunk := range chunks {
		list = append(list, *chunk+"\n"...)
	}
	sum := hex.EncodeToString(whole.Sum(nil))
	if size <= maxChunk && p.hasObject(sum) { // it may be some file's chunk, which no list may replace
		return sum, nil
	}
	return sum, p.putObject(sum, chunkList, size, list)
}

func digest(file io.ReaderAt, size int64) (string, error) {
	buffer, giveBack := borrow(min(size, maxChunk))
	defer giveBack()
	sum := sha256.New()
	_, err := io.CopyBuffer(sum, io.NewSectionReader(file, 0, size), buffer)
	return hex.EncodeToString(sum.Sum(nil)), err
}

// copyBlob writes out a blob, and fails at its end unless the bytes match the name.
func (p *Pool) copyBlob(to io.Writer, sum string) error {
	written := sha256.New()
	err := p.copyUnchecked(io.MultiWriter(to, written), sum)
	if errors.Is(err, errBadObject) || missing(err) || err == nil && !matches(written, sum) {
		return fmt.Errorf("the saved copy %s in %s is damaged", sum, p.dir)
	}
	return err
}

func matches(h hash.Hash, sum string) bool { return hex.EncodeToString(h.Sum(nil)) == sum }

func (p *Pool) copyUnchecked(to io.Writer, sum string) error {
	head, err := p.objectHeader(sum)
	if err != nil {
		file, err := os.Open(p.verbatim(sum))
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		_, err = io.Copy(to, file)
		return err
	}
	chunks := []string{sum}
	if head.Kind == chunkList {
		if chunks, err = p.chunksOf(sum); err != nil {
			return err
		}
	}
	buffer, giveBack := borrow(min(head.Size, maxChunk))
	defer giveBack()
	for _, chunk := range chunks {
		data, err := p.readChunk(chunk, buffer[:0])
		if err != nil {
			return err
		}
		if _, err := to.Write(data); err != nil {
			return err
		}
	}
	return nil
}

// filesOf lists the files that a blob takes up. It is empty for one that was never saved.
func (p *Pool) filesOf(sum string) (paths []string) {
	if realpath.Exists(p.verbatim(sum)) {
		paths = append(paths, p.verbatim(sum))
	}
	head, err := p.objectHeader(sum)
	if err != nil {
		return paths
	}
	if head.Kind == chunkList {
		chunks, _ := p.chunksOf(sum) // a damaged list is of no use, and neither are its chunks
		for _, chunk := range chunks {
			paths = append(paths, p.object(chunk))
		}
	}
	return append(paths, p.object(sum))
}
