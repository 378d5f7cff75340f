package acp

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"stet/cmd/internal/acp/protocol"
	"stet/internal/config"
	"stet/internal/files/realpath"
	"stet/internal/llm"
	"stet/internal/llm/picture"
	"stet/internal/text/plain"
	"stet/session/command"
	"stet/session/input"
	"stet/session/try"
)

// draft is a prompt that is being put together from an editor's blocks.
type draft struct {
	root string

	words    string   // what the person typed
	mentions []string // what they attached, by name
	inline   string   // both, each in its place
	contents []string // of what they attached. Like piped text, it is data and never interpreted
	images   []llm.Image
}

// inputOf understands a prompt. It is never a shell line, since a client may pass on other people's text.
func (t *thread) inputOf(blocks []protocol.Block) (input.Input, error) {
	d := draft{root: t.session.Project().Root()}
	for _, block := range blocks {
		if t.editor.codeCompanion && isSharedContext(block) {
			d.contents = append(d.contents, block.Text)
		} else if err := d.add(block); err != nil {
			return nil, err
		}
	}
	name, args := input.SplitCommand(d.words)
	typed := d.inline
	if name != "" && !strings.HasPrefix(typed, "/"+name) { // editors attach open files by themselves, and may put them first
		typed = joined(d.words, strings.Join(d.mentions, " "), " ")
	}
	prompt := d.with(input.NewPrompt(typed, ""))
	if prompt.Empty() {
		return nil, errors.New("the prompt is empty")
	}
	c, isCommand := findCommand(t.session.Project(), name)
	if !isCommand {
		return prompt, nil
	}
	// What is attached goes with the commands that pass words on to the model. The others have no use for it.
	switch {
	case args == "":
	case c.Name == "btw":
		args = strings.TrimSpace(prompt.SkillArgs + "\n\n" + prompt.Piped)
	case c.Name == "plan":
		t.session.SetMode(config.ModePlan)
		return d.with(input.NewPrompt(prompt.SkillArgs, "")), nil
	case c.Name == "try":
		if request, err := try.Parse(prompt.SkillArgs); err == nil { // or else the command says what is wrong
			request.Prompt = d.with(request.Prompt)
			return command.Try(request), nil
		}
	}
	return t.invocationOf(c, args), nil
}

// isSharedContext knows the texts that CodeCompanion puts before the person's, which would hide a command and become the
// session's title.
func isSharedContext(b protocol.Block) bool {
	return strings.HasPrefix(b.Text, "Sharing `") || strings.HasPrefix(b.Text, "Sharing the following file")
}

func (d *draft) with(p input.Prompt) input.Prompt {
	p.Piped, p.Images, p.TitledByTyped = strings.Join(d.contents, "\n\n"), d.images, true
	return p
}

func (d *draft) add(b protocol.Block) error {
	switch {
	case b.Type == "text":
		d.words, d.inline = joined(d.words, b.Text, "\n"), joined(d.inline, b.Text, d.gap(b.Text))
	case b.Type == "image":
		return d.addImage("image", b.Data)
	case b.Type == "resource_link" && b.URI != "":
		d.addLink(b.URI)
	case b.Type == "resource" && b.Resource != nil:
		return d.addResource(*b.Resource)
	default:
		return fmt.Errorf("a prompt may hold text, images, links and resources; this block of the type %q is none of them", plain.Line(b.Type, 40))
	}
	return nil
}

// gap is what parts more text from the draft: a line between two texts, and no more than a space after a mention.
func (d *draft) gap(text string) string {
	switch {
	case len(d.mentions) == 0 || !strings.HasSuffix(d.inline, d.mentions[len(d.mentions)-1]):
		return "\n"
	case strings.IndexAny(text, ".,;!?)") == 0:
		return ""
	}
	return " "
}

// joined puts a gap between two texts, unless they have one.
func joined(first, second, gap string) string {
	if first == "" || second == "" || strings.ContainsAny(first[len(first)-1:]+second[:1], " \t\n") {
		gap = ""
	}
	return first + gap + second
}

func (d *draft) mention(text string) {
	d.mentions, d.inline = append(d.mentions, text), joined(d.inline, text, " ")
}

func (d *draft) addImage(name, encoded string) error {
	data, err := fromBase64(encoded)
	if err != nil {
		return fmt.Errorf("cannot attach the %s: its data is not base64", name)
	}
	image, err := picture.Fit(data)
	if err != nil {
		return fmt.Errorf("cannot attach the %s: %w", name, err)
	}
	d.images = append(d.images, image)
	d.mention("[" + name + "]")
	return nil
}

// addLink writes a file as the person would in the terminal, so that the same rules decide whether it is attached.
func (d *draft) addLink(uri string) {
	name, lines, isFile := d.nameOf(uri)
	switch {
	case !isFile:
		d.mention(name)
	case strings.Contains(name, `"`):
		d.mention("@'" + name + "'" + lines)
	case strings.ContainsAny(name, " \t:,;!?()'\\") || strings.HasSuffix(name, "."):
		d.mention(`@"` + name + `"` + lines)
	default:
		d.mention("@" + name + lines)
	}
}

// addResource takes the editor's text and not the file's, since it may be unsaved or a selection.
func (d *draft) addResource(r protocol.Resource) error {
	name, lines, isFile := d.nameOf(r.URI)
	if r.Text == nil && strings.HasPrefix(r.MimeType, "image/") && !strings.HasSuffix(r.MimeType, "+xml") { // an SVG is text
		return d.addImage("image "+plain.Line(name, 200), r.Blob)
	}
	if r.Text == nil {
		data, err := fromBase64(r.Blob)
		switch {
		case err == nil && r.MimeType != "application/pdf" && !plain.Binary(data):
			r.Text = new(plain.Decode(data))
		case isFile: // stet can read some kinds itself
			d.addLink(r.URI)
			return nil
		default:
			return fmt.Errorf("cannot attach %s: it is neither text nor an image", plain.Line(name, 200))
		}
	}
	name = plain.Line(name+lines, 300)
	if content := "Attached: " + name + "\n" + *r.Text; !slices.Contains(d.contents, content) {
		d.contents = append(d.contents, content)
	}
	d.mention("[" + name + "]")
	return nil
}

// short gives a path as it would be typed in the project, whose own folder is "./".
func (d *draft) short(path string) string {
	if filepath.Clean(path) == d.root {
		return "./"
	}
	return strings.TrimPrefix(path, d.root+"/")
}

// fromBase64 also takes what web views make of a pasted image: a data URL, or no padding.
func fromBase64(encoded string) ([]byte, error) {
	if _, data, isURL := strings.Cut(encoded, ";base64,"); isURL {
		encoded = data
	}
	return base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
}

// linePattern is a selection as editors write it after a file's address: L3, L3:9, L3-9 or L3-L9.
var linePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^L(\d+)(?:[:-]L?(\d+))?$`) })

// nameOf gives a file's path and its lines as in ":3-9", or any other address as it is.
func (d *draft) nameOf(uri string) (name, lines string, isFile bool) {
	// Some clients leave a path unescaped.
	if path := strings.TrimPrefix(uri, "file://"); filepath.IsAbs(path) && realpath.Exists(path) {
		return d.short(path), "", true
	}
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" || u.Host != "" && u.Host != "localhost" {
		return uri, "", false
	}
	if m := linePattern().FindStringSubmatch(u.Fragment); m != nil {
		lines = strings.TrimSuffix(":"+m[1]+"-"+m[2], "-")
	}
	return d.short(u.Path), lines, true
}
