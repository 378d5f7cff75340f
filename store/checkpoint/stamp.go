package checkpoint

import (
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"stet/internal/files/realpath"
)

// tick is more than the step of a file system's clock, unless that counts whole seconds.
const tick = 25 * time.Millisecond

// stamp changes whenever a file does, given a tick in between. Nobody can set Changed back.
type stamp struct {
	Size, Modified, Changed int64
	Inode                   uint64
	Mode                    uint32
}

func stampOf(st *unix.Stat_t) stamp {
	s := stamp{Inode: st.Ino, Mode: uint32(st.Mode)} //nolint:unconvert // it is narrower on macOS
	if !isDir(st) {                                  // a folder's size and times follow its entries, which have their own stamps
		s.Size, s.Modified, s.Changed = st.Size, st.Mtim.Nano(), st.Ctim.Nano()
	}
	return s
}

func stampAt(path string) stamp {
	st := lstat(path)
	return stampOf(&st)
}

// vouching is a file's stamp if any write after now will change it, and otherwise one that matches no file.
func vouching(st *unix.Stat_t, now time.Time) stamp {
	s := stampOf(st)
	if !older(s.Changed, now) {
		s.Size = -1
	}
	return s
}

// older says whether a file's time is safely before t, so that a write after t gets a different one.
func older(fileTime int64, t time.Time) bool {
	margin := tick
	if fileTime%int64(time.Second) == 0 {
		margin += 2 * time.Second
	}
	return fileTime < t.Add(-margin).UnixNano()
}

func isDir(st *unix.Stat_t) bool     { return st.Mode&unix.S_IFMT == unix.S_IFDIR }
func isRegular(st *unix.Stat_t) bool { return st.Mode&unix.S_IFMT == unix.S_IFREG }
func isLink(st *unix.Stat_t) bool    { return st.Mode&unix.S_IFMT == unix.S_IFLNK }

// lstat is zero where there is no file, folder or link, and for what lies behind a link.
func lstat(path string) (st unix.Stat_t) {
	if unix.Lstat(path, &st) != nil || !isDir(&st) && !isRegular(&st) && !isLink(&st) || realpath.Of(filepath.Dir(path)) != filepath.Dir(path) {
		return unix.Stat_t{}
	}
	return st
}

// stateOf is read for a path that lstat has described. It remembers large files, such as a database that every
// test run opens for writing and leaves as it was.
func (p *Pool) stateOf(path string, st *unix.Stat_t, keep bool) (State, error) {
	if st.Mode == 0 {
		return State{}, nil
	}
	if known, ok := p.largeFiles.Load(stampOf(st)); ok && (!keep || p.has(known.(State).Hash, st.Size)) {
		return known.(State), nil
	}
	now := vouching(st, time.Now())
	s, err := p.read(path, keep)
	if err == nil && now.Size >= minVerbatim {
		p.largeFiles.Store(now, s)
	}
	return s, err
}

// openForWriting says whether some process may have a file open for writing.
func openForWriting(path string) bool {
	some, known := writers(path)
	return some || !known
}
