package fuzzy

import (
	"fmt"
	"slices"
	"testing"
)

func TestFind(t *testing.T) {
	index := New([]string{"domain.go", "main/util.go", "my_app_index_new.go", "cmd/Main.go", "main", "other", "文档/说明.md"})
	for query, want := range map[string][]int{
		"MAIN":    {4, 3, 1, 0, 2},
		"go util": {1},
		"说明":      {6},
		"zz":      nil,
		"":        {0, 1, 2, 3, 4, 5, 6},
	} {
		if got := index.Find(query); !slices.Equal(got, want) {
			t.Errorf("Find(%q) = %v, want %v", query, got, want)
		}
	}
}

func TestMark(t *testing.T) {
	if got := Mark("İ/Main.go", "main go", func(s string) string { return "<" + s + ">" }); got != "İ/<Main>.<go>" {
		t.Errorf("got %q", got)
	}
}

func BenchmarkFindIn50000Paths(b *testing.B) {
	paths := make([]string, 50_000)
	for i := range paths {
		paths[i] = fmt.Sprintf("services/team%d/internal/package%d/handler_%d_test.go", i%40, i%900, i)
	}
	index := New(paths)
	for _, query := range []string{"h", "handler", "tm3hndtest", "zebra"} {
		b.Run(query, func(b *testing.B) {
			for b.Loop() {
				index.Find(query)
			}
		})
	}
}
