package compiler

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"ravi/compiler/lower"
	"ravi/schema"
	"ravi/schema/expr"
)

var headerName = regexp.MustCompile("^[-!#$%&'*+.^_`|~0-9A-Za-z]+$")

func (r *stepReader) http() *schema.HTTP {
	method := http.MethodGet
	if r.atMostOne("body", "form") {
		method = http.MethodPost
	}
	named := func(name string) bool { return name != "" }
	request := &schema.HTTP{
		URL: r.url(), Method: cmp.Or(r.choice("method"), method), Query: r.settings("query", named),
		Headers: r.settings("headers", headerName.MatchString), Body: r.expr("body"), Form: r.settings("form", named),
	}
	for name, value := range request.Headers {
		if strings.ContainsAny(outline(value), "\r\n") {
			r.fail(r.memberAt("headers", name), fmt.Sprintf("the header %s holds a line break", name), "Remove it, for example with trimspace.")
		}
	}
	return request
}

func (r *stepReader) url() *expr.Expr {
	e := r.textual("url")
	if e == nil {
		return nil
	}
	if _, culprit := readHost(e, urlStart{}); culprit != nil {
		r.fail(r.nodeAt("url", culprit), "a run-time value cannot be part of a URL's scheme, host or port",
			`Write the host in the file, or take it from a variable or a secret, and put the value after it: "https://host/${...}".`)
		return nil
	}
	if refusal := checkURL(e); refusal != nil {
		r.refuse("url", refusal.Message, refusal.Fix)
	}
	return rewriteText(e, expr.TextLiteral, escapeAs(expr.EscapeURL))
}

// urlStart is what is known of a URL so far.
type urlStart struct {
	text string
	// pastHost says that a /, ? or # has ended the host.
	pastHost bool
}

var hostEnded = regexp.MustCompile(`^(?:[^/?#]*://[^/?#]+|[^/?#]*[^/?#:])[/?#]`)

// readHost reads on through e, and returns a run-time value that comes before the host has ended.
func readHost(e *expr.Expr, start urlStart) (_ urlStart, culprit *expr.Expr) {
	switch {
	case start.pastHost:
	case e.Op == expr.OpTemplate:
		for _, part := range e.Args {
			if start, culprit = readHost(part, start); culprit != nil {
				break
			}
		}
	case e.Op == expr.OpConditional:
		one, first := readHost(e.Args[1], start)
		other, second := readHost(e.Args[2], start)
		// The branch that has got less far decides.
		if one.pastHost || !other.pastHost && len(other.text) < len(one.text) {
			one = other
		}
		return one, cmp.Or(first, second)
	case isOutside(e):
		return start, e
	default:
		start.text += outline(e)
		start.pastHost = hostEnded.MatchString(start.text)
	}
	return start, culprit
}

// checkURL checks a URL that starts with literal text.
func checkURL(e *expr.Expr) *lower.Problem {
	first := e
	if e.Op == expr.OpTemplate {
		first = e.Args[0]
	}
	text, literal := lower.LiteralText(first)
	if !literal {
		return nil
	}
	const fix = `Write it as "https://host/path".`
	if scheme, _, _ := strings.Cut(strings.ToLower(text), "://"); !strings.Contains(text, "://") || scheme != "http" && scheme != "https" {
		return problem("a URL starts with http:// or https://", fix)
	}
	if e != first {
		return nil
	}
	parsed, err := url.Parse(text)
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return problem("this is not a URL: "+urlErr.Err.Error(), fix)
	}
	if parsed.Hostname() == "" {
		return problem("this URL has no host", fix)
	}
	return nil
}
