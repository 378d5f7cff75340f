package filecopy

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
)

// duplicate copies every file, and mounts each copy in its folder's place if that is possible.
func (s *Set) duplicate(ctx context.Context, opts Options) error {
	if err := s.duplicateBeside(ctx, opts); err != nil {
		return err
	}
	for i := range s.Copies {
		c := &s.Copies[i]
		for _, m := range c.Moved {
			c.mounts = append(c.mounts, mount{Target: m.From, Upper: m.To})
		}
	}
	ns, inPlace := namespaceFor(s.Copies[0].mounts)
	for i := range s.Copies {
		c := &s.Copies[i]
		if inPlace {
			c.namespace, c.Moved = ns, nil
			continue
		}
		c.mounts = nil
		if err := c.relinkRepositories(opts.Folders); err != nil {
			return err
		}
	}
	return nil
}

func (s *Set) duplicateBeside(ctx context.Context, opts Options) error {
	var files atomic.Int64
	copied := func() {
		if n := files.Add(1); opts.Progress != nil && n%100 == 0 {
			opts.Progress(int(n))
		}
	}
	for i := range s.Copies {
		c := &s.Copies[i]
		for n, dir := range opts.Folders {
			to := filepath.Join(c.Dir, "files", strconv.Itoa(n), filepath.Base(dir))
			from := dir
			if i > 0 { // so that all are alike, whatever the person does meanwhile
				from = s.Copies[0].Path(dir)
			}
			if err := duplicateTree(ctx, from, to, copied); err != nil {
				return fmt.Errorf("copying %s: %w", dir, err)
			}
			c.Moved = append(c.Moved, Move{dir, to})
		}
		c.written = c.Moved
	}
	return nil
}

func duplicateTree(ctx context.Context, from, to string, copied func()) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	if cloneTree(from, to) == nil {
		return nil
	}
	entries, err := list(ctx, from, func(entry) bool { return false })
	if err != nil {
		return err
	}
	return copyEntries(ctx, from, to, entries, copied)
}
