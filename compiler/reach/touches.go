package reach

import (
	"cmp"
	"net/url"
	"path/filepath"
	"strings"

	"ravi/compiler/shell"
	"ravi/schema"
	"ravi/schema/expr"
)

// Touches lists each use of a thing by a job, in the order of its steps.
func Touches(m *schema.Manifest, job *schema.Job, reader *shell.Reader) []Touch {
	f := finder{manifest: m, job: job, reader: reader}
	f.add(Bases, job.Base, "base")
	for i := range job.Steps {
		f.step = &job.Steps[i]
		f.visitStep()
	}
	return f.touches
}

type finder struct {
	manifest *schema.Manifest
	job      *schema.Job
	reader   *shell.Reader
	step     *schema.Step
	touches  []Touch
}

func (f *finder) add(kind Kind, name, attribute string) {
	if name != "" {
		f.touches = append(f.touches, Touch{kind, name, f.step, attribute})
	}
}

func (f *finder) visitStep() {
	switch step := f.step; {
	case step.Shell != nil:
		f.visitShell(step.Shell)
	case step.HTTP != nil:
		f.add(Hosts, Host(Outline(step.HTTP.URL)), "url")
	case step.Prompt != nil:
		f.visitPrompt(step.Prompt)
	case step.Publish != nil:
		f.add(Topics, Subject(step.Publish.Topic), "topic")
	case step.Insert != nil:
		f.add(Bases, step.Insert.Base, "base")
	case step.Update.Base != f.job.Base:
		f.add(Bases, step.Update.Base, "base")
	}
	if f.step.Verify != "" {
		f.visitCalls(f.reader.Command(f.step.Verify), "verify")
	}
	for attribute, e := range f.step.Exprs() {
		f.visitSecrets(e, attribute)
	}
}

func (f *finder) visitSecrets(e *expr.Expr, attribute string) {
	for ref := range e.Refs("secret") {
		f.add(Secrets, strings.Join(ref.Path, "."), attribute)
	}
}

func (f *finder) visitShell(s *schema.Shell) {
	switch {
	case s.Script != "":
		name, err := filepath.Rel(cmp.Or(f.job.Shipped.Dir, "."), s.Script)
		if err != nil {
			name = s.Script
		}
		f.add(Programs, name, "script")
	case s.Command != "":
		f.visitCalls(f.reader.Command(s.Command), "command")
	default:
		f.visitCalls(f.reader.Argv(s.Argv), "argv")
	}
}

func (f *finder) visitCalls(script *shell.Script, attribute string) {
	for _, call := range script.Calls {
		if call.Builtin() {
			continue
		}
		shipped, _ := call.Words[0].Shipped()
		f.add(Programs, cmp.Or(shipped, call.Words[0].Text), attribute)
		for _, address := range Requests(call) {
			f.add(Hosts, Host(address), attribute)
		}
	}
}

// Requests returns the URLs that a call of curl or wget asks for.
func Requests(call shell.Call) []string {
	if name := call.Name(); name != "curl" && name != "wget" {
		return nil
	}
	var addresses []string
	for i, word := range call.Words[1:] {
		switch call.Words[i].Text {
		case "-d", "--data", "--data-raw", "--data-binary", "--data-urlencode", "-e", "--referer":
		default:
			if strings.HasPrefix(word.Text, "http://") || strings.HasPrefix(word.Text, "https://") {
				addresses = append(addresses, word.Text)
			}
		}
	}
	return addresses
}

func (f *finder) visitPrompt(p *schema.Prompt) {
	agent := f.manifest.Agent(p.Agent)
	if !agent.IsLocal() {
		f.add(Sessions, f.session(p), "session")
		return
	}
	f.add(Programs, agent.Argv[0], "agent")
	for _, name := range agent.Env.Names() {
		f.visitSecrets(agent.Env[name], "agent")
	}
}

func (f *finder) session(p *schema.Prompt) string {
	const longestAgent = 48
	agent := expr.Slug(cmp.Or(p.Agent, "main"), longestAgent)
	switch {
	case p.Session != nil:
		return Outline(p.Session)
	case p.Isolated:
		return agent + "-*"
	}
	return agent
}

// Outline returns the text of an expression, with * for each run-time part.
func Outline(e *expr.Expr) string {
	if value, isConstant := e.Constant(); isConstant {
		return value.String()
	}
	if e.Op != expr.OpTemplate {
		return "*"
	}
	var text strings.Builder
	for _, part := range e.Args {
		text.WriteString(Outline(part))
	}
	return text.String()
}

// Subject returns the pattern of the subjects that a publish step's topic can name.
func Subject(topic *expr.Expr) string {
	outline := Outline(topic)
	if !strings.Contains(outline, "*") {
		return outline
	}
	tokens := strings.Split(outline, ".")
	for i, token := range tokens {
		if strings.Contains(token, "*") {
			tokens[i] = "*"
		}
	}
	return strings.Join(tokens, ".")
}

// Host returns the host and port of a URL, or "" where they are not written out.
func Host(address string) string {
	_, rest, found := strings.Cut(address, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		rest = rest[:end]
	}
	// The user and password may be secrets, which would not parse.
	parsed, err := url.Parse("//" + rest[strings.LastIndexByte(rest, '@')+1:])
	if !found || err != nil || strings.Contains(parsed.Host, "$") || parsed.Host == "*" {
		return ""
	}
	return strings.ToLower(parsed.Host)
}
