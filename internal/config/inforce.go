package config

import (
	"fmt"
	"reflect"
)

// Setting is a key at the top of a config.toml, as it stands before any flag.
type Setting struct {
	Key, Value string // the value is empty where stet or the provider chooses
	File       string // empty for a default
}

// Files names the person's config.toml and the project's, whether or not they exist.
func (c *Config) Files() (own, project string) { return c.layers[0].path, c.layers[1].path }

// InForce lists the settings that are single values.
func (c *Config) InForce() (list []Setting) {
	for field, value := range reflect.ValueOf(c.merged).Fields() {
		if kind := reflect.Indirect(value).Kind(); kind == reflect.Map || kind == reflect.Struct {
			continue
		}
		s := Setting{Key: keyOf(field)}
		if !value.IsZero() {
			s.Value = fmt.Sprint(reflect.Indirect(value))
		}
		for _, l := range c.layers[:stetLayers] {
			if written := reflect.ValueOf(l.settings).FieldByIndex(field.Index); !written.IsZero() && written.Equal(value) {
				s.File = l.path
			}
		}
		list = append(list, s)
	}
	return list
}
