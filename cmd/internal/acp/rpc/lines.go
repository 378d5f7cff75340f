package rpc

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxLine is the most bytes that a message may have.
const MaxLine = 64 << 20

// line is one message as it arrived.
type line struct {
	text     []byte
	oversize *envelope // in place of the text, if that is over the limit
}

// readLines reads until the input ends. It holds no more than MaxLine of any line.
func readLines(ctx context.Context, in io.Reader, to chan<- line) error {
	reader := bufio.NewReaderSize(in, 64<<10)
	var next line
	for {
		part, err := reader.ReadSlice('\n')
		next.add(part)
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		next.text = bytes.TrimSpace(bytes.TrimPrefix(next.text, []byte("\uFEFF")))
		if len(next.text) > 0 || next.oversize != nil {
			select {
			case to <- next:
			case <-ctx.Done():
				return nil
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		next = line{}
	}
}

func (l *line) add(part []byte) {
	if l.oversize == nil && len(l.text)+len(part) > MaxLine {
		l.oversize, l.text = envelopeOf(l.text), nil
	}
	if l.oversize != nil {
		l.oversize.add(part)
	} else {
		l.text = append(l.text, part...)
	}
}

// parse reads a message. Of a bad one it gives the id and the method where it can, so that its sender is not left waiting.
func (l line) parse() (m incoming, problem *Error) {
	if l.oversize != nil {
		return l.oversize.message(), &Error{InvalidRequest, fmt.Sprintf("the message is over the limit of %d MB", MaxLine>>20)}
	}
	err := decode(l.text, &m)
	if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return envelopeOf(l.text).message(), &Error{ParseError, fmt.Sprintf("the line is not JSON: at byte %d, %v", bad.ByteOffset, bad.Err)}
	}
	if err != nil || !usableID(m.ID) || m.Method == "" && m.ID == nil {
		return envelopeOf(l.text).message(), &Error{InvalidRequest, "a message must be one JSON-RPC object, with a method or an id"}
	}
	return m, nil
}

func usableID(id jsontext.Value) bool {
	return id == nil || id.Kind() == '"' || id.Kind() == '0' || id.Kind() == 'n'
}

// envelope keeps the top level of a message, with every object and array in it emptied. The id may stand before or
// after the parameters.
type envelope struct {
	kept              []byte
	depth             int
	inString, escaped bool
}

const maxEnvelope = 4096

func envelopeOf(text []byte) *envelope {
	e := &envelope{}
	e.add(text)
	return e
}

func (e *envelope) add(text []byte) {
	for _, b := range text {
		before := e.depth
		switch {
		case e.escaped:
			e.escaped = false
		case b == '"':
			e.inString = !e.inString
		case e.inString:
			e.escaped = b == '\\'
		case b == '{' || b == '[':
			e.depth++
		case b == '}' || b == ']':
			e.depth--
		}
		if min(before, e.depth) <= 1 && len(e.kept) < maxEnvelope {
			e.kept = append(e.kept, b)
		}
	}
}

func (e *envelope) message() incoming {
	var m incoming
	_ = decode(e.kept, &m) // what stands before the fault is read all the same
	if !usableID(m.ID) {
		m.ID = nil
	}
	return incoming{ID: m.ID, Method: m.Method}
}
