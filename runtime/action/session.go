package action

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"unicode"

	"ravi/schema"
	"ravi/schema/expr"
)

// The Ravi daemon's default agent, and its limits on names.
const (
	defaultAgent   = "main"
	maxSlug        = 48
	maxSessionName = 64
)

// sessionName returns the session that a prompt goes to.
func sessionName(req *Request) (string, error) {
	prompt := req.Step.Prompt
	if prompt.Session == nil {
		return agentSession(req), nil
	}
	value, err := prompt.Session.Eval(&req.Scope)
	if expr.IsAbsent(err) {
		return "", fmt.Errorf("%w: %w", ErrUnresolved, err)
	}
	if err != nil {
		return "", fmt.Errorf("session: %w", err)
	}
	name := value.String()
	if hasNode(prompt.Session, expr.OpPlaceholder) {
		name = slugTemplated(name)
	}
	if name == "" || value.Kind() == expr.KindNull {
		return "", fmt.Errorf("%w: %s is empty", ErrUnresolved, prompt.Session)
	}
	if strings.ContainsAny(name, ".*>") || strings.ContainsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		return "", fmt.Errorf("session: %q is not one plain word: it has a space, a dot, * or >", name)
	}
	return name, nil
}

// slugTemplated spells a name from a {{...}} template as the daemon does. A digest
// keeps long names apart.
func slugTemplated(name string) string {
	const digits = 8
	slug := expr.Slug(name, math.MaxInt)
	if len(slug) <= maxSessionName {
		return slug
	}
	return slug[:maxSessionName-digits-1] + "-" + schema.Digest([]byte(slug))[:digits]
}

// agentSession returns the agent's main session, or its isolated one for the job.
func agentSession(req *Request) string {
	main := cmp.Or(expr.Slug(req.Step.Prompt.Agent, maxSlug), defaultAgent)
	if !req.Step.Prompt.Isolated {
		return main
	}
	name := main + "-" + expr.Slug(req.daemonKind()+"-"+req.Job.displayName(), maxSlug)
	return name[:min(len(name), maxSessionName)]
}

// agentToName returns the prompt's agent where the session is called after it, or "".
func agentToName(req *Request, session string) string {
	agent := req.Step.Prompt.Agent
	if expr.Slug(agent, maxSlug) == "" || session != agentSession(req) {
		return ""
	}
	return agent
}

// daemonKind returns what the daemon would call the job; it has no sweeps.
func (r *Request) daemonKind() string {
	if r.isTrigger() {
		return "trigger"
	}
	return "cron"
}
