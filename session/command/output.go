package command

import (
	"stet/session/jump"
	"stet/session/report"
)

// Output is something that a command has to show. Unless a type says otherwise, its text is not yet safe to print.
type Output interface{ output() }

// Note is a remark.
type Note string

// Hint is a remark that need not be kept.
type Hint string

// Problem is something wrong that did not stop the command.
type Problem string

// Divider says that what is above no longer leads to what is below.
type Divider string

// List is names with their descriptions. It is never empty.
type List struct {
	Title string
	Rows  []Row
}

// Row is a line of a List, safe to print.
type Row struct{ Name, Text string }

// Report is lines that are laid out for a width, and are safe to print. Drawing does no I/O.
type Report struct {
	Title string
	Draw  func(width int, p report.Paint) []string
}

// Diff is changes to the files, as a unified diff.
type Diff struct{ Title, Text string }

// SideAnswer is the model's answer to a side question, in Markdown.
type SideAnswer struct{ Question, Text string }

// Jumped is a jump that the person asked for.
type Jumped struct {
	jump.Outcome
	Asked bool // a question has shown the plan's steps and cautions
	Edit  bool // the input that it went back before is the person's to edit

	brings bool // a summary of the branch that was left is to follow
}

// Resumed says that a stored session has become the current one.
type Resumed struct{}

func (Note) output()       {}
func (Hint) output()       {}
func (Problem) output()    {}
func (Divider) output()    {}
func (List) output()       {}
func (Report) output()     {}
func (Diff) output()       {}
func (SideAnswer) output() {}
func (Jumped) output()     {}
func (Resumed) output()    {}
