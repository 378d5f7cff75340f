package toolinfo

import "strings"

// Meant gives the tool that a model means by a name, which may be another agent's. Any other name stays as it is.
func Meant(name string) string {
	if Of(name).Exists {
		return name
	}
	if strings.HasPrefix(name, "mcp__") {
		return MCP
	}
	if SearchesWeb(name) {
		return Fetch
	}
	key := strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(name, "functions."), "_", ""))
	switch key {
	case "askuser", "askuserquestion", "question":
		return Ask
	case "shell", "shellcommand", "execcommand", "executecommand", "runcommand", "runshellcommand", "runterminalcmd":
		return Bash
	case "editfile", "multiedit", "replace", "strreplace", "searchreplace", "notebookedit":
		return Edit
	case "webfetch", "fetchurl":
		return Fetch
	case "find", "findfiles", "filesearch":
		return Glob
	case "grepsearch", "grepfiles", "searchfilecontent", "rg", "ripgrep":
		return Grep
	case "invokeskill", "task", "agent", "skill":
		return InvokeSkill
	case "bashoutput", "taskoutput", "killshell", "killbash", "taskstop":
		return Job
	case "readfile", "view", "viewfile", "viewimage", "notebookread":
		return Read
	case "todowrite", "todoread", "writetodos", "updateplan":
		return Todo
	case "writefile", "writetofile", "createfile":
		return Write
	}
	if Of(key).Exists {
		return key
	}
	return name
}
