// Package script turns a recorded shape into files and steps, and plays them as a model that asks again for
// whatever it needs and has not been shown.
package script

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"stet/cmd/bench/recorded"
)

// longestStep is less than any cache's lifetime, so that only the pauses between prompts let one expire.
const longestStep = 4 * time.Minute

// Work is one session: the files that it starts with, and its turns.
type Work struct {
	Files map[string]string
	Turns []Turn

	source source
}

// Turn is one prompt, the pause before it, and what the model does about it.
type Turn struct {
	Pause  time.Duration
	Prompt string
	Steps  []Step // the last has no action
}

// Step is one reply.
type Step struct {
	Thinking, Text string
	Actions        []Action
	Takes          time.Duration

	before, after []need // what the model must have in view to make the calls, and once they are answered
}

// An Action is a call in no agent's own terms.
type Action interface{ action() }

// Read is of a whole file if Offset and Limit are 0.
type Read struct {
	File          string
	Offset, Limit int
}

// Edit replaces text that occurs once.
type Edit struct{ File, Find, Replace string }

// Write creates a file.
type Write struct{ File, Text string }

// Command prints a file, and stands for any search, command or sub-agent. A comment makes up the size of its input.
type Command struct{ Line string }

func (Read) action()    {}
func (Edit) action()    {}
func (Write) action()   {}
func (Command) action() {}

// need is some lines of a file, with all its lines at that moment.
type need struct {
	file        string
	wanted, all []line
}

type file struct {
	name   string
	lines  []line // replaced and never altered, since needs share them
	looked []line // what the model last read or wrote
}

type planner struct {
	*Work
	random        *rand.Rand
	files         map[int]*file
	length, width map[int]int // of each recorded file
	names         int
}

// Plan makes the same work for the same shape.
func Plan(shape recorded.Session) *Work {
	p := planner{
		Work: &Work{Files: map[string]string{}}, random: rand.New(rand.NewPCG(1, 0)),
		files: map[int]*file{}, length: map[int]int{}, width: map[int]int{},
	}
	p.measureFiles(shape)
	for _, prompt := range shape {
		turn := Turn{Pause: time.Duration(prompt.Wait) * time.Second, Prompt: cmp.Or(prose(prompt.Size), "Go on.")}
		var answer recorded.Step
		for _, step := range prompt.Steps {
			if len(step.Calls) > 0 {
				turn.Steps = append(turn.Steps, p.step(step))
			} else {
				answer.Text += step.Text
				answer.Thinking += step.Thinking
			}
		}
		// A turn that the person cut short has no answer of its own.
		answer.Text = max(answer.Text, 20)
		turn.Steps = append(turn.Steps, p.step(answer))
		p.Turns = append(p.Turns, turn)
	}
	return p.Work
}

// measureFiles makes each file long enough for all its reads, with lines as wide as theirs were on average.
func (p *planner) measureFiles(shape recorded.Session) {
	size, lines := map[int]int{}, map[int]int{}
	for _, prompt := range shape {
		for _, step := range prompt.Steps {
			for _, call := range step.Calls {
				if call.Kind == recorded.Read {
					size[call.File] += call.Received
					lines[call.File] += call.Lines
					p.length[call.File] = max(p.length[call.File], max(call.First, 1)+call.Lines-1)
					p.width[call.File] = (size[call.File] + lines[call.File]/2) / lines[call.File]
				}
			}
		}
	}
}

func (p *planner) step(shape recorded.Step) Step {
	step := Step{Thinking: prose(shape.Thinking), Text: prose(shape.Text), Takes: min(time.Duration(shape.Seconds)*time.Second, longestStep)}
	for _, call := range shape.Calls {
		if call.Kind == recorded.Edit {
			p.file(call.File)
		}
	}
	atStart := map[*file]file{}
	for _, f := range p.files {
		atStart[f] = *f
	}
	type sighting struct {
		*file
		lines []line
	}
	var asked []sighting
	for _, call := range shape.Calls {
		switch call.Kind {
		case recorded.Read:
			f := p.file(call.File)
			step.Actions = append(step.Actions, f.read(call))
			asked = append(asked, sighting{f, f.looked})
		case recorded.Edit:
			f := p.file(call.File)
			edit, found := p.edit(f, call)
			step.Actions = append(step.Actions, edit)
			// Text that the recorded model had from a search, and not from a read, is not asked of any agent.
			step.before = append(step.before, need{f.name, common(found, atStart[f].looked), atStart[f].lines})
		case recorded.Write:
			f := &file{name: p.name("new%d.go"), lines: p.source.sized(call.Sent)}
			f.looked, p.files[call.File] = f.lines, f
			step.Actions = append(step.Actions, Write{f.name, p.source.join(f.lines)})
		case recorded.Other:
			f := p.create("output%d.txt", p.source.sized(call.Received))
			command := "cat " + f.name + " # "
			step.Actions = append(step.Actions, Command{command + prose(call.Sent-len(`{"command":""}`)-len(command))})
			asked = append(asked, sighting{f, f.lines})
		}
	}
	for _, a := range asked {
		step.after = append(step.after, need{a.name, common(a.lines, a.file.lines), a.file.lines})
	}
	return step
}

func (p *planner) name(format string) string {
	p.names++
	return "work/" + fmt.Sprintf(format, p.names)
}

func (p *planner) create(format string, lines []line) *file {
	f := &file{name: p.name(format), lines: lines}
	p.Files[f.name] = p.source.join(lines)
	return f
}

func (p *planner) file(number int) *file {
	const neverRead = 200 // lines
	if p.files[number] == nil {
		p.files[number] = p.create("file%d.go", p.source.lines(cmp.Or(p.length[number], neverRead), cmp.Or(p.width[number], usualWidth)))
	}
	return p.files[number]
}

// read keeps to the recorded number of lines, although edits of other sizes may have moved the file's end.
func (f *file) read(call recorded.Call) Read {
	if !call.Ranged && len(f.lines) <= call.Lines*5/4 {
		f.looked = f.lines
		return Read{File: f.name}
	}
	count := min(call.Lines, len(f.lines))
	start := min(max(call.First, 1)-1, len(f.lines)-count)
	f.looked = f.lines[start : start+count]
	return Read{f.name, start + 1, count}
}

// edit replaces whole lines, from somewhere in what the model last looked at.
func (p *planner) edit(f *file, call recorded.Call) (Edit, []line) {
	start := p.random.IntN(len(f.lines))
	if len(f.looked) > 0 {
		start = slices.Index(f.lines, f.looked[p.random.IntN(len(f.looked))])
	}
	count := min(max(1, call.Found/(len(p.source.text[f.lines[start]])+1)), len(f.lines))
	start = min(start, len(f.lines)-count)
	found, put := f.lines[start:start+count], p.source.sized(call.Sent)
	f.lines = slices.Concat(f.lines[:start], put, f.lines[start+count:])
	f.looked = common(slices.Concat(f.looked, put), f.lines)
	return Edit{f.name, p.source.join(found), p.source.join(put)}, found
}

// common gives the lines of a that b has too.
func common(a, b []line) []line {
	b = slices.Sorted(slices.Values(b))
	return slices.DeleteFunc(slices.Clone(a), func(n line) bool {
		_, found := slices.BinarySearch(b, n)
		return !found
	})
}
