package try

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"stet/session/input"
)

// The numbers of attempts.
const (
	DefaultCount = 3
	MaxCount     = 9
)

// Request is what the person asks of a try.
type Request struct {
	Count      int // 0 is the default
	Check      string
	Models     []string // taken in turn; none is the conversation's
	Approaches []string // one for each attempt, or none
	Prompt     input.Prompt
}

// Parse understands the arguments of /try. Options come before the prompt, and a value with spaces needs quotes.
func Parse(args string) (r Request, err error) {
	for rest, counted := strings.TrimSpace(args), false; ; {
		word := rest[:wordEnd(rest)]
		name, _, joined := strings.Cut(word, "=")
		count, notNumber := strconv.Atoi(word)
		switch {
		case notNumber == nil && !counted:
			if r.Count = count; count < 1 {
				return r, errCount
			}
			rest, counted = rest[len(word):], true
		case word == "--":
			r.Prompt = input.NewPrompt(strings.TrimSpace(rest[2:]), "")
			return r, r.Complete()
		case strings.HasPrefix(word, "--"):
			rest = rest[len(name):]
			if joined {
				rest = rest[1:]
			}
			var value string
			if value, rest, err = cutValue(strings.TrimSpace(rest)); err != nil {
				return r, fmt.Errorf("%s: %w", name, err)
			}
			if err := r.set(name, value); err != nil {
				return r, err
			}
		default:
			r.Prompt = input.NewPrompt(rest, "")
			return r, r.Complete()
		}
		rest = strings.TrimSpace(rest)
	}
}

var errCount = fmt.Errorf("a try has from 1 to %d attempts; put -- before a prompt that starts with a number", MaxCount)

func wordEnd(text string) int {
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		return end
	}
	return len(text)
}

// cutValue takes a word, or what is between quotes, from the start of text. A quote ends before a space, so that one
// such as the apostrophe in "don't" may stand inside.
func cutValue(text string) (value, rest string, err error) {
	for _, quotes := range [][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}, {"`", "`"}} {
		inside, quoted := strings.CutPrefix(text, quotes[0])
		if !quoted {
			continue
		}
		for end := range inside {
			after, closes := strings.CutPrefix(inside[end:], quotes[1])
			if closes && wordEnd(after) == 0 && !strings.HasSuffix(inside[:end], `\`) {
				return strings.ReplaceAll(inside[:end], `\`+quotes[1], quotes[1]), after, nil
			}
		}
		return "", "", errors.New("its quote is never closed")
	}
	end := wordEnd(text)
	return text[:end], text[end:], nil
}

func (r *Request) set(option, value string) error {
	switch option {
	case "--check":
		r.Check = value
	case "--models":
		r.Models = append(r.Models, strings.Split(value, ",")...)
	case "--approach":
		r.Approaches = append(r.Approaches, value)
	default:
		return fmt.Errorf("there is no option %s; there are --check, --models and --approach", option)
	}
	if strings.TrimSpace(value) == "" {
		return fmt.Errorf("%s needs a value", option)
	}
	return nil
}

// Complete fills in the number of attempts, and says what is wrong with the request.
func (r *Request) Complete() error {
	r.Count = cmp.Or(r.Count, len(r.Approaches), max(DefaultCount, len(r.Models)))
	for i, model := range r.Models {
		r.Models[i] = strings.TrimSpace(model)
	}
	switch {
	case r.Count < 1 || r.Count > MaxCount:
		return errCount
	case r.Prompt.Empty():
		return errors.New("a try needs a prompt, after its options")
	case slices.Contains(r.Models, ""):
		return errors.New("--models has an empty name; write them as A,B with no space")
	case len(r.Models) > r.Count:
		return fmt.Errorf("--models names %d, which is more than the %d attempts", len(r.Models), r.Count)
	case len(r.Approaches) > 0 && len(r.Approaches) != r.Count:
		return fmt.Errorf("--approach is given %d times for %d attempts; give one for each, or none", len(r.Approaches), r.Count)
	}
	return nil
}

// An approach is a name for the person, and words for the model.
type approach struct{ name, words string }

// approaches differ in how to go about a task, since nothing is known here of the task itself.
var approaches = [MaxCount]approach{
	{"direct", "Take the approach that seems most natural to you."},
	{"smallest", "Look for the smallest change that fully does the job."},
	{"root cause", "Go for the underlying cause or design, even if that takes a larger change."},
	{"test first", "First pin down the wanted behaviour with a test or a reproduction, then make it pass."},
	{"second idea", "Think of the most obvious approach, then take the best one that differs from it."},
	{"reuse", "Build on what the project and its dependencies already have, and add as little of your own as you can."},
	{"edge cases", "List the ways in which this could go wrong, and choose the approach that handles them best."},
	{"simplify", "Prefer the approach that leaves the code simplest, removing what is no longer needed."},
	{"callers first", "Start from how the result will be used, and work inwards from there."},
}

func (r Request) approach(i int) approach {
	if len(r.Approaches) > 0 {
		return approach{r.Approaches[i], "The person wants this approach from you: " + r.Approaches[i]}
	}
	return approaches[i]
}

// briefing is what an attempt is told before the prompt.
func (r Request) briefing(i int) string {
	text := fmt.Sprintf("You are attempt %d of %d at the next prompt, in a copy of the project that is yours alone, with a new /tmp and no jobs. "+
		"The person will keep one. %s", i+1, r.Count, r.approach(i).words)
	if r.Check != "" {
		text += "\nWhen you have answered, this will check your work: " + r.Check
	}
	return text
}
