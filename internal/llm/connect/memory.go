package connect

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"stet/internal/config"
	"stet/internal/files/atomicfile"
	"stet/internal/files/filelock"
	"stet/internal/llm"
	"stet/internal/llm/provider"
)

// file holds something that a server has said of one model. Losing it only means asking again, so its errors are not reported.
type file[T any] string

// pathOf depends on the address, since one provider's name may stand for several gateways in turn.
func pathOf(kind string, e llm.Endpoint, m llm.Model) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\n%s\n%s", e.BaseURL, e.Wire, m.Ref()))
	return filepath.Join(config.DataDir(), "models", fmt.Sprintf("%x.%s.json", sum[:12], kind))
}

func (f file[T]) read() T {
	var value, none T
	data, err := os.ReadFile(string(f))
	if err != nil || json.Unmarshal(data, &value) != nil {
		return none
	}
	return value
}

func (f file[T]) write(value T) {
	data, err := json.Marshal(value, json.OmitZeroStructFields(true))
	if err == nil && os.MkdirAll(filepath.Dir(string(f)), 0o700) == nil {
		_ = atomicfile.Write(string(f), bytes.NewReader(data), 0o600)
	}
}

type savedListing struct {
	Listed llm.Listing
	Until  time.Time
}

func listingOf(e llm.Endpoint, m llm.Model) file[savedListing] {
	return file[savedListing](pathOf("listing", e, m))
}

// lessons is a provider.Memory.
type lessons struct{ file[[]provider.Lesson] }

func lessonsOf(e llm.Endpoint, m llm.Model) lessons {
	return lessons{file[[]provider.Lesson](pathOf("lessons", e, m))}
}

func (l lessons) Recall() []provider.Lesson {
	return slices.DeleteFunc(l.read(), func(lesson provider.Lesson) bool { return time.Now().After(lesson.Until) })
}

// Remember keeps what other processes have learned meanwhile.
func (l lessons) Remember(learned []provider.Lesson) {
	_ = filelock.InFolder(filepath.Dir(string(l.file)), func() error {
		kept := slices.DeleteFunc(l.Recall(), func(old provider.Lesson) bool { return slices.ContainsFunc(learned, old.SameSubject) })
		l.write(append(kept, learned...))
		return nil
	})
}

// Learned lists what stet does differently for a model because its server refused the usual way, and the file that says so.
func Learned(cfg *config.Config, ref string) (changes []string, path string) {
	endpoint, model, err := Known(cfg, ref)
	if err != nil {
		return nil, ""
	}
	memory := lessonsOf(endpoint, model)
	for _, lesson := range memory.Recall() {
		changes = append(changes, lesson.Change)
	}
	return changes, string(memory.file)
}
