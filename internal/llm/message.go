// Package llm is the vocabulary that the session and the providers share. It imports nothing of stet's.
package llm

// Message is one entry of a history: an *Input, a *Reply, a *Result or an *Effort.
type Message interface{ message() }

// Input is a user-role message. Context goes first and Text last; either may be empty.
type Input struct {
	Context string  `json:"context,omitempty"` // notices and attachments
	Text    string  `json:"text,omitempty"`    // the person's own words
	Images  []Image `json:"images,omitempty"`
}

// Reply is one answer of the model.
type Reply struct {
	Thinking string `json:"thinking,omitempty"`
	Text     string `json:"text,omitempty"`
	Calls    []Call `json:"calls,omitempty"` // whole calls only
	Stop     Stop   `json:"stop"`
	// Native is the wire's own JSON for this reply, so that signatures, unknown blocks and key order survive.
	Native string `json:"native,omitempty"`
}

// Result answers one Call.
type Result struct {
	CallID string  `json:"call"`
	Tool   string  `json:"tool"`
	Text   string  `json:"text"`
	Images []Image `json:"images,omitempty"`
	Failed bool    `json:"failed,omitzero"`
	// Notices ride in a result in mid-turn, because many models drop their reasoning at each user message.
	Notices string `json:"notices,omitempty"`
}

// Effort changes the thinking effort from here on, for models with AppendsEffort.
type Effort struct {
	Level string `json:"level"`
}

func (*Input) message()  {}
func (*Reply) message()  {}
func (*Result) message() {}
func (*Effort) message() {}

// Content is the text that the model is sent.
func (i *Input) Content() string { return paragraphs(i.Context, i.Text) }

// Content is the text that the model is sent.
func (r *Result) Content() string { return paragraphs(r.Text, r.Notices) }

// Bare is the reply without its thinking and native form, which only the prefix that produced them accepts.
func (r *Reply) Bare() *Reply { return &Reply{Text: r.Text, Calls: r.Calls, Stop: r.Stop} }

func paragraphs(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n\n" + second
}

// Call is the model's request to run a tool.
type Call struct {
	ID   string `json:"id"`
	Tool string `json:"tool"`
	Args string `json:"args"` // JSON as the model wrote it, which may be invalid
}

// Image is a picture that has already been scaled for the model.
type Image struct {
	MediaType string `json:"type"`
	Data      []byte `json:"data"`
}

// Stop says why a reply ended.
type Stop string

// The ways in which a reply ends.
const (
	StopDone        Stop = "done"        // finished, with or without calls
	StopLength      Stop = "length"      // cut at the output limit or the window
	StopInterrupted Stop = "interrupted" // cut by the person
)
