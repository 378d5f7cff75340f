package wire

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"strings"

	"stet/internal/llm"
	"stet/internal/text/plain"
)

// Content is what an input or a result says to a model. Text is blank only beside images, and then empty.
type Content struct {
	Text   string
	Images []llm.Image
}

// InputContent is an input as the model can take it.
func InputContent(in *llm.Input, model llm.Model) Content {
	c := fit(in.Content(), in.Images, model)
	if c.Text == "" && len(c.Images) == 0 {
		c.Text = "(empty message)"
	}
	return c
}

// ResultContent is a result as the model can take it. It always has text.
func ResultContent(r *llm.Result, model llm.Model) Content {
	c := fit(r.Content(), r.Images, model)
	switch {
	case c.Text != "":
	case len(c.Images) > 0:
		c.Text = "(" + plain.Count(len(c.Images), "image") + ")"
	default:
		c.Text = "(no output)"
	}
	return c
}

func fit(text string, images []llm.Image, model llm.Model) Content {
	if Blank(text) {
		text = ""
	}
	if !model.TextOnly || len(images) == 0 {
		return Content{text, images}
	}
	note := "(" + plain.Count(len(images), "image") + " left out: this model takes text only)"
	return Content{Text: strings.TrimSuffix(note+"\n"+text, "\n")}
}

// ImageCaption introduces a result's images where they cannot be part of it.
func ImageCaption(callID string) string { return "From the result of call " + callID + "." }

// Instructions are the system text and the project block, without a blank one. Unless they are to be marked apart
// they come as one text, which is all that many chat templates take.
func Instructions(p *llm.Prefix, apart bool) []string {
	var texts []string
	for _, text := range []string{p.System, p.Project} {
		if !Blank(text) {
			texts = append(texts, text)
		}
	}
	if apart || len(texts) < 2 {
		return texts
	}
	return []string{strings.Join(texts, "\n\n")}
}

// DataURL is an image as a URL.
func DataURL(image llm.Image) string {
	return "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}

// maxID is the longest call id that every wire takes.
const maxID = 40

// SafeID is id if every wire takes it, else a stand-in that depends on id alone.
func SafeID(id string) string {
	if strings.ContainsFunc(id, notInName) {
		return standIn(id)
	}
	return ShortID(id)
}

// ShortID is SafeID for wires that limit only the length, where a model may rely on the form of its own ids.
func ShortID(id string) string {
	if id == "" || len(id) > maxID {
		return standIn(id)
	}
	return id
}

func standIn(id string) string {
	sum := sha256.Sum256([]byte(id))
	return "call_" + hex.EncodeToString(sum[:12])
}

// NineCharacterID is for Mistral, which takes only ids of nine letters and digits.
func NineCharacterID(id string) string {
	const length = 9
	if len(id) == length && !strings.ContainsFunc(id, notInName) && !strings.ContainsAny(id, "_-") {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	return base32.StdEncoding.EncodeToString(sum[:])[:length]
}

// Replayed is a reply as the settings let it be sent back.
func Replayed(r *llm.Reply, s llm.Settings) *llm.Reply {
	if s.Workarounds.Has(BareReplies) {
		return r.Bare()
	}
	return r
}

// Marks says whether a request has cache_control markers.
func Marks(m llm.Model, s llm.Settings) bool {
	return !s.Workarounds.Has(NoMarkers) && (s.Markers != "" || m.Cache.Style == llm.CacheMarkers && !m.Cache.Inferred)
}

// SafeName makes acceptable the name of a tool that a model has made up.
func SafeName(name string) string {
	name = strings.Map(func(r rune) rune {
		if notInName(r) {
			return '_'
		}
		return r
	}, name)
	if name == "" || name[0] < 'A' {
		name = "_" + name
	}
	return name[:min(len(name), 64)]
}

func notInName(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '-'
}
