package action

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"ravi/schema/expr"
)

// call is an HTTP request that can be sent again to where a redirect points.
type call struct {
	method string
	url    *url.URL
	header http.Header
	body   string
}

func (t *try) call() (*call, error) {
	target, err := t.target()
	if err != nil {
		return nil, fmt.Errorf("url: %w", err)
	}
	c := &call{method: t.Step.HTTP.Method, url: target, header: http.Header{"User-Agent": {"ravi"}}}
	var contentType string
	if c.body, contentType = t.body(); contentType != "" {
		c.header.Set("Content-Type", contentType)
	}
	if t.Key != "" {
		c.header.Set("Idempotency-Key", t.Key)
	}
	for _, m := range t.args.headers {
		if err := checkHeader(m.Key, m.Value.String()); err != nil {
			return nil, err
		}
		c.header.Set(m.Key, m.Value.String())
	}
	return c, nil
}

// target returns the URL with its query. Its errors quote no part of it, since
// it may be a secret.
func (t *try) target() (*url.URL, error) {
	target, err := url.Parse(strings.TrimSpace(t.args.url))
	if err != nil || target.Scheme != "http" && target.Scheme != "https" || target.Hostname() == "" {
		return nil, fmt.Errorf("%s is not a valid http:// or https:// address", t.Step.HTTP.URL)
	}
	query := strings.ReplaceAll(target.RawQuery, " ", "%20")
	if more := encodePairs(t.args.query); query != "" && more != "" {
		target.RawQuery = query + "&" + more
	} else {
		target.RawQuery = query + more
	}
	return target, nil
}

func (t *try) body() (content, contentType string) {
	body := t.args.body
	switch {
	case len(t.Step.HTTP.Form) > 0:
		return encodePairs(t.args.form), "application/x-www-form-urlencoded"
	case !body.Exists():
		return "", ""
	case body.Kind() != expr.KindString:
		return body.String(), "application/json"
	}
	// Text from jsonencode is JSON too.
	if inner, err := expr.Parse([]byte(body.String())); err == nil && isCollection(inner) {
		return body.String(), "application/json"
	}
	return body.String(), "text/plain; charset=utf-8"
}

// encodePairs writes a query or a form. A list of plain values repeats its name;
// any other list, and an object, goes as JSON.
func encodePairs(members []expr.Member) string {
	pairs := url.Values{}
	for _, m := range members {
		values := []expr.Value{m.Value}
		if m.Value.Kind() == expr.KindList {
			if items := slices.Collect(m.Value.Items()); !slices.ContainsFunc(items, isCollection) {
				values = items
			}
		}
		for _, value := range values {
			pairs.Add(m.Key, value.String())
		}
	}
	return pairs.Encode()
}

func isCollection(v expr.Value) bool { return v.Kind() == expr.KindList || v.Kind() == expr.KindObject }

func checkHeader(name, value string) error {
	if !httpguts.ValidHeaderFieldName(name) {
		return fmt.Errorf("headers: %q cannot be the name of a header", name)
	}
	if !httpguts.ValidHeaderFieldValue(value) {
		return fmt.Errorf("headers.%s holds a line break or another control character", name)
	}
	return nil
}

// bodyHoldsSecret reports whether the step's body or form reads a secret.
func (r *Request) bodyHoldsSecret() bool {
	for attribute, x := range r.Step.Exprs() {
		if (attribute == "body" || attribute == "form") && x.Reads("secret") {
			return true
		}
	}
	return false
}
