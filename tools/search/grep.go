package search

import (
	"bytes"
	"context"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
	"golang.org/x/text/encoding"

	"stet/internal/text/plain"
)

const (
	// MaxFile is the size of the largest file that is searched.
	MaxFile = 64 << 20
	// maxFound ends a search whose results nobody could read anyway.
	maxFound  = 1 << 20
	lineWidth = 400
	firstRead = 64 << 10
)

// Query is a search of files.
type Query struct {
	Pattern *Pattern
	Dir     string
	Paths   []string // relative to Dir
	Label   string   // goes before each path in the text
	// Before and After are how many lines to show around each match.
	Before, After int
	Whole         bool                // show instead the whole definition at each match
	CountOnly     bool                // give each file's path and count, and no lines
	Redact        func(string) string // applied before a long line is clipped, which could cut a secret in two
}

// Found is the outcome of Grep.
type Found struct {
	Text    string // each file's path, and under it "LINE:match" and "LINE-context"
	Matches int
	Large   int     // files over MaxFile
	Unread  int     // files that are binary, links or unreadable
	Stopped bool    // there are more matches
	Counts  []Count // for each file that matches
}

// inFile is the part of Found that one file gives.
type inFile struct {
	Text                   string
	Matches, Large, Unread int
}

// Grep searches text files. It skips links, whose targets nobody has judged.
func Grep(ctx context.Context, q Query) (Found, error) {
	type result struct {
		index int
		inFile
	}
	var (
		results    []result
		mu         sync.Mutex
		next, size atomic.Int64
		workers    sync.WaitGroup
	)
	dir, err := unix.Open(q.Dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return Found{}, err
	}
	defer func() { _ = unix.Close(dir) }()
	for range min(runtime.GOMAXPROCS(0), 8, len(q.Paths)) {
		workers.Go(func() {
			s := searcher{Query: q, dir: dir, data: make([]byte, firstRead)}
			// Files are taken in order, so those searched before the stop are a prefix of the list.
			for ctx.Err() == nil && size.Load() <= maxFound {
				i := int(next.Add(1)) - 1
				if i >= len(q.Paths) {
					return
				}
				if found := s.file(q.Paths[i]); found != (inFile{}) {
					size.Add(int64(len(found.Text)))
					mu.Lock()
					results = append(results, result{i, found})
					mu.Unlock()
				}
			}
		})
	}
	workers.Wait()

	slices.SortFunc(results, func(a, b result) int { return a.index - b.index })
	var all Found
	var text strings.Builder
	for _, r := range results {
		text.WriteString(r.Text)
		if r.Matches > 0 {
			all.Matches, all.Counts = all.Matches+r.Matches, append(all.Counts, Count{q.Paths[r.index], r.Matches})
		}
		all.Large, all.Unread = all.Large+r.Large, all.Unread+r.Unread
		all.Stopped = text.Len() > maxFound
		if all.Stopped {
			break
		}
	}
	all.Text = text.String()
	return all, ctx.Err()
}

// searcher is one worker, with buffers that serve all its files.
type searcher struct {
	Query
	dir     int
	data    []byte
	scratch scratch
}

// read gives nothing for a file that is binary or cannot be read. It uses bare system calls, since os.Open would
// double their number.
func (s *searcher) read(path string) (data []byte, large bool) {
	fd, err := unix.Openat(s.dir, path, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, false
	}
	defer func() { _ = unix.Close(fd) }()
	n, err := unix.Read(fd, s.data[:firstRead])
	if err != nil {
		return nil, false
	}
	marked := plain.Encoding(s.data[:n]) != encoding.Nop
	if !marked && plain.Binary(s.data[:n]) {
		return nil, false
	}
	if n == firstRead {
		var info unix.Stat_t
		if err := unix.Fstat(fd, &info); err != nil || info.Size > MaxFile {
			return nil, err == nil
		}
		s.data = slices.Grow(s.data[:n], max(int(info.Size)-n, 0))
		for n < int(info.Size) {
			more, _ := unix.Read(fd, s.data[n:info.Size])
			if more <= 0 {
				break
			}
			n += more
		}
	}
	if marked {
		return []byte(plain.Decode(s.data[:n])), false
	}
	return s.data[:n], false
}

func (s *searcher) file(path string) (found inFile) {
	data, large := s.read(path)
	if large {
		return inFile{Large: 1}
	} else if data == nil {
		return inFile{Unread: 1}
	}
	if s.CountOnly {
		return s.count(path, data)
	} else if s.Whole {
		return s.definitions(path, data)
	}
	var text []byte
	at, number := 0, 1 // the first line that has been neither shown nor passed over
	show := func(mark byte) {
		var line []byte
		line, at = lineAt(data, at)
		text = append(strconv.AppendInt(text, int64(number), 10), mark)
		text = append(append(text, s.clipped(line)...), '\n')
		number++
	}
	showAfter := func(end int) {
		for n := 0; n < s.After && at < end && found.Matches > 0; n++ {
			show('-')
		}
	}
	s.Pattern.lines(data, &s.scratch, func(start int) bool {
		showAfter(start)
		from := start
		for n := 0; n < s.Before && from > at; n++ {
			from = bytes.LastIndexByte(data[:from-1], '\n') + 1
		}
		at, number = from, number+bytes.Count(data[at:from], []byte("\n"))
		for at < start {
			show('-')
		}
		show(':')
		found.Matches++
		return len(text) <= maxFound
	})
	if found.Matches > 0 {
		showAfter(len(data))
		found.Text = s.Label + path + "\n" + string(text)
	}
	return found
}

func (s *searcher) count(path string, data []byte) (found inFile) {
	s.Pattern.lines(data, &s.scratch, func(int) bool {
		found.Matches++
		return true
	})
	if found.Matches > 0 {
		found.Text = s.Label + path + ":" + strconv.Itoa(found.Matches) + "\n"
	}
	return found
}

// clipped is a line, or the part of a long one that is around its match.
func (s *searcher) clipped(line []byte) []byte {
	if len(line) <= lineWidth {
		return line
	}
	text, from := s.Redact(string(line)), 0
	if match := s.Pattern.re.FindStringIndex(text); match != nil {
		from = max(min(match[0]-lineWidth/4, len(text)-lineWidth), 0)
	}
	to := min(from+lineWidth, len(text))
	part := strings.ToValidUTF8(text[from:to], "")
	if from > 0 {
		part = "…" + part
	}
	if to < len(text) {
		part += "…"
	}
	return []byte(part)
}
