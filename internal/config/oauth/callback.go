// Package oauth is what every sign-in through a browser shares, be it to a provider or to an MCP server: waiting for the
// browser's return, and renewing and checking tokens. It stores nothing.
package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"stet/internal/text/plain"
)

const waitLimit = 10 * time.Minute

// Browser is the person's part in a sign-in.
type Browser struct {
	Visit func(address string) // has them open the page at which they consent
	// Pasted has the addresses at which a browser on another machine ended up. It may be nil. Closing it after a wrong
	// address ends the sign-in.
	Pasted <-chan string
	// Ignored hears of each answer that is not this sign-in's, which goes on waiting. It may be nil.
	Ignored func(why error)
}

// What the person is told before and after the address of the consent page.
const (
	VisitHint = "If no browser opens, go to this address:"
	PasteHint = "If your browser is on another machine, it ends on a page that does not load. Paste that page's address here."
)

var (
	errNoAddress   = errors.New("that is not the address at which the sign-in ended; copy all of it from the browser's address bar")
	errOtherSignIn = errors.New("that answer belongs to another sign-in; use the address that this one has printed")
)

// Callback is the loopback address to which a browser returns.
type Callback struct {
	listener net.Listener
	path     string
}

// Listen takes any free port for 0. The caller closes the callback.
func Listen(port int, path string) (*Callback, error) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return nil, fmt.Errorf("cannot wait for the browser: %w", err)
	}
	return &Callback{listener, path}, nil
}

// URL is where the authorisation server is to send the browser.
func (c *Callback) URL() string { return "http://" + c.listener.Addr().String() + c.path }

// Close frees the port.
func (c *Callback) Close() { _ = c.listener.Close() }

// Await sends the person to a page, and gives the query with which they return. It holds a code. Any web page may call
// the callback, so an answer counts only with the right path and state; without a state the path must be unguessable.
func (c *Callback) Await(ctx context.Context, browser Browser, page, state string) (url.Values, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, waitLimit, fmt.Errorf("the sign-in was not finished within %v minutes", waitLimit.Minutes()))
	defer cancel()
	// Neither channel holds a browser up: only the first answer counts, and one word of strays is enough.
	answers, strays := make(chan url.Values, 1), make(chan error, 1)
	server := &http.Server{ReadHeaderTimeout: requestLimit, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch err := c.check(r.URL, state); {
		case errors.Is(err, errNoAddress):
			http.NotFound(w, r)
		case err != nil:
			http.Error(w, "This is not the sign-in that stet is waiting for.", http.StatusBadRequest)
			offer(strays, err)
		default:
			fmt.Fprintln(w, "stet has the answer. You can close this page and go back to the terminal.")
			offer(answers, r.URL.Query())
		}
	})}
	go func() { _ = server.Serve(c.listener) }()
	defer func() {
		grace, cancel := context.WithTimeout(ctx, time.Second) // a browser keeps spare connections open
		defer cancel()
		_, _ = server.Shutdown(grace), server.Close()
	}()
	if browser.Ignored == nil {
		browser.Ignored = func(error) {}
	}
	browser.Visit(page)
	var wrongPaste error
	for {
		select {
		case answer := <-answers:
			return answer, refusalIn(answer)
		case err := <-strays:
			browser.Ignored(err)
		case text, open := <-browser.Pasted:
			if !open && wrongPaste != nil {
				return nil, errors.New("the sign-in was given up, since no right address was pasted")
			} else if !open {
				browser.Pasted = nil
				continue
			}
			address := pastedAddress(text)
			if wrongPaste = c.check(address, state); wrongPaste == nil {
				return address.Query(), refusalIn(address.Query())
			}
			browser.Ignored(wrongPaste)
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func offer[T any](to chan<- T, value T) {
	select {
	case to <- value:
	default:
	}
}

// pastedAddress forgives what copying does: quotes, breaks where the line was wrapped, and a scheme that the browser hid.
func pastedAddress(text string) *url.URL {
	text = strings.Trim(strings.Join(strings.Fields(text), ""), "\ufeff\"'<>")
	if !strings.HasPrefix(text, "http") {
		text = "http://" + text
	}
	address, _ := url.Parse(text)
	return cmp.Or(address, &url.URL{})
}

func (c *Callback) check(address *url.URL, state string) error {
	switch query := address.Query(); {
	case !query.Has("code") && !query.Has("error"):
		return errNoAddress
	case address.Path != c.path || state != "" && query.Get("state") != state:
		return errOtherSignIn
	}
	return nil
}

func refusalIn(answer url.Values) error {
	if answer.Get("code") != "" {
		return nil
	}
	reason := cmp.Or(answer.Get("error_description"), answer.Get("error"), "no reason was given")
	return fmt.Errorf("the sign-in was refused: %s", plain.Line(reason, maxReason))
}
