package webhook

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"maps"
	"mime"
	"net/url"
	"slices"
	"strings"

	"ravi/runtime/engine"
	"ravi/schema/expr"
	"ravi/schema/fault"
)

var errTooLarge = fault.New(fault.LimitExceeded, "the request is over the limit of 1 MiB")

func (r request) body() ([]byte, error) {
	if r.ContentLength > engine.MaxEvent {
		return nil, errTooLarge
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, engine.MaxEvent+1))
	switch {
	case err != nil:
		return nil, fault.New(fault.InvalidInput, "the request's body was cut short")
	case len(body) > engine.MaxEvent:
		return nil, errTooLarge
	}
	return body, nil
}

// signedBody returns the body where a header holds scheme, then the HMAC-SHA256
// of prefix and the body.
func (r request) signedBody(header, scheme, prefix string) ([]byte, error) {
	encoded, hasScheme := strings.CutPrefix(r.Header.Get(header), scheme)
	signature, err := hex.DecodeString(encoded)
	if !hasScheme || err != nil || len(signature) != sha256.Size {
		return nil, fault.New(fault.Unauthorized, "the request has no signature in %s", header)
	}
	body, err := r.body()
	if err != nil {
		return nil, err
	}
	mac := hmac.New(sha256.New, []byte(r.secret))
	mac.Write([]byte(prefix))
	mac.Write(body)
	if !hmac.Equal(mac.Sum(nil), signature) {
		return nil, fault.New(fault.Unauthorized, "the signature does not match the webhook's secret")
	}
	return body, nil
}

// keep returns those of some headers that were sent, spelt as they are here.
func (r request) keep(names ...string) map[string]string {
	const longest = 256
	kept := map[string]string{}
	for _, name := range names {
		if value := r.Header.Get(name); value != "" && len(value) <= longest {
			kept[name] = value
		}
	}
	return kept
}

// decode reads JSON, or a form as an object of text. Curl calls anything a form,
// so what starts as JSON does is read as JSON.
func (r request) decode(body []byte) (data expr.Value, isForm bool, err error) {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF")))
	if len(body) == 0 {
		return expr.Object(), false, nil
	}
	kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if kind != "application/x-www-form-urlencoded" || body[0] == '{' || body[0] == '[' {
		data, err = parseJSON(body)
		return data, false, err
	}
	form, err := url.ParseQuery(string(body))
	if err != nil {
		return data, true, fault.New(fault.InvalidInput, "the form cannot be read: %v", err)
	}
	var members []expr.Member
	for _, name := range slices.Sorted(maps.Keys(form)) {
		members = append(members, expr.Member{Key: name, Value: formValue(form[name])})
	}
	return expr.Object(members...), true, nil
}

// formValue is a list for a field that was sent several times.
func formValue(texts []string) expr.Value {
	if len(texts) == 1 {
		return expr.Text(texts[0])
	}
	items := make([]expr.Value, len(texts))
	for i, text := range texts {
		items[i] = expr.Text(text)
	}
	return expr.List(items...)
}

// payload is decode for senders that put their JSON in a form's field of that name.
func (r request) payload(body []byte) (data expr.Value, wasField bool, err error) {
	data, isForm, err := r.decode(body)
	if field := data.Get("payload"); isForm && field.Exists() {
		data, err = parseJSON([]byte(field.String()))
		return data, true, err
	}
	return data, false, err
}

func parseJSON(text []byte) (expr.Value, error) {
	data, err := expr.Parse(text)
	if err != nil {
		return data, fault.New(fault.InvalidInput, "the payload is not JSON: %v", err)
	}
	return data, nil
}
