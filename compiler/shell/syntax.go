package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"ravi/schema/expr"
)

const unknownPart = "$?"

// collector gathers the calls of one parsed file.
type collector struct {
	calls     []Call
	functions []string
	// masked has the commands on the left of a pipe; tested has the statements
	// whose status is the question that they ask.
	masked, tested map[*syntax.Stmt]bool
}

func callsOf(file *syntax.File, text string) []Call {
	c := collector{}
	if strings.Contains(text, "|") && !strings.Contains(text, "pipefail") && !strings.Contains(text, "PIPESTATUS") {
		c.masked, c.tested = map[*syntax.Stmt]bool{}, map[*syntax.Stmt]bool{}
	}
	syntax.Walk(file, c.visit)
	return slices.DeleteFunc(c.calls, func(call Call) bool {
		return len(call.Words) > 0 && slices.Contains(c.functions, call.Words[0].Text)
	})
}

func (c *collector) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.FuncDecl:
		if node.Name != nil {
			c.functions = append(c.functions, node.Name.Value)
		}
	case *syntax.IfClause:
		c.test(node.Cond...)
	case *syntax.WhileClause:
		c.test(node.Cond...)
	case *syntax.Stmt:
		c.statement(node)
	}
	return true
}

func (c *collector) test(statements ...*syntax.Stmt) {
	if c.tested == nil {
		return
	}
	for _, statement := range statements {
		c.tested[statement] = true
	}
}

func (c *collector) statement(statement *syntax.Stmt) {
	call := Call{Line: statement.Pos().Line(), Masked: c.masked[statement]}
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		c.binary(statement, command)
	case *syntax.DeclClause:
		call.Env = variablesOf(command.Args)
		c.calls = append(c.calls, call)
	case *syntax.CallExpr:
		call.Env, call.Words = variablesOf(command.Assigns), wordsOf(command)
		c.calls = append(c.calls, call)
	}
}

func (c *collector) binary(statement *syntax.Stmt, command *syntax.BinaryCmd) {
	isPipe := command.Op == syntax.Pipe || command.Op == syntax.PipeAll
	switch {
	case c.masked == nil:
	case c.tested[statement], statement.Negated, isPipe && failsOnNoInput(command.Y):
		c.test(command.X, command.Y)
	case isPipe:
		c.masked[command.X], c.masked[command.Y] = true, c.masked[statement]
	}
}

// failsOnNoInput reports whether a command fails when the one before it
// printed nothing, and so passes that failure on.
func failsOnNoInput(statement *syntax.Stmt) bool {
	command, isCall := statement.Cmd.(*syntax.CallExpr)
	if !isCall {
		return false
	}
	call := Call{Words: wordsOf(command)}
	return call.Name() == "grep" || call.Name() == "jq" && (call.Has("-e") || call.Has("-er") || call.Has("-re"))
}

func variablesOf(assigns []*syntax.Assign) []Variable {
	var variables []Variable
	for _, assign := range assigns {
		if assign.Name != nil && assign.Value != nil {
			variables = append(variables, Variable{assign.Name.Value, wordOf(assign.Value.Parts, false)})
		}
	}
	return variables
}

func wordsOf(command *syntax.CallExpr) []Word {
	words := make([]Word, len(command.Args))
	for i, arg := range command.Args {
		words[i] = wordOf(arg.Parts, false)
	}
	return words
}

func wordOf(parts []syntax.WordPart, quoted bool) Word {
	return join(parts, func(part syntax.WordPart) Word {
		switch part := part.(type) {
		case *syntax.Lit:
			// The text of an escape is not worked out, so nothing may rely on it.
			return Word{Text: part.Value, Varies: strings.Contains(part.Value, `\`)}
		case *syntax.SglQuoted:
			return Word{Text: part.Value}
		case *syntax.DblQuoted:
			return wordOf(part.Parts, true)
		case *syntax.ParamExp:
			if part.Param != nil {
				name := part.Param.Value
				return Word{Text: "$" + name, Varies: true, Spreads: !quoted || name == "@" || part.Index != nil}
			}
		}
		return Word{Text: unknownPart, Varies: true, Spreads: !quoted}
	})
}

func wordOfExpr(e *expr.Expr) Word {
	if value, isConstant := e.Constant(); isConstant {
		return Word{Text: value.String()}
	}
	if e.Op == expr.OpTemplate {
		return join(e.Args, wordOfExpr)
	}
	return Word{Text: unknownPart, Varies: true}
}

func join[T any](parts []T, read func(T) Word) Word {
	if len(parts) == 1 {
		return read(parts[0])
	}
	var joined Word
	var text strings.Builder
	for _, part := range parts {
		word := read(part)
		text.WriteString(word.Text)
		joined.Varies, joined.Spreads = joined.Varies || word.Varies, joined.Spreads || word.Spreads
	}
	joined.Text = text.String()
	return joined
}
