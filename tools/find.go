package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"stet/internal/text/plain"
	"stet/store/effect"
	"stet/tools/search"
	"stet/tools/secrets"
)

// A listing over maxListing calls for a narrower search rather than for reading, so only cutListing bytes of it are shown.
const maxListing, cutListing = 16_000, 5000

type globArgs struct {
	Path    string `json:"path,omitempty" also:"dir directory dir_path folder target_directory"`
	Pattern string `json:"pattern" also:"glob glob_pattern"`
	Limit   int    `json:"limit,omitempty" also:"head_limit max_results" jsonschema:"-"`
}

type grepArgs struct {
	After   int    `json:"after,omitempty" also:"-A after_context"`
	Before  int    `json:"before,omitempty" also:"-B before_context"`
	Count   bool   `json:"count,omitempty" also:"files files_only files_with_matches -l"`
	Glob    string `json:"glob,omitempty" also:"include include_pattern file_pattern"`
	Path    string `json:"path,omitempty" also:"dir directory dir_path folder file file_path"`
	Pattern string `json:"pattern" also:"query regex"`
	Whole   bool   `json:"whole,omitempty" also:"definition function_context -W"`

	Context    int    `json:"context,omitempty" also:"-C context_lines" jsonschema:"-"`
	IgnoreCase bool   `json:"ignore_case,omitempty" also:"-i case_insensitive" jsonschema:"-"`
	Literal    bool   `json:"literal,omitempty" also:"-F fixed_strings" jsonschema:"-"`
	Mode       string `json:"output_mode,omitempty" jsonschema:"-"`
	Type       string `json:"type,omitempty" jsonschema:"-"`
	Limit      int    `json:"limit,omitempty" also:"head_limit max_results" jsonschema:"-"`
	Numbers    bool   `json:"line_numbers,omitempty" also:"-n" jsonschema:"-"` // which are always shown
}

// standard says with the offered arguments what the others ask for, apart from Limit.
func (a grepArgs) standard() grepArgs {
	if a.Literal {
		a.Pattern = regexp.QuoteMeta(a.Pattern)
	}
	if a.IgnoreCase {
		a.Pattern = "(?i)" + a.Pattern
	}
	if a.Type != "" && a.Glob == "" {
		extensions := map[string]string{
			"python": "py", "rust": "rs", "ruby": "rb", "js": "{js,jsx,mjs,cjs}", "ts": "{ts,tsx,mts,cts}", "markdown": "md",
			"c": "{c,h}", "cpp": "{cpp,cc,cxx,hpp,hh,h}", "csharp": "cs", "kotlin": "{kt,kts}", "yaml": "{yaml,yml}",
		}
		a.Glob = "*." + cmp.Or(extensions[a.Type], a.Type)
	}
	a.After, a.Before = min(cmp.Or(a.After, a.Context), 1000), min(cmp.Or(a.Before, a.Context), 1000)
	a.Count = a.Count || a.Mode == "count" || a.Mode == "files_with_matches"
	return a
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
	if s.dir, err = c.readable(ctx, c.spelled(name)); err != nil {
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

// notes say what the scope leaves out.
func (s scope) notes() string {
	note := skipped(s.Hidden, "that may not be read unasked")
	if n := len(s.Installed); n > 0 {
		names := s.label + strings.Join(s.Installed[:min(n, 3)], ", "+s.label)
		if n > 3 {
			names += fmt.Sprintf(" and %d more", n-3)
		}
		note = joinLines(note, "[skipped the packages in "+names+"; path can name one]")
	}
	return note
}

// listing shortens a text that is too long, or has over limit lines, and then says where all that it counts is.
func (c call) listing(record *effect.Record, text string, limit int, where func() string) string {
	text = c.clean(text)
	room := len(text)
	if room > maxListing {
		room = cutListing
	}
	if limit > 0 && limit < countLines(text) {
		room = 0
		for range limit {
			room += strings.IndexByte(text[room:], '\n') + 1
		}
		room = min(room, maxListing)
	}
	if room == len(text) {
		return text
	}
	return joinLines(c.shortenEnd(record, text, room), "["+where()+"]")
}

func (c call) glob(ctx context.Context, args globArgs) (out Outcome, err error) {
	s, err := c.scope(ctx, args.Path, args.Pattern)
	if err != nil {
		return out, err
	}
	var names strings.Builder
	for _, path := range s.Paths {
		names.WriteString(s.label)
		names.WriteString(path)
		names.WriteByte('\n')
	}
	out.Effect.Summary = plain.Count(len(s.Paths), "file")
	text := c.listing(&out.Effect, names.String(), args.Limit, func() string {
		counts := make([]search.Count, len(s.Paths))
		for i, path := range s.Paths {
			counts[i] = search.Count{Path: path, N: 1}
		}
		return "files: " + search.ByFolder(s.label, counts)
	})
	out.Text = joinLines(cmp.Or(text, "no files match"), s.notes())
	return out, nil
}

func (c call) grep(ctx context.Context, args grepArgs) (out Outcome, err error) {
	if args.Pattern == "" || min(args.Context, args.After, args.Before) < 0 {
		return out, errors.New("pattern must not be empty, nor a number of lines negative")
	}
	args = args.standard()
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
	query := search.Query{
		Pattern: pattern, Dir: s.dir, Paths: s.Paths, Label: s.label,
		Before: args.Before, After: args.After, Whole: args.Whole, CountOnly: args.Count, Redact: c.secrets.Blanker(),
	}
	found, err := search.Grep(ctx, query)
	text, stopped := found.Text, found.Stopped
	if stopped && !query.CountOnly && err == nil { // the counts are to be of everything
		query.CountOnly = true
		found, err = search.Grep(ctx, query)
	}
	out.Effect.Summary = plain.Count(found.Matches, "line") + " in " + plain.Count(len(found.Counts), "file")
	if found.Stopped {
		out.Effect.Summary = "over " + out.Effect.Summary
	}
	text = c.listing(&out.Effect, text, args.Limit, func() string {
		return out.Effect.Summary + ": " + search.ByFolder(s.label, found.Counts)
	})
	if text == "" && err == nil {
		text = joinLines("no matches in "+plain.Count(len(s.Paths)-found.Unread-found.Large, "file"), skipped(found.Unread, "not readable as text"))
		if strings.Contains(args.Pattern, `\n`) || strings.Contains(args.Pattern, "\n") {
			text = joinLines(text, "[a match cannot span lines; use after]")
		}
	} else if stopped {
		text = joinLines(text, "[only the first 1 MB is saved; narrow the search]")
	}
	out.Text = joinLines(text, s.notes(), skipped(found.Large, fmt.Sprintf("over %d MB; use bash", search.MaxFile>>20)))
	return out, err
}
