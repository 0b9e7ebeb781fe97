package expr

import (
	"bytes"
	"encoding/json"
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// Value is one JSON value, kept as it was written. The zero Value is absent.
type Value struct{ raw string }

// Kind is the type of a Value.
type Kind int

// The kinds of value, in the order in which they sort.
const (
	KindAbsent Kind = iota
	KindNull
	KindBool
	KindNumber
	KindString
	KindList
	KindObject
)

// String names the kind for a message.
func (k Kind) String() string {
	return [...]string{"absent", "null", "true or false", "a number", "text", "a list", "an object"}[k]
}

// Member is one key of an object, with its value.
type Member struct {
	Key   string
	Value Value
}

// Raw takes JSON on trust. Empty text is absent.
func Raw(json string) Value { return Value{strings.TrimSpace(json)} }

// Null returns JSON's null.
func Null() Value { return Value{"null"} }

// Bool returns true or false.
func Bool(b bool) Value { return Value{strconv.FormatBool(b)} }

// Int returns a whole number.
func Int(n int64) Value { return Value{strconv.FormatInt(n, 10)} }

// Text returns a string. Bytes that are not UTF-8 become U+FFFD.
func Text(s string) Value {
	if !strings.ContainsFunc(s, needsEscape) {
		return Value{`"` + s + `"`}
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes
	return Raw(out.String())
}

func needsEscape(r rune) bool { return r < ' ' || r == '"' || r == '\\' || r == utf8.RuneError }

// List returns a list. An absent item becomes null.
func List(items ...Value) Value {
	size := len("[]")
	for _, item := range items {
		size += len(item.raw) + 1
	}
	var out strings.Builder
	out.Grow(size)
	out.WriteByte('[')
	for i, item := range items {
		if i > 0 {
			out.WriteByte(',')
		}
		out.WriteString(item.orNull().raw)
	}
	out.WriteByte(']')
	return Value{out.String()}
}

// Object returns an object of the members that are not absent.
func Object(members ...Member) Value {
	size := len("{}")
	for _, m := range members {
		size += len(m.Key) + len(m.Value.raw) + len(`"":,`)
	}
	var out strings.Builder
	out.Grow(size)
	out.WriteByte('{')
	for _, m := range members {
		if !m.Value.Exists() {
			continue
		}
		if out.Len() > 1 {
			out.WriteByte(',')
		}
		out.WriteString(Text(m.Key).raw)
		out.WriteByte(':')
		out.WriteString(m.Value.raw)
	}
	out.WriteByte('}')
	return Value{out.String()}
}

// Exists reports whether v is anything but absent.
func (v Value) Exists() bool { return v.raw != "" }

// IsZero reports whether v is absent.
func (v Value) IsZero() bool { return v.raw == "" }

// Raw returns the JSON as it was written, or "" when v is absent.
func (v Value) Raw() string { return v.raw }

// Kind returns the type of v.
func (v Value) Kind() Kind {
	if v.raw == "" {
		return KindAbsent
	}
	switch v.raw[0] {
	case 'n':
		return KindNull
	case 't', 'f':
		return KindBool
	case '"':
		return KindString
	case '[':
		return KindList
	case '{':
		return KindObject
	}
	return KindNumber
}

// String returns the content of a string, and any other value as compact JSON.
func (v Value) String() string {
	switch {
	case v.Kind() != KindString:
		return v.Compact().raw
	case strings.IndexByte(v.raw, '\\') < 0:
		return strings.TrimSuffix(v.raw[1:], `"`)
	}
	return gjson.Parse(v.raw).Str
}

// Compact returns v with no space between its tokens.
func (v Value) Compact() Value {
	if v.Kind() < KindList || !strings.ContainsAny(v.raw, " \t\r\n") {
		return v
	}
	var out bytes.Buffer
	if json.Compact(&out, []byte(v.raw)) != nil {
		return v
	}
	return Value{out.String()}
}

// Brief returns v as JSON for a message, cut short where it is long.
func (v Value) Brief() string {
	if !v.Exists() {
		return KindAbsent.String()
	}
	return clip(v.Compact().raw, briefUnits)
}

// Get follows a path of keys and list positions. A key is taken literally; where
// an object repeats it, the last one counts.
func (v Value) Get(path ...string) Value {
	for _, segment := range path {
		switch v.Kind() {
		case KindObject:
			v = v.member(segment)
		case KindList:
			v = v.item(segment)
		default:
			return Value{}
		}
	}
	return v
}

// member prefers the exact key to one in another Unicode form.
func (v Value) member(key string) Value {
	var exact, alike Value
	hasForms := !isASCII(key)
	v.scan(func(name string, value Value) bool {
		if name == key {
			exact = value
		} else if hasForms && Canonical(name) == Canonical(key) {
			alike = value
		}
		return true
	})
	if exact.Exists() {
		return exact
	}
	return alike
}

func (v Value) item(position string) (found Value) {
	if !isPosition(position) {
		return Value{}
	}
	skip, _ := strconv.Atoi(position) // too large a number is past the end of any list
	v.scan(func(_ string, item Value) bool {
		if skip == 0 {
			found = item
		}
		skip--
		return skip >= 0
	})
	return found
}

func isPosition(segment string) bool {
	return isDigits(segment) && (segment[0] != '0' || segment == "0")
}

// scan visits the items of a list or the members of an object, as written.
func (v Value) scan(visit func(key string, value Value) bool) {
	gjson.Result{Type: gjson.JSON, Raw: v.raw}.ForEach(func(key, value gjson.Result) bool {
		return visit(key.Str, Value{value.Raw})
	})
}

// Items yields the items of a list, and nothing for any other value.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.Kind() == KindList {
			v.scan(func(_ string, item Value) bool { return yield(item) })
		}
	}
}

// Members yields the members of an object, and nothing for any other value. A
// repeated key comes once, in its first place and with its last value.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for _, m := range v.members() {
			if !yield(m.Key, m.Value) {
				return
			}
		}
	}
}

func (v Value) members() []Member {
	var members []Member
	if v.Kind() == KindObject {
		v.scan(func(key string, value Value) bool {
			members = append(members, Member{key, value})
			return true
		})
	}
	return lastOfEach(members)
}

// lastOfEach merges, in place, the members that share a key.
func lastOfEach(members []Member) []Member {
	places := make(map[string]int, len(members))
	merged := members[:0]
	for _, m := range members {
		if place, seen := places[m.Key]; seen {
			merged[place] = m
			continue
		}
		places[m.Key] = len(merged)
		merged = append(merged, m)
	}
	return merged
}

func (v Value) countItems() (count int64) {
	for range v.Items() {
		count++
	}
	return count
}

func (v Value) orNull() Value {
	if !v.Exists() {
		return Null()
	}
	return v
}

// MarshalJSON writes v as it is, and an absent value as null.
func (v Value) MarshalJSON() ([]byte, error) { return []byte(v.orNull().raw), nil }

// UnmarshalJSON keeps a copy of raw.
func (v *Value) UnmarshalJSON(raw []byte) error {
	*v = Raw(string(raw))
	return nil
}
