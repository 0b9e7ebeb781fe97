package expr

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

func canonicalTest(test func(text, part string) bool) func(call) (Value, error) {
	return func(c call) (Value, error) {
		return Bool(test(Canonical(c.text(0)), Canonical(c.text(1)))), nil
	}
}

func mapText(change func(string) string) func(call) (Value, error) {
	return func(c call) (Value, error) { return Text(change(c.text(0))), nil }
}

func trim(holds func(text, part string) bool, cut func(text, part string) string) func(call) (Value, error) {
	return func(c call) (Value, error) {
		text := c.text(0)
		return Text(cut(text, spelledAsIn(text, c.text(1), holds))), nil
	}
}

func sha256Hex(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

func base64Text(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// converted returns the argument, which its parameter has already converted.
func converted(c call) (Value, error) { return c.args[0], nil }

func contains(c call) (Value, error) {
	list := c.args[0]
	if list.Kind() == KindString {
		return Value{}, fmt.Errorf("%s is not a list: use strcontains() for text", list.Brief())
	}
	if list.Kind() != KindList {
		return Value{}, wrongKind(list, KindList)
	}
	for item := range list.Items() {
		if Equal(item, c.args[1]) {
			return Bool(true), nil
		}
	}
	return Bool(false), nil
}

func length(c call) (Value, error) {
	switch v := c.args[0]; v.Kind() {
	case KindString:
		return Int(countCharacters(v.String())), nil
	case KindList:
		return Int(v.countItems()), nil
	case KindObject:
		return Int(int64(len(v.members()))), nil
	default:
		return Value{}, fmt.Errorf("%s is not text, a list or an object", v.Brief())
	}
}

// replace takes what stands between slashes as a regular expression.
func replace(c call) (Value, error) {
	text, old, replacement := c.text(0), c.text(1), c.text(2)
	if len(old) > 1 && old[0] == '/' && old[len(old)-1] == '/' {
		return c.replacePattern(text, old[1:len(old)-1], replacement)
	}
	old = spelledAsIn(text, old, strings.Contains)
	if err := checkSize(len(text) + strings.Count(text, old)*(len(replacement)-len(old))); err != nil {
		return Value{}, err
	}
	return Text(strings.ReplaceAll(text, old, replacement)), nil
}

// substr counts a negative offset from the end; a negative length takes the rest.
func substr(c call) (Value, error) {
	var bounds [2]int64
	for i := range bounds {
		n, err := strconv.ParseInt(numberText(c.args[i+1]), 10, 64)
		if err != nil {
			return Value{}, fmt.Errorf("%s is not a whole number of characters", c.args[i+1].Brief())
		}
		bounds[i] = n
	}
	text, offset, count := c.text(0), bounds[0], bounds[1]
	if offset < 0 {
		offset += countCharacters(text)
	}
	_, text = cutCharacters(text, offset)
	if count >= 0 {
		text, _ = cutCharacters(text, count)
	}
	return Text(text), nil
}

func split(c call) (Value, error) {
	text := c.text(1)
	separator := spelledAsIn(text, c.text(0), strings.Contains)
	if strings.Count(text, separator) > maxTurns {
		return Value{}, errTooManyTurns
	}
	var items []Value
	for part := range strings.SplitSeq(text, separator) {
		items = append(items, Text(part))
	}
	return List(items...), nil
}

func join(c call) (Value, error) {
	var out strings.Builder
	separator, next := "", c.text(0)
	for _, list := range c.repeated {
		for item := range list.Items() {
			text, ok := item.as(KindString)
			if !ok {
				return Value{}, fmt.Errorf("the item %s is not text", item.Brief())
			}
			out.WriteString(separator)
			out.WriteString(text.String())
			if err := checkSize(out.Len()); err != nil {
				return Value{}, err
			}
			separator = next
		}
	}
	return Text(out.String()), nil
}

func concat(c call) (Value, error) {
	var items []Value
	for _, list := range c.repeated {
		items = slices.AppendSeq(items, list.Items())
	}
	return List(items...), nil
}

func merge(c call) (Value, error) {
	var members []Member
	for _, object := range c.repeated {
		members = append(members, object.members()...)
	}
	return Object(lastOfEach(members)...), nil
}

func jsonDecode(c call) (Value, error) { return Parse([]byte(c.text(0))) }

// jsonEncode writes what Terraform's does: keys in order, and <, > and & escaped.
func jsonEncode(c call) (Value, error) {
	var out bytes.Buffer
	json.HTMLEscape(&out, []byte(tidy(c.args[0]).raw))
	return Text(out.String()), nil
}

// tidy spells a value one way, and leaves its text and its digits as they are.
func tidy(v Value) Value {
	return v.rebuild(func(key string) string { return key }, func(scalar Value) Value {
		switch scalar.Kind() {
		case KindNumber:
			return Value{numberText(scalar)}
		case KindString:
			return Text(scalar.String())
		}
		return scalar
	})
}
