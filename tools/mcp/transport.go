package mcp

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"stet/internal/files/home"
	"stet/tools/shell"
)

const (
	maxMessage = 16 << 20
	// exitWait is how long a server has to exit once its pipes are closed.
	exitWait = 250 * time.Millisecond
)

// process is a server on standard input and output. Its Output holds its standard error.
type process struct {
	*shell.Process
	in, out    *os.File
	wantsRoots atomic.Bool // it has asked for them
}

func (h *Hub) start(server Server) (*process, error) {
	theirIn, in, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirIn.Close() }()
	out, theirOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, in.Close())
	}
	defer func() { _ = theirOut.Close() }()
	env := h.env()
	for name, value := range server.Env {
		env = append(env, name+"="+value)
	}
	p := &process{in: in, out: out}
	p.Process, err = h.supervisor.Start(env, func(env []string) (*exec.Cmd, error) {
		// The supervisor collects both output streams, so the protocol leaves by a third. The words are not interpreted.
		cmd := exec.Command("/bin/sh", append([]string{"-c", `exec "$@" >&3 3>&-`, "sh"}, server.Command...)...)
		cmd.Dir, cmd.Env, cmd.Stdin, cmd.ExtraFiles = home.Resolve(h.roots[0], server.Dir), env, theirIn, []*os.File{theirOut}
		return cmd, nil
	})
	if err != nil {
		p.hangUp()
		return nil, err
	}
	return p, nil
}

// transport passes on the lines that are messages. Many servers also log to standard output, which is kept as such.
func (p *process) transport() sdk.Transport {
	read, write := io.Pipe()
	go func() {
		lines := bufio.NewScanner(p.out)
		lines.Buffer(nil, maxMessage)
		for lines.Scan() {
			var to io.Writer = write
			line := lines.Bytes()
			if !bytes.Contains(line, []byte(`"jsonrpc"`)) || !jsontext.Value(line).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) {
				to = &p.Output
			}
			if bytes.Contains(line, []byte(`"roots/list"`)) {
				p.wantsRoots.Store(true)
			}
			if _, err := fmt.Fprintf(to, "%s\n", line); err != nil {
				return
			}
		}
		err := lines.Err()
		if errors.Is(err, bufio.ErrTooLong) {
			err = errTooLong
		}
		_ = write.CloseWithError(err)
	}()
	go func() { // a child may hold the pipe open after the server has died
		<-p.Exited
		_ = p.out.SetReadDeadline(time.Now().Add(exitWait))
	}()
	return &sdk.IOTransport{Reader: read, Writer: p.in, MaxLineLength: -1}
}

var errTooLong = errors.New("it sent a message over the limit of 16 MB")

func (p *process) exitsWithin(limit time.Duration) bool {
	select {
	case <-p.Exited:
		return true
	case <-time.After(limit):
		return false
	}
}

// hangUp asks the server to exit, and frees whatever waits on its pipes.
func (p *process) hangUp() { _, _ = p.in.Close(), p.out.Close() }

func (p *process) stop() {
	p.hangUp()
	p.exitsWithin(exitWait)
	p.Stop()
}
