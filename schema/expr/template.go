package expr

import "strings"

// placeholderUnits is where the Ravi daemon cuts a value in a message.
const placeholderUnits = 300

// ParseTemplate compiles text with the Ravi daemon's {{topic}} and {{data.a.b}},
// in the manner InMessage or InSession. Anything else in braces stays as written.
func ParseTemplate(text, manner string) *Expr {
	var parts []*Expr
	done := 0
	for from := 0; ; {
		start, end := nextBraces(text, from)
		if start < 0 {
			break
		}
		from = end
		ref := placeholderRef(text[start+len("{{") : end-len("}}")])
		if ref == nil {
			continue
		}
		if start > done {
			parts = append(parts, TextLiteral(text[done:start]))
		}
		written := []byte(Text(text[start:end]).raw)
		parts = append(parts, &Expr{Op: OpPlaceholder, Name: manner, Value: written, Args: []*Expr{ref}})
		done = end
	}
	if parts == nil {
		return TextLiteral(text)
	}
	if done < len(text) {
		parts = append(parts, TextLiteral(text[done:]))
	}
	return &Expr{Op: OpTemplate, Args: parts}
}

// nextBraces finds the next {{...}} that has no brace inside. Without one, start
// is negative.
func nextBraces(text string, from int) (start, end int) {
	for {
		length := strings.Index(text[from:], "}}")
		if length < 0 {
			return -1, -1
		}
		inside := text[from : from+length]
		open := strings.LastIndexAny(inside, "{}") - 1
		if open >= 0 && strings.HasPrefix(inside[open:], "{{") {
			return from + open, from + length + len("}}")
		}
		from += length + len("}}")
	}
}

func placeholderRef(inside string) *Expr {
	inside = strings.TrimSpace(inside)
	if inside == "topic" {
		return Ref("topic")
	}
	if path, ok := strings.CutPrefix(inside, "data."); ok {
		return Ref("data", strings.Split(path, ".")...)
	}
	return nil
}

// TemplateText returns e in the Ravi daemon's template syntax, if it holds
// nothing but text and placeholders.
func (e *Expr) TemplateText() (string, bool) {
	switch {
	case e == nil:
		return "", false
	case e.Op == OpPlaceholder || e.Op == OpLiteral && e.value().Kind() == KindString:
		return e.value().String(), true
	case e.Op != OpTemplate:
		return "", false
	}
	var out strings.Builder
	for _, part := range e.Args {
		text, ok := part.TemplateText()
		if !ok {
			return "", false
		}
		out.WriteString(text)
	}
	return out.String(), true
}

func (ev *evaluator) placeholder(e *Expr) (Value, error) {
	ref := e.Args[0]
	root := ev.scope.named(ref.Name)
	if e.Name == InSession {
		text := placeholderText(root.daemonGet(ref.Path...))
		if text == "" {
			return ev.signal(ref, errAbsent)
		}
		return Text(text), nil
	}
	if nested := root.Get("data"); nested.Kind() > KindNull {
		root = nested
	}
	v := root.daemonGet(ref.Path...)
	if !v.Exists() {
		return e.value(), nil
	}
	return Text(oneLine(clip(placeholderText(v), placeholderUnits))), nil
}

func placeholderText(v Value) string {
	switch v.Kind() {
	case KindNull:
		return ""
	case KindNumber:
		return v.daemonText()
	}
	return v.String()
}

// oneLine keeps outside text from posing as a line of the message around it.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("\n\r\v\f\u0085\u2028\u2029", r) {
			return ' '
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}
