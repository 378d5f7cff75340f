package mcp

import (
	"bufio"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// actAs is a stdio server that takes server/discover in one of the ways that real ones do.
func actAs(role string) {
	marker := "started before"
	_, err := os.Stat(marker)
	firstStart, deaf := err != nil, false
	_ = os.WriteFile(marker, nil, 0o600)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var request struct {
			ID     jsontext.Value `json:"id"`
			Method string         `json:"method"`
		}
		_ = json.Unmarshal(lines.Bytes(), &request)
		answer := fmt.Sprintf(`"result":{"content":[{"type":"text","text":"first start: %t"}]}`, firstStart)
		switch discover := request.Method == "server/discover"; {
		case discover && role == "exits":
			os.Exit(1)
		case discover && role == "only new" && !firstStart:
			answer = `"result":{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`
		case discover, deaf, request.ID == nil:
			deaf = deaf || role == "hangs" && discover
			continue
		case request.Method == "initialize" && role == "only new":
			answer = `"error":{"code":-32601,"message":"no such method"}`
		case request.Method == "initialize":
			answer = `"result":{"protocolVersion":"2024-11-05","capabilities":{"tools":{}},"serverInfo":{"name":"old","version":"1"}}`
		}
		fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.ID, answer)
	}
}

func TestServersOfEveryAgeStart(t *testing.T) {
	for role, firstStart := range map[string]bool{"exits": false, "silent": true, "hangs": false, "only new": false} {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			server := stdio()
			server.Env["ROLE"] = role
			hub := newHub(t, map[string]Server{"s": server})
			hub.limits.probe = 50 * time.Millisecond
			if role == "hangs" {
				hub.limits.start = 8 * time.Second
			}
			expectCall(t, hub, "s/any", "", fmt.Sprint("first start: ", firstStart))
		})
	}
}
