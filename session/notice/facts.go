package notice

import (
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"stet/internal/config"
	"stet/store"
	"stet/store/checkpoint"
)

// Topics that other packages read back.
const (
	TopicMode    = "mode"
	TopicProject = "project"
)

// Date is the day and the zone. The hour is left to `date`, since it would change at every prompt.
func Date(now time.Time) Fact { return Say("date", now.Format("Date: Mon 2006-01-02, UTC-07:00")) }

// Folder is where commands run, and what else counts as the project.
func Folder(root string, extra []string) Fact {
	text := fmt.Sprintf("Folder: %s (%s/%s)", root, runtime.GOOS, runtime.GOARCH)
	if len(extra) > 0 {
		text += "; also " + strings.Join(extra, ", ")
	}
	return Say("folder", text)
}

// Git is the branch and the commit.
func Git(head checkpoint.Head) Fact {
	switch {
	case head.Branch == "" && head.Commit == "":
		return Say("git", "Git: no repository")
	case head.Commit == "":
		return Say("git", "Git: "+head.Branch+", no commits")
	case head.Branch == "":
		return Say("git", fmt.Sprintf("Git: detached at %.7s", head.Commit))
	}
	return Say("git", fmt.Sprintf("Git: %s at %.7s", head.Branch, head.Commit))
}

// Mode is what calls may do.
func Mode(mode config.Mode) Fact {
	text := "Mode: " + string(mode)
	if mode == config.ModePlan {
		text += ". Change nothing: investigate, then answer with a plan to approve."
	}
	return Fact{Topic: TopicMode, Value: string(mode), Text: text}
}

// Project is how the instructions and skills now differ from what the model has, which is frozen unless told says more.
func Project(told map[string]string, frozen, now string) Fact {
	known, ok := told[TopicProject]
	if !ok {
		known = frozen
	}
	if known == now {
		return Fact{}
	}
	text := "The project instructions and skills now read:\n" + now
	if _, diff, _ := strings.Cut(udiff.Unified("", "", known+"\n", now+"\n"), "@@"); len(diff) < len(now) {
		text = "The project instructions or skills changed:\n@@" + strings.TrimSuffix(diff, "\n")
	}
	return Fact{Topic: TopicProject, Value: now, Text: text}
}

// Pins are the branch's constraints, word for word.
func Pins(told map[string]string, pins []store.Pin) Fact {
	if len(pins) == 0 {
		if told["pins"] == "" {
			return Fact{}
		}
		return Say("pins", "Nothing is pinned any more.")
	}
	var text strings.Builder
	text.WriteString("Pinned by the person; these alone, until they say otherwise:")
	for _, pin := range pins {
		text.WriteString("\n- " + pin.Text)
		if pin.Deny != "" {
			text.WriteString(" (enforced: " + pin.Deny + " is denied)")
		}
	}
	return Say("pins", text.String())
}

// List introduces names, of which it gives the first few.
func List(intro string, names []string) string {
	const most = 20
	switch {
	case len(names) == 0:
		return ""
	case len(names) > most:
		return fmt.Sprintf("%s: %s and %d more", intro, strings.Join(names[:most], ", "), len(names)-most)
	}
	return intro + ": " + strings.Join(names, ", ")
}
