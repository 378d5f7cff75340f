package sim

import (
	"cmp"
	"slices"
	"time"
)

// cache holds what providers keep. Those that match whole entries use entries, and those that match any common
// prefix use paths. Keys are hashes of a prompt up to a block, settings included.
type cache struct {
	entries map[uint64]*entry
	paths   map[uint64][]*edge // the blocks that have followed a prefix
}

func newCache() cache { return cache{map[uint64]*entry{}, map[uint64][]*edge{}} }

type entry struct {
	ready, expires time.Time
	ttl            time.Duration
	long           bool
}

func (e *entry) live(now time.Time) bool {
	return e != nil && !now.Before(e.ready) && now.Before(e.expires)
}

type edge struct {
	entry
	key         uint64
	label, text string
}

// blockEnd is the end of a block that the model sees.
type blockEnd struct {
	*Block
	before, key uint64
	end         int // tokens so far
}

func (p *Prompt) blockEnds(output []Block) []blockEnd {
	blockEnds := make([]blockEnd, 0, len(p.Blocks)+len(output))
	key, end, salted := hash(p.Wire), 0, 0
	for _, blocks := range [][]Block{p.Blocks, output} {
		for i := range blocks {
			b, layer := &blocks[i], messageLayer
			if b.Dropped {
				continue
			}
			if b.Kind == ToolBlock {
				layer = toolLayer
			} else if b.Role == System {
				layer = systemLayer // unless the messages have begun
			}
			for ; salted <= layer; salted++ {
				key = mix(key, p.salt[salted])
			}
			before := key
			key, end = mix(key, b.sum), end+b.Tokens
			blockEnds = append(blockEnds, blockEnd{b, before, key, end})
		}
	}
	return blockEnds
}

// lookup is one request's use of the cache. A provider's policy fills in the usage and says what to keep, which
// is stored only once the response begins.
type lookup struct {
	cache
	Usage
	opts      *Options
	now       time.Time
	blockEnds []blockEnd
	total     int

	keeps   []keep
	pathTTL time.Duration // keeps every prefix
	late    bool          // nothing is stored until the response ends
	output  bool          // the reply is stored too, if it is delivered whole
}

type keep struct {
	key  uint64
	ttl  time.Duration
	long bool
}

func (l *lookup) ttl(usual time.Duration) time.Duration { return cmp.Or(l.opts.TTL, usual) }

// entryAt gives the live entry that ends at a block's end, or nil.
func (l *lookup) entryAt(i int) *entry {
	if e := l.entries[l.blockEnds[i].key]; e.live(l.now) {
		return e
	}
	return nil
}

// longestEntry gives the last of the candidate blocks that has a live entry, or -1.
func (l *lookup) longestEntry(candidate func(i int) bool) int {
	i := len(l.blockEnds) - 1
	for i >= 0 && (!candidate(i) || l.entryAt(i) == nil) {
		i--
	}
	return i
}

func anywhere(int) bool { return true }

// read bills and renews the entry at a block's end. A hit of -1 is none.
func (l *lookup) read(hit int) {
	if hit >= 0 {
		l.Read = l.blockEnds[hit].end
	}
	for i := hit; i >= 0 && (i == hit || !l.opts.NoReadThrough); i-- {
		if e := l.entryAt(i); e != nil {
			l.keeps = append(l.keeps, keep{l.blockEnds[i].key, e.ttl, e.long})
		}
	}
}

// write stores an entry at a block's end, and bills the part beyond what was read. Blocks must come in order.
func (l *lookup) write(i int, long bool, shortTTL, longTTL time.Duration) {
	k := keep{l.blockEnds[i].key, l.ttl(shortTTL), long}
	if long {
		k.ttl = cmp.Or(l.opts.LongTTL, longTTL)
	}
	if beyond := l.blockEnds[i].end - l.Read; beyond > 0 {
		l.Write = beyond
		if long {
			l.WriteLong = beyond
		}
	} else if e := l.entryAt(i); e != nil {
		k.ttl, k.long = e.ttl, e.long // a marker cannot change the lifetime of what is only read
	}
	l.keeps = append(l.keeps, k)
}

// marked lists the blocks that have a marker.
func (l *lookup) marked() []int {
	var marks []int
	for i, s := range l.blockEnds {
		if s.Marker != "" {
			marks = append(marks, i)
		}
	}
	return marks
}

// common measures the longest prefix shared with any stored path, in whole blocks and in tokens.
func (l *lookup) common() (blocks, size int) {
	for i, s := range l.blockEnds {
		edges := l.paths[s.before]
		if slices.ContainsFunc(edges, func(e *edge) bool { return e.key == s.key && e.live(l.now) }) {
			size = s.end
			continue
		}
		bytes := 0
		for _, e := range edges {
			if e.live(l.now) && e.label == s.label() {
				bytes = max(bytes, commonPrefix(e.text, s.Text))
			}
		}
		return i, size + min(tokens(bytes), s.Tokens)
	}
	return len(l.blockEnds), size
}

// store applies the lookup. Lifetimes run from the request's start, and new entries can be read from ready on.
func (l *lookup) store(ready time.Time) {
	renew := func(e *entry, k keep) {
		if !e.expires.After(l.now) {
			*e = entry{ready: ready}
		}
		if expires := l.now.Add(k.ttl); expires.After(e.expires) {
			e.expires, e.ttl, e.long = expires, k.ttl, k.long
		}
	}
	for _, k := range l.keeps {
		if l.entries[k.key] == nil {
			l.entries[k.key] = &entry{}
		}
		renew(l.entries[k.key], k)
	}
	if l.pathTTL == 0 {
		return
	}
	for _, s := range l.blockEnds {
		edges := l.paths[s.before]
		n := slices.IndexFunc(edges, func(e *edge) bool { return e.key == s.key })
		if n < 0 {
			n, edges = len(edges), append(edges, &edge{key: s.key, label: s.label(), text: s.Text})
			l.paths[s.before] = edges
		}
		renew(&edges[n].entry, keep{ttl: l.pathTTL})
	}
}
