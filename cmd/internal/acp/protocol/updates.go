package protocol

import "github.com/go-json-experiment/json/jsontext"

// Update is something that has changed in a session.
type Update interface{ kind() string }

// Notification carries an update, as the parameters of session/update.
type Notification[U Update] struct {
	Session
	Update tagged[U] `json:"update"`
}

type tagged[U Update] struct {
	Kind   string `json:"sessionUpdate"`
	Fields U      `json:",embed"` //nolint:staticcheck // the linter knows this option by its old name
}

// Notify addresses an update to a session.
func Notify[U Update](session string, update U) Notification[U] {
	return Notification[U]{Session{session}, tagged[U]{update.kind(), update}}
}

// Block is a piece of a message. Its type says which of the fields it has.
type Block struct {
	Type     string    `json:"type"`
	Text     string    `json:"text,omitzero"`
	Data     string    `json:"data,omitzero"` // of an image, in base64
	MimeType string    `json:"mimeType,omitzero"`
	URI      string    `json:"uri,omitzero"` // of a link
	Resource *Resource `json:"resource,omitzero"`
}

// Resource is the content of something that the person has attached.
type Resource struct {
	URI      string  `json:"uri"`
	MimeType string  `json:"mimeType"`
	Text     *string `json:"text"`
	Blob     string  `json:"blob"` // in base64
}

// Text makes a block of Markdown, which must not be empty.
func Text(text string) Block { return Block{Type: "text", Text: text} }

// Voice says whose a Chunk is.
type Voice string

// The voices.
const (
	User    Voice = "user_message_chunk"
	Agent   Voice = "agent_message_chunk"
	Thought Voice = "agent_thought_chunk"
)

// Chunk is more of a message.
type Chunk struct {
	Voice   Voice  `json:"-"`
	Message string `json:"messageId"`
	Content Block  `json:"content"`
}

// CallUpdate changes those parts of a call that it has. Its lists replace the earlier ones, also if they are empty.
type CallUpdate struct {
	ID        string         `json:"toolCallId"`
	Title     string         `json:"title,omitzero"`
	Name      string         `json:"name,omitzero"`
	Kind      string         `json:"kind,omitzero"`
	Status    Status         `json:"status,omitzero"`
	Content   []CallContent  `json:"content,omitzero"`
	Locations []Location     `json:"locations,omitzero"`
	Input     jsontext.Value `json:"rawInput,omitzero"`
}

// Call is the first word of a call.
type Call CallUpdate

// Status is how far a call or a step of a plan has got.
type Status string

// The statuses.
const (
	Pending    Status = "pending"
	InProgress Status = "in_progress"
	Completed  Status = "completed"
	Failed     Status = "failed"
)

// CallContent is a block, or with the type "diff" a change. That has no old text if its file is new.
type CallContent struct {
	Type    string  `json:"type"`
	Content Block   `json:"content,omitzero"`
	Path    string  `json:"path,omitzero"`
	Old     *string `json:"oldText,omitzero"`
	New     *string `json:"newText,omitzero"`
}

// Location is a file that a call works on.
type Location struct {
	Path string `json:"path"`
	Line int    `json:"line,omitzero"`
}

// Plan is the whole of the model's plan.
type Plan struct {
	Entries []PlanEntry `json:"entries"`
}

// PlanEntry is one of its steps.
type PlanEntry struct {
	Content  string `json:"content"`
	Priority string `json:"priority"`
	Status   Status `json:"status"`
}

// Commands lists all that may follow a slash.
type Commands struct {
	Commands []Command `json:"availableCommands"`
}

// Command comes back as the text of a prompt.
type Command struct {
	Name        string       `json:"name"`
	Description string       `json:"description"`
	Input       CommandInput `json:"input,omitzero"`
}

// CommandInput says what may follow a command.
type CommandInput struct {
	Hint string `json:"hint"`
}

// CurrentMode keeps Modes in step.
type CurrentMode struct {
	Mode string `json:"currentModeId"`
}

// ConfigOptions is all of a session's options.
type ConfigOptions struct {
	Options []ConfigOption `json:"configOptions"`
}

// SessionInfo gives a session's title.
type SessionInfo struct {
	Title string `json:"title"`
}

// ContextUsage is the size of the context in tokens, and what the session has cost.
type ContextUsage struct {
	Used int  `json:"used"`
	Size int  `json:"size"`
	Cost Cost `json:"cost,omitzero"`
}

// Cost is an amount of money.
type Cost struct {
	Amount   float64 `json:"amount"`
	Currency string  `json:"currency"`
}

// Notice is plain text that is no part of the conversation.
type Notice struct {
	Severity    Severity `json:"severity"`
	Title       string   `json:"title"`
	Description string   `json:"description,omitzero"`
}

// Severity says how a Notice is drawn.
type Severity string

// The severities.
const (
	Info    Severity = "info"
	Warning Severity = "warning"
)

func (c Chunk) kind() string       { return string(c.Voice) }
func (Call) kind() string          { return "tool_call" }
func (CallUpdate) kind() string    { return "tool_call_update" }
func (Plan) kind() string          { return "plan" }
func (Commands) kind() string      { return "available_commands_update" }
func (CurrentMode) kind() string   { return "current_mode_update" }
func (ConfigOptions) kind() string { return "config_option_update" }
func (SessionInfo) kind() string   { return "session_info_update" }
func (ContextUsage) kind() string  { return "usage_update" }
func (Notice) kind() string        { return "notice" }
