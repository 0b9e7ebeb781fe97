package lint

import (
	"fmt"
	"slices"
	"strings"

	"ravi/compiler/shell"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/subject"
)

// job is a job taken apart once, for all the rules. A notifier is a job with no Kind.
type job struct {
	*schema.Job
	// payload describes a trigger's data. It is nil where nothing is known.
	payload *payload
	base    *schema.Base
	// nodes has every node of every expression, parents first.
	nodes []node
	code  []code
}

// node is an expression with the attribute that holds it.
type node struct {
	*expr.Expr
	// step is nil in an attribute of the job itself.
	step      *schema.Step
	attribute string
	// guarded says that has, try or coalesce allows for its absence.
	guarded bool
}

// code is a command, an argv, a shipped script or a verify.
type code struct {
	*shell.Script
	step      *schema.Step
	attribute string
	// text is empty for an argv.
	text string
}

// load points j at another job, reusing its lists.
func (j *job) load(c *checker, next *schema.Job) {
	*j = job{Job: next, base: c.manifest.Base(next.Base), payload: c.payloadOf(next), nodes: j.nodes[:0], code: j.code[:0]}
	for attribute, e := range next.Exprs() {
		j.addNodes(node{Expr: e, attribute: attribute})
	}
	for i := range next.Steps {
		step := &next.Steps[i]
		for attribute, e := range step.Exprs() {
			j.addNodes(node{Expr: e, step: step, attribute: attribute})
		}
		j.addCode(c, step)
	}
}

func (j *job) addNodes(n node) {
	j.nodes = append(j.nodes, n)
	n.guarded = n.guarded || n.Op == expr.OpCall && (n.Name == "has" || n.Name == "try" || n.Name == "coalesce")
	for _, arg := range n.Args {
		if n.Expr = arg; arg != nil {
			j.addNodes(n)
		}
	}
}

func (j *job) addCode(c *checker, step *schema.Step) {
	switch s := step.Shell; {
	case s == nil:
	case s.Command != "":
		j.code = append(j.code, code{c.shell.Command(s.Command), step, "command", s.Command})
	case s.Script != "":
		script := c.scriptOf(j.Job, s.Script)
		j.code = append(j.code, code{script.Script, step, "script", script.text})
	default:
		j.code = append(j.code, code{c.shell.Argv(s.Argv), step, "argv", ""})
	}
	if step.Verify != "" {
		j.code = append(j.code, code{c.shell.Command(step.Verify), step, "verify", step.Verify})
	}
}

// shipped returns the file that the job ships at a path within the project.
func shipped(j *schema.Job, path string) (schema.File, bool) {
	at, found := slices.BinarySearchFunc(j.Shipped.Files, path, func(f schema.File, path string) int {
		return strings.Compare(f.Path, path)
	})
	if !found {
		return schema.File{}, false
	}
	return j.Shipped.Files[at], true
}

// scriptOf reads a shipped script, once however many jobs run it.
func (c *checker) scriptOf(j *schema.Job, path string) code {
	file, _ := shipped(j, path)
	script, found := c.scripts[file]
	if !found {
		text := string(c.blobs[file.Hash])
		script = code{Script: c.shell.File(text), text: text}
		c.scripts[file] = script
	}
	return script
}

// reportCall reports at a word of a call. In a script it names the line instead.
func (c *checker) reportCall(j *job, in code, call shell.Call, word, message, fix string) {
	at := c.attribute(stepAddress(j.Job, in.step), in.attribute)
	if in.attribute == "script" {
		message = fmt.Sprintf("%s, line %d: %s", in.step.Shell.Script, call.Line, message)
	} else {
		at = c.narrow(at, word)
	}
	c.report(j.Job, at, message, fix)
}

// mentions reports whether the code has a text anywhere in it.
func (in code) mentions(text string) bool {
	return strings.Contains(in.text, text) || in.attribute == "argv" && slices.ContainsFunc(in.Calls, func(call shell.Call) bool {
		return slices.ContainsFunc(call.Words, func(word shell.Word) bool { return strings.Contains(word.Text, text) })
	})
}

// readsResult reports whether the job reads a step's result at a path that ends with this key.
func (j *job) readsResult(step *schema.Step, key string) bool {
	return slices.ContainsFunc(j.nodes, func(n node) bool {
		return isRef(n.Expr, "step") && len(n.Path) > 1 && n.Path[0] == step.Label && n.Path[len(n.Path)-1] == key
	})
}

func isRef(e *expr.Expr, name string) bool { return e.Op == expr.OpRef && e.Name == name }

// overlaps reports whether one path holds the other, or they are equal.
func overlaps(a []string, b ...string) bool {
	shorter := min(len(a), len(b))
	return slices.Equal(a[:shorter], b[:shorter])
}

// hearsBases reports whether a trigger's topic and filter let Bases items through.
func hearsBases(j *schema.Job) bool {
	if j.Topic == "" || !subject.Overlap(j.Topic, schema.BasesTopic) {
		return false
	}
	known := facts{"data.category": expr.Text("bases"), "topic": expr.Text(schema.BasesTopic)}
	return known.truth(j.Filter) != never && allowsEventType(j.Filter, "bases.")
}

// allowsEventType reports whether a filter may pass an eventType that starts so.
func allowsEventType(filter *expr.Expr, prefix string) bool {
	for _, clause := range filter.Conjuncts() {
		if choice, found := choiceOf(clause); found && pathOf(choice.ref) == "data.eventType" {
			return slices.ContainsFunc(choice.values, func(v expr.Value) bool { return strings.HasPrefix(v.String(), prefix) })
		}
	}
	return true
}
