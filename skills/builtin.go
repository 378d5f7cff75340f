package skills

import "slices"

// IsBuiltIn reports whether one of stet's own skills has a name.
func IsBuiltIn(name string) bool {
	return slices.ContainsFunc(builtIn(), func(s Skill) bool { return s.Name == name })
}
