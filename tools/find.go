package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"stet/internal/text/plain"
	"stet/tools/search"
	"stet/tools/secrets"
)

// maxListing bounds grep and glob. More than this calls for a narrower search rather than for reading.
const maxListing = 16_000

type globArgs struct {
	Path    string `json:"path,omitempty" jsonschema_description:"Folder"`
	Pattern string `json:"pattern"`
}

type grepArgs struct {
	Context int    `json:"context,omitempty" jsonschema_description:"Lines around each match"`
	Glob    string `json:"glob,omitempty" jsonschema_description:"Only files that match"`
	Path    string `json:"path,omitempty" jsonschema_description:"File or folder"`
	Pattern string `json:"pattern"`
}

// scope is the files that a search covers.
type scope struct {
	search.Listing
	dir   string // real
	label string // turns one of Paths into a name for the model
}

func (c call) scope(ctx context.Context, name, glob string) (s scope, err error) {
	// A glob's leading folders are where the walk starts, and so what is judged.
	if base, rest := doublestar.SplitPattern(glob); base != "." && !strings.HasPrefix(glob, "!") {
		if name != "" && !filepath.IsAbs(base) {
			base = name + "/" + base
		}
		name, glob = base, "./"+rest
	}
	name = cmp.Or(name, ".")
	if s.dir, err = c.readable(ctx, name); err != nil {
		return s, err
	}
	info, err := os.Stat(s.dir)
	switch {
	case err != nil:
		return s, fileError(name, err)
	case info.IsDir():
		s.Listing, err = search.Files(ctx, s.dir, glob, func(path string) bool { return c.opts.Policy.Hidden(path, c.Limits) })
	case info.Mode().IsRegular():
		s.dir, s.Paths = filepath.Dir(s.dir), []string{filepath.Base(s.dir)}
	default:
		return s, fmt.Errorf("%s is not a regular file or a folder", name)
	}
	if dir := c.display(s.dir); strings.HasPrefix(name, spillPrefix) {
		s.label = spillPrefix
	} else if dir != "." {
		s.label = strings.TrimSuffix(dir, "/") + "/"
	}
	return s, err
}

func skipped(n int, why string) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("[skipped %s %s]", plain.Count(n, "file"), why)
}

func (s scope) hiddenNote() string { return skipped(s.Hidden, "that may not be read unasked") }

func (c call) glob(ctx context.Context, args globArgs) (out Outcome, err error) {
	s, err := c.scope(ctx, args.Path, args.Pattern)
	if err != nil {
		return out, err
	}
	var text strings.Builder
	for _, path := range s.Paths {
		text.WriteString(s.label)
		text.WriteString(path)
		text.WriteByte('\n')
	}
	out.Effect.Summary = plain.Count(len(s.Paths), "file")
	out.Text = joinLines(cmp.Or(c.shortenEnd(&out.Effect, text.String(), maxListing), "no files match"), s.hiddenNote())
	return out, nil
}

func (c call) grep(ctx context.Context, args grepArgs) (out Outcome, err error) {
	if args.Pattern == "" || args.Context < 0 {
		return out, errors.New("pattern must not be empty, nor context negative")
	}
	pattern, err := search.Compile(args.Pattern)
	if err != nil {
		return out, err
	}
	s, err := c.scope(ctx, args.Path, args.Glob)
	if err != nil {
		return out, err
	}
	for _, path := range s.Paths {
		if secrets.IsFile(path) {
			c.secrets.Include(filepath.Join(s.dir, path))
		}
	}
	found, err := search.Grep(ctx, search.Query{
		Pattern: pattern, Dir: s.dir, Paths: s.Paths, Label: s.label, Context: min(args.Context, 1000), Redact: c.secrets.Blanker(),
	})
	out.Effect.Summary = plain.Count(found.Matches, "line") + " in " + plain.Count(found.Files, "file")
	text := c.shortenEnd(&out.Effect, found.Text, maxListing)
	if text == "" && err == nil {
		text = joinLines("no matches in "+plain.Count(len(s.Paths)-found.Unread-found.Large, "file"), skipped(found.Unread, "not readable as text"))
		if strings.Contains(args.Pattern, `\n`) || strings.Contains(args.Pattern, "\n") {
			text = joinLines(text, "[a match cannot span lines; use context]")
		}
	} else if found.Stopped {
		text = joinLines(text, "[stopped after "+out.Effect.Summary+"; narrow the search]")
	}
	out.Text = joinLines(text, s.hiddenNote(), skipped(found.Large, fmt.Sprintf("over %d MB; use bash", search.MaxFile>>20)))
	return out, err
}
