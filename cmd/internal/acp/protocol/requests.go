// Package protocol holds the messages of the Agent Client Protocol, version 1, as far as stet uses them. The names
// follow the protocol's schema.
package protocol

import (
	"time"

	"github.com/go-json-experiment/json"
)

// Version is the only one that stet speaks.
const Version = 1

// Empty is an answer that says nothing, and a capability that is present.
type Empty struct{}

// InitializeRequest opens a connection.
type InitializeRequest struct {
	Client Optional[ClientCapabilities] `json:"clientCapabilities"`
	Info   Optional[Implementation]     `json:"clientInfo"`
}

// ClientCapabilities says what the editor can do. One that is absent means no.
type ClientCapabilities struct {
	Session Optional[struct {
		Notices *Empty `json:"notices"`
	}] `json:"session"`
	Elicitation Optional[struct {
		Form *Empty `json:"form"`
	}] `json:"elicitation"`
	Auth Optional[struct {
		Terminal bool `json:"terminal"`
	}] `json:"auth"`
	Meta Optional[struct {
		TerminalAuth bool `json:"terminal-auth"` // what editors declared before Auth.Terminal
	}] `json:"_meta"`
}

// Optional is a value that counts as absent if it has another form than the schema's, as the protocol asks. An editor
// that is older or newer in one respect then still works in all others.
type Optional[T any] struct{ Value T }

// UnmarshalJSON never fails.
func (o *Optional[T]) UnmarshalJSON(data []byte) error {
	var value T
	if json.Unmarshal(data, &value) == nil {
		o.Value = value
	}
	return nil
}

// InitializeResponse says what the agent can do.
type InitializeResponse struct {
	Version     int               `json:"protocolVersion"`
	Agent       AgentCapabilities `json:"agentCapabilities"`
	AuthMethods []AuthMethod      `json:"authMethods"`
	Info        Implementation    `json:"agentInfo"`
}

// AgentCapabilities names the optional parts that are served.
type AgentCapabilities struct {
	LoadSession bool             `json:"loadSession"`
	Prompt      map[string]bool  `json:"promptCapabilities"`
	MCP         map[string]bool  `json:"mcpCapabilities"`
	Session     map[string]Empty `json:"sessionCapabilities"`
}

// Implementation names the agent or the editor.
type Implementation struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// AuthMethod is a way to sign in. For one of the type "terminal", the editor runs the agent's program with Args.
type AuthMethod struct {
	Type        string   `json:"type,omitzero"`
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Args        []string `json:"args,omitzero"`
	Meta        struct {
		TerminalAuth TerminalAuth `json:"terminal-auth"`
	} `json:"_meta,omitzero"`
}

// TerminalAuth is the older form of a terminal method.
type TerminalAuth struct {
	Label   string   `json:"label"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

// AuthenticateRequest chooses an AuthMethod.
type AuthenticateRequest struct {
	MethodID string `json:"methodId"`
}

// Session names the session that a request is about.
type Session struct {
	ID string `json:"sessionId"`
}

// OpenRequest asks to start, load, resume or fork a session.
type OpenRequest struct {
	Session
	Folder    string      `json:"cwd"`
	ExtraDirs []string    `json:"additionalDirectories"`
	Servers   []MCPServer `json:"mcpServers"`
}

// Folders are all that the editor shows.
func (r OpenRequest) Folders() []string { return append([]string{r.Folder}, r.ExtraDirs...) }

// MCPServer is a command, or with the type "http" or "sse" an address.
type MCPServer struct {
	Type    string       `json:"type"`
	Name    string       `json:"name"`
	Command string       `json:"command"`
	Args    []string     `json:"args"`
	Env     []NamedValue `json:"env"`
	URL     string       `json:"url"`
	Headers []NamedValue `json:"headers"`
}

// NamedValue is a variable or a header.
type NamedValue struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// OpenResponse gives a session's settings. It has an id only if that is new to the editor.
type OpenResponse struct {
	ID      string         `json:"sessionId,omitzero"`
	Modes   Modes          `json:"modes"`
	Options []ConfigOption `json:"configOptions"`
}

// Modes is the older way of offering what is also a ConfigOption.
type Modes struct {
	Current   string `json:"currentModeId"`
	Available []Mode `json:"availableModes"`
}

// Mode is one of the Modes.
type Mode struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description"`
}

// ConfigOption is a setting that the editor draws as a list.
type ConfigOption struct {
	Type     string        `json:"type"`
	ID       string        `json:"id"`
	Name     string        `json:"name"`
	Category string        `json:"category"`
	Current  string        `json:"currentValue"`
	Values   []ConfigValue `json:"options"`
}

// ConfigValue is a line of that list.
type ConfigValue struct {
	Value       string `json:"value"`
	Name        string `json:"name"`
	Description string `json:"description,omitzero"`
}

// SetModeRequest chooses a Mode.
type SetModeRequest struct {
	Session
	Mode string `json:"modeId"`
}

// SetOptionRequest chooses a ConfigValue. The answer is ConfigOptions.
type SetOptionRequest struct {
	Session
	Option string `json:"configId"`
	Value  string `json:"value"`
}

// TitleRequest renames a session. The answer is SessionInfo.
type TitleRequest struct {
	Session
	Title string `json:"title"`
}

// ListRequest asks for a page of the stored sessions, of one folder or of all.
type ListRequest struct {
	Folder string `json:"cwd"`
	Cursor string `json:"cursor"`
}

// ListResponse is that page.
type ListResponse struct {
	Sessions []ListedSession `json:"sessions"`
	Next     string          `json:"nextCursor,omitzero"`
}

// ListedSession is a stored session.
type ListedSession struct {
	ID      string    `json:"sessionId"`
	Folder  string    `json:"cwd"`
	Title   string    `json:"title,omitzero"`
	Updated time.Time `json:"updatedAt"`
}

// PromptRequest is what the person has entered.
type PromptRequest struct {
	Session
	Blocks []Block `json:"prompt"`
}

// PromptResponse ends a turn.
type PromptResponse struct {
	Stop  StopReason `json:"stopReason"`
	Usage Usage      `json:"usage,omitzero"`
}

// StopReason says how a turn ended.
type StopReason string

// The reasons.
const (
	EndTurn     StopReason = "end_turn"
	MaxTokens   StopReason = "max_tokens"
	MaxRequests StopReason = "max_turn_requests"
	Refusal     StopReason = "refusal"
	Cancelled   StopReason = "cancelled"
)

// Usage counts a turn's tokens. Input leaves out those that were read from the cache or written to it.
type Usage struct {
	Total  int `json:"totalTokens"`
	Input  int `json:"inputTokens"`
	Output int `json:"outputTokens"`
	Read   int `json:"cachedReadTokens"`
	Write  int `json:"cachedWriteTokens"`
}
