package checkpoint

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// writeBack is far longer than a system keeps written data in memory only.
const writeBack = 10 * time.Minute

// makeDurable flushes the blobs that changes name. Saving leaves that to the system, as many blobs are never named.
func (p *Pool) makeDurable(changes []Change) error {
	fresh := map[string]bool{}
	for sum := range hashes(changes) {
		for _, path := range p.filesOf(sum) {
			var st unix.Stat_t
			if unix.Stat(path, &st) == nil && time.Since(time.Unix(st.Ctim.Unix())) < writeBack {
				fresh[path], fresh[filepath.Dir(path)] = true, true
			}
		}
	}
	return flush(slices.Collect(maps.Keys(fresh)))
}

func hashes(changes []Change) map[string]bool {
	sums := map[string]bool{}
	for _, c := range changes {
		sums[c.Before.Hash], sums[c.After.Hash] = true, true
	}
	delete(sums, "")
	return sums
}

// flush syncs files and folders side by side, which lets the file system commit them together.
func flush(paths []string) error {
	return each(context.Background(), 32, paths, func(path *string) error {
		file, err := os.Open(*path)
		if err != nil {
			return err
		}
		return errors.Join(file.Sync(), file.Close())
	})
}

// each works on the items in parallel, until the first error.
func each[T any](ctx context.Context, workers int, items []T, work func(*T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for first := range min(workers, len(items)) {
		group.Go(func() error {
			for i := first; i < len(items); i += workers {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := work(&items[i]); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}
