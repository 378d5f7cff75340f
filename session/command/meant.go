package command

import "stet/session"

// Meant is Find in a project, where a skill may have taken the command's name. It does no I/O.
func Meant(project session.Project, name string) (Command, bool) {
	c, found := Find(name)
	return c, found && !givesWay(project, c.Name)
}
