package compiler

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"ravi/compiler/lower"
	"ravi/schema"
)

// value returns a plan-time attribute, and whether it has a good value.
func (r *reader) value(name string) (cty.Value, bool) {
	t, _ := r.term(name)
	return t.Value, t.Known()
}

func (r *reader) wrongType(name, want string, got cty.Value) {
	r.refuse(name, fmt.Sprintf("%s must be %s, not %s", name, want, lower.Describe(got)), "")
}

func (r *reader) text(name string) string {
	text, _ := r.goodText(name)
	return text
}

// goodText is text, and whether the attribute is set to some.
func (r *reader) goodText(name string) (string, bool) {
	value, ok := r.value(name)
	if !ok {
		return "", false
	}
	text, ok := lower.AsText(value)
	switch {
	case !ok:
		r.wrongType(name, "text", value)
	case strings.ContainsRune(text, 0):
		r.refuse(name, name+" cannot hold a NUL character", "")
		return "", false
	}
	return text, ok
}

// filled is text that must not be blank.
func (r *reader) filled(name string) string {
	text, ok := r.goodText(name)
	if ok && strings.TrimSpace(text) == "" {
		r.refuse(name, name+" is empty", "Give it a value.")
		return ""
	}
	return text
}

func (r *reader) flag(name string, byDefault bool) bool {
	value, ok := r.value(name)
	if !ok {
		return byDefault
	}
	text, _ := lower.AsText(value)
	if text != "true" && text != "false" {
		r.wrongType(name, "true or false", value)
		return byDefault
	}
	return text == "true"
}

func (r *reader) count(name string, least int) (int, bool) {
	const most = 1_000_000
	value, ok := r.value(name)
	if !ok {
		return 0, false
	}
	text, _ := lower.AsText(value)
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		r.refuse(name, fmt.Sprintf("%s must be a whole number from %d to %d", name, least, most), "")
		return 0, false
	}
	return n, true
}

// pause is a duration for which zero means none.
func (r *reader) pause(name string) schema.Duration {
	d, _ := r.goodDuration(name)
	return d
}

func (r *reader) duration(name string) schema.Duration {
	d, ok := r.goodDuration(name)
	if ok && d == 0 {
		r.refuse(name, name+" must be longer than zero", "")
	}
	return d
}

// goodDuration reports whether the attribute is set to a duration, zero included.
func (r *reader) goodDuration(name string) (schema.Duration, bool) {
	text, ok := r.goodText(name)
	if !ok {
		return 0, false
	}
	d, err := schema.ParseDuration(text)
	if err != nil {
		r.refuse(name, err.Error(), "")
	}
	return d, err == nil
}

// choice returns one of the attribute's values, or "" for its default.
func (r *reader) choice(name string) string {
	text, ok := r.goodText(name)
	if !ok {
		return ""
	}
	spec := &r.spec.Attributes[r.spec.Index(name)]
	i := slices.IndexFunc(spec.Values, func(value string) bool { return strings.EqualFold(value, text) })
	if i < 0 {
		r.refuse(name, fmt.Sprintf("%s cannot be %q", name, text), oneOf(text, spec.Values))
		return ""
	}
	return unless(spec.Values[i], spec.Default)
}

func (r *reader) texts(name string) []string {
	value, ok := r.value(name)
	if !ok {
		return nil
	}
	texts, ok := asTexts(value)
	if !ok {
		r.refuse(name, name+" must be a list of text", `Write it as ["a", "b"].`)
	}
	return texts
}

// asTexts never returns nil for a good list.
func asTexts(value cty.Value) ([]string, bool) {
	if !lower.IsList(value) {
		return nil, false
	}
	texts := make([]string, 0, value.LengthInt())
	for _, item := range value.Elements() {
		text, ok := lower.AsText(item)
		if !ok {
			return nil, false
		}
		texts = append(texts, text)
	}
	return texts, true
}

// items returns the elements of a list, or a value that stands alone.
func (r *reader) items(name string) []cty.Value {
	switch value, ok := r.value(name); {
	case !ok:
		return nil
	case lower.IsList(value):
		return value.AsValueSlice()
	default:
		return []cty.Value{value}
	}
}

// object returns the members of a plan-time object that are not null.
func (r *reader) object(name string) map[string]cty.Value {
	value, ok := r.value(name)
	if !ok {
		return nil
	}
	if !lower.IsObject(value) {
		r.wrongType(name, "an object", value)
		return nil
	}
	members := value.AsValueMap()
	for key, member := range members {
		if !r.isKey(name, key) || member.IsNull() {
			delete(members, key)
		}
	}
	return members
}

// isKey checks a key of an object whose shape is fixed.
func (r *reader) isKey(name, key string) bool {
	keys := r.spec.Attributes[r.spec.Index(name)].Keys
	if len(keys) > 0 && !slices.Contains(keys, key) {
		r.fail(r.memberAt(name, key), fmt.Sprintf("%s has no key %q", name, key), oneOf(key, keys))
		return false
	}
	return true
}

// reference returns the name of the block of a kind that an attribute refers to.
func (r *reader) reference(name, kind string) string {
	value, ok := r.value(name)
	if !ok {
		return ""
	}
	if reference, ok := lower.AsReference(value); ok && reference.Kind == kind {
		r.use(reference)
		return reference.Name
	}
	example := "NAME"
	if text, _ := lower.AsText(value); isLabel(text) {
		example = text
	}
	r.refuse(name, fmt.Sprintf("%s must be a reference, not %s", name, lower.Describe(value)), fmt.Sprintf("Write %s.%s, with no quotes.", kind, example))
	return ""
}

// use leaves out what depends on a definition that has an error.
func (u *unit) use(reference lower.Reference) {
	if u.broken[reference] {
		u.problems++
	}
}

func (r *reader) waivers() schema.Waivers {
	var waivers schema.Waivers
	for rule, value := range r.object("waive") {
		if value.Type() != cty.String || strings.TrimSpace(value.AsString()) == "" {
			r.fail(r.memberAt("waive", rule), fmt.Sprintf("the waiver of %s gives no reason", rule), fmt.Sprintf(`Write %s = "why that is fine here".`, rule))
			continue
		}
		if waivers == nil {
			waivers = schema.Waivers{}
		}
		waivers[rule] = strings.TrimSpace(value.AsString())
	}
	return waivers
}
