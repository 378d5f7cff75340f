package main

import (
	"fmt"
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
)

// turn is one prompt, the pause before it, and what the model does about it.
type turn struct {
	pause  time.Duration
	prompt string
	steps  []step
}

// step is one reply. The last of a turn has no action.
type step struct {
	text   string
	action action
}

// An action is a search, a read, an edit or a command, in no agent's own terms.
type action interface{ action() }

type (
	search struct{ word string }
	read   struct {
		file          string
		offset, limit int // 0 is the whole file
	}
	edit    struct{ file, find, replace string }
	command struct{ line string }
)

func (search) action()  {}
func (read) action()    {}
func (edit) action()    {}
func (command) action() {}

// author makes up work on a module, following its own edits so that every one applies.
type author struct {
	*rand.Rand
	text     map[string]string
	files    []string // once for each of their functions, so that large ones get more of the work
	tested   map[string]bool
	function *regexp.Regexp
	tests    bool
}

// plan makes the same work for the same module and seed. Without tests, no command needs the Go compiler.
func plan(module fs.FS, seed uint64, prompts int, tests bool) ([]turn, error) {
	a := author{
		Rand: rand.New(rand.NewPCG(seed, 0)), text: map[string]string{}, tested: map[string]bool{}, tests: tests,
		function: regexp.MustCompile(`(?m)^func (?:\(.*?\) )?(\w+).* \{\n(?:.*\n){1,6}`),
	}
	err := fs.WalkDir(module, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path.Ext(name) != ".go" {
			return err
		}
		data, err := fs.ReadFile(module, name)
		a.text[name] = string(data)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(a.text)) {
		if strings.HasSuffix(name, "_test.go") {
			a.tested[path.Dir(name)] = true
		} else if !strings.Contains(name, "testdata/") && name[0] != '_' {
			a.files = append(a.files, slices.Repeat([]string{name}, len(a.function.FindAllString(a.text[name], -1)))...)
		}
	}
	if len(a.files) == 0 {
		return nil, fmt.Errorf("none of its %d Go files has a function to work on", len(a.text))
	}
	work, focus := make([]turn, prompts), a.file()
	// The pauses are evenly spaced quantiles in a random order, so that a short run has the real shape too.
	for i, rank := range a.Perm(prompts) {
		if a.IntN(3) > 0 {
			focus = a.file()
		}
		work[i] = a.turn(focus)
		work[i].pause = pause((float64(rank) + 0.5) / float64(prompts))
	}
	return work, nil
}

// pause is the length that a share of people's pauses exceed, by the figures of TraceLab (University of Washington,
// CC BY 4.0). The shortest is a guess.
func pause(share float64) time.Duration {
	points := []struct{ share, seconds float64 }{{1, 10}, {0.5, 86}, {0.25, 300}, {0.1, 1260}, {0.044, 3600}, {0.01, 50400}}
	share = max(share, 0.01)
	i := 1
	for share < points[i].share {
		i++
	}
	a, b := points[i-1], points[i]
	along := math.Log(share/a.share) / math.Log(b.share/a.share)
	return time.Duration(math.Round(a.seconds*math.Pow(b.seconds/a.seconds, along))) * time.Second
}

// turn finds and reads a function, goes on at random, and answers: eight steps on average.
func (a *author) turn(focus string) turn {
	find := a.search(focus)
	actions := []action{find, a.read(focus)}
	for range a.IntN(11) {
		var next action
		switch n := a.IntN(100); {
		case n < 15:
			next = a.search(a.file())
		case n < 25:
			next = a.read(focus)
		case n < 55:
			next = a.read(a.file())
		case n < 85:
			next = a.edit(focus)
		default:
			next = a.check(focus)
		}
		actions = append(actions, next)
	}
	t := turn{prompt: fmt.Sprintf("Look at %s in %s. %s", find.word, focus, prose(40+a.IntN(300)))}
	for _, action := range actions {
		t.steps = append(t.steps, step{prose(200 + a.IntN(900)), action})
	}
	t.steps = append(t.steps, step{text: prose(400 + a.IntN(1600))})
	return t
}

func (a *author) file() string { return a.files[a.IntN(len(a.files))] }

// pick gives the opening lines and the name of a function, if possible one that suits.
func (a *author) pick(file string, suits func(lines, name string) bool) (lines, name string, ok bool) {
	found := a.function.FindAllStringSubmatch(a.text[file], -1)
	for _, i := range a.Perm(len(found)) {
		lines, name = found[i][0], found[i][1]
		if suits(lines, name) {
			return lines, name, true
		}
	}
	return lines, name, false
}

// search prefers a name with few matches, so that no agent's cap on them decides the bill.
func (a *author) search(file string) search {
	_, name, _ := a.pick(file, func(_, name string) bool {
		matches := 0
		for _, text := range a.text {
			matches += strings.Count(text, name)
		}
		return matches <= 80
	})
	return search{name}
}

func (a *author) read(file string) read {
	lines, limit := strings.Count(a.text[file], "\n"), 60+a.IntN(200)
	if lines <= limit || lines < 1000 && a.IntN(2) == 0 {
		return read{file: file}
	}
	return read{file, 1 + a.IntN(lines-limit), limit}
}

// edit adds a comment and moves no line, so the code still passes its tests and Go's cache keeps them quick.
func (a *author) edit(file string) action {
	lines, _, ok := a.pick(file, func(lines, _ string) bool { return strings.Count(a.text[file], lines) == 1 })
	if !ok {
		return a.read(file)
	}
	e := edit{file, lines, strings.Replace(lines, " {\n", " { // "+prose(60)+" {\n", 1)}
	a.text[file] = strings.Replace(a.text[file], e.find, e.replace, 1)
	return e
}

func (a *author) check(file string) command {
	dir := path.Dir(file)
	for dir != "." && !a.tested[dir] {
		dir = path.Dir(dir)
	}
	switch verbose := a.IntN(2) == 0; {
	case !a.tests:
		return command{"wc -l ./" + dir + "/*.go"}
	case verbose:
		return command{"go test -v ./" + dir}
	}
	return command{"go test ./" + dir}
}

// prose stands for words of which only the length matters.
func prose(bytes int) string {
	const sentence = "The callers rely on this, so the change keeps to the same contract. "
	return strings.Repeat(sentence, bytes/len(sentence)+1)[:bytes]
}
