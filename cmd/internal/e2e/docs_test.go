package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Every link between the manual's pages leads to a file, and to a heading in it.
func TestTheManualsLinksHold(t *testing.T) {
	pages, _ := filepath.Glob("../../../docs/*.md")
	link, mark := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), regexp.MustCompile(`[^\w\n -]`)
	links := 0
	for _, page := range append(pages, "../../../README.md", "../../../AGENTS.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range link.FindAllStringSubmatch(string(text), -1) {
			target := page
			links++
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			linked, err := os.ReadFile(target)
			anchors := strings.ReplaceAll(mark.ReplaceAllString(strings.ToLower(string(linked)), ""), " ", "-")
			if err != nil || m[2] != "" && !strings.Contains(anchors, "\n-"+m[2]+"\n") {
				t.Errorf("%s: %s leads nowhere", page, m[0])
			}
		}
	}
	if links < 20 {
		t.Errorf("only %d links were found", links)
	}
}
