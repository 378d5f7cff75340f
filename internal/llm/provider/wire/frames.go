package wire

import (
	"io"
	"net/http"
	"strings"

	"github.com/aws/smithy-go/eventstream"
)

// readFrames reads the binary frames in which AWS streams. Each holds one of the wire's usual events, or a failure.
func readFrames(body io.Reader, parser Parser) error {
	decoder := eventstream.NewDecoder()
	for {
		frame, err := decoder.Decode(io.LimitReader(body, maxEvent), nil)
		if err != nil {
			return err
		}
		var payload struct {
			Event   []byte `json:"bytes"`
			Message string `json:"message,case:ignore"`
		}
		err = Decode(frame.Payload, &payload)
		switch kind := frameHeader(frame, ":exception-type") + frameHeader(frame, ":error-code"); {
		case kind != "":
			return frameFailure(kind, payload.Message+frameHeader(frame, ":error-message"))
		case frameHeader(frame, ":event-type") != "chunk":
			continue
		case err == nil:
			err = dispatch(parser, "", payload.Event)
		}
		if err != nil {
			return err
		}
	}
}

func frameHeader(frame eventstream.Message, name string) string {
	text, _ := frame.Headers.Get(name).(eventstream.StringValue)
	return string(text)
}

func frameFailure(kind, message string) error {
	status := http.StatusInternalServerError
	if strings.EqualFold(kind, "validationException") {
		status = http.StatusBadRequest
	}
	return StreamError(JSON(struct {
		Message string `json:"message"`
		Code    int    `json:"code"`
	}{kind + ": " + message, status}))
}
