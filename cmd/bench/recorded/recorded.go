// Package recorded gives the shapes of real coding sessions: their calls, sizes and pauses, without any text.
// LICENSE in this folder names their source.
package recorded

import (
	"bytes"
	"cmp"
	"compress/gzip"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

//go:embed sessions.jsonl.gz
var data []byte

// Session is one line of the data. All its sizes are in characters.
type Session []Prompt

// Prompt is what a person sent, and what the model did about it.
type Prompt struct {
	Wait  int    `json:"wait"` // seconds since the last answer
	Size  int    `json:"words"`
	Steps []Step `json:"steps"`
}

// Step is one reply.
type Step struct {
	Text     int    `json:"say"`
	Thinking int    `json:"think"`
	Seconds  int    `json:"seconds"` // with its calls
	Calls    []Call `json:"calls"`
}

// Kind is what a call did.
type Kind string

// The kinds of call. Other is a search, a command or a sub-agent.
const (
	Read  Kind = "read"
	Edit  Kind = "edit"
	Write Kind = "write"
	Other Kind = "other"
)

// Call is stored as an array of its kind and then the fields that the kind has.
type Call struct {
	Kind         Kind
	File         int  // numbered within the session
	First, Lines int  // of a read
	Ranged       bool // a read asked for a range
	Found        int  // the text that an edit replaced
	Sent         int  // the new text of an edit or a write, or the input of another call
	Received     int  // the result of a read or of another call
}

// UnmarshalJSON reads the array.
func (c *Call) UnmarshalJSON(text []byte) error {
	var values []jsontext.Value
	if err := json.Unmarshal(text, &values); err != nil || len(values) == 0 {
		return fmt.Errorf("%s is not a call", text)
	}
	err := json.Unmarshal(values[0], &c.Kind)
	fields := map[Kind][]any{
		Read:  {&c.File, &c.First, &c.Lines, &c.Received, &c.Ranged},
		Edit:  {&c.File, &c.Found, &c.Sent},
		Write: {&c.File, &c.Sent},
		Other: {&c.Sent, &c.Received},
	}[c.Kind]
	if fields == nil || len(fields) != len(values)-1 {
		return fmt.Errorf("%s is not a call", text)
	}
	for i, field := range fields {
		err = errors.Join(err, json.Unmarshal(values[i+1], field))
	}
	return err
}

// Size counts all that was said, thought, sent and received.
func (s Session) Size() (size int) {
	for _, prompt := range s {
		size += prompt.Size
		for _, step := range prompt.Steps {
			size += step.Text + step.Thinking
			for _, call := range step.Calls {
				size += call.Found + call.Sent + call.Received
			}
		}
	}
	return size
}

// Sessions gives them all, the smallest first.
func Sessions() (sessions []Session, err error) {
	lines, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	for decoder := jsontext.NewDecoder(lines); ; {
		var session Session
		err := json.UnmarshalDecode(decoder, &session, json.RejectUnknownMembers(true))
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("recorded session %d: %w", len(sessions)+1, err)
		}
		sessions = append(sessions, session)
	}
	slices.SortStableFunc(sessions, func(a, b Session) int { return cmp.Compare(a.Size(), b.Size()) })
	return sessions, nil
}

// Sample takes the middle session from each of so many equal bands of size.
func Sample(sorted []Session, count int) []Session {
	sample := make([]Session, min(count, len(sorted)))
	for i := range sample {
		sample[i] = sorted[(2*i+1)*len(sorted)/(2*len(sample))]
	}
	return sample
}
