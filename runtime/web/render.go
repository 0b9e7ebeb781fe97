package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"ravi/runtime/api"
	"ravi/schema/expr"
)

var (
	//go:embed pages/*.html
	pages embed.FS
	//go:embed assets/page.css
	style string
	//go:embed assets/live.js
	script string
)

// frame is what every page has around its content.
type frame struct {
	Title      string
	Person     string
	MayOperate bool
	// IsLive lets the page fetch itself again, which the answer to a post must not.
	IsLive  bool
	Content any
}

type renderer struct {
	templates func() *template.Template
	policy    string
}

func newRenderer() *renderer {
	digest := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return &renderer{
		templates: sync.OnceValue(func() *template.Template {
			return template.Must(template.New("").Funcs(functions()).ParseFS(pages, "pages/*.html"))
		}),
		policy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; connect-src 'self'; img-src data:; "+
			"form-action 'self'; frame-ancestors 'none'; base-uri 'none'", digest(style), digest(script)),
	}
}

func (r *renderer) render(w http.ResponseWriter, status int, page string, f frame) {
	var body bytes.Buffer
	if err := r.templates().ExecuteTemplate(&body, page+".html", f); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", r.policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = body.WriteTo(w) // the browser has gone
}

func functions() template.FuncMap {
	return template.FuncMap{
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
		"path":   path,
		"iso":    func(at time.Time) string { return at.Format(time.RFC3339) },
		"took":   took,
		"text":   func(raw []byte) string { return strings.ToValidUTF8(string(raw), "\uFFFD") },
		"cell":   cell,
		"indent": indent,
		"rowURL": func(run api.RunDetail, row string) string { return path("bases", run.Project, run.Base, "rows", row) },
	}
}

// path joins segments that may hold any character.
func path(segments ...string) string {
	var joined strings.Builder
	for _, segment := range segments {
		joined.WriteString("/" + url.PathEscape(segment))
	}
	return joined.String()
}

func took(from, to time.Time) string {
	if from.IsZero() || to.IsZero() {
		return ""
	}
	length := to.Sub(from)
	if length >= time.Minute {
		return expr.FormatDuration(length.Round(time.Second))
	}
	return length.Round(time.Millisecond).String()
}

// cell is a value in one short line.
func cell(value expr.Value) string {
	const longest = 120
	text := value.String()
	switch value.Kind() {
	case expr.KindNull:
		return ""
	case expr.KindList:
		text = strings.Join(itemTexts(value), ", ")
	}
	if chars := []rune(text); len(chars) > longest {
		return string(chars[:longest]) + "…"
	}
	return text
}

func itemTexts(list expr.Value) (texts []string) {
	for item := range list.Items() {
		texts = append(texts, item.String())
	}
	return texts
}

func indent(value expr.Value) (string, error) {
	var out bytes.Buffer
	err := json.Indent(&out, []byte(value.Raw()), "", "  ")
	return out.String(), err
}
