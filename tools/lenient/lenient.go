// Package lenient reads a call's arguments in whatever form can mean only one thing. Models have learnt other agents'
// tools, and a refusal costs a step.
//
// The arguments are a struct. A field is required unless its json tag has omitempty. Its `also` tag lists the other
// names that it goes by, and `jsonschema:"-"` marks one that is accepted but not offered.
package lenient

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/text/plain"
)

// Members are those of a JSON object.
type Members map[string]jsontext.Value

// Parse reads the object that a model gave as its arguments.
func Parse(text string) (Members, error) {
	given := Members{}
	err := json.Unmarshal(unwrapped(jsontext.Value(cmp.Or(strings.TrimSpace(text), "{}")), '{'), &given)
	if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, fmt.Errorf("the arguments are not valid JSON at byte %d: %w", bad.ByteOffset, bad.Err)
	} else if err != nil || given == nil {
		return nil, errors.New("the arguments must be a JSON object")
	}
	return given, nil
}

// Fit gives the members as JSON with the names and types of the struct args, or says why they do not fit it.
func Fit(args reflect.Type, given Members) (jsontext.Value, error) { return object(args, given, "") }

// Key is a name without its spelling: file_path, filePath and file-path are one.
func Key(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// harmless are members that only comment on a call.
const harmless = "description explanation reason justification thought comment title header instruction instructions activeform id priority"

// object names each error's place by at, which is empty or ends in a slash.
func object(t reflect.Type, given Members, at string) (jsontext.Value, error) {
	fields := fieldsOf(t)
	named, unknown := Members{}, Members{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		i, value := fields.index(name), given[name]
		switch {
		case value.Kind() == 'n':
		case i >= 0 && named[fields[i].name] != nil && string(named[fields[i].name]) != string(value):
			return nil, fmt.Errorf("%s%s is given twice, under different names", at, fields[i].name)
		case i >= 0:
			named[fields[i].name] = value
		case !slices.Contains(strings.Fields(harmless), Key(name)):
			unknown[name] = value
		}
	}
	fitted := []byte{'{'}
	for _, f := range fields {
		value, err := member(f, named[f.name], unknown, at+f.name)
		if err != nil {
			return nil, err
		}
		if value != nil {
			fitted = fmt.Appendf(fitted, "%q:%s,", f.name, []byte(value))
			named[f.name] = value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unknown)) {
		// What is empty asks for nothing.
		if !slices.Contains([]string{`""`, "[]", "{}"}, string(unknown[name])) {
			return nil, fmt.Errorf("unknown argument %q", at+plain.Line(name, 60))
		}
	}
	for _, f := range fields {
		if f.required && named[f.name] == nil {
			return nil, fmt.Errorf("%s%s is missing", at, f.name)
		}
	}
	return append(fitted[:max(len(fitted)-1, 1)], '}'), nil
}

// member fits one field's value, which may be nil. A list of objects takes from unknown what belongs in its items.
func member(f field, value jsontext.Value, unknown Members, at string) (jsontext.Value, error) {
	if f.kind.Kind() != reflect.Slice {
		return single(f.kind, value, nil, at)
	}
	shared := Members{}
	for name := range unknown {
		if fieldsOf(f.kind.Elem()).index(name) >= 0 {
			shared[name] = unknown[name]
			delete(unknown, name)
		}
	}
	switch {
	case value == nil && len(shared) == 0:
		return nil, nil
	case value == nil:
		only, err := object(f.kind.Elem(), shared, "")
		return fmt.Appendf(nil, "[%s]", []byte(only)), err
	}
	value = unwrapped(value, '[')
	items := []jsontext.Value{value}
	if value.Kind() == '[' {
		items = nil
		_ = json.Unmarshal(value, &items) // it has been parsed once already
	}
	for i, item := range items {
		var err error
		if items[i], err = single(f.kind.Elem(), item, shared, fmt.Sprint(at, "/", i)); err != nil {
			return nil, err
		}
	}
	return json.Marshal(items)
}

// single fits a value that is no list. An object gets the shared members too.
func single(t reflect.Type, value jsontext.Value, shared Members, at string) (jsontext.Value, error) {
	if value == nil {
		return nil, nil
	}
	switch t.Kind() {
	case reflect.String:
		return text(value, at)
	case reflect.Bool:
		if truth, err := strconv.ParseBool(bare(value)); err == nil {
			return strconv.AppendBool(nil, truth), nil
		}
		return nil, fmt.Errorf("%s must be true or false", at)
	case reflect.Int, reflect.Float64:
		return number(value, t.Kind() == reflect.Int, at)
	}
	var members Members
	value = unwrapped(value, '{')
	if value.Kind() != '{' || json.Unmarshal(value, &members) != nil {
		return nil, fmt.Errorf("%s must be an object", at)
	}
	if t.Kind() == reflect.Pointer { // any object, to be passed on as it is
		return value, nil
	}
	for name, value := range shared {
		if members[name] != nil && string(members[name]) != string(value) {
			return nil, fmt.Errorf("%s is given both in %s and beside it", name, at)
		}
		members[name] = value
	}
	return object(t, members, at+"/")
}

func text(value jsontext.Value, at string) (jsontext.Value, error) {
	switch value.Kind() {
	case '"':
		return value, nil
	case '0':
		return jsontext.AppendQuote(nil, value)
	}
	return nil, fmt.Errorf("%s must be a string", at)
}

func number(value jsontext.Value, whole bool, at string) (jsontext.Value, error) {
	n, err := strconv.ParseFloat(bare(value), 64)
	valid := err == nil && math.Abs(n) < 1<<53
	switch {
	case whole && (!valid || n != math.Trunc(n)):
		return nil, fmt.Errorf("%s must be a whole number", at)
	case !valid:
		return nil, fmt.Errorf("%s must be a number", at)
	}
	return strconv.AppendFloat(nil, n, 'f', -1, 64), nil
}

// bare is a short value without the quotes that it may have.
func bare(value jsontext.Value) string { return strings.Trim(string(value), `" `) }

// unwrapped gives the array or object that a string holds, and any other value as it is.
func unwrapped(value jsontext.Value, kind jsontext.Kind) jsontext.Value {
	if value.Kind() != '"' {
		return value
	}
	text, err := jsontext.AppendUnquote(nil, value)
	if inner := jsontext.Value(text); err == nil && inner.Kind() == kind && inner.IsValid() {
		return inner
	}
	return value
}
