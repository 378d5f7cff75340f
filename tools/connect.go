package tools

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"stet/tools/network"
	"stet/tools/permit"
	"stet/tools/sandbox"
	"stet/tools/watch"
)

// sharedNetwork is what the connections of all commands have in common.
type sharedNetwork struct {
	*network.Network
	unusedAnswers     sync.Map // destinations that were allowed once, after the command had given up
	toldOfClosedPorts atomic.Bool
}

func newNetwork(s *sandbox.Sandbox, unpublished bool) *sharedNetwork {
	if runtime.GOOS != "linux" {
		return &sharedNetwork{Network: network.New(nil)}
	}
	own := network.New(func() (network.Sockets, error) { return s.Sockets() })
	own.Unpublished = unpublished
	return &sharedNetwork{Network: own}
}

// connections puts a confined command's destinations to the rules and to the person. For any other command it is
// nil, and its methods do nothing.
type connections struct {
	*network.Command
	guard *guard

	// Questions are withdrawn once both the command and the call that started it have ended.
	asking   context.Context
	withdraw context.CancelFunc
	holders  atomic.Int32

	ended     atomic.Bool // no process of the command is left
	inherited sync.Map    // destinations that were allowed too late for an earlier command
	declined  sync.Map    // by destination, when the person said no
	retrying  atomic.Bool // the command has come back to one of those
	toldOnce  atomic.Bool // of that
}

// backOff is how long after a refusal another try shows a program that waits between tries, as npm does for minutes.
const backOff = 3 * time.Second

// startedRetrying is true once, when the command is found to be retrying what the person has refused.
func (c *connections) startedRetrying() bool {
	return c != nil && c.retrying.Load() && !c.toldOnce.Swap(true)
}

func (g *guard) openConnections(ctx context.Context, watched bool) (*connections, error) {
	if !g.confined() {
		return nil, nil
	}
	c := &connections{guard: g}
	c.asking, c.withdraw = context.WithCancel(context.WithoutCancel(ctx))
	c.holders.Store(2)
	var err error
	c.Command, err = g.network.Open(network.Options{Watched: watched, Script: g.script, Allow: c.allow, Note: func(text string) { g.note(text) }})
	if err != nil {
		c.withdraw()
		return nil, err
	}
	// Seatbelt cannot hold a connection, so a port that the command line names is asked about now.
	for _, port := range g.network.UserPorts() {
		destination := fmt.Sprint("localhost:", port)
		d := g.judge(permit.Connect, destination)
		if d.Verdict != permit.Allow && (!slices.Contains(network.NamedPorts(g.script), port) || !g.allows(ctx, d, connectionTo(destination))) {
			g.closedPorts = append(g.closedPorts, port)
		}
	}
	return c, nil
}

func connectionTo(destination string) string { return "the connection to " + destination }

func (c *connections) env() []string {
	if c == nil {
		return nil
	}
	return c.Env()
}

func (c *connections) allow(destination string) bool {
	g := c.guard
	d := g.judge(permit.Connect, destination)
	if d.Verdict != permit.Ask {
		return g.allows(c.asking, d, connectionTo(destination))
	}
	if _, ok := g.network.unusedAnswers.LoadAndDelete(destination); ok {
		c.inherited.Store(destination, true)
	}
	if _, ok := c.inherited.Load(destination); ok {
		return true
	}
	wasRunning := !c.ended.Load()
	allowed := g.allows(c.asking, d, connectionTo(destination))
	switch {
	case !allowed && c.asking.Err() != nil:
		g.block(connectionTo(destination), "the command ended before the user had answered")
	case !allowed && g.Approve != nil:
		if first, _ := c.declined.LoadOrStore(destination, time.Now()); time.Since(first.(time.Time)) >= backOff {
			c.retrying.Store(true)
		}
	case allowed && wasRunning && c.ended.Load():
		// Some programs have a time limit of their own, which no pause can stop.
		g.network.unusedAnswers.Store(destination, true)
		g.note("the program ended while the user was being asked about " + destination + ". They have allowed it, so run it again")
	}
	return allowed
}

// handle decides on the calls that use the network.
func (c *connections) handle(ctx context.Context, e *watch.Event) watch.Reply {
	if c == nil || !e.Addr.IsValid() && (e.Op != watch.Connect || !e.Unreadable) {
		return watch.Reply{}
	}
	// A program whose memory is closed to stet still gets the proxy.
	if e.Op != watch.Connect || e.Unreadable {
		c.Start()
		return watch.Reply{}
	}
	to, tcp := e.Addr, isTCP(e)
	e.Detach()
	decided := make(chan syscall.Errno, 1)
	go func() { decided <- c.Connecting(to, tcp) }()
	select {
	case errno := <-decided:
		if errno != 0 {
			return watch.Fail(errno)
		}
	case <-ctx.Done():
	}
	return watch.Reply{}
}

// isTCP matters because the C library connects UDP sockets, and sends nothing, in order to sort a name's addresses.
func isTCP(e *watch.Event) bool {
	name := make([]byte, 16)
	n, err := unix.Getxattr(fmt.Sprintf("/proc/%d/fd/%d", e.Thread, e.FD), "system.sockprotoname", name)
	return err == nil && strings.Contains(string(name[:n]), "TCP")
}

// awaitAnswers keeps a call from returning while the person is still being asked, or the model would only try again.
func (c *connections) awaitAnswers(ctx context.Context) {
	if c != nil {
		c.AwaitAnswers(ctx)
	}
}

// end is called when the command's last process has ended, or it could not start.
func (c *connections) end() {
	if c != nil && !c.ended.Swap(true) {
		c.Close()
		c.release()
	}
}

// release is called by end, and when the call returns.
func (c *connections) release() {
	if c != nil && c.holders.Add(-1) == 0 {
		c.withdraw()
	}
}

// report publishes the servers that a result may speak of, and adds what the model and the person should know.
func (c *connections) report(out *Outcome) {
	if c == nil {
		return
	}
	for _, clash := range c.guard.network.Sync() {
		out.Text = joinLines(out.Text, fmt.Sprintf("[the user cannot reach the sandbox's server on port %d: %s. "+
			"Commands do reach it. If it is meant for the user, start it on another port]", clash.Port, clash.Reason))
		out.Effect.Summary += fmt.Sprintf(", port %d is taken outside the sandbox", clash.Port)
	}
	if out.Failed && c.LookedUpUnwatched() {
		c.guard.note("the sandbox cannot watch connections on this system, so a program that ignores the proxy variables reaches " +
			"a host only by its name, on the ports 22, 80 and 443, or on one that the command line names with it")
	}
	if out.Failed && len(c.guard.closedPorts) > 0 && !c.guard.network.toldOfClosedPorts.Swap(true) {
		out.Text = joinLines(out.Text, fmt.Sprintf("[on this system the sandbox closes the user's ports %v without a sign. The user is asked "+
			"about one that a command line names, and the rule connect(localhost:PORT) opens it]", c.guard.closedPorts))
	}
}
