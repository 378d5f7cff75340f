package checkpoint

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"slices"
	"strings"

	"stet/internal/text/linediff"
	"stet/internal/text/plain"
)

// maxMerged is the largest file whose edits are merged.
const maxMerged = 16 << 20

// planner works out one jump. It stores nothing, so the contents that it makes up stay in memory.
type planner struct {
	*Pool
	made   map[string]string // by hash
	onDisk map[string]string // the path of each file that it has looked at, by hash
	stays  []string          // see Plan
}

// follow takes what is on disk along a route, and keeps what others have changed. It fails where their changes overlap stet's.
func (p *planner) follow(r *route, disk State) (now State, ok bool) {
	if disk == r.end() {
		return disk, true
	}
	now = disk
	for i := 0; i < len(r.legs); i++ {
		// Taking back a jump that merged gives the person's file as it was, where merging again might not.
		if n := slices.IndexFunc(r.legs[i:], func(l leg) bool { return l.merged != "" && l.merged == now.Hash }); n >= 0 {
			i += n
			now = r.legs[i].to
			continue
		}
		if now, ok = p.merge(r.legs[i].from, now, r.legs[i].to); !ok {
			return now, false
		}
	}
	return now, true
}

// merge makes in now the change from base to target.
func (p *planner) merge(base, now, target State) (State, bool) {
	switch {
	case now == base || now == target:
		return target, true
	case base == target:
		return now, true
	case onlyFolder(base, target) && onlyFolder(now, target):
		if !target.Exists() {
			return target, true // it goes only if it is empty
		}
		return now, true
	case base.Hash == "" || now.Hash == "" || target.Hash == "":
		return now, false
	}
	// Each bit of the mode that stet changed takes the target's value.
	changed := base.Mode ^ target.Mode
	merged := State{Mode: now.Mode&^changed | target.Mode&changed}
	switch {
	case now.Hash == base.Hash || now.Hash == target.Hash:
		merged.Hash = target.Hash
	case base.Hash == target.Hash:
		merged.Hash = now.Hash
	default:
		var texts [3]string
		for i, s := range []State{base, now, target} {
			text, err := p.text(s, maxMerged)
			if err != nil || plain.Binary(text) {
				return now, false
			}
			texts[i] = text
		}
		text, ok := linediff.Merge(texts[0], texts[1], texts[2])
		if !ok {
			return now, false
		}
		merged.Hash = p.make(text)
	}
	return merged, true
}

// make gives a hash to content that is saved only if the jump is made.
func (p *planner) make(content string) string {
	digest := sha256.Sum256([]byte(content))
	sum := hex.EncodeToString(digest[:])
	p.made[sum] = content
	return sum
}

var errLarge = errors.New("the file is too large")

// text is the content of a state, wherever the planner can find it. It is empty for what is no file.
func (p *planner) text(s State, limit int64) (string, error) {
	if text, ok := p.made[s.Hash]; ok || s.Hash == "" {
		return text, nil
	}
	path, ok := p.onDisk[s.Hash]
	if !ok {
		return p.savedText(s.Hash, limit)
	}
	file, err := openRegular(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.Size() > limit {
		return "", errLarge
	}
	var text strings.Builder
	sum := sha256.New()
	if _, err = io.Copy(io.MultiWriter(&text, sum), io.LimitReader(file, limit)); err == nil && !matches(sum, s.Hash) {
		err = errors.New(path + " is changing")
	}
	return text.String(), err
}

func (p *Pool) savedText(sum string, limit int64) (string, error) {
	size, _ := p.sizeOf(sum)
	if size > limit {
		return "", errLarge
	}
	var text strings.Builder
	text.Grow(int(size))
	err := p.copyBlob(&text, sum)
	return text.String(), err
}

// available says whether a state can be put on disk.
func (p *planner) available(s State) bool {
	if _, made := p.made[s.Hash]; made || s.Hash == "" || p.onDisk[s.Hash] != "" {
		return true
	}
	_, whole := p.sizeOf(s.Hash)
	return whole
}
