package tools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	tables "github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html/charset"

	"stet/internal/text/plain"
	"stet/internal/text/weburl"
	"stet/tools/permit"
)

const (
	maxPage      = 5 << 20
	maxPageText  = 30_000
	maxRedirects = 10
	fetchTimeout = 30 * time.Second
)

type fetchArgs struct {
	Query  string `json:"query,omitempty" also:"q search_query search_term"`
	URL    string `json:"url,omitempty" also:"uri link"`
	Prompt string `json:"prompt,omitempty" also:"format" jsonschema:"-"` // the model gets the page itself
}

// fetch follows redirects by hand, so that each is judged and a wait for approval is not on the clock.
func (c call) fetch(ctx context.Context, args fetchArgs) (Outcome, error) {
	if args.URL == "" && strings.TrimSpace(args.Query) != "" {
		return c.searchWeb(ctx, args.Query)
	}
	address, err := url.Parse(strings.TrimSpace(args.URL))
	approved := ""
	for range maxRedirects + 1 {
		if err != nil || !weburl.Is(address) {
			return Outcome{}, errors.New("only a whole http:// or https:// address can be fetched; to search the web, give query in place of url")
		}
		// The person's approval covers a host, but a rule may still deny one of its pages.
		if address.Host != approved || c.judge(permit.Fetch, address.String()).Verdict == permit.Deny {
			if err := c.mayFetch(ctx, address.String(), address.String()); err != nil {
				return Outcome{}, fmt.Errorf("%s: %w", address.Host, err)
			}
		}
		approved = address.Host
		p, err := get(ctx, address.String())
		if err != nil {
			return Outcome{}, err
		}
		if p.next == nil {
			return c.present(ctx, p)
		}
		address = p.next
	}
	return Outcome{}, fmt.Errorf("more than %d redirects", maxRedirects)
}

type page struct {
	address, mediaType string
	status             int
	body               []byte
	next               *url.URL // where it redirects
}

func get(ctx context.Context, address string) (p page, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return p, err
	}
	request.Header.Set("User-Agent", "stet")
	request.Header.Set("Accept", "text/markdown, text/html;q=0.9, */*;q=0.8")
	client := http.Client{Timeout: fetchTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err == nil {
		defer func() { _ = response.Body.Close() }()
		p = page{address: address, status: response.StatusCode}
		p.next, _ = response.Location()
		if p.status/100 == 3 && p.next != nil {
			return p, nil
		}
		p.body, err = io.ReadAll(io.LimitReader(response.Body, maxPage+1))
		p.next, p.mediaType = nil, strings.ToLower(cmp.Or(response.Header.Get("Content-Type"), http.DetectContentType(p.body)))
	}
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		err = fmt.Errorf("no whole answer within the limit of %s", fetchTimeout)
	}
	return p, err
}

func (c call) present(ctx context.Context, p page) (out Outcome, err error) {
	if strings.HasPrefix(p.mediaType, "image/") && !strings.Contains(p.mediaType, "svg") && len(p.body) <= maxPage {
		return readImage(bytes.NewReader(p.body), 0)
	}
	if p.binary() {
		return out, fmt.Errorf("the answer is %s, not text", plain.Line(p.mediaType, 60))
	}
	// The converter cannot be interrupted, so it is left to finish alone.
	converted := make(chan Outcome, 1)
	go func() {
		out, err := attempt(ctx, func() (Outcome, error) {
			text, err := p.markdown()
			return Outcome{Text: text}, err
		})
		if err != nil {
			out = Outcome{Text: "the page could not be converted: " + err.Error(), Failed: true}
		}
		converted <- out
	}()
	select {
	case out = <-converted:
	case <-ctx.Done():
		return out, ctx.Err()
	}
	out.Effect.Summary = plain.Count(countLines(out.Text), "line")
	limit, status, cut := maxPageText, "", ""
	if p.status >= http.StatusMultipleChoices {
		out.Failed, out.Effect.Summary = true, fmt.Sprintf("HTTP %d %s", p.status, http.StatusText(p.status))
		limit, status = 2000, "["+out.Effect.Summary+"]"
	}
	if len(p.body) > maxPage {
		cut = fmt.Sprintf("[only the first %d MB were fetched]", maxPage>>20)
	}
	out.Text = joinLines(status, c.shortenEnd(&out.Effect, out.Text, limit), cut)
	return out, nil
}

func (p page) binary() bool {
	return strings.Contains(p.mediaType, "pdf") || plain.Binary(p.body)
}

func (p page) markdown() (string, error) {
	body := p.body
	// The library guesses Windows-1252 for a page that only starts in ASCII.
	if encoding, _, certain := charset.DetermineEncoding(body, p.mediaType); certain || len(body) <= maxPage && !utf8.Valid(body) {
		body, _ = encoding.NewDecoder().Bytes(body)
	}
	text := plain.Decode(body)
	if !strings.Contains(p.mediaType, "html") {
		return text, nil
	}
	conv := converter.NewConverter(converter.WithEscapeMode(converter.EscapeModeDisabled), converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(),
		tables.NewTablePlugin(tables.WithCellPaddingBehavior(tables.CellPaddingBehaviorMinimal), tables.WithNewlineBehavior(tables.NewlineBehaviorPreserve)),
	))
	for _, tag := range []string{"nav", "footer", "svg", "template"} {
		conv.Register.TagType(tag, converter.TagTypeRemove, converter.PriorityEarly)
	}
	return conv.ConvertString(text, converter.WithDomain(p.address))
}
