package checkpoint

import (
	"fmt"
	"maps"
	"strings"

	"stet/internal/text/plain"
)

// staged is an index by its meaning: for each path, "MODE OBJECT STAGE\tPATH\x00" once, or once a side of a conflict.
type staged map[string]string

// indexSteps stages again what was staged. Git rewrites an index whenever it looks at the files, so the index is merged
// path by path, and a path that the person has staged since stays as it is.
func (r *repository) indexSteps() (steps []Step) {
	for _, name := range r.names() {
		if !isIndex(name) {
			continue
		}
		route := r.routes[name]
		s := r.stepTo(name, route.end(), "what was staged")
		if s.Disk == s.Want {
			continue
		}
		exact := s.Disk == route.start() && len(route.legs) == 1
		changes, err := r.indexChanges(route, s.Disk)
		if err == nil && len(changes) == 0 {
			continue
		}
		if err == nil && !exact {
			s.Want, err = r.updatedIndex(s.Disk, changes)
		}
		if err != nil && !exact {
			s.block("git cannot merge it: " + err.Error())
		} else if err == nil {
			s.About += ", for " + plain.Count(len(changes), "file")
		}
		steps = append(steps, s)
	}
	return steps
}

// indexChanges gives the paths whose entries must change. One that must go has none.
func (r *repository) indexChanges(route *route, disk State) (staged, error) {
	onDisk, err := r.staged(disk)
	if err != nil {
		return nil, err
	}
	now := maps.Clone(onDisk)
	for _, l := range route.legs {
		from, err := r.staged(l.from)
		if err != nil {
			return nil, err
		}
		to, err := r.staged(l.to)
		if err != nil {
			return nil, err
		}
		for _, side := range []staged{from, to} {
			for path := range side {
				if now[path] == from[path] {
					now[path] = to[path]
				}
			}
		}
	}
	maps.DeleteFunc(now, func(path, entries string) bool { return entries == onDisk[path] })
	for _, entries := range now {
		for entry := range strings.SplitSeq(entries, "\x00") {
			if fields := strings.Fields(entry); len(fields) > 1 && fields[0] != "160000" { // a submodule's commit is not here
				r.git.need(fields[1])
			}
		}
	}
	return now, nil
}

func (r *repository) staged(index State) (staged, error) {
	data, err := r.text(index, maxGitFile)
	if err != nil {
		return nil, err
	}
	list, _, err := r.git.onIndex(data, "", "ls-files", "--stage", "-z")
	entries := staged{}
	for entry := range strings.SplitAfterSeq(list, "\x00") {
		if _, path, ok := strings.Cut(strings.TrimSuffix(entry, "\x00"), "\t"); ok {
			entries[path] += entry
		}
	}
	return entries, err
}

func (r *repository) updatedIndex(index State, changes staged) (State, error) {
	data, err := r.text(index, maxGitFile)
	if err != nil {
		return index, err
	}
	var removals, additions strings.Builder
	for path, entries := range changes {
		fmt.Fprintf(&removals, "0 %s\t%s\x00", r.git.noObject(), path)
		additions.WriteString(entries)
	}
	_, data, err = r.git.onIndex(data, removals.String()+additions.String(), "update-index", "-z", "--index-info")
	if !index.Exists() {
		index.Mode = 0o644
	}
	return State{Hash: r.make(data), Mode: index.Mode}, err
}
