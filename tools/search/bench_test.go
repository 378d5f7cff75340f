package search

import (
	"bytes"
	"go/build"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// BenchmarkPattern compares a search with package regexp on each line of the same text. Each round starts with an empty
// automaton, as a search does. No pattern here has a literal long enough to find lines by, so the automaton does the work.
func BenchmarkPattern(b *testing.B) {
	var source []byte
	files, _ := filepath.Glob(filepath.Join(build.Default.GOROOT, "src/net/http/*.go"))
	for _, file := range files {
		data, _ := os.ReadFile(file)
		source = append(source, data...)
	}
	if len(source) < 1<<20 {
		b.Skip("Go's sources are not here")
	}
	texts := map[string][]byte{
		"small": source[:20_000], "large": source,
		"chinese":  []byte(strings.Repeat("返回当前请求的路径，如果没有则为空。Ошибка чтения файла\n", 10_000)),
		"minified": bytes.ReplaceAll(source[:500_000], []byte("\n"), nil),
	}
	for _, c := range [][2]string{
		{"classes", `[A-Z]{4}\d{6}`}, {"words", `\b[a-z]+[A-Z]\w+\s+\w+\s+\d{5}`}, {"letters", `\p{Lu}\p{Ll}+\pN{3}`},
		{"choices", `(?i)panic|fatal|deadlock|overflow|corrupt|segfault|abort`}, {"anchored", `^[A-Z]\w+\s`}, {"trailing", `[ \t]+$`},
		{"long", `^.{300,}$`}, {"long-unanchored", `.{300,}`}, {"counted", `^.{0,80}[#@]$`}, {"many-states", `[a-m].{20}[#@]`},
	} {
		for _, size := range []string{"small", "large", "chinese", "minified"} {
			text := texts[size]
			b.Run(c[0]+"/"+size+"/stet", func(b *testing.B) {
				for b.Loop() {
					pattern, _ := Compile(c[1])
					pattern.lines(text, new(scratch), func(int) bool { return true })
				}
			})
			b.Run(c[0]+"/"+size+"/regexp", func(b *testing.B) {
				for b.Loop() {
					re := regexp.MustCompile(c[1])
					for line := range bytes.SplitSeq(text, []byte("\n")) {
						re.Match(line)
					}
				}
			})
		}
	}
}
