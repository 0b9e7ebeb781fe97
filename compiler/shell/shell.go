// Package shell finds the programs that a command line or a script starts,
// without running any of it.
package shell

import (
	"errors"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"ravi/schema/expr"
)

// longest is the most that Linux passes in one argument. It also keeps the
// parser, which recurses, within the stack.
const longest = 128 << 10

// ErrTooLong is the Err of code that is too long to read.
var ErrTooLong = errors.New("it is over 128 KiB, the limit for one command")

// Script is what a piece of shell code does.
type Script struct {
	// Calls are in the order written. What a wrapper such as sudo or sh -c
	// starts follows the wrapper. Functions of the script are left out.
	Calls []Call
	// Err says why the code does not parse.
	Err error
}

// Reader parses shell code, each text once. The zero Reader is ready for use,
// by one goroutine.
type Reader struct {
	parsers map[syntax.LangVariant]*syntax.Parser
	scripts map[code]*Script
}

type code struct {
	text    string
	dialect syntax.LangVariant
}

// Command reads the argument of sh -c.
func (r *Reader) Command(text string) *Script { return r.read(code{text, syntax.LangPOSIX}) }

// File reads a script. One whose #! line names another language has no calls.
func (r *Reader) File(text string) *Script {
	first, _, _ := strings.Cut(text, "\n")
	isShell := true
	if interpreter, found := strings.CutPrefix(first, "#!"); found {
		isShell = slices.ContainsFunc(strings.Fields(interpreter), func(word string) bool {
			_, known := dialectOf(path.Base(word))
			return known
		})
	}
	if !isShell {
		return &Script{}
	}
	return r.read(code{text, syntax.LangBash})
}

// Argv reads a program with its arguments.
func (r *Reader) Argv(argv []*expr.Expr) *Script {
	words := make([]Word, len(argv))
	for i, arg := range argv {
		words[i] = wordOfExpr(arg)
	}
	script := &Script{}
	r.add(script, Call{Words: words})
	return script
}

func (r *Reader) read(c code) *Script {
	if len(c.text) > longest {
		return &Script{Err: ErrTooLong}
	}
	if script := r.scripts[c]; script != nil {
		return script
	}
	if r.scripts == nil {
		r.scripts, r.parsers = map[code]*Script{}, map[syntax.LangVariant]*syntax.Parser{}
	}
	if r.parsers[c.dialect] == nil {
		r.parsers[c.dialect] = syntax.NewParser(syntax.Variant(c.dialect))
	}
	script := &Script{}
	r.scripts[c] = script
	file, err := r.parsers[c.dialect].Parse(strings.NewReader(c.text), "")
	if err != nil {
		script.Err = err
		return script
	}
	for _, call := range callsOf(file, c.text) {
		r.add(script, call)
	}
	return script
}

// add appends a call, and then whatever it starts in its turn.
func (r *Reader) add(script *Script, call Call) {
	for {
		inner := call.wrapped()
		if len(inner) == 0 {
			break
		}
		script.Calls = append(script.Calls, Call{Words: call.Words[:len(call.Words)-len(inner)], Env: call.Env, Line: call.Line})
		call.Words, call.Env = inner, nil
	}
	script.Calls = append(script.Calls, call)
	c, found := call.code()
	if !found {
		return
	}
	nested := r.read(c)
	if script.Err == nil {
		script.Err = nested.Err
	}
	pipefail := call.Has("pipefail")
	for _, inner := range nested.Calls {
		inner.Line, inner.Masked = call.Line, inner.Masked && !pipefail
		script.Calls = append(script.Calls, inner)
	}
}

func dialectOf(program string) (syntax.LangVariant, bool) {
	switch program {
	case "sh", "dash":
		return syntax.LangPOSIX, true
	case "bash":
		return syntax.LangBash, true
	}
	return 0, false
}
