package checkpoint

import (
	"math/rand/v2"
	"sync"
)

// Chunks end where their last 64 bytes say so, not at fixed offsets, so an insertion changes only the chunk that it
// falls in. Other constants would still read what is stored, but share no chunks with it.
const (
	minChunk     = 64 << 10
	maxChunk     = 512 << 10
	boundaryBits = 16 // a chunk is on average 2^16 bytes longer than the minimum
)

// gear gives each byte value a fixed random number for the rolling hash.
var gear = sync.OnceValue(func() (table *[256]uint64) {
	table = new([256]uint64)
	random := rand.NewPCG(1, 2)
	for i := range table {
		table[i] = random.Uint64()
	}
	return table
})

// splitChunks is a bufio.SplitFunc.
func splitChunks(data []byte, atEOF bool) (advance int, chunk []byte, err error) {
	if len(data) == 0 || len(data) < maxChunk && !atEOF {
		return 0, nil, nil
	}
	data = data[:min(len(data), maxChunk)]
	table, rolling := gear(), uint64(0)
	for i := minChunk; i < len(data); i++ {
		rolling = rolling<<1 + table[data[i]]
		if rolling>>(64-boundaryBits) == 0 {
			return i + 1, data[:i+1], nil
		}
	}
	return len(data), data, nil
}
