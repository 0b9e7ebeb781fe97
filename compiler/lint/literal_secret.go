package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"ravi/compiler/shell"
	"ravi/compiler/source"
	"ravi/schema"
	"ravi/schema/expr"
)

func literalSecret() Rule {
	return Rule{
		ID:      SecretRule,
		Level:   schema.LevelError,
		Summary: "A token or a password is written in a file.",
		Reason: "What is written in a routine, given to a variable or shipped in a script ends up in the plan, the pull request and the runner's store. " +
			"`secret.NAME` is read only when the step starts, and is masked in its output. " +
			"The rule knows the shapes of common tokens, passwords in URLs, and names such as `password` and `api_key`.",
		Bad: `routine "backup" {
  cron "dump" {
    schedule = "0 3 * * *"

    shell "dump" {
      argv = ["pg_dump", "--file=shop.sql", "shop"]
      env  = { PGPASSWORD = "correct-horse" }
    }
  }
}`,
		Good: `routine "backup" {
  cron "dump" {
    schedule = "0 3 * * *"

    shell "dump" {
      argv = ["pg_dump", "--file=shop.sql", "shop"]
      env  = { PGPASSWORD = secret.SHOP_DB }
    }
  }
}`,
		checkJob:     checkJobSecrets,
		checkProject: checkOtherSecrets,
		notifiers:    true,
	}
}

const secretFix = "Give the value to the runner as RAVI_SECRET_<NAME> and pass secret.<NAME> through env, headers or the URL. If it was ever committed, replace it."

// secretScan looks for secrets in one attribute.
type secretScan struct {
	*checker
	job       *schema.Job
	step      *schema.Step
	attribute string
}

func checkJobSecrets(c *checker, j *job) {
	for _, n := range j.nodes {
		scan := secretScan{c, j.Job, n.step, n.attribute}
		switch {
		case n.Op == expr.OpLiteral:
			scan.literal(n.Expr)
		case n.Op == expr.OpObject && n.attribute == "body":
			for i, key := range keysOf(n.Expr) {
				scan.namedExpr(key, n.Args[2*i+1])
			}
		}
	}
	for i := range j.Steps {
		if step := &j.Steps[i]; step.Shell != nil {
			secretScan{c, j.Job, step, "env"}.namedExprs(step.Shell.Env)
		} else if step.HTTP != nil {
			secretScan{c, j.Job, step, "headers"}.namedExprs(step.HTTP.Headers)
			secretScan{c, j.Job, step, "query"}.namedExprs(step.HTTP.Query)
			secretScan{c, j.Job, step, "form"}.namedExprs(step.HTTP.Form)
		}
	}
	for _, in := range j.code {
		if in.attribute != "script" {
			secretScan{c, j.Job, in.step, in.attribute}.code(in)
		}
	}
	checkShippedSecrets(c, j)
}

func (s secretScan) found(kind, secret string) {
	s.secrets[secret] = true
	at := s.narrow(s.checker.attribute(stepAddress(s.job, s.step), s.attribute), secret)
	s.report(s.job, at, kind+" is written out here.", secretFix)
}

func (s secretScan) text(text string) {
	for _, t := range findTokens(text) {
		s.found(t.kind, t.text)
	}
}

func (s secretScan) literal(e *expr.Expr) {
	value, _ := e.Constant()
	s.value(value)
}

func (s secretScan) value(v expr.Value) {
	switch v.Kind() {
	case expr.KindString:
		s.text(v.String())
		if _, query, found := strings.Cut(v.String(), "?"); found && s.attribute == "url" {
			for pair := range strings.SplitSeq(query, "&") {
				name, value, _ := strings.Cut(pair, "=")
				s.named(name, value)
			}
		}
	case expr.KindList:
		for item := range v.Items() {
			s.value(item)
		}
	case expr.KindObject:
		for key, member := range v.Members() {
			if s.value(member); s.attribute == "body" && member.Kind() == expr.KindString {
				s.named(key, member.String())
			}
		}
	default:
	}
}

func (s secretScan) namedExprs(exprs schema.Exprs) {
	for name, e := range exprs {
		s.namedExpr(name, e)
	}
}

func (s secretScan) namedExpr(name string, e *expr.Expr) {
	if value, isConstant := e.Constant(); isConstant && value.Kind() == expr.KindString {
		s.named(name, value.String())
	}
}

// named reports a value whose name gives it away, unless its shape already has.
func (s secretScan) named(name, value string) {
	if secret, found := secretNamed(name, value); found && len(findTokens(value)) == 0 {
		s.found(fmt.Sprintf("The value of %s", name), secret)
	}
}

func (s secretScan) code(in code) {
	s.text(in.text)
	for _, call := range in.Calls {
		for _, variable := range call.Env {
			if !variable.Value.Varies {
				s.named(variable.Name, variable.Value.Text)
			}
		}
		for i, word := range call.Words {
			if i > 0 && !word.Varies {
				s.argument(call, call.Words[i-1].Text, word.Text)
			}
		}
	}
}

// argument reads "NAME=value", "--name value", and curl's headers and user.
func (s secretScan) argument(call shell.Call, previous, word string) {
	afterColon := func() (string, string) {
		name, value, _ := strings.Cut(word, ":")
		return name, strings.TrimSpace(value)
	}
	switch name, value, isPair := strings.Cut(word, "="); {
	case previous == "-H" || previous == "--header":
		s.named(afterColon())
	case call.Name() == "curl" && (previous == "-u" || previous == "--user"):
		_, password := afterColon()
		s.named("the password", password)
	case isPair && !strings.ContainsAny(name, " ?"):
		s.named(name, value)
	case strings.HasPrefix(previous, "--") && !strings.Contains(previous, "=") && !strings.HasPrefix(call.Name(), "pg_") && call.Name() != "psql":
		s.named(previous, word)
	}
}

// secretNamed returns the secret in a value whose name says that it is one.
func secretNamed(name, value string) (string, bool) {
	const shortestKey = 8
	name = strings.Map(func(r rune) rune {
		if r == '_' || r == '-' {
			return -1
		}
		return r
	}, strings.ToLower(name))
	endsWith := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
	}
	switch {
	case endsWith("nopassword", "askpassword", "pagetoken", "nexttoken", "synctoken", "idempotencytoken", "continuationtoken"):
		return "", false
	case endsWith("password", "passwd", "passphrase") || name == "mysqlpwd":
		return value, isPassword(value)
	case endsWith("authorization"):
		value = value[strings.LastIndexByte(value, ' ')+1:]
		return value, isPassword(value) && len(value) >= shortestKey
	case endsWith("token", "secret", "apikey", "accesskey", "secretkey", "privatekey"):
		return value, isPassword(value) && len(value) >= shortestKey && strings.ContainsAny(value, "0123456789") && !strings.ContainsAny(value, " :")
	}
	return "", false
}

func checkShippedSecrets(c *checker, j *job) {
	for _, file := range j.Shipped.Files {
		tokens, scanned := c.shippedSecrets[file.Hash]
		if !scanned {
			tokens = findTokens(string(c.blobs[file.Hash]))
			c.shippedSecrets[file.Hash] = tokens
		}
		for _, t := range tokens {
			c.secrets[t.text] = true
			at := c.attribute(j.Routine, "files")
			for _, in := range j.code {
				if in.attribute == "script" && in.step.Shell.Script == file.Path {
					at = c.attribute(stepAddress(j.Job, in.step), "script")
				}
			}
			line := 1 + strings.Count(string(c.blobs[file.Hash][:t.offset]), "\n")
			c.report(j.Job, at, fmt.Sprintf("%s is written out in %s, line %d.", t.kind, file.Path, line), secretFix)
		}
	}
}

// checkOtherSecrets reads the agents, and what never reaches the manifest:
// comments, and values that nothing uses.
func checkOtherSecrets(c *checker) {
	for _, agent := range c.manifest.Agents {
		holder := &schema.Job{Address: "agent." + agent.Name}
		secretScan{c, holder, nil, "argv"}.text(strings.Join(agent.Argv, " "))
		env := secretScan{c, holder, nil, "env"}
		env.namedExprs(agent.Env)
		for _, e := range agent.Env {
			env.literal(e)
		}
	}
	// A job that did not compile may hold a waiver.
	if len(c.broken) > 0 {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(c.sources.Files)) {
		text := string(c.sources.Files[name])
		file := place{source.ProjectAddress, hcl.Range{Filename: name, Start: hcl.InitialPos, End: hcl.Pos{Byte: len(text)}}}
		for _, t := range findTokens(text) {
			if !c.secrets[t.text] {
				c.secrets[t.text] = true
				c.report(nil, c.part(file, t.offset, len(t.text)), t.kind+" is written out here.", secretFix)
			}
		}
	}
}
