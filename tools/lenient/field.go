package lenient

import (
	"reflect"
	"slices"
	"strings"
)

type field struct {
	name              string
	also              []string
	kind              reflect.Type
	required, offered bool
}

type fields []field

// fieldsOf gives none for a type that is no struct.
func fieldsOf(t reflect.Type) (all fields) {
	if t.Kind() != reflect.Struct {
		return nil
	}
	for f := range t.Fields() {
		name, optional := strings.CutSuffix(f.Tag.Get("json"), ",omitempty")
		all = append(all, field{
			name: name, also: strings.Fields(f.Tag.Get("also")), kind: f.Type,
			required: !optional, offered: f.Tag.Get("jsonschema") != "-",
		})
	}
	return all
}

// index finds the field that a name means, or gives -1.
func (all fields) index(name string) int {
	if i := slices.IndexFunc(all, func(f field) bool { return f.name == name }); i >= 0 {
		return i
	}
	key := Key(name)
	return slices.IndexFunc(all, func(f field) bool {
		return Key(f.name) == key || slices.ContainsFunc(f.also, func(other string) bool { return Key(other) == key })
	})
}

// Usage names the arguments on offer, with a ? after each optional one.
func Usage(args reflect.Type) string {
	var names []string
	for _, f := range fieldsOf(args) {
		name := f.name
		if !f.required {
			name += "?"
		}
		if f.kind.Kind() == reflect.Slice && f.kind.Elem().Kind() == reflect.Struct {
			name += ": [{" + Usage(f.kind.Elem()) + "}]"
		}
		if f.offered {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}
