package protocol

// PermissionRequest has the editor show a call with buttons.
type PermissionRequest struct {
	Session
	Call    CallUpdate         `json:"toolCall"`
	Options []PermissionOption `json:"options"`
}

// PermissionOption is one of those buttons.
type PermissionOption struct {
	ID   string `json:"optionId"`
	Name string `json:"name"`
	Kind string `json:"kind"`
}

// The kinds of PermissionOption.
const (
	AllowOnce   = "allow_once"
	AllowAlways = "allow_always"
	RejectOnce  = "reject_once"
)

// PermissionResponse has an option only if the outcome is "selected".
type PermissionResponse struct {
	Outcome struct {
		Outcome string `json:"outcome"`
		Option  string `json:"optionId"`
	} `json:"outcome"`
}

// FormRequest has the editor show a form.
type FormRequest struct {
	Session
	Call    string     `json:"toolCallId,omitzero"`
	Mode    string     `json:"mode"`
	Message string     `json:"message"`
	Schema  FormSchema `json:"requestedSchema"`
}

// FormSchema names a form's fields.
type FormSchema struct {
	Type   string           `json:"type"`
	Fields map[string]Field `json:"properties"`
}

// Field is a line of text, or one of some choices.
type Field struct {
	Type    string   `json:"type"`
	Title   string   `json:"title"`
	Choices []Choice `json:"oneOf,omitzero"`
}

// Choice is a value that a field may have.
type Choice struct {
	Value       string `json:"const"`
	Title       string `json:"title"`
	Description string `json:"description,omitzero"`
}

// FormResponse has the fields' values if the action is "accept".
type FormResponse struct {
	Action string            `json:"action"`
	Values map[string]string `json:"content"`
}
