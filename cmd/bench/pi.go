package main

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stet/cmd/bench/script"
	"stet/internal/llm/sim"
)

//go:embed skip.js
var skipExtension string

// piCommand points Pi at the stage's simulator, and leaves its other settings as they come.
func (b *bench) piCommand(s *stage, args ...string) (*exec.Cmd, error) {
	_, id, _ := strings.Cut(b.model.ref, "/")
	dir := filepath.Join(s.Home, ".pi", "agent")
	models := fmt.Appendf(nil, `{"providers": {%q: {"baseUrl": %q, "apiKey": %q}}}`, b.model.piProvider, s.URL+b.model.piPath, sim.Key)
	settings := fmt.Appendf(nil, `{"defaultProvider": %q, "defaultModel": %q, "defaultProjectTrust": "always", "enableAnalytics": false}`,
		b.model.piProvider, id)
	cmd := exec.Command(b.pi, args...)
	// With no other key in its environment, Pi has no other provider to fall back on.
	cmd.Dir, cmd.Env = s.Root, []string{"HOME=" + s.Home, "PATH=" + os.Getenv("PATH"), "TERM=xterm-256color", "LANG=C.UTF-8", "PI_OFFLINE=1", "PI_SKIP_VERSION_CHECK=1"}
	return cmd, errors.Join(os.MkdirAll(dir, 0o700),
		os.WriteFile(filepath.Join(dir, "models.json"), models, 0o600), os.WriteFile(filepath.Join(dir, "settings.json"), settings, 0o600))
}

// peer is one Pi process in RPC mode, which stays open through the pauses as its screen would.
type peer struct {
	*stage
	cmd *exec.Cmd
	in  io.Writer
	out *jsontext.Decoder
}

func (b *bench) replayPi(work *script.Work) (f figures, err error) {
	s, err := b.newStage(work, piTools)
	if err != nil {
		return f, err
	}
	defer s.Close()
	extension := filepath.Join(s.Home, "skip.js")
	cmd, err := b.piCommand(s, "--mode", "rpc", "--extension", extension)
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	cmd.Stderr = os.Stderr
	if err := errors.Join(err, inErr, outErr, os.WriteFile(extension, []byte(skipExtension), 0o600)); err != nil {
		return f, err
	}
	if err := cmd.Start(); err != nil {
		return f, err
	}
	err = s.play(&peer{s, cmd, in, jsontext.NewDecoder(out, jsontext.AllowInvalidUTF8(true))})
	_, _ = cmd.Process.Kill(), cmd.Wait() // its session is not needed
	return b.sum(s.Sim.Ledger(), s.model.Counts()), err
}

func (p *peer) send(prompt string) error { return p.ask(prompt, "agent_settled") }

func (p *peer) wait(d time.Duration) error {
	for passed := time.Duration(0); passed < d; {
		piece := min(d-passed, tick)
		if passed > time.Hour { // Pi never warms for longer
			piece = d - passed
		}
		p.skip(piece)
		if err := p.ask(fmt.Sprint("/skip ", piece.Milliseconds()), "response"); err != nil {
			return err
		}
		passed += piece
	}
	return nil
}

// ask sends a message, and reads Pi's records up to one of a type.
func (p *peer) ask(message, until string) error {
	defer time.AfterFunc(patience, func() { _ = p.cmd.Process.Kill() }).Stop()
	line, _ := json.Marshal(map[string]string{"type": "prompt", "message": message})
	_, err := p.in.Write(append(line, '\n'))
	for err == nil {
		var record struct {
			Type    string `json:"type"`
			Success *bool  `json:"success"`
			Error   string `json:"error"`
		}
		switch err = json.UnmarshalDecode(p.out, &record); {
		case record.Type == "response" && record.Success != nil && !*record.Success:
			err = errors.New(cmp.Or(record.Error, "refused"))
		case record.Type == until:
			return nil
		}
	}
	return fmt.Errorf("talking to Pi: %w", err)
}
