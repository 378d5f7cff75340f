package llm

import "time"

// Wire is a request format.
type Wire string

// The wires.
const (
	WireAnthropic Wire = "anthropic"
	WireResponses Wire = "responses"
	WireChat      Wire = "chat"
	WireGemini    Wire = "gemini"
)

// Endpoint is where a provider is reached.
type Endpoint struct {
	// Name is a built-in provider or one from the config. A vendor's own extensions are used under its built-in name only.
	Name       string
	Wire       Wire
	BaseURL    string      // by the vendor's convention for /v1
	KeyEnv     string      // the variable to name in errors
	Credential Credentials // nil where none is needed
	Local      bool        // the person's own engine: no prices, and it reports its own models
	Headers    map[string]string
	Timeout    time.Duration // the longest wait for more of a reply, or 0 for the usual one
	Cloud      Cloud         // zero unless it is one
}

// Cloud is a service that sells several makers' models, with its own paths and credentials.
type Cloud struct {
	Kind    CloudKind
	Region  string
	Service string // for AWS's signatures
	Invoke  bool   // Bedrock is known to serve the model here by InvokeModel, and maybe not by its Messages route
	Root    string // where it describes an account's models
}

// CloudKind is whose cloud it is.
type CloudKind string

// The clouds.
const (
	CloudAWS    CloudKind = "aws"
	CloudGoogle CloudKind = "google"
	CloudAzure  CloudKind = "azure"
)

// Model is what stet knows of a model. Zero values mean unknown.
type Model struct {
	Provider      string
	ID            string
	Wire          Wire
	Window        int // tokens of input
	MaxOutput     int
	Thinking      Thinking
	Efforts       []string
	AppendsEffort bool // an Effort message changes the effort without a reset
	TextOnly      bool // images are replaced by a line of text
	Hosted        bool // only its maker serves it, so even a local address is a gateway
	Engine        bool // its server is known to run it itself
	OnPlan        bool // a subscription pays for it, so it has no Prices
	Cache         CacheRules
	Prices        *Prices
	Checked       string // the date of the prices
}

// Listing is what a server says of one of its models.
type Listing struct {
	Model
	Upstream string // the model that a gateway passes requests on to
}

// Ref is the model's name as the person writes it.
func (m Model) Ref() string { return m.Provider + "/" + m.ID }

// MayDropThinking reports whether a user message may remove the thinking before it from the prompt, as older models
// and many chat templates do.
func (m Model) MayDropThinking() bool {
	return m.Thinking == ThinkingBudget || m.Cache.Style == CacheLocal || m.Cache.Style == CachePrefix || m.Cache.Style == ""
}

// Thinking is how a model is asked to think. Empty asks nothing.
type Thinking string

// The ways to ask.
const (
	ThinkingAdaptive Thinking = "adaptive" // the model decides, steered by the effort
	ThinkingBudget   Thinking = "budget"   // a number of tokens, derived from the effort
)

// CacheStyle is how a provider decides what is cached.
type CacheStyle string

// The styles. Empty is unknown, and treated like CachePrefix.
const (
	CacheMarkers     CacheStyle = "markers"     // cache_control, at most four a request
	CacheBreakpoints CacheStyle = "breakpoints" // prompt_cache_breakpoint, left in place
	CacheUnits       CacheStyle = "units"       // whole earlier requests and their output
	CachePrefix      CacheStyle = "prefix"      // any common prefix, with no promise
	CacheLocal       CacheStyle = "local"       // any common prefix, until evicted
)

// Explicit reports whether the request says where entries go, so that they are promised.
func (s CacheStyle) Explicit() bool { return s == CacheMarkers || s == CacheBreakpoints }

// CacheRules describe a model's prompt cache.
type CacheRules struct {
	Style        CacheStyle
	TTL, LongTTL time.Duration // zero where none is published
	Minimum      int           // the shortest prompt that is cached
	Grain        int           // reads are rounded down to a multiple of this
	UncachedTail int           // the end of a prompt that is never read
	Renewable    bool          // Provider.Renew works
	NeedsMarkers bool          // nothing is cached without them
	// Inferred says that Style comes from recognising the model behind a gateway. Only sessions that froze
	// Settings.Markers then send any.
	Inferred bool
}

// Rates are US dollars for a million tokens.
type Rates struct {
	Input, Read, Write, WriteLong, Output float64
}

// Prices are a model's rates and when others apply.
type Prices struct {
	Rates
	TierAbove int // a longer prompt moves the whole request to Tier
	Tier      Rates
	// On Monday to Friday, in the UTC hours [from, to) of PeakHours, rates are multiplied by PeakFactor.
	PeakHours  [][2]int
	PeakFactor float64
}
