package checkpoint

import "sync"

// smallBuffer holds most source files. A whole chunk for each would be a fifth of all that stet allocates.
const smallBuffer = 48 << 10

var (
	smallBuffers = sync.Pool{New: func() any { return new(make([]byte, smallBuffer)) }}
	chunkBuffers = sync.Pool{New: func() any { return new(make([]byte, maxChunk)) }}
)

// borrow lends a buffer of at least size bytes, which must not be over maxChunk.
func borrow(size int64) (buffer []byte, giveBack func()) {
	pool := &chunkBuffers
	if size <= smallBuffer {
		pool = &smallBuffers
	}
	lent := pool.Get().(*[]byte)
	return *lent, func() { pool.Put(lent) }
}
