package search

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Count is how many there are of something in a file or a folder.
type Count struct {
	Path string
	N    int
}

const maxGroups = 30

// ByFolder sums the counts of files on one line, largest first, at the greatest depth that keeps it short.
func ByFolder(label string, files []Count) string {
	sums := sumsAt(1, files)
	for depth := 2; depth < 20; depth++ {
		finer := sumsAt(depth, files)
		if len(finer) > maxGroups && len(sums) > 1 {
			break
		}
		sums = finer
	}
	paths := slices.Sorted(maps.Keys(sums))
	slices.SortStableFunc(paths, func(a, b string) int { return sums[b] - sums[a] })
	var parts []string
	rest := 0
	for i, path := range paths {
		if i < maxGroups {
			parts = append(parts, fmt.Sprint(label, path, " ", sums[path]))
		} else {
			rest += sums[path]
		}
	}
	if rest > 0 {
		parts = append(parts, fmt.Sprint("elsewhere ", rest))
	}
	return strings.Join(parts, ", ")
}

// sumsAt counts each file under its folder of that depth, or its own if that is higher. With few files, each stands alone.
func sumsAt(depth int, files []Count) map[string]int {
	sums := map[string]int{}
	for _, file := range files {
		end := 0
		for range depth {
			end += strings.IndexByte(file.Path[end:], '/') + 1
		}
		switch {
		case len(files) <= maxGroups:
			sums[file.Path] += file.N
		case end == 0:
			sums["*"] += file.N
		default:
			sums[file.Path[:end]] += file.N
		}
	}
	return sums
}
