package action

import (
	"errors"
	"fmt"

	"ravi/runtime/action/internal/mask"
	"ravi/schema"
	"ravi/schema/expr"
)

// ErrUnresolved marks a session name that the event does not fill in.
var ErrUnresolved = errors.New("the session name does not resolve")

// arguments is a step's expressions, evaluated. Named values that are null are
// left out, as is a null stdin or body.
type arguments struct {
	argv, args           []string
	env                  []expr.Member
	stdin                expr.Value
	url                  string
	query, headers, form []expr.Member
	body                 expr.Value
	message, session     string
}

// Resolve returns a step's arguments, named as in the language, with a label in
// place of each secret. It has no effect and needs no Runner.
func Resolve(req Request) (expr.Value, error) {
	req.Scope.Secret = func(name string) (string, error) { return mask.Label(name), nil }
	a, err := resolve(&req)
	if err != nil {
		return expr.Value{}, err
	}
	switch step := req.Step; {
	case step.Shell != nil:
		return expr.Object(
			optionalText("command", step.Shell.Command), optionalList("argv", a.argv),
			optionalText("script", step.Shell.Script), optionalList("args", a.args),
			optionalObject("env", a.env), optionalText("env_file", step.Shell.EnvFile),
			member("stdin", a.stdin), optionalText("dir", step.Shell.Dir),
		), nil
	case step.HTTP != nil:
		return expr.Object(
			optionalText("url", a.url), optionalText("method", step.HTTP.Method),
			optionalObject("query", a.query), optionalObject("headers", a.headers),
			member("body", a.body), optionalObject("form", a.form),
		), nil
	default:
		return expr.Object(
			member("message", expr.Text(a.message)), optionalText("session", a.session), optionalText("agent", step.Prompt.Agent),
		), nil
	}
}

func resolve(req *Request) (*arguments, error) {
	e, a := &evaluator{scope: &req.Scope}, &arguments{}
	switch step := req.Step; {
	case step.Shell != nil:
		a.argv, a.args = e.texts("argv", step.Shell.Argv), e.texts("args", step.Shell.Args)
		a.env, a.stdin = e.named("env", step.Shell.Env), e.optional("stdin", step.Shell.Stdin)
	case step.HTTP != nil:
		a.url, a.body = e.text("url", step.HTTP.URL), e.optional("body", step.HTTP.Body)
		a.query, a.headers = e.named("query", step.HTTP.Query), e.named("headers", step.HTTP.Headers)
		a.form = e.named("form", step.HTTP.Form)
	case step.Prompt != nil:
		a.session, e.err = sessionName(req)
		a.message = e.text("message", step.Prompt.Message)
		if req.hasLocalAgent() {
			a.env = e.named("env", req.Agent.Env)
		}
	default:
		e.err = fmt.Errorf("%s is not an external step", step.Kind())
	}
	return a, e.err
}

// evaluator keeps the first error, and evaluates nothing after it.
type evaluator struct {
	scope *expr.Scope
	err   error
}

// optional returns an absent value for null.
func (e *evaluator) optional(attribute string, x *expr.Expr) expr.Value {
	if x == nil || e.err != nil {
		return expr.Value{}
	}
	value, err := x.Eval(e.scope)
	if err != nil {
		e.err = fmt.Errorf("%s: %w", attribute, err)
	}
	if err != nil || value.Kind() == expr.KindNull {
		return expr.Value{}
	}
	return value
}

func (e *evaluator) text(attribute string, x *expr.Expr) string {
	value := e.optional(attribute, x)
	if e.err == nil && !value.Exists() {
		e.err = fmt.Errorf("%s: %s is null: give it a fallback with coalesce()", attribute, x)
	}
	return value.String()
}

func (e *evaluator) texts(attribute string, xs []*expr.Expr) []string {
	texts := make([]string, len(xs))
	for i, x := range xs {
		texts[i] = e.text(fmt.Sprintf("%s[%d]", attribute, i), x)
	}
	return texts
}

func (e *evaluator) named(attribute string, xs schema.Exprs) []expr.Member {
	var members []expr.Member
	for _, name := range xs.Names() {
		if value := e.optional(attribute+"."+name, xs[name]); value.Exists() {
			members = append(members, member(name, value))
		}
	}
	return members
}

// hasNode reports whether an expression has a node of that kind.
func hasNode(x *expr.Expr, op expr.Op) bool {
	for node := range x.Nodes() {
		if node.Op == op {
			return true
		}
	}
	return false
}

func member(key string, value expr.Value) expr.Member { return expr.Member{Key: key, Value: value} }

func optionalText(key, text string) expr.Member {
	if text == "" {
		return expr.Member{}
	}
	return member(key, expr.Text(text))
}

func optionalList(key string, texts []string) expr.Member {
	if len(texts) == 0 {
		return expr.Member{}
	}
	items := make([]expr.Value, len(texts))
	for i, text := range texts {
		items[i] = expr.Text(text)
	}
	return member(key, expr.List(items...))
}

func optionalObject(key string, members []expr.Member) expr.Member {
	if len(members) == 0 {
		return expr.Member{}
	}
	return member(key, expr.Object(members...))
}
