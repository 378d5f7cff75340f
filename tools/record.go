package tools

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"stet/internal/files/realpath"
	"stet/store/checkpoint"
	"stet/tools/watch"
)

// The flags of Linux's renameat2.
const (
	renameNoReplace = 1
	renameExchange  = 2
)

// track runs a change to one file under a checkpoint.
func (c call) track(ctx context.Context, path string, change func() (Outcome, error)) (out Outcome, err error) {
	// The sandbox's own files are nobody's work.
	if c.opts.Recorder == nil || c.opts.Sandbox.Name(path) != path {
		return change()
	}
	ran := false
	failure := c.opts.Recorder.Edit(ctx, []string{path}, func() {
		ran = true
		out, err = attempt(ctx, change)
	}, c.Changed)
	if !ran {
		return out, fmt.Errorf("nothing was changed: %w", failure)
	}
	c.remarkUnrecorded(failure)
	return out, err
}

func (c call) remarkUnrecorded(failure error) {
	if failure != nil {
		*c.remarks = joinLines(*c.remarks, fmt.Sprintf("[no checkpoint of this change: %v]", failure))
	}
}

// startRecording begins the checkpoint of a command. Watching costs nothing until a file changes. Scans do, so they
// are spared a command that only reads, and they could not tell a job's changes from the person's.
func (c call) startRecording(ctx context.Context, watched, worthScanning bool) (checkpoint.Recording, error) {
	if c.opts.Recorder == nil || !watched && !worthScanning {
		return checkpoint.Unrecorded(), nil
	}
	return c.opts.Recorder.Command(ctx, watched, c.Changed)
}

// record saves what a system call is about to destroy. If that cannot be done, the call needs the person's leave.
func (j *job) record(ctx context.Context, e *watch.Event) watch.Reply {
	if !e.Op.ChangesFiles() || !j.recording.Covers(e.Path) && !j.recording.Covers(e.From) {
		return watch.Reply{}
	}
	if e.Op == watch.Rename && e.Flags&renameNoReplace != 0 && realpath.Exists(e.Path) { // mv always tries this first
		return watch.Reply{}
	}
	e.Detach()
	err := j.recording.Before(checkpoint.Call{Action: actionOf(e), Path: e.Path, From: e.From, Thread: e.Thread, Returned: e.Returned()})
	unsaved, ok := errors.AsType[*checkpoint.UnsavedError](err)
	switch {
	case !ok:
		return watch.Reply{}
	case unsaved.OfPool():
		return j.allowUnsaved(ctx, "", "the command changes files, and no checkpoint can be written: "+rootCause(unsaved).Error())
	}
	return j.allowUnsaved(ctx, unsaved.Path,
		fmt.Sprintf("the command changes %s, of which no copy can be kept: %v", j.guard.display(unsaved.Path), rootCause(unsaved)))
}

func (j *job) allowUnsaved(ctx context.Context, path, reason string) watch.Reply {
	what := "changes to files"
	if path != "" {
		what = "a change to " + j.guard.display(path)
	}
	if j.guard.allows(ctx, j.guard.opts.Policy.Unsaved(path, reason), what) {
		return watch.Reply{}
	}
	return watch.Fail(syscall.EACCES)
}

// rootCause leaves out the names of temporary files, so that one fault makes one question.
func rootCause(unsaved *checkpoint.UnsavedError) error {
	if errno, ok := errors.AsType[syscall.Errno](unsaved.Why); ok {
		return errno
	}
	return unsaved.Why
}

func actionOf(e *watch.Event) checkpoint.Action {
	switch {
	case e.Op == watch.Write || e.Op == watch.Truncate:
		return checkpoint.Write
	case e.Op == watch.Unlink || e.Op == watch.Rmdir:
		return checkpoint.Delete
	case e.Op == watch.Rename && e.Flags&renameExchange != 0:
		return checkpoint.Swap
	case e.Op == watch.Rename:
		return checkpoint.Move
	case e.Op == watch.Link:
		return checkpoint.HardLink
	}
	return checkpoint.Adjust
}
