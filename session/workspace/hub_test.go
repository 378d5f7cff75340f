package workspace

import (
	"os"
	"path/filepath"
	"testing"

	"stet/internal/config"
)

func TestAServerStartsWithoutTheVariablesOfACloudChosenLater(t *testing.T) {
	root := t.TempDir()
	for name, value := range map[string]string{
		"HOME": root, "XDG_CONFIG_HOME": root, "XDG_DATA_HOME": root, "AWS_ACCESS_KEY_ID": "AKIAMADEUP", "AWS_SECRET_ACCESS_KEY": "made-up-secret",
		"AWS_BEARER_TOKEN_BEDROCK": "", "BEDROCK_API_KEY": "",
	} {
		t.Setenv(name, value)
	}
	cfg, err := config.Load(root)
	if err != nil {
		t.Fatal(err)
	}
	cfg.MCP = map[string]config.MCPServer{"s": {Command: []string{"/bin/sh", "-c", "echo ${AWS_SECRET_ACCESS_KEY-none} >seen"}}}
	hub := newHub(cfg, []string{root})
	defer hub.Close()
	cfg.Use("bedrock")
	hub.Try(t.Context())
	if seen, err := os.ReadFile(filepath.Join(root, "seen")); string(seen) != "none\n" {
		t.Errorf("the server saw %q (%v)", seen, err)
	}
}
