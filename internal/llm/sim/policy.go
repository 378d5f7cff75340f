package sim

import (
	"slices"
	"time"
)

// policy is a provider's cache rules.
type policy func(*lookup)

// lookBack is how many positions a marker tests, its own being the first.
const lookBack = 20

// markerPolicy is Anthropic's. With runs, consecutive calls are one position, and so are consecutive results.
func markerPolicy(minimum int, runs bool) policy {
	return func(l *lookup) { l.useMarkers(l.marked(), minimum, runs) }
}

func (l *lookup) useMarkers(marks []int, minimum int, runs bool) {
	position := make([]int, len(l.blockEnds))
	for i := 1; i < len(l.blockEnds); i++ {
		kind := l.blockEnds[i].Kind
		position[i] = position[i-1]
		if !runs || kind != l.blockEnds[i-1].Kind || kind != CallBlock && kind != ResultBlock {
			position[i]++
		}
	}
	l.read(l.longestEntry(func(i int) bool {
		if !slices.ContainsFunc(marks, func(m int) bool { return m >= i && position[m]-position[i] < lookBack }) {
			return false
		}
		// A long entry cannot be built on a short one.
		e := l.entryAt(i)
		return e != nil && (e.long || !slices.ContainsFunc(marks, func(m int) bool { return m > i && l.blockEnds[m].long() }))
	}))
	for _, m := range marks {
		if l.blockEnds[m].end >= minimum {
			l.write(m, l.blockEnds[m].long(), 5*time.Minute, time.Hour)
		}
	}
}

// dashScopePolicy takes the last four markers, each as the end of its message, or else caches implicitly.
func dashScopePolicy(implicit bool) policy {
	return func(l *lookup) {
		l.late = true
		marks := l.marked()
		if len(marks) == 0 && implicit {
			prefixPolicy(1024, 1, 5*time.Minute)(l)
			return
		}
		for n, m := range marks {
			i := m
			for i+1 < len(l.blockEnds) && (!l.blockEnds[i+1].opens || l.blockEnds[i].Role == System && l.blockEnds[i+1].Role == System) {
				i++
			}
			moved := *l.blockEnds[i].Block
			moved.Marker = l.blockEnds[m].Marker
			marks[n], l.blockEnds[i].Block = i, &moved
		}
		l.useMarkers(lastOf(slices.Compact(marks), 4), 1024, false)
	}
}

// breakpointPolicy is OpenAI's from GPT-5.6 on. The ttl is that of the implicit breakpoint, or "" for none.
func breakpointPolicy(ttl string) policy {
	return func(l *lookup) {
		marks := l.marked()
		tested, written := slices.Concat(marks[:min(2, len(marks))], lastOf(marks, 50)), lastOf(marks, 4)
		if opening, endings := l.endings(); ttl != "" {
			tested = slices.Concat(tested, lastOf(endings, lookBack+1), []int{opening})
			written = slices.Sorted(slices.Values(slices.Concat(lastOf(marks, 3), lastOf(endings, 1))))
		}
		l.read(l.longestEntry(func(i int) bool { return slices.Contains(tested, i) }))
		for _, i := range written {
			if s := l.blockEnds[i]; s.end >= 1024 {
				l.write(i, s.long() || s.Marker == "" && ttl == "12h", 30*time.Minute, 12*time.Hour)
			}
		}
	}
}

// endings lists where OpenAI may place a breakpoint by itself: after the opening developer messages, a user
// message or a run of results.
func (l *lookup) endings() (opening int, endings []int) {
	opening = -1
	for opening+1 < len(l.blockEnds) && l.blockEnds[opening+1].Role == System {
		opening++
	}
	for i, s := range l.blockEnds {
		goesOn := i+1 < len(l.blockEnds) && (!l.blockEnds[i+1].opens || s.Kind == ResultBlock && l.blockEnds[i+1].Kind == ResultBlock)
		if s.Role == User && !goesOn || i == opening && s.message >= 0 {
			endings = append(endings, i)
		}
	}
	return opening, endings
}

// prefixPolicy reads any common prefix of at least minimum tokens, in whole steps, and has no write fee.
func prefixPolicy(minimum, step int, ttl time.Duration) policy {
	return func(l *lookup) {
		l.pathTTL = l.ttl(ttl)
		if _, size := l.common(); size/step*step >= minimum {
			l.Read = size / step * step
		}
	}
}

// localPolicy is an engine's own KV cache, which holds the reply too and always evaluates the last token.
func localPolicy(ttl time.Duration) policy {
	return func(l *lookup) {
		prefixPolicy(0, 1, ttl)(l)
		l.Read, l.output = min(l.Read, l.total-1), true
	}
}

// unitPolicy is DeepSeek's: whole units alone, stored at the end of an input, of an output, and of a prefix that
// two requests have shared.
func unitPolicy(l *lookup) {
	l.pathTTL, l.output = l.ttl(72*time.Hour), true
	l.read(l.longestEntry(anywhere))
	blocks, size := l.common()
	if step := l.opts.UnitInterval; step > 0 {
		l.Read = max(l.Read, size/step*step)
	}
	l.Read = l.Read / 128 * 128
	if blocks > 0 {
		l.keepUpTo(blocks, l.pathTTL)
	}
	l.keepUpTo(len(l.blockEnds), l.pathTTL)
}

// geminiTail is how much of a Gemini 4 prompt is never read from the cache.
const geminiTail = 2050

// geminiPolicy is Gemini 4's, which reuses an earlier request as a whole.
func geminiPolicy(l *lookup) {
	if l.total >= 4096 {
		l.read(l.longestEntry(anywhere))
		l.Read = min(l.Read, l.total-geminiTail)
		l.keepUpTo(len(l.blockEnds), l.ttl(5*time.Minute))
	}
}

func (l *lookup) keepUpTo(blocks int, ttl time.Duration) {
	l.keeps = append(l.keeps, keep{key: l.blockEnds[blocks-1].key, ttl: ttl})
}

func lastOf[T any](list []T, n int) []T { return list[max(len(list)-n, 0):] }
